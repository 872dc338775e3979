"""Random models, written, read back and damaged."""

import contextlib
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lsopt
from lsopt_plugins.models import Clauses, Graph, Landscape, Polynomial, Quadratic, Weights

NAMES = ["nk", "rmnk", "maxcut", "orlib", "biqmac", "mqlib", "qbsolv", "coo", "puboi", "cnf", "wcnf"]
NAMES += ["ising", "dimacs-graph"]
GRAPHS = {"maxcut", "dimacs-graph"}
MERGING = {"orlib", "biqmac", "mqlib", "qbsolv"}
every_format = pytest.mark.parametrize("name", NAMES)
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)

FLOATS = st.floats(-1e300, 1e300)
SMALL = st.integers(-9, 9)
DECIMALS = st.integers(-(10**9), 10**9).map(lambda value: value / 10**4)
INTEGERS = st.integers(-(2**63) + 1, 2**63 - 1)


def sized(elements, count):
    return st.lists(elements, min_size=count, max_size=count)


@st.composite
def models(draw, name):
    n = draw(st.integers(2, 5))
    variable = st.integers(0, n - 1)
    if name in ("nk", "rmnk"):
        k = draw(st.integers(0, min(n - 1, 2)))
        links = np.array(draw(sized(st.permutations(range(n)), n)))[:, : k + 1]
        return Landscape(links, np.resize(draw(sized(FLOATS, 7)), (n, 2 << k)))
    m = draw(st.integers(0, 6))
    kinds = [SMALL, DECIMALS] if name in MERGING else [SMALL, DECIMALS, INTEGERS, FLOATS]
    numbers = np.array(draw(sized(draw(st.sampled_from(kinds)), m)))
    if name in ("puboi", "cnf", "wcnf"):
        rows = draw(sized(st.lists(variable, max_size=4, unique=name == "puboi"), m))
        starts, variables = np.cumsum([0, *map(len, rows)]), np.array([v for row in rows for v in row], int)
        if name == "puboi":
            return Polynomial(n, starts, variables, Weights.from_array(numbers))
        positive = np.array(draw(sized(st.booleans(), len(variables))), bool)
        hard = np.array(draw(sized(st.booleans(), m)), bool) & (name == "wcnf")
        weights = Weights.from_array(np.where(hard, 0, numbers) if name == "wcnf" else np.ones(m))
        return Clauses(n, starts, variables, positive, weights, hard)
    pair = st.lists(variable, min_size=2, max_size=2, unique=name in GRAPHS)
    pairs, weights = np.array(draw(sized(pair, m)), int).reshape(m, 2), Weights.from_array(numbers)
    if name in GRAPHS:
        return Graph(n, pairs, weights)
    return Quadratic(n, pairs, weights, spin=name == "ising" or (name == "coo" and draw(st.booleans())))


def values(model):
    """Everything that can be observed of a model."""
    solutions = np.random.default_rng(0).integers(2, size=(6, model.n))
    hard = getattr(model, "falsified_hard", lambda bits: 0)
    return model.n, [(model.objective(bits), hard(bits)) for bits in solutions]


def read(name, content):
    return lsopt.create(lsopt.Format, name).read(lsopt.Text("file", content))[0].model


def written(name, data):
    model = data.draw(models(name))
    return model, lsopt.create(lsopt.Format, name).write(model)


def matching(content):
    formats = lsopt.installed().of(lsopt.Format)
    return [name for name in NAMES if formats[name]().matches(lsopt.Text("file", content))]


@every_format
@quick
@given(data=st.data())
def test_written_models_read_back_however_spaced(name, data):
    model, content = written(name, data)
    spaced = "\n" + content.replace(" ", " \t").replace("\n", " \n\n ").rstrip()
    for variant in content, spaced:
        assert values(read(name, variant)) == values(model)
        if name in ("biqmac", "mqlib"):
            assert matching(variant) in (["maxcut"], ["maxcut", "biqmac", "mqlib", "ising"])
        else:
            assert matching(variant) == [name]


@every_format
@quick
@given(data=st.data())
def test_a_lost_or_repeated_line_is_refused(name, data):
    _, content = written(name, data)
    lines = content.splitlines(keepends=True)
    index = data.draw(st.integers(0, len(lines) - 1))
    if name in ("coo", "puboi", "wcnf"):
        # These need not state a count, so only a line that is cut short shows.
        assume(len(lines) > 1)
        cut = "".join(lines[:-1]) + lines[-1].rstrip().rpartition(" ")[0]
        damaged = [cut]
    else:
        # A comment or a `p cnf` line may be left out, and a DIMACS graph may list an edge twice.
        assume(name not in ("cnf", "ising", "dimacs-graph") or index > (name == "ising"))
        damaged = ["".join(lines[:index] + lines[index + 1 :]), "".join(lines[: index + 1] + lines[index:])]
    for variant in damaged[: 1 if name == "dimacs-graph" else 2]:
        with pytest.raises(lsopt.InputError, match=r"^file"):
            read(name, variant)


@every_format
@quick
@given(data=st.data())
def test_a_spoiled_number_is_refused_with_its_line(name, data):
    _, content = written(name, data)
    number = data.draw(st.sampled_from(list(re.finditer(r"\d+", content))))
    junk = data.draw(st.sampled_from(["x", "--1", "..", "\0", "é", "_1", "e"]))
    line = content.count("\n", 0, number.end()) + 1
    with pytest.raises(lsopt.InputError, match=f"^file, line {line}: "):
        read(name, content[: number.end()] + junk + content[number.end() :])


@every_format
@quick
@given(data=st.data())
def test_any_damage_gives_a_message_or_a_sound_model(name, data):
    _, content = written(name, data)
    start = data.draw(st.integers(0, len(content)))
    junk = data.draw(st.text('0129 \n-+.ehcp#%{["\x1c\xa0²٣', max_size=4))
    damaged = content[:start] + junk + content[start + data.draw(st.sampled_from([0, 1, 3, 10**6])) :]
    for candidate in {name, *matching(damaged)}:
        with contextlib.suppress(lsopt.InputError):
            model = read(candidate, damaged)
            assert isinstance(model.objective(np.ones(model.n, int)), int | Fraction)


@quick
@given(st.lists(st.decimals(-(10**8), 10**8, places=6), min_size=1, max_size=5))
def test_decimals_are_read_exactly(numbers):
    model = read("coo", "".join(f"0 0 {number}\n" for number in numbers))
    assert model.objective([1]) == Fraction(sum(numbers, Decimal(0)))
