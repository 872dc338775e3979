"""Local policies, against a plain reimplementation and brute force."""

import itertools

import networkx as nx
import numpy as np
import pytest

import lsopt
from lsopt.engine.batch import Episodes, Keep
from lsopt.engine.budget import Budget
from lsopt.engine.local_policy import SHORTEST_SWEEP
from lsopt.engine.selection import evaluator_for, open_device
from lsopt_plugins.networks import oscillator
from support import TINY, agent_for, brute_gains, make


def roll(found, head, budget, weights=None, device="cpu", keep=None, start=None, **parts):
    agent = agent_for(found, head=head, **parts)
    weights = agent.network.initial(np.random.default_rng(0)) if weights is None else weights
    episodes = Episodes.of(np.arange(len(found)), 1, 0)
    evaluator = evaluator_for(agent, found, open_device(device, 1))
    return evaluator.run(weights[None], episodes, budget, keep or Keep(solutions=True), start=start)


def plain_flips(instance, bits, coefficients, steps):
    """The oscillator on the encoder `field`, with no noise, in blocks of 16."""
    spreads = instance.problem.structure(instance).spreads
    looseness = np.minimum(4, np.sqrt(np.mean(spreads**2)) / spreads)
    height, speed, fatigue = np.zeros((3, instance.size))
    blocks, flips = range(0, instance.size, 16), []
    for step, first in zip(range(steps), itertools.cycle(blocks)):
        if step % (len(blocks) * -(-SHORTEST_SWEEP // instance.size)) == 0:
            inertia, spring, tired, drift, persistence, bounce, lift, tiring, *pushes = coefficients(
                step / steps
            )
        block, seen = slice(first, first + 16), brute_gains(instance, bits)
        features = np.array([seen / spreads, seen / spreads * looseness])[:, block]
        speed[block] = inertia * speed[block] + spring * height[block] + tired * fatigue[block] + drift
        speed[block] += pushes[0:4:2] @ features
        height[block] = persistence * height[block] + pushes[1:4:2] @ features + speed[block]
        speed[block] *= np.where(height[block] > 1, bounce, 1)
        height[block] = np.minimum(height[block], 1)
        fatigue[block] += (1 - fatigue[block]) * min(1, np.exp(tiring))
        for i in first + np.flatnonzero(height[block] < 0):
            if brute_gains(instance, bits)[i] >= seen[i] + height[i] * spreads[i]:
                bits[i] ^= 1
                height[i], speed[i], fatigue[i] = min(1, lift - height[i]), -speed[i], -fatigue[i]
                flips.append(i)
    return flips


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_the_oscillator_flips_what_a_plain_reimplementation_flips(device):
    found, rng = make("maxcut:n=40,weights=uniform", 1), np.random.default_rng(3)
    network = agent_for(found, head="sweep").network
    weights = rng.normal(0, 0.3, (3, network.count))
    weights[:, -2:] = 0
    weights[0, -2:] = -network.levels[-2:] / network.steps[-2:]

    def coefficients(phase):
        t = 2 * phase - 1
        return network.levels + network.slopes * t + network.steps * ([1, t, 1 - t * t] @ weights)

    assert network.count == oscillator.PER_FEATURE + 6
    start = rng.integers(2, size=(1, 40))
    rollouts = roll(found, "sweep", Budget(36), weights.ravel(), device, Keep(paths=True, flips=999), start)
    expected = plain_flips(found[0], start[0].astype(np.int8), coefficients, 36)
    assert len(expected) > 40 and rollouts.kept["flips"][0, : rollouts.moves[0, 0]].tolist() == expected


@pytest.mark.parametrize("problem", ["maxcut:n=16,weights=uniform", "qubo:n=16", "nk:n=16,k=3"])
@pytest.mark.parametrize("budget", [Budget(work=1e6), Budget(20_000), Budget(evaluations=200_000)], ids=str)
def test_reheating_finds_the_optimum_under_any_counted_budget(problem, budget):
    found, everything = make(problem, 3), np.array(list(itertools.product((0, 1), repeat=16)), np.int8)
    scores = roll(found, "reheat", budget).scores[0]
    for score, instance in zip(scores, (found[i] for i in range(3)), strict=True):
        if problem.startswith("nk"):
            assert score == pytest.approx(instance.problem.scores(instance, everything).max())
        else:
            optimum = instance.problem.enumerated(instance, 1, 10.0)
            assert score == pytest.approx(instance.problem.scores(instance, optimum)[0])


def test_reheating_beats_one_anneal_on_a_grid():
    found = make("maxcut:n=10000,degree=4,graph=torus,weights=signed")
    once, reheated = (roll(found, head, Budget(work=1e8)).scores for head in ("sweep", "reheat"))
    assert (reheated > once + 10).all()


@pytest.mark.parametrize("spec", ["qubo:n=5000,density=0.006", "pubo:n=3000,order=3"])
def test_the_default_solver_keeps_up_with_annealing_away_from_graphs(spec):
    problem, rng = lsopt.create(lsopt.Problem, spec), np.random.default_rng(0)
    readings = [lsopt.Reading(problem.name, problem.generate(rng), "max", spec) for _ in range(4)]
    default, annealed = (
        sum(
            lsopt.solve(reading, method=method, work=1e8, threads=1, seed=0).objective for reading in readings
        )
        for method in (None, "annealing")
    )
    assert default >= 0.9998 * annealed


def test_the_work_per_bit_does_not_grow_with_the_instance():
    small, large = (
        roll(make(f"maxcut:n={n}", 1), "sweep", Budget(evaluations=300 * n)) for n in (2000, 50_000)
    )
    assert large.work.sum() / large.evaluations.sum() < 1.1 * small.work.sum() / small.evaluations.sum()


def test_a_network_without_memory_and_a_problem_without_structure_run_too():
    class Hidden(type(lsopt.create(lsopt.Problem, "nk"))):
        def structure(self, instance):
            return None

    found = make(Hidden(n=20, k=1), 1)
    parts = {"encoder": "field+context", "network": "deepsets:hidden=2"}
    rollouts = roll(found, "reheat", Budget(work=2e4), device="debug", **parts)
    assert rollouts.scores[0] == pytest.approx(found[0].problem.scores(found[0], rollouts.kept["bits"]))
    assert brute_gains(found[0], rollouts.kept["bits"][0]).max() <= 0


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"encoder": "tabu", "head": "sweep"}, "tabu does work on all N bits"),
        ({"encoder": "lookahead", "network": "oscillator"}, "lookahead does work on all N bits"),
        ({"network": "oscillator", "head": "argmax"}, "scores a block of bits"),
        ({"head": "sweep", "optimizer": "ppo-kl"}, "evolution strategy"),
        ({"head": "sweep:block=24"}, "multiple of 16"),
        ({"head": "sweep", "problem": "cartpole"}, "cartpole"),
    ],
)
def test_a_combination_that_cannot_work_says_why(parts, reason):
    with pytest.raises(lsopt.InputError, match=reason):
        lsopt.run(**{"problem": "maxcut"} | parts, **TINY)


def test_training_by_work_repeats_at_any_thread_count_and_is_recorded(tmp_path):
    settings = TINY | {"head": "sweep", "work": 1e5, "record": 1}
    first, second = (lsopt.run("maxcut:n=100", threads=threads, **settings) for threads in (1, 2))
    assert first.runs[0].weights.any() and (first.runs[0].weights == second.runs[0].weights).all()
    assert first.runs[0].test.trajectories["scores"][0, -1] == first.scores[0, 0, 0]
    assert lsopt.plot("anytime", first, out=tmp_path / "anytime.png").axes[0].lines


def test_graph_families_have_their_shapes():
    def graph(options):
        model = lsopt.create(lsopt.Problem, f"maxcut:{options}").generate(np.random.default_rng(0))
        made = nx.Graph(model.edges.tolist())
        assert made.number_of_edges() == len(model.edges) and not nx.number_of_selfloops(made)
        return made

    planar = graph("n=200,degree=6,graph=planar")
    assert nx.check_planarity(planar)[0] and planar.number_of_edges() == 3 * 200 - 6
    assert {degree for _, degree in graph("n=1000,degree=6,graph=torus").degree} == {6}
    assert nx.diameter(graph("n=400,degree=4,graph=torus")) in range(18, 22)
    assert max(degree for _, degree in graph("n=2000,degree=8,graph=heavy-tailed").degree) > 150
    for family, n in itertools.product(("torus", "planar", "heavy-tailed"), (2, 3, 5)):
        assert set(graph(f"n={n},graph={family}")) <= set(range(n))


def test_the_strategy_plot_of_a_rule_shows_every_flip():
    result = lsopt.evaluate("graph-rule", "maxcut:n=100", work=1e5, test_instances=1, restarts=1, record=1)
    assert lsopt.plot("strategy", result).axes[0].images[0].get_array().sum() == result.runs[0].test.moves
