"""Each format's conventions and quirks: the right value, or the right message."""

import json
from fractions import Fraction

import numpy as np
import pytest

import lsopt
from lsopt_plugins.models import Clauses, Quadratic, Weights

BIG = 2**63 - 1
NK = "2 1\n0\n1\n1\n0\n0\n0.25\n0.5\n0.75\n1\n2\n3\n4\n"
RMNK = "c two\np rMNK -0.2 2 2 1\np links\n0 0\n1 1\n1 1\n0 0\np tables\n" + "".join(
    f"{row} {10 * row}\n" for row in range(8)
)
MATRIX = "2 2\n1 1 3\n1 2 -4\n"


def puboi(terms, **fields):
    return json.dumps({"problem": {"n": 3, "objective": "min", "bound": -99, "terms": terms} | fields})


@pytest.fixture
def read(tmp_path):
    def read(content, format=None):
        (tmp_path / "file").write_text(content)
        return lsopt.read_file(tmp_path / "file", format)

    return read


# The format, a file, a solution, its value.
VALUES = {
    "first link is most significant": ("nk", NK, "10", Fraction(5, 4)),
    "optimum line": ("nk", NK + "Optimum: ?", "10", Fraction(5, 4)),
    "one subfunction to a line": (
        "nk",
        "3 2\n0 1 2\n1 2 0\n2 0 1\n" + "0 1 2 3 4 5 6 7\n" * 3,
        "110",
        Fraction(14, 3),
    ),
    "first link is least significant": ("rmnk", RMNK, "10", Fraction(7, 2)),
    "spacing": ("maxcut", "\n 3\t2 \n\n1\t2  5 \n\n2 3 1", "010", 6),
    "comments": ("maxcut", "# a\n3 2\n#b\n1 2 5 # c\n2 3 1\n", "010", 6),
    "number forms": ("maxcut", "3 3\n1 2 1e-3\n2 3 5.\n1 3 +.5E1\n", "010", Fraction(5001, 1000)),
    "zero weight, i > j": ("maxcut", "3 2\n2 1 0\n3 2 7\n", "010", 7),
    "64-bit weights": ("maxcut", f"3 2\n1 2 {BIG}\n2 3 {BIG - 1}\n", "010", 2 * BIG - 1),
    "64-bit beside a decimal": ("maxcut", f"3 2\n1 2 {2**53 + 1}\n2 3 0.5\n", "010", 2**53 + Fraction(3, 2)),
    "isolated nodes": ("maxcut", "5 1\n1 2 3\n", "10000", 3),
    "no edge": ("maxcut", "2 0\n", "10", 0),
    "stray word": ("maxcut", "2 1 J\n1 2 3\n", "10", 3),
    "entries count twice": ("orlib", "1\n" + MATRIX, "11", -5),
    "entries count once": (
        "qbsolv",
        "c x\np qubo 0 3 1 1\n0 0 4.5678\nc y\n0 1 -1\n",
        "111",
        Fraction("3.5678"),
    ),
    "unconstrained": ("qbsolv", "P QUBO unconstrained 2 0 1\n1 0 2\n", "11", 2),
    "both orders add": ("coo", "# vartype=BINARY\n0 1 2\n1 0 3\n2 2 -1\n", "111", 4),
    "zero bias first": ("coo", "#vartype:binary\n1 2 0\n0 1 2\n", "111", 2),
    "spins": ("coo", "# vartype=SPIN\n0 0 1.5\n0 1 2\n", "01", Fraction(-7, 2)),
    "17 digits": (
        "coo",
        "# vartype=BINARY\n0 1 0.30000000000000004\n1 1 1e-30\n",
        "11",
        Fraction(0.1 + 0.2) + Fraction(1e-30),
    ),
    "terms": ("puboi", puboi([{"w": 2, "ids": [0, 1, 2]}, {"w": 0.1, "ids": []}]), "011", Fraction("-1.9")),
    "an unused NaN": ("puboi", puboi([{"w": 2, "ids": [0]}], bound=float("nan")), "100", 2),
    "whole numbers with a point": ("puboi", puboi([{"w": 2.0, "ids": [1.0]}], n=2.0), "00", -2),
    "SATLIB ending": ("cnf", "p cnf 2  2 \n 1 2 0\n-1 0\n%\n0\n\n", "10", 1),
    "wrapped clauses": ("cnf", "p cnf 3 3\n1\n2 0 -1\nc between\n3 0 3\n0", "100", 2),
    "comments with no space": ("cnf", "c{\nc-----\nc" + "x" * 10**5 + "\np cnf 1 1\n1 0\n", "0", 1),
    "repeats and tautologies": ("cnf", "p cnf 3 2\n1 1 0\n2 -2 0\n", "000", 1),
    "empty clause": ("cnf", "p cnf 1 2\n1 0\n0\n", "1", 1),
    "very long clause": ("wcnf", "7.5 " + "1 2 " * 10**5 + "0\n", "00", 7.5),
    "top": ("wcnf", "p wcnf 2 3 10\n10 1 0\n11 2 0\n9 1 2 0\n", "00", 9),
    "no top": ("wcnf", "p wcnf 2 2\n10 1 0\n9 2 0\n", "00", 19),
    "top needs 64 bits": (
        "wcnf",
        f"p wcnf 1 3 {BIG + 1}\n{2**64 - 1} 1 0\n{BIG + 1} 1 0\n{BIG} 1 0\n",
        "0",
        BIG,
    ),
    "since 2022": ("wcnf", "c{\nh 1 2 0\n3 -1 0\nH -2 0\n", "11", 3),
    "wrapped soft clause": ("wcnf", "3 1 2\n3 0\nh 1 0\n", "000", 3),
    "zero weights": ("wcnf", "0 1 0\n0 0\n0 2 0\n4 0\n2 1 0\n", "00", 6),
    "float and negative weights": ("wcnf", "0.5 -1 0\n-2.25 2 0\n", "10", Fraction("-1.75")),
}


@pytest.mark.parametrize(("name", "content", "bits", "value"), VALUES.values(), ids=VALUES)
def test_value(read, name, content, bits, value):
    chosen, readings = read(content)
    assert chosen.name == name
    assert readings[0].model.objective([int(bit) for bit in bits]) == value


# The format to force, a file, the message after the file's name.
FAULTS = [
    (None, "2 2\n0\n", ", line 1: with N = 2, K must be from 0 to 1"),
    (None, NK.replace("0\n1\n", "0\n0\n", 1), ", line 3: subfunction 0 reads variable 0 twice"),
    (None, NK.replace("0\n1\n", "0\n2\n", 1), ", line 3: a variable must be a whole number from 0 to 1"),
    (None, NK.replace("0.5", "nan"), ", line 8: 'nan' is not a finite number"),
    (None, NK.replace("0.5", "1e999"), ", line 8: '1e999' is not a finite number"),
    (None, NK[:-2], ", line 12: .* 12 links and table values, and there are 11; is the file cut"),
    (None, NK + "5\n", ", line 14: .* there are 13"),
    (None, "1000 24\n0\n", ", line 1: the tables would hold"),
    (None, RMNK.replace("3 30", "3"), ", line 12: expected 2 numbers"),
    (None, RMNK[: RMNK.index("p tables")], ": the file ends before its line `p tables`"),
    (None, "5000000000 1\n1 2 3\n", ", line 1: the number of variables must be from 1 to 50,000,000"),
    (None, "3 2\n1 2 1\n", ", line 2: the header announces 2 entries, and there are 1"),
    (None, "3 1\n1 2 1\n\n2 3 1\n", ", line 4: the header announces 1 entries, and there are 2"),
    (None, "3 2\n1 2 1\n2 3\n", ", line 3: expected 3 numbers"),
    ("biqmac", "3 2\n1 2\n2 3\n", ", line 2: expected 3 numbers"),
    (None, "3 1\n0 3 1\n", ", line 2: an index must be a whole number from 1 to 3, not 0"),
    (None, "3 1\n1.5 2 1\n", ", line 2: an index .* not 1.5"),
    (None, "3 1\n1 2 1,5\n", ", line 2: '1,5' is not a finite number"),
    (None, "3 1\n1 2 1-2\n", ", line 2: '1-2' is not a finite number"),
    ("maxcut", "3 1 7\n1 2 1\n", ", line 1: expected `n m`"),
    ("biqmac", "2 1\n1 2 1e308\n", ", line 2: this weight is too large"),
    ("biqmac", "2 2\n1 2 3\n2 1 3\n", ", line 3: this pair is already on line 2"),
    (None, "2\n" + MATRIX, ", line 4: the file ends before instance 2 of 2"),
    (None, "2\n2 3\n1 1 3\n" + MATRIX, ", line 4: expected 3 numbers"),
    (None, "2\n2 1\n1 1 3\n1 2 4\n" + MATRIX, ", line 4: expected 2 numbers"),
    (None, "1\n" + MATRIX * 2, ", line 5: the header announces 2 entries of instance 1"),
    (None, "p qubo 0 2 2 0\n0 0 1\n0 1 1\n", ", line 1: the header announces 2 diagonal entries"),
    (None, "# vartype=INTEGER\n0 1 1\n", ", line 1: the vartype must be SPIN or BINARY"),
    ("coo", "0 9000000000 1\n", ", line 1: an index must be"),
    (None, '{"problem":\n{"n": 3', ", line 2: invalid JSON"),
    (None, puboi([{"w": 1, "ids": [3]}]), ": term 1, .* from 0 to 2"),
    (None, puboi([{"w": 1, "ids": [1, 1]}]), ": term 1, .* repeats a variable"),
    (None, puboi([{"w": float("nan"), "ids": [1]}]), ": term 1, .* finite number"),
    (None, puboi([], objective="best"), ': "objective" must be'),
    (None, "p cnf 2 1\n1 3 0\n", ", line 2: a literal must be a whole number from -2 to 2, not 3"),
    (None, "p cnf 2 2\n1 0\n1 2\n", ", line 3: the last clause does not end with 0"),
    (None, "p cnf 2 2\n1 0\n", ", line 2: the header announces 2 clauses, and there are 1"),
    (None, "p cnf 2 1\n1 0\nc\n2 0\n", ", line 4: the header announces 1 clauses, and there are 2"),
    (None, "h 1 2\nh 2 0\n", ", line 2: a literal must be .* not h"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS)
def test_fault(read, name, content, message):
    with pytest.raises(lsopt.InputError, match=f"file{message}"):
        read(content, name)


def test_line_numbers_hold_deep_into_a_file(read):
    with pytest.raises(lsopt.InputError, match="line 100002: an index"):
        read("2 100001\n" + "1 2 1\n" * 10**5 + "1 3 1\n")


@pytest.mark.parametrize(("name", "sense"), [("biqmac", "min"), ("mqlib", "max")])
def test_look_alike_matrices(read, name, sense):
    [reading] = read("# comment\n" + MATRIX, name)[1]
    assert (reading.sense, reading.model.objective([1, 1])) == (sense, -5)


def test_files_with_several_instances(read):
    assert [r.model.objective([1, 1]) for r in read("2\n" + MATRIX + "2 1\n2 1 6\n")[1]] == [-5, 12]
    assert [r.model.objective([0, 0]) for r in read(RMNK)[1]] == [2, 20]


def test_puboi_states_its_sense(read):
    assert read(puboi([], objective="MAX"))[1][0].sense == "max"


def test_hard_clauses_are_counted_apart(read):
    model = read("h 1 0\nh 2 0\n5 1 2 0\n")[1][0].model
    assert [model.falsified_hard(bits) for bits in ([0, 0], [1, 0], [1, 1])] == [2, 1, 0]


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("maxcut", "2 1 J\n1 2 3\n", "stray 'J'"),
        ("maxcut", "3 3\n1 2 3\n1 3 1\n2 1 3\n", "repeated pairs added: 1, first line 4 to line 2"),
        ("maxcut", "2 2\n1 2 3\n2 2 1\n", "loops left out, as no cut holds them: 1, first on line 3"),
        ("coo", "0 1 1\n", "no vartype line, so BINARY"),
        ("biqmac", f"2 1\n1 2 {BIG}\n", "double-precision floats"),
        ("cnf", "p cnf 1 1\n0\n", "empty clauses, always falsified: 1"),
    ],
)
def test_nothing_unusual_passes_silently(read, name, content, note):
    assert note in read(content, name)[1][0].description


@pytest.mark.parametrize(
    ("numbers", "values", "denominator"),
    [
        ([], [], 1),
        ([4.5678, 1e-3, -2.0], [45678, 10, -20000], 10**4),
        ([1e17, 0.5], [10**18, 5], 10),
        ([BIG, -BIG], [BIG, -BIG], 1),
        ([True, False], [1, 0], 1),
    ],
)
def test_exact_weights(numbers, values, denominator):
    weights = Weights.from_array(numbers)
    assert (weights.exact, weights.values.tolist(), weights.denominator) == (True, values, denominator)


@pytest.mark.parametrize("numbers", [[1 / 3], [1e18, 0.5], [1e-30], [1e300], [2**63]])
def test_weights_that_do_not_fit_stay_floats(numbers):
    weights = Weights.from_array(numbers)
    assert (weights.exact, weights.values.tolist(), weights.denominator) == (False, numbers, 1)


def test_weights_and_solutions_are_checked(read):
    with pytest.raises(lsopt.InputError, match="finite"):
        Weights.from_array([1, np.nan])
    for bits in [0], [0, 2]:
        with pytest.raises(lsopt.InputError, match="2 bits"):
            read(NK)[1][0].model.objective(bits)


def test_writers_refuse_what_they_would_change():
    pair, one = np.array([[0, 1]]), Weights.from_array([1])
    for name, model in [
        ("qbsolv", Quadratic(2, pair, one, spin=True)),
        ("coo", Quadratic(2, pair, one, offset=1)),
        ("maxcut", Quadratic(2, pair, one)),
        ("ising", Quadratic(2, pair, one)),
        ("biqmac", Quadratic(2, pair, Weights.from_array([BIG]))),
        ("cnf", Clauses(1, pair[0], np.array([0]), np.array([True]), one, np.array([True]))),
    ]:
        with pytest.raises(lsopt.InputError, match=f"Format {name} cannot hold"):
            lsopt.create(lsopt.Format, name).write(model)
