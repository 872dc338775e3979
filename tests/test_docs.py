"""The docs and the examples are true."""

import itertools
import re
import runpy

import numpy as np
import pytest

import lsopt
from conftest import ROOT

DOCS = ROOT / "docs"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    lsopt.installed.cache_clear()  # forget what the code registered


def run_blocks(page):
    text, names = (DOCS / page).read_text(encoding="utf-8"), {"__name__": "page"}
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(compile("\n" * text.count("\n", 0, block.start(1)) + block[1], DOCS / page, "exec"), names)
    return names


def numbers(text):
    return [float(number) for number in re.findall(r"(?:mean=|best: |to )(-?[\d.]+)", text)]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        (
            "plugins.md",
            ["tabu+away:height=0.5", "equivariance: passed", "The search curious at", "\n5.0\n", "differ: 0"],
        ),
        ("usage.md", ["Estimate(mean=", "(1, 10, 10)"]),
        ("formats.md", ["edgelist ['Ann', 'Bob', 'Cy']", "\n5\n-3\n12\n-4\n"]),
        ("results.md", ["tabu:rng=fresh"]),
        ("solve.md", ["-3 [0 1]", "4 True", "{'a': 0, 'b': 1} [-1]", "(100, 2)", "-3.0"]),
        ("compiled-code.md", ["Estimate(mean=0.7"]),
    ],
)
def test_the_python_blocks_run(page, printed, capsys):
    run_blocks(page)
    output = capsys.readouterr().out
    assert [words for words in printed if words not in output] == []


def test_the_rule_of_the_page_on_local_rules_cuts_far_more_than_half_of_the_edges():
    assert run_blocks("local-rules.md")["result"].test.mean > 0.73 * 800


def test_the_api_page_has_a_conforming_example_of_every_kind(capsys):
    classes = [item for item in run_blocks("plugin-api.md").values() if isinstance(item, type)]
    examples = [item for item in classes if item.__module__ == "page"]
    assert "Objective: -2" in capsys.readouterr().out
    assert {example.kind for example in examples} == {plugin.kind for plugin in lsopt.installed().packages}
    for example in examples:
        lsopt.testing.assert_conforms(example, devices=())


def test_the_api_pages_chain_is_polished_to_its_bound_which_is_the_optimum():
    problem = run_blocks("plugin-api.md")["SolvedChain"](n=8)
    instance = problem.instance(problem.generate(np.random.default_rng(0)))
    everything = np.array(list(itertools.product((0, 1), repeat=8)), np.int8)
    polished = problem.polished(instance, everything[77])
    best = problem.scores(instance, everything).max()
    assert problem.scores(instance, polished[None])[0] == problem.bound(instance) == best


def test_a_new_problem_ends_in_a_table_and_a_figure(tmp_path):
    board = run_blocks("paper.md")["board"]
    assert board.overview.problems == ["n = 16", "n = 32"]
    assert next(iter(board.overview.mean_ranks)) == "Swaps"
    swaps, _ = board.overview.rows["Swaps"]
    assert swaps.feasible == 1 and swaps.p_holm < 0.05 and swaps.evaluations == 1000
    assert re.search(r"^Swaps & \\textbf\{", (tmp_path / "table.tex").read_text("utf-8"), re.MULTILINE)
    assert (tmp_path / "anytime.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "board.html").read_text("utf-8").count("<img ") == 10


def test_a_function_is_called_twice_an_episode_beyond_its_evaluations(capsys):
    assert run_blocks("black-box.md")["calls"] <= 10 * 202
    assert capsys.readouterr().out.startswith("20 calls")


@pytest.mark.parametrize(
    ("script", "floor"), [("encoder_object", 0.7), ("function_and_module", 400), ("vector_env", 0.72)]
)
def test_an_example_runs_and_beats_chance(script, floor, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{script}.py"))
    assert numbers(capsys.readouterr().out)[0] > floor


def test_the_reference_is_current():
    script = runpy.run_path(str(DOCS / "make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), "Run docs/make_reference.py"


def first_column(heading):
    section = (
        (DOCS / "compiled-code.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    )
    return set(re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))))


def test_the_tables_list_the_real_fields_and_primitives():
    fields = set()

    class Spy(lsopt.LocalSearch):
        name = "spy"
        looks_ahead = uses_structure = True

        def choose(self, p, s):
            fields.update(p._fields)
            return 0

    lsopt.evaluate(Spy, "nk:n=3,k=1", test_instances=1, restarts=1, device="debug")
    its_own = {"links", "tables", "use_start", "use_table", "use_mask", "width", "rows", "changes"}
    assert first_column("The fields of `p`") == fields - its_own | {"link_pairs"}
    assert set(lsopt.Fields.__annotations__) == fields - its_own | {"link_pairs", "observation"}
    public = {name: getattr(lsopt, name) for name in lsopt.__all__}
    primitives = {
        name for name, item in public.items() if getattr(item, "__module__", "") == "lsopt.primitives"
    }
    assert first_column("Primitives") == primitives


def test_every_relative_link_has_its_file_and_heading():
    pages = [*ROOT.glob("*.md"), *DOCS.glob("*.md"), ROOT / "benchmarks" / "README.md"]
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
                assert anchor in slugs, f"{page.name}: {path}#{anchor}"
