import math
import types
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import lsopt
from lsopt_plugins.trainers import cma
from lsopt_plugins.trainers._cma_strategy import Strategy
from support import TINY, agent_for, features_of, make, names, parameters, roll

STRATEGIES = [
    "simple-es",
    "simple-es:selection=best",
    "heuristic-es",
    "heuristic-es:schedule=h3+h4",
    "heuristic-es:schedule=h4",
    "hybrid-es",
    "cma-es",
    "cma-es:covariance=diagonal",
]


def optimise(spec, function, generations, size=8):
    """Run a trainer on a plain function, and return its memory and its figures."""
    trainer = lsopt.create(lsopt.Optimizer, spec)
    task = types.SimpleNamespace(
        rng=np.random.default_rng(0), generations=generations, initial=lambda: np.zeros(size)
    )
    task.evaluate = lambda candidates: np.array([function(c) for c in candidates], float)
    memory, figures = trainer.initialise(task), []
    for task.generation in range(generations):
        figures.append(trainer.step(task, memory))
    return memory, figures


@pytest.mark.parametrize("spec", STRATEGIES)
def test_strategies_climb_a_bowl(spec):
    memory, _ = optimise(spec, lambda x: -np.square(x - 1).sum(), 200)
    assert np.abs(memory["policy"] - 1).max() < 0.35


@pytest.mark.parametrize("spec", STRATEGIES)
@pytest.mark.parametrize(
    "function", [lambda x: 3.0, lambda x: 1e308 * math.tanh(x[0]), lambda x: -1e308 * math.cos(x[0])]
)
def test_equal_and_huge_scores_leave_parameters_finite(spec, function):
    memory, figures = optimise(spec, function, 40)
    assert np.isfinite(memory["policy"]).all()
    assert all(0 < figure["sigma"] < np.inf for figure in figures)


def test_equal_scores_make_no_step():
    assert not optimise("heuristic-es", lambda x: 0.1, 5)[0]["policy"].any()


def test_the_weighted_step_is_that_of_salimans():
    seen = []
    memory, _ = optimise(
        "simple-es:sigma=0.5,rate=0.1,population=6", lambda x: seen.append(x) or x[0] ** 3, 1
    )
    noise = np.array(seen, float) / 0.5
    scores = np.array(seen)[:, 0] ** 3
    np.testing.assert_allclose(
        memory["policy"], 0.1 / (6 * 0.5) * (scores - scores.mean()) / scores.std() @ noise, 1e-4
    )


@pytest.mark.parametrize(
    ("schedule", "h"),
    [
        ("h1", lambda f, i: 1 / (1 + math.exp(-f))),
        ("h2", lambda f, i: math.atan(f) + math.pi / 2),
        ("h4", lambda f, i: math.cos(10 * math.pi * i / 7) ** 2),
        ("paper", lambda f, i: (1 / (1 + math.exp(f)) + (14 - i) / 14) / 2),
        ("0.5*h3 + 2*h3", lambda f, i: 2.5 * (7 - i) / 7),
    ],
)
def test_sigma_follows_the_schedule(schedule, h):
    _, figures = optimise(f"heuristic-es:sigma=0.3,schedule={schedule}", lambda x: 0.8, 7)
    np.testing.assert_allclose([figure["sigma"] for figure in figures], [0.3 * h(0.8, i) for i in range(7)])


@pytest.mark.parametrize("schedule", ["h9", "-1*h1", "0*h1", "x*h1", "h1+"])
def test_bad_schedules_are_refused(schedule):
    with pytest.raises(lsopt.InputError, match="schedule"):
        lsopt.create(lsopt.Optimizer, f"heuristic-es:schedule={schedule}")


def ellipsoid(x):
    return -np.square((x - 1) * np.arange(1, len(x) + 1)).sum()


@pytest.mark.parametrize("population", [None, 7, 51])
@pytest.mark.parametrize("function", [np.sum, ellipsoid])
@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_cma_es_follows_the_library_for_many_generations(covariance, function, population):
    cmaes = pytest.importorskip("cmaes")
    trainer = cma.CmaEs(covariance=covariance, population=population)
    kind = cmaes.CMA if covariance == "full" else cmaes.SepCMA
    library = kind(np.zeros(6), trainer.sigma, population_size=population)
    ours = Strategy.restored(trainer.start_at(np.zeros(6))["strategy"])
    for generation in range(25):
        library.reseed_rng(generation)
        candidates = np.array([library.ask() for _ in range(library.population_size)])
        # An eigenvector's sign is arbitrary, so the draws are compared by how unlikely they are.
        normals = np.random.RandomState(generation).standard_normal(candidates.shape)
        spread = np.diag(ours.covariance) if covariance == "diagonal" else ours.covariance
        for drawn in (candidates, ours.ask(np.random.RandomState(generation))):
            steps = (drawn - ours.mean) / ours.sigma
            distances = (steps * np.linalg.solve(spread, steps.T).T).sum(1)
            np.testing.assert_allclose(distances, np.square(normals).sum(1), rtol=1e-5)
        returns = np.array([function(x) for x in candidates])
        library.tell(list(zip(candidates, -returns, strict=True)))
        ours.tell(candidates, returns)
        np.testing.assert_allclose(ours.mean, library.mean, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("name", ["cma-es", "cma-es-diagonal", "hybrid-es"])
def test_the_strategy_in_a_checkpoint_of_the_first_release_is_taken_over(name):
    checkpoint = lsopt.load(Path(__file__).parents[1] / "data" / f"interrupted-{name}.h5")
    memory = checkpoint.runs[0].resume["memory"]
    old, strategy = memory["strategy"], Strategy.restored(memory["strategy"])
    np.testing.assert_array_equal(strategy.mean, memory["policy"])
    assert strategy.sigma == checkpoint.runs[0].training["sigma"][-1]
    rates = strategy.rates
    np.testing.assert_allclose(rates.weights[: len(old["_weights"])], old["_weights"], rtol=1e-12)
    np.testing.assert_allclose(
        [rates.effective_parents, rates.sigma_path, rates.covariance_path, rates.rank_one, rates.rank_mu],
        [old[key] for key in ("_mu_eff", "_c_sigma", "_cc", "_c1", "_cmu")],
        rtol=1e-12,
    )


def test_a_full_covariance_that_cannot_fit_is_refused():
    with pytest.raises(lsopt.InputError, match="covariance=diagonal"):
        lsopt.run("cartpole", network="mlp:hidden=512x512", **TINY)


@pytest.mark.parametrize("trainer", names(lsopt.Trainer))
def test_every_trainer_learns_cartpole(trainer):
    result = lsopt.run(
        "cartpole", optimizer=trainer, network="mlp:hidden=19x7", generations=60, test_instances=50
    )
    assert result.test.mean > 140
    assert result.baseline is None


def test_cartpole_matches_gymnasium_step_for_step():
    found = make("cartpole:limit=300", 40)
    agent = agent_for(found)
    trained = lsopt.run("cartpole", optimizer="simple-es", **TINY | {"generations": 4}).runs[0].weights
    rollouts = roll(agent, found, np.vstack([trained, parameters(agent, found, 2, 0.2)]), features=True)
    environment = gymnasium.make("CartPole-v1", max_episode_steps=300)
    for row, (candidate, index) in enumerate((c, i) for i in range(40) for c in range(3)):
        environment.reset()
        environment.unwrapped.state = observation = found[index].data["start"].copy()
        total, ended = 0, (False, False)
        for seen, move in zip(
            features_of(rollouts, agent, found, row), rollouts.kept["moves"][row], strict=True
        ):
            np.testing.assert_allclose(seen[0, :4], observation, atol=1e-5)
            observation, reward, *ended, _ = environment.step(int(move))
            total += reward
            if any(ended):
                break
        assert (rollouts.scores[candidate, index], rollouts.terminated[candidate, index]) == (total, ended[0])
    assert 0 < rollouts.terminated.mean() < 1


@pytest.mark.parametrize(
    ("arguments", "fits"),
    [
        ({"encoder": "tabu"}, "fit: observation"),
        ({"optimizer": "tabu"}, "heuristic-es"),
        ({"network": "deepsets"}, "mlp"),
    ],
)
def test_a_pairing_with_no_meaning_lists_what_fits(arguments, fits):
    with pytest.raises(lsopt.InputError, match=f"no meaning on problem cartpole.*{fits}"):
        lsopt.run("cartpole", **arguments)
