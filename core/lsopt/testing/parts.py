"""Checks of encoders, networks and heads."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lsopt.catalog import registry
from lsopt.data.instances import Instances
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.evaluator import Evaluator
from lsopt.engine.policy import Policy
from lsopt.engine.steering import Steering
from lsopt.interfaces.bit_problem import BitProblem
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.network import Network
from lsopt.testing.probes import SIZE, Blind, Given, Relabelled
from lsopt.testing.randomness import require_repeatable
from lsopt.testing.subject import NotApplicable, Subject, require

if TYPE_CHECKING:
    from torch import Tensor

_STEPS = 24
_ORDER = np.array([3, 5, 6, 1, 0, 2, 4])
_SCORES = np.array([-0.25, -1.0, 1.0, 0.0, -2.0, 0.5, -0.5])
_DRAWS = 500
_OPT_OUT = "If that is meant, set `equivariant = False` in the class."


def _relabelled(subject: Subject, *orders: np.ndarray) -> Instances:
    problem = Relabelled()
    if not subject.plugin.requires <= problem.provides:
        raise NotApplicable("It needs more of a problem than bits and gains.")
    return Instances.of([problem.instance(order) for order in orders])


def _scores_all_moves(subject: Subject) -> None:
    if subject.sweeps:
        raise NotApplicable("It works on one block of bits at a time.")


def _claims_equivariance(subject: Subject) -> None:
    _scores_all_moves(subject)
    if not subject.plugin.equivariant:
        raise NotApplicable("It declares that it is not equivariant.")


def features_are_finite(subject: Subject) -> str:
    encoder = subject.plugin
    names = getattr(encoder, "features", None)
    require(
        isinstance(names, tuple | list) and 0 < len(names) == len(set(names)),
        '`features` must be a tuple of distinct names, such as ("gain",).',
    )
    for when, steering in subject.walk(encoder, _STEPS):
        features = steering.features()
        for row, move, feature in np.argwhere(~np.isfinite(features))[:1]:
            value = "NaN" if np.isnan(features[row, move, feature]) else "infinite"
            require(False, f"Feature {encoder.features[feature]!r} is {value} for move {move}, {when}.")
    return f"Every feature is finite along {_STEPS} steps."


def shared_features_agree(subject: Subject) -> str:
    """Each is set beside that of the first installed encoder that shares it too."""
    encoder, compared = subject.plugin, []
    for name in encoder.shared_features:
        require(name in encoder.features, f"`shared_features` lists {name!r}, which is not in `features`.")
        sharing = [kind for kind in registry.installed().of(Encoder).values() if name in kind.shared_features]
        for other in [kind() for kind in sharing if kind.requires <= subject.problem.provides][:1]:
            ours, theirs = (
                [
                    steering.features()[..., each.features.index(name)]
                    for _, steering in subject.walk(each, 2, 1)
                ]
                for each in (encoder, other)
            )
            require(
                np.allclose(ours, theirs, 1e-5, 1e-6),
                f"It lists {name!r} in `shared_features`, but that feature of {other.name} is another one.",
            )
            compared.append(name)
    if not compared:
        raise NotApplicable("It shares no feature with an installed encoder.")
    return f"Other encoders give the same {', '.join(compared)}."


def encoder_is_equivariant(subject: Subject) -> str:
    _claims_equivariance(subject)
    instances, rows = _relabelled(subject, np.arange(SIZE), _ORDER), np.arange(2)
    steering = Steering([subject.plugin], instances, 2, Budget(_STEPS), subject.device("debug"))
    steering.begin(rows, Episodes.of(rows, 1, 0))
    for move in np.random.default_rng(0).integers(SIZE, size=_STEPS):
        plain, relabelled = steering.features()
        for feature in np.flatnonzero(~np.isclose(plain[_ORDER], relabelled, 1e-4, 1e-5).all(axis=0)):
            name = subject.plugin.features[feature]
            require(False, f"Not equivariant: feature {name!r} depends on the order of the bits. {_OPT_OUT}")
        steering.step(np.array([_ORDER[move], move]))
    return "Reordering the bits reorders the features."


def _network_inputs(subject: Subject) -> tuple[Network, "Tensor", "Tensor", "Tensor"]:
    """The bound network, parameters, features with large numbers as padding, and sizes."""
    import torch

    agent, shape = subject.agent(), subject.instances.shape
    assert isinstance(agent, Policy)
    network = subject.plugin.bind(agent.feature_count, shape)
    sizes = np.array([shape.size, max(1, shape.size - 3) if _scores_moves(subject, network) else shape.size])
    features = np.random.default_rng(0).normal(size=(2, agent.feature_count, shape.stride))
    features = np.where(np.arange(shape.stride) < sizes[:, None, None], features, 100)
    weights = torch.tensor(subject.parameters(agent)[0])
    return network, weights, torch.tensor(features).float(), torch.tensor(sizes)


def _scores_moves(subject: Subject, network: Network) -> bool:
    """Whether each entry of the input belongs to a move, on instances of any size."""
    return isinstance(subject.problem, BitProblem) and network.per_move


def _passes(subject: Subject, device: str | None, features: Any = None) -> tuple[np.ndarray, Any]:
    """The scores of real moves, and a function for a gradient. From the kernels, or with no device torch."""
    import torch

    from lsopt.learning import passes

    network, weights, drawn, sizes = _network_inputs(subject)
    shape, arguments = subject.instances.shape, (weights, drawn if features is None else features)
    with torch.enable_grad():
        if device:
            kernels = passes.CompiledPasses(network, shape, subject.device(device))
            scores, pull_back = kernels(*arguments, torch.arange(2), sizes)
        else:
            scores, pull_back = passes.autograd_passes(network, *arguments, torch.arange(2), sizes)
        require(scores.ndim == 2 and scores.shape[1] >= shape.moves, "Scores must be [batch, move].")
        counts = sizes if _scores_moves(subject, network) else torch.full((2,), shape.moves)
        real = scores[torch.arange(scores.shape[1]) < counts[:, None]]
        loss = real @ torch.linspace(-1, 2, len(real))
    return real.detach().numpy(), lambda: pull_back(loss).numpy()


def network_is_finite(subject: Subject) -> str:
    agent = subject.agent()
    assert isinstance(agent, Policy)
    network = agent.network
    require_repeatable(
        lambda: {"starting parameters": network.initial(np.random.default_rng(0))},
        "the `rng` that `initial` is given",
    )
    start = np.asarray(network.initial(np.random.default_rng(0)))
    require(start.ndim == 1 and np.isfinite(start).all(), "`initial` must return a vector of finite numbers.")
    if subject.sweeps:
        return f"Its {len(start):,} starting parameters are finite."
    scores, gradient = _passes(subject, None)
    require(np.isfinite(scores).all(), "`torch_forward` gives a NaN or infinite score.")
    require(np.isfinite(gradient()).all(), "`torch_forward` has a NaN or infinite gradient.")
    if network.compiled:
        require(np.isfinite(_passes(subject, "debug")[0]).all(), "`forward` gives a NaN or infinite score.")
    return f"Scores and the gradient in {len(start):,} parameters are finite."


def require_torch_twin(subject: Subject, device: str) -> None:
    (scores, gradient), (torch_scores, torch_gradient) = _passes(subject, device), _passes(subject, None)
    pairs = {"`forward` and `torch_forward`": (scores, torch_scores)}
    if subject.plugin.defines("backward"):
        pairs["`backward` and autograd"] = gradient(), torch_gradient()
    for names, (ours, theirs) in pairs.items():
        gap = np.abs(ours - theirs).max()
        require(
            gap <= 2e-3 * max(1, np.abs(theirs).max()),
            f"{names} differ by {gap:.3g} on device {device}. Both must ignore moves from `n` on.",
        )


def network_matches_torch(subject: Subject) -> str:
    _scores_all_moves(subject)
    if not subject.plugin.compiled:
        raise NotApplicable("It exists only in torch.")
    require_torch_twin(subject, "debug")
    return "The kernels agree with `torch_forward`."


def network_is_equivariant(subject: Subject) -> str:
    _claims_equivariance(subject)
    network, _, features, sizes = _network_inputs(subject)
    if not _scores_moves(subject, network):
        raise NotApplicable("Its inputs do not belong to moves.")
    orders = [np.random.default_rng(0).permutation(int(size)) for size in sizes]
    moved = -features
    for row, order in enumerate(orders):
        moved[row, :, : len(order)] = features[row][:, order]
    expected = _passes(subject, None)[0][np.append(orders[0], len(orders[0]) + orders[1])]
    require(
        np.allclose(_passes(subject, None, moved)[0], expected, rtol=1e-3, atol=1e-4),
        f"Not equivariant: scores depend on the order of the moves, or on padding. {_OPT_OUT}",
    )
    return "Reordering the moves reorders the scores, and padding is ignored."


def _shares(subject: Subject, order: np.ndarray, shift: float = 0.0, draws: int = _DRAWS) -> np.ndarray:
    """How often the head takes each move first."""
    instances = _relabelled(subject, order)
    policy = Policy([Blind()], Given(), subject.plugin, instances.shape)
    episodes = Episodes.of(np.zeros(1, np.int64), draws, 0)
    evaluator = Evaluator(policy, instances, subject.device("debug"))
    moves = evaluator.run(_SCORES[order][None] + shift, episodes, Budget(1), Keep(paths=True)).kept["moves"]
    require((moves >= 0).all(), "`choose` returned a move outside 0..p.moves-1.")
    return np.bincount(moves[:, 0], minlength=SIZE) / draws


def _strays(shares: np.ndarray, expected: np.ndarray, samples: int) -> np.ndarray:
    """The moves whose share is more than four standard errors off."""
    pooled = (shares + expected) / 2
    return np.flatnonzero(
        np.abs(shares - expected) > 4 * np.sqrt(samples * pooled * (1 - pooled) / _DRAWS) + 1e-6
    )


def head_draws_as_declared(subject: Subject) -> str:
    _scores_all_moves(subject)
    head, order = subject.plugin, np.arange(SIZE)
    if head.relative:
        require(
            np.array_equal(_shares(subject, order, draws=50), _shares(subject, order, -8, 50)),
            "It sets `relative`, but adding one number to all scores changes its moves.",
        )
    if not head.has_distribution:
        raise NotApplicable("It has no `log_probabilities`: gradient trainers will sample by softmax.")
    import torch

    padded = torch.tensor(np.append(_SCORES, 9.0)[None]).float()
    logs = head.log_probabilities(padded, torch.arange(SIZE + 1)[None] < SIZE).detach().numpy()[0]
    require(np.isfinite(logs).all(), "`log_probabilities` must be finite, also on padding: use -1e30.")
    declared = np.exp(logs[:SIZE].astype(np.float64))
    require(abs(declared.sum() - 1) < 1e-4, f"The probabilities of real moves sum to {declared.sum():.4g}.")
    if temperature := head.softmax_temperature():
        softmax = np.exp(_SCORES / temperature - (_SCORES / temperature).max())
        require(
            np.allclose(declared, softmax / softmax.sum(), atol=1e-4),
            f"`log_probabilities` is not the softmax at its `softmax_temperature` of {temperature}.",
        )
    shares = _shares(subject, order)
    for move in _strays(shares, declared, 1)[:1]:
        require(
            False,
            f"`choose` takes move {move} in {shares[move]:.0%} of draws, but `log_probabilities` says "
            f"{declared[move]:.0%}.",
        )
    return f"{_DRAWS} draws follow `log_probabilities`."


def head_is_equivariant(subject: Subject) -> str:
    _claims_equivariance(subject)
    strays = _strays(_shares(subject, _ORDER), _shares(subject, np.arange(SIZE))[_ORDER], 2)
    require(not len(strays), f"Not equivariant: its choice depends on the order of the moves. {_OPT_OUT}")
    return "Reordering the scores reorders the choices."
