"""Per-step credit: how much better than expected an episode went on after each decision."""

from typing import Any

import torch
from torch import Tensor

import lsopt

_FORGETTING = 0.7
_GAP_SCALES = (0.25, 1.0, 3.0)


def _normalised(advantage: Tensor) -> Tensor:
    centred = advantage - advantage.mean()
    return centred / (centred.square().mean().sqrt() + 1e-12)


def against_siblings(recording: lsopt.Recording, repeats: int) -> Tensor:
    """The rewards still to come, less their mean at that step in episodes from the same start."""
    ahead = (recording.scores[:, -1:] - recording.scores).unflatten(0, (-1, repeats))
    return _normalised((ahead - ahead.mean(1, keepdim=True)).flatten(0, 1)[recording.episode, recording.step])


def against_critic(
    recording: lsopt.Recording, critic: dict[str, Any], trace: float, repeats: int
) -> tuple[Tensor, float]:
    """Generalised advantages (Schulman et al. 2016), and the share of variance that the critic explains.

    The critic is a least-squares fit of the rewards still to come, over the last few batches.
    """
    scores = recording.scores
    steps = torch.arange(scores.shape[1], device=scores.device)
    live = steps < recording.lengths[:, None]
    ahead = (scores[:, -1:] - scores).float()
    basis = _basis(recording, steps, live, repeats)
    flat = basis.flatten(1)
    moments = {"gram": flat @ flat.T, "target": flat @ ahead.flatten()}
    for key, moment in moments.items():
        critic[key] = _FORGETTING * critic.get(key, 0.0) + moment.double().cpu().numpy()
    gram, target = torch.from_numpy(critic["gram"]), torch.from_numpy(critic["target"])
    weights = torch.linalg.solve(gram + torch.diag(1e-4 * gram.diag() + 1e-9), target)
    expected = (weights.to(flat) @ flat).view_as(ahead)
    surprise = ahead[:, :-1] - ahead[:, 1:] + expected[:, 1:] - expected[:, :-1]
    advantage = _discounted(surprise, trace)[recording.episode, recording.step]
    explained = 1 - (ahead - expected)[live].var(correction=0) / (ahead[live].var(correction=0) + 1e-20)
    return _normalised(advantage), float(explained)


def _usual_returns(returns: Tensor, repeats: int) -> Tensor:
    """Each episode's return as its siblings' alone predict it: they tell instances and families apart."""
    centred = (returns - returns.mean()).view(-1, repeats)
    siblings = (centred.sum(1, keepdim=True) - centred) / max(1, repeats - 1)
    trust = ((siblings * centred).sum() / (siblings.square().sum() + 1e-30)).clamp(0, 1)
    return returns.mean() + trust * siblings.flatten()


def _basis(recording: lsopt.Recording, steps: Tensor, live: Tensor, repeats: int) -> Tensor:
    """Functions of the time left, the score so far and the gap between it and the current value."""
    score = (recording.scores - _usual_returns(recording.scores[:, -1], repeats)[:, None]).float()
    score = score / (score[:, -1].std(correction=0) + score.std(correction=0) / 4 + 1e-12)
    gap = (recording.scores - recording.values).float()
    gap = gap / (gap.abs().mean() + 1e-12)
    left = (1 - steps / recording.limits[:, None]).clamp(min=0).float()
    softened = torch.nn.functional.softplus(-2 * score)
    levels = [torch.ones_like(score), softened, torch.sigmoid(-2 * score)]
    nearness = [torch.exp(-gap.abs() / scale) for scale in _GAP_SCALES]
    states = torch.stack([*levels, score, *(level * near for level in levels for near in nearness)])
    times = torch.stack([torch.ones_like(left), left, left.sqrt()]) * live
    return (times[:, None] * states).flatten(0, 1)


def _discounted(terms: Tensor, factor: float) -> Tensor:
    """sum_k factor^k terms[t + k] for every t, by doubling the reach."""
    total, reach = terms.clone(), 1
    while reach < total.shape[1] and factor**reach > 1e-6:
        total[:, :-reach] += factor**reach * total[:, reach:]
        reach *= 2
    return total
