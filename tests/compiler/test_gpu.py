"""The GPU backend without a GPU: its PTX is assembled, and run on a stand-in."""

import re

import numpy as np
import pytest
import torch

import lsopt
from gpu_cases import CASES, NK, compare, episodes_on
from lsopt import lanes
from lsopt.catalog.specs import problems_of
from lsopt.compiler.cuda import libraries, ptx
from lsopt.compiler.program import Program
from lsopt.engine.dry_run import episode_unit
from lsopt.engine.selection import open_device
from lsopt.learning.method import Method
from support import TINY, agent_for, make

pytest.importorskip("cuda.bindings", reason="the cuda extra is not installed")
from stand_in_gpu import ORDERS, StandIn


@pytest.mark.parametrize(("problem", "method"), CASES)
def test_assembles_and_agrees_with_the_cpu_in_every_order_of_threads(problem, method, capfd):
    card = StandIn(ORDERS[0])
    with card.gpu() as gpu:
        first = compare(gpu, problem, **method)
        for card.order in ORDERS[1:]:
            for name, array in episodes_on(gpu, problem, 12, 1, **method).items():
                np.testing.assert_array_equal(array, first[name], err_msg=f"{name}, {card.order}")
    found = make(problem)
    unit = episode_unit(agent_for(found, **method), found)
    for architecture in (80, 90):
        source = ptx.compile_to_ptx(unit, architecture)
        assert f".target sm_{architecture}" in source
        assert 0 < libraries.assemble(source, architecture).registers <= 128
    assert card.loaded == [source]
    assert capfd.readouterr().err == ""


def test_the_cases_use_every_built_in():
    used = set()
    for problem, method in (case.values for case in CASES):
        problems = problems_of(problem)
        parts = (method.get(part) for part in ("optimizer", "encoder", "network", "head"))
        used |= {type(plugin) for plugin in (*problems, *Method.of(problems, *parts).plugins)}
    built_in = {
        plugin
        for plugin, package in lsopt.installed().packages.items()
        if package == "lsopt" and plugin.kind in ("problem", "search", "encoder", "network", "head")
        if getattr(plugin, "compiled", True)
        and not (plugin.kind == "problem" and "penalty" in plugin.options)
    }
    assert built_in - used == set()


def caught(edit, **method):
    """Whether the comparison fails, in some order of threads, once the PTX is edited."""
    for order in ORDERS:
        with StandIn(order, edit).gpu() as gpu:
            try:
                compare(gpu, NK, **method)
            except (AssertionError, lsopt.LsoptError):
                return True
    return False


def replacing(pattern, new, which=0):
    def edit(source):
        place = list(re.finditer(pattern, source))[which]
        return source[: place.start()] + place.expand(new) + source[place.end() :]

    return edit


def pass_along(numbers, at):
    """Each line reads what other threads wrote, or overwrites what they read."""
    lanes.store(numbers, 1, lanes.load(numbers, 0) * 3)
    before = lanes.load(numbers, 2)
    numbers[at] += 100
    lanes.store(numbers, 16, lanes.load(numbers, 0) + before)


def passed_along(device):
    program, numbers = Program(), device.put(np.arange(1, 33, dtype=np.int32)[None])
    program.call(pass_along, program.row("numbers", "slot"), "job + 5")
    device.compile(program, [numbers])(0, 1, 1, numbers)
    return device.get(numbers).tolist()


def test_each_removed_barrier_is_caught():
    def outcomes(edit):
        for order in ORDERS:
            with (card := StandIn(order, edit)).gpu() as gpu:
                yield passed_along(gpu) == expected
            sources.append(card.loaded[0])

    expected, sources = passed_along(open_device("cpu")), []
    assert all(list(outcomes(lambda source: source)))
    barriers = sources[0].count("bar.warp.sync")
    needed = [not all(list(outcomes(replacing(r"bar\.warp\.sync[^\n]*", "", k)))) for k in range(barriers)]
    assert needed == [True] * 4


@pytest.mark.parametrize(
    "edit",
    [
        replacing(r"(shfl\.sync\.idx\.b32\s+\S+ \S+) %\S+", r"\1 0,"),
        replacing(r"%ctaid\.x", "0"),
        replacing(r", 4127,", ", 31,"),
    ],
    ids=["lane", "episode", "half of the warp"],
)
def test_a_wrong_index_is_caught(edit):
    assert caught(edit, optimizer="tabu")


def test_a_wrong_draw_under_softmax_is_caught():
    """The other lanes' share of the total is left out, which only changes the distribution."""
    assert caught(replacing(r"(popc\.b\d+\s+\S+) %\S+;", r"\1 1;"), head="softmax")


def test_split_batches_mixed_sizes_and_slices_change_nothing():
    card = StandIn()
    with card.gpu(memory=15_000) as gpu:
        compare(gpu, f"{NK}+nk:n=11", optimizer="tabu")
        whole = len(card.launches)
        gpu.call_work = 1
        compare(gpu, f"{NK}+nk:n=11", optimizer="tabu")
    assert 1 < whole < len(card.launches) / 3
    assert len(card.loaded) == 1


def test_a_plain_loop_over_the_bits_is_shared_among_the_threads():
    """Tabu search judges each bit in a plain loop, with far more than one instruction."""
    per_step = []
    for n in (320, 960):
        card, executed = StandIn(), []
        with card.gpu() as gpu:
            for steps in (2, 4):
                episodes_on(gpu, f"nk:n={n}", steps, 1, optimizer="tabu")
                executed.append(card.launches[-1].executed[0])
        per_step.append((executed[1] - executed[0]) / 2)
    assert 0 < (per_step[1] - per_step[0]) / 640 < 6


def test_solve_runs_replicas_that_find_the_optimum(monkeypatch):
    monkeypatch.setattr("lsopt.engine.gpu.MAX_SLOTS", 6)
    ring, card = [(i, (i + 1) % 41) for i in range(41)], StandIn()
    with card.gpu() as gpu:
        solution = lsopt.solve(ring, "tabu", steps=150, device=gpu)
    assert solution.objective == lsopt.score(ring, solution).objective == 40
    assert {launch.warps for launch in card.launches} == {4}


def test_a_gradient_trainer_learns_the_same_weights():
    settings = TINY | {
        "problem": NK,
        "steps": 3,
        "generations": 2,
        "optimizer": "reinforce",
        "head": "softmax",
    }
    with StandIn().gpu() as gpu:
        ours, theirs = (lsopt.run(device=device, **settings) for device in (gpu, "cpu"))
    # The last weight shifts all scores alike, so its gradient is rounding noise, which Adam magnifies.
    np.testing.assert_allclose(ours.runs[0].weights[:-1], theirs.runs[0].weights[:-1], atol=1e-3)
    np.testing.assert_array_equal(ours.scores, theirs.scores)


def test_runs_share_launches():
    settings = TINY | {
        "problem": NK,
        "steps": 2,
        "generations": 1,
        "optimizer": "reinforce",
        "head": "softmax",
    }
    warps = []
    for runs in (1, 3):
        with (card := StandIn()).gpu() as gpu:
            lsopt.run(device=gpu, runs=runs, **settings)
        warps.append([launch.warps for launch in card.launches])
    assert warps[1][0] == 3 * warps[0][0]
    assert len(warps[1]) == len(warps[0]) + 2  # only the tests are apart


def test_a_driver_error_is_reported_as_one():
    with StandIn(edit=replacing(r"ret;", "trap;")).gpu() as gpu, pytest.raises(lsopt.LsoptError) as caught:
        episodes_on(gpu, NK, 2, 1, optimizer="tabu")
    assert str(caught.value).startswith("The driver of GPU 0 reports CUDA_ERROR_LAUNCH_FAILED")
    assert not isinstance(caught.value, lsopt.PluginError)


def test_the_assembler_refuses_bad_code():
    with pytest.raises(lsopt.PluginError, match="assembler rejects"):
        libraries.assemble(".version 7.8\n.target sm_90\nnonsense", 90)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_says_what_is_missing(cli, monkeypatch):
    assert "needs" in (message := cli("run", "--device", "cuda", code=2).stderr)
    assert "NVIDIA GPU" in message
    assert "extra" not in message
    monkeypatch.setattr(libraries, "installed", lambda: False)
    assert "the cuda extra" in cli("eval", "tabu", "--device", "cuda:1", code=2).stderr
    assert open_device("auto").name == "cpu"
