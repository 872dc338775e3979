"""Each classic search against its rule, checked with brute-force gains."""

import math

import numpy as np
import pytest
from scipy import stats

import lsopt
from support import agent_for, brute_gains, make, roll, states

N = 20


def walk(spec, steps=60, size=N, device="cpu"):
    found = make(f"nk:n={size},k={min(8, size - 1)}", 3)
    rollouts = roll(agent_for(found, spec), found, steps=steps, device=device)
    for row in range(3):
        visited = states(rollouts, row, size)
        yield found[row], visited, rollouts.kept["moves"][row]


def first_moves(spec):
    found = make(f"nk:n={N}", 1)
    rollouts = roll(agent_for(found, spec), found, steps=1, repeats=20_000)
    return brute_gains(found[0], states(rollouts, 0, N)[0]), np.bincount(
        rollouts.kept["moves"][:, 0], minlength=N
    )


def test_best_improvement_climbs_steepest_and_escapes_at_random():
    escapes = []
    for instance, visited, moves in walk("best-improvement"):
        for bits, move in zip(visited, moves, strict=False):
            gains = brute_gains(instance, bits)
            if gains.max() > 0:
                assert move == gains.argmax()
            else:
                escapes.append(move)
    assert len(set(escapes)) > N / 2


def test_first_improvement_is_uniform_over_improving_moves():
    gains, counts = first_moves("first-improvement")
    assert not counts[gains <= 0].any()
    assert stats.chisquare(counts[gains > 0]).pvalue > 1e-3


def test_one_comma_lambda_takes_the_best_of_distinct_moves():
    gains, counts = first_moves("one-comma-lambda:offspring=4")
    by_rank = counts[np.argsort(gains)]
    expected = np.array([math.comb(worse, 3) / math.comb(N, 4) for worse in range(N)])
    assert not by_rank[:3].any()
    assert stats.chisquare(by_rank[3:], expected[3:] * counts.sum()).pvalue > 1e-3


@pytest.mark.parametrize("aspiration", [False, True])
def test_tabu_takes_the_best_move_that_is_free(aspiration):
    # At N=9 the random part of the tenure is zero, so the rule has one outcome.
    aspired = 0
    for instance, visited, moves in walk(f"tabu:tenure=6,aspiration={aspiration}", size=9):
        scores = instance.problem.scores(instance, visited)
        for t, move in enumerate(moves):
            gains = brute_gains(instance, visited[t])
            free = ~np.isin(np.arange(9), moves[max(0, t - 6) : t])
            beats_best = scores[t] + gains > scores[: t + 1].max() + 1e-12
            assert move == np.where(free | (aspiration & beats_best), gains, -np.inf).argmax()
            aspired += not free[move]
    assert bool(aspired) == aspiration


def test_tabu_tenure_has_a_random_part_below_a_tenth_of_n():
    found = make("nk:n=40", 20)
    moves = roll(agent_for(found, "tabu:tenure=2"), found, steps=500).kept["moves"]
    returns = [(moves[:, gap:] == moves[:, :-gap]).mean() for gap in range(1, 9)]
    assert returns[0] == returns[1] == 0 < min(returns[2:])
    assert returns[5] > 1.3 * returns[7]


def test_when_every_move_is_tabu_the_first_to_expire_is_taken():
    for _, _, moves in walk("tabu:tenure=50", size=9):
        np.testing.assert_array_equal(moves[9:], moves[:-9])


@pytest.mark.parametrize("name", ["best-improvement", "first-improvement", "one-comma-lambda"])
def test_hashed_draws_make_the_move_a_function_of_the_bits(name):
    def ambiguous(rng):
        seen = {}
        for index, (_, visited, moves) in enumerate(walk(f"{name}:rng={rng}", 60, 5, "debug")):
            for bits, move in zip(visited, moves, strict=False):
                seen.setdefault((index, bits.tobytes()), set()).add(move)
        return any(len(moves) > 1 for moves in seen.values())

    assert ambiguous("fresh")
    assert not ambiguous("state")


def test_lookahead_tabu_maximises_its_weighted_sum():
    spec = "lookahead-tabu:tenure=2,any_weight=0.25,free_weight=0.5,breadth_weight=0.6,aspiration=false"
    for instance, visited, moves in walk(spec, 15, 9):
        for t, move in enumerate(moves):
            free = ~np.isin(np.arange(9), moves[max(0, t - 2) : t])
            seconds = np.array(
                [brute_gains(instance, visited[t] ^ flip) for flip in np.eye(9, dtype=np.int8)]
            )
            np.fill_diagonal(seconds, -np.inf)
            worth = brute_gains(instance, visited[t]) + 0.25 * seconds.max(1) + 0.5 * seconds[:, free].max(1)
            typical = instance.unit / instance.gain_scale
            behind = (seconds.max(1, keepdims=True) - seconds) / typical
            worth += 0.6 * typical * 4 * ((np.maximum(0, 1 - 1.5 * behind / 8) ** 8).sum(1) ** 0.25 - 1)
            assert move == np.where(free, worth, -np.inf).argmax()


@pytest.mark.parametrize(
    ("spec", "measured"),
    [("best-improvement", 0.720), ("first-improvement", 0.740), ("one-comma-lambda", 0.738), ("tabu", 0.756)],
)
def test_tuned_scores_match_those_on_the_authors_instances(spec, measured):
    assert lsopt.evaluate(spec, test_instances=300).test.mean == pytest.approx(measured, abs=0.003)
