"""The last check of tuning or fine-tuning: new parameters must beat those that it began with."""

import numpy as np

from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.learning.feasibility import feasible, has_constraints

_CHALLENGE_KEY = 3 << 32
_BATCHES = 4
_FEWEST_EPISODES, _MOST_EPISODES = 8, 1000


def is_better(new: np.ndarray, old: np.ndarray, evaluator: Evaluator, budget: Budget, batch: int) -> bool:
    """Whether `new` leads by more than a standard error, and is feasible as often, from fresh starts.

    The episodes that chose `new` cannot tell: the best of many noisy scores is too high.
    """
    instances = evaluator.instances
    count = min(_MOST_EPISODES, max(_FEWEST_EPISODES, _BATCHES * batch))
    which = np.sort(np.arange(count) % len(instances))
    constrained = has_constraints(instances)
    rollouts = evaluator.run(
        np.array([new, old]), Episodes.of(which, 1, _CHALLENGE_KEY), budget, Keep(solutions=constrained)
    )
    if constrained:
        pairs = evaluator.device.get(rollouts.kept["bits"]).reshape(count, 2, -1)
        new_count, old_count = np.sum([feasible(instances[i], pairs[k]) for k, i in enumerate(which)], axis=0)
        if new_count < old_count:
            return False
    leads = rollouts.returns[0] - rollouts.returns[1]
    return bool(leads.mean() > leads.std(ddof=1) / np.sqrt(count))
