import subprocess
import sys
from pathlib import Path

import pytest

import lsopt
from lsopt.interfaces.plugin import parse_spec
from support import TINY_FLAGS


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from lsopt_cli.main import main; main(['--help'], standalone_mode=False);"
        "print([name for name in ('torch', 'numba', 'numpy', 'h5py') if name in sys.modules])"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "leaderboard" in printed
    assert printed.endswith("[]\n")


def test_run_show_and_eval_agree(cli):
    ran = cli("run", "--head", "softmax", "--optimizer", "ppo-kl", *TINY_FLAGS, "--json")
    assert (ran["device"], ran["train"]["moves"]) == ("cpu", 3 * 8 * 64)
    shares = [ran["train"][f"{part}_seconds"] for part in ("rollout", "update", "validation")]
    assert min(shares) > 0
    assert sum(shares) == pytest.approx(ran["train"]["seconds"])
    assert cli("show", ran["out"], "--json") == ran
    evaluated = cli("eval", ran["out"], "--json")["test"]
    assert (evaluated["mean"], evaluated["stderr"]) == (ran["test"]["mean"], ran["test"]["stderr"])
    table = cli("show", ran["out"]).stdout
    assert f"{ran['test']['mean']:.4f}" in table
    assert "tuned tabu (tenure=" in table
    assert max(map(len, table.splitlines())) <= 80


def test_default_result_files_never_replace_one_another(cli):
    first, second = (cli("run", *TINY_FLAGS, "--seed", seed, "--json")["out"] for seed in (0, 1))
    assert [lsopt.load(path).settings["seed"] for path in (first, second)] == [0, 1]
    assert cli("run", *TINY_FLAGS, "--resume", "--json")["out"] == first
    assert sorted(path.name for path in Path("results").iterdir()) == sorted(
        [Path(first).name, Path(second).name]
    )


def test_progress_is_plain_and_a_search_says_what_it_ignores(cli):
    result = cli(
        "run", "--optimizer", "first-improvement", "--head", "softmax", *TINY_FLAGS, "--name", "[red]:smile:"
    )
    assert "uses no encoder, network or head" in result.stderr
    assert "3/3, best validation" in result.stderr
    assert "\x1b" not in result.output
    assert "[red]:smile:" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--encoder tabo", "Did you mean 'tabu'?"),
        ("--optimizer tabu --head softmux", "Did you mean 'softmax'?"),
        ("--problem nk:m=3", "Unknown option of problem nk 'm'"),
        ("--problem nk:64", "write '64' as option=value"),
        ("--problem nk:n=3,n=4", "given twice"),
        ("--problem nk:n=8,k=8", "K below N"),
        ("--problem nk:n=1.5", "must be an integer"),
        ("--problem nk:n=100,k=40", "too large for memory"),
        ("--head softmax:temperature=nan", "must be a number"),
        ("--network deepsets:hidden=10x0", "sizes such as 10x5"),
        ("--network deepsets:activation=gelu", "tanh | sigmoid"),
        ("--steps 0", "number of steps"),
        ("--seed -1", "--seed must be"),
        ("--threads 0", "threads must be"),
        ("--restarts 9000000", "too large"),
        ("--device tpu", "Unknown device"),
        ("--test cut.txt", "cut.txt"),
        ("--test nan.txt", "nan.txt, line"),
        ("--train missing", "missing: No such file"),
        ("--out kept.h5", "--force"),
        ("--out kept.h5 --resume", "not an lsopt result"),
        ("--out kept.h5/inner.h5", "Cannot write"),
        ("--out .", "is a folder"),
        ("--out /proc/result.h5", "Cannot write"),
    ],
)
def test_bad_input_gets_one_message_before_training(cli, arguments, message):
    Path("cut.txt").write_text("2 1\n0\n1\n0\n1\n0.5\n0.25\n")
    Path("nan.txt").write_text("1 0\n0\n0.5\nnan\n")
    Path("kept.h5").write_text("precious")
    result = cli("run", *TINY_FLAGS, *arguments.split(), code=2)
    assert result.stderr.startswith("Error: ")
    assert result.stderr.count("\n") == 1
    assert message in result.stderr
    assert Path("kept.h5").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["cut.txt", "kept.h5", "nan.txt"]


def test_debug_shows_the_traceback(cli):
    assert isinstance(cli("run", "--head", "x", "--debug", code=1).exception, lsopt.InputError)


def test_eval_names_what_it_cannot_find(cli):
    assert "Did you mean 'tabu'" in cli("eval", "tabou", code=2).stderr
    assert "is a trainer" in cli("eval", "cma-es", code=2).stderr
    assert "no such file" in cli("eval", "gone.h5", code=2).stderr


def test_a_search_is_never_tuned_on_its_test_files(cli):
    assert len(cli("generate", "--problem", "nk:n=12", "--count", 2, "--json")["files"]) == 2
    assert "is not tuned" in cli("eval", "tabu", "--test", "instances").stderr
    tuned = cli("eval", "tabu", "--test", "instances", "--problem", "nk:n=12", "--json")
    assert tuned["train"]["episodes"] > 0 == tuned["test"]["overlap"]


def test_specs_round_trip_for_every_plugin(cli):
    listed = cli("plugins", "list", "--json")
    assert not listed["failures"]
    for plugin in lsopt.installed().packages:
        made = plugin()
        options = parse_spec(made.spec)[1]
        assert plugin(**options).spec == made.spec
        assert made.label == plugin.name
    assert "preset=paper sets sigma=0.2" in cli("plugins", "show", "cma-es").stdout
