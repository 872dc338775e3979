"""Inputs that can be taken for another problem: each is read as what it is, or the user is asked."""

import contextlib
import itertools
import random
import re
from fractions import Fraction

import pytest

import lsopt


def optimum(reading):
    values = map(reading.model.objective, itertools.product((0, 1), repeat=reading.model.n))
    return {"min": min, "max": max}[reading.sense](values)


@pytest.fixture
def read(tmp_path):
    def read(name, content, format=None):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return lsopt.read_file(tmp_path / name, format)[1][0]

    return read


PATH = "1 2 1\n2 3 1\n"
NO_DIAGONAL = "3 2\n1 2 -5\n2 3 4\n"
CLAUSES = "1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n"

# A file's name: its content, its number of variables and its optimum.
CERTAIN = {
    "plain-edges.txt": ("1 2\n2 3\n", 3, 2),
    "isolated-node.col": ("c a path and one isolated node\np edge 4 2\ne 1 2\ne 2 3\n", 4, 2),
    "no-header.cnf": (CLAUSES, 2, 1),
    "no-header.wcnf": ("3 1 0\n5 -1 0\n", 1, 3),
    "no-diagonal.sparse": (NO_DIAGONAL, 3, -10),
    "no-diagonal.txt": (NO_DIAGONAL, 3, 4),
    "offset.qs": ("# ObjectiveOffset 5\n2 3\n1 1 -1\n1 2 1\n2 2 -2\n", 2, 3),
    "scale-offset.qubo": ("c scale : 2\nc offset : 3\np qubo 0 1 1 0\n0 0 -1\n", 1, 4),
    "spin-comment.coo": ("# Ising model, vartype=SPIN\n0 0 1.0\n1 1 1.0\n0 1 -2.0\n", 2, -4),
    "decimal-scale.qubo": ("c offset -1.5\nc scale 0.1\np qubo 0 1 1 0\n0 0 -1\n", 1, Fraction(-1, 4)),
    "late-offset.coo": ("0 0 -1\n# offset=1e1\n", 1, 9),
    "offset-beside-vartype.txt": ("# vartype=SPIN, offset=2\n0 1 1\n", 2, 1),
    "prose.coo": ("# made with scale=3 and no offset\n# param offset := 4;\n0 0 -1\n", 1, -1),
    "spins-under-sizes.txt": ("# vartype=SPIN\n" + NO_DIAGONAL, 3, -9),
    "repeats.qubo": ("p qubo 0 2 2 2\n0 0 -7\n0 0 -1\n0 1 -9\n0 1 -2\n", 2, -3),
    "both-orders.qubo": ("p qubo 0 2 0 2\n0 1 -9\n1 0 -2\n", 2, -11),
    "path.wel": (PATH, 3, 2),
    "path.mc": (PATH, 3, 2),
    "path.coo": (PATH, 4, 0),
    "path.ising": (PATH, 3, -2),
    "loop.mc": ("2 2\n1 1 1\n1 2 1\n", 2, 1),
    "from-zero.txt": ("3 2\n0 1 1\n1 2 1\n", 3, 2),
    "from-zero.ising": ("2 2\n0 0 1\n0 1 1\n", 2, -2),
    "square-header.ising": ("2 2 2\n1 1 1\n1 2 1\n", 2, -2),
    "snap.txt": ("# FromNodeId\tToNodeId\n0\t1\n0\t70\n1\t0\n70\t0\n", 3, 2),
    "one-repeat.txt": ("1 2\n2 1\n2 3\n", 3, 3),
    "words.txt": ("cat dog\ndog cow\nc cow\n", 4, 3),
    "commented.el": ("c a path\n% of three\n1 2\n2 3\n", 3, 2),
    "long-ids.el": (f"{2**60} {2**60 + 1}\n{2**60 + 1} {2**60 + 2}\n", 3, 2),
    "savetxt.wel": ("1.0e+00 2.0e+00 5.0e-01\n", 2, Fraction(1, 2)),
    "titles.csv": ('Source,Target,Weight\nNew York,"Paris, TX",2\n"Paris, TX",Oslo,3\n,,\n', 3, 5),
    "gephi.csv": ("Weight,Target,Type,Source\n2,b,Undirected,a\n3,c,,b\n", 3, 5),
    "no-weights.csv": ("target,source,remarks\nb1,a1,seen\nc1,b1\n", 3, 2),
    "nodes-not-titles.txt": ("node1 node2\nnode2 node3\n", 3, 2),
    "two-spellings.csv": ("Zo\u00eb Li,Ann\nZoe\u0308\u00a0Li,Bob\n", 3, 2),
    "titles.tsv": ("from\tto\nNew York\tOslo\nOslo\tRome\n", 3, 2),
    "titles-over-numbers.csv": ("id_1;id_2\n1;2\n2;3\n3;4\n", 4, 3),
    "words.coo": ("a a -1\na b 4\nb b -3\n", 2, -3),
    "both-ways.col": ("p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", 3, 2),
    "both-ways-counted-once.col": ("p col 3 2\nn 1 9\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", 3, 2),
    "weighted.gph": ("p edge 3 2\ne 1 2 5\ne 2 3 -1\n", 3, 5),
    "sheet.csv": ("3,2,\n1,2,-5\n2,3,4\n", 3, 4),
    "matrix.txt": ("-1.5 4\n0 -3\n", 2, -3),
    "matrix.csv": ("-1,1,0,0\n1,-1,0,0\n0,0,2,0\n0,0,0,-2\n", 4, -3),
}


@pytest.mark.parametrize("name", CERTAIN)
def test_a_file_that_leaves_no_doubt(read, name):
    content, n, best = CERTAIN[name]
    reading = read(name, content)
    assert (reading.model.n, optimum(reading)) == (n, best)


# A file's name: its content, and its optimum under each format that must be offered.
DOUBTFUL = {
    "weighted-edges.txt": (PATH, {"edgelist": 2, "coo": 0, "ising": -2}),
    "weighted-words.txt": ("a b 1\nb c 1\n", {"edgelist": 2, "coo": 0, "ising": -2}),
    "ising.qh": ("2 2\n1 1 1\n1 2 1\n", {"ising": -2, "biqmac": 0, "mqlib": 3}),
    "no-diagonal.qh": (NO_DIAGONAL, {"ising": -9, "biqmac": -10, "mqlib": 8}),
    "offset.txt": ("# offset 1\n" + NO_DIAGONAL, {"ising": -8, "biqmac": -9, "mqlib": 9}),
    "no-header.txt": (CLAUSES, {"cnf": 1, "wcnf": 0}),
    "three-number-header.txt": (
        "2 2 3\n1 1 -1\n1 2 4\n2 2 -3\n",
        {"mtx": -3, "coo": -1, "edgelist": 4, "ising": -6},
    ),
    "sizes-or-edge.txt": ("3 2\n1 2\n1 3\n", {"maxcut": 2, "edgelist": 2}),
    "cut-short.txt": ("5 9\n1 2\n1 3\n", {"edgelist": 3}),
    "three-by-three.csv": ("1,2,0\n0,1,3\n2,0,-4\n", {"matrix": -4, "coo": -4, "edgelist": 3, "ising": -7}),
    "no-diagonal.csv": (
        "0,1,0,0\n1,0,2,0\n0,2,0,3\n0,0,3,0\n",
        {"matrix:holds=qubo": 0, "matrix:holds=graph": 6, "matrix:holds=ising": -12},
    ),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubt_is_put_to_the_user_and_every_choice_works(read, name):
    content, optima = DOUBTFUL[name]
    with pytest.raises(lsopt.InputError, match="Choose one") as question:
        read(name, content)
    offered = re.findall(r"--format (\S+): ", str(question.value))
    assert {format: optimum(read(name, content, format)) for format in offered} == optima


# A file's name: its content, and the message after its name.
FAULTY = {
    "two-offsets.coo": ("# offset 1\n# offset 2\n0 0 1\n", ", line 2: an earlier comment gives another"),
    "comma-offset.coo": ("# offset: 1,5\n0 0 1\n", ", line 1: this comment gives the offset as '1,5'"),
    "bits.ising": ("# vartype=BINARY\n0 1 1\n", None),
    "mixed.coo": ("0 1 1\n0 x 1\n", ", line 2: 'x' is not a finite number"),
    "cut.wel": ("1 2 1\n2 3\n3 4 1\n", ", line 2: expected 3 numbers"),
    "cut-words.wel": ("a b 1\n\nb c\n", ", line 3: expected `u v weight`"),
    "comma.wel": ("1 2 0,5\n2 3 1,5\n", ", line 1: '0,5' is not a finite number"),
    "comma.edgelist": ("a;b;1\nb;c;1,5\n", ", line 2: '1,5' is not a finite number"),
    "times.csv": ("source,target,year\na,b,1999\n", ": the column 'year' may hold weights"),
    "no-weight.csv": ("source,target,weight\n1,2,\n2,3,\n", ", line 2: expected 3 numbers"),
    "mistyped.wel": ("a b one\nb c 2\n", ", line 1: 'one' is not a finite number"),
    "error-cell.csv": ("a,b\n#N/A,b\n", ", line 2: '#N/A' is a spreadsheet's error"),
    "dirty-cell.csv": ("1,2 kg,3,4\n" + "1,2,3,4\n" * 3, ", line 1: 'kg' is not a finite number"),
    "fractions.el": ("1 2\n2 3.5\n", ", line 2: a label must be"),
    "cut.col": ("p edge 3 3\ne 1 2\ne 2 3\n", ", line 3: the header announces 3 edges, and there are 2"),
    "other-line.col": ("p edge 3 1\na 1 2\n", ", line 2: expected `e i j`"),
    "wide.csv": ("1,2,3,4\n5,6,7,8\n", ": a matrix must be square, and this has 2 rows of 4"),
    "hole.csv": ("1,2,3,4\n" * 3 + "1,,3,4\n", ", line 4: expected 4 numbers"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_named(read, name):
    content, message = FAULTY[name]
    with pytest.raises(lsopt.InputError, match=name + (message or ": a comment says vartype=BINARY")):
        read(name, content, None if message else "ising")


@pytest.mark.parametrize("line", ["n{} n{} {}", "n{},n{},{}", '"n{}" ; "n{}" ; {}'])
def test_a_long_list_of_words_keeps_its_edges_and_line_numbers(read, line):
    rng = random.Random(0)
    edges = [(i, rng.randrange(i), rng.randint(-9, 9)) for i in range(1, 5000)]
    content = "".join(line.format(*edge) + "\n" * rng.choice([1, 1, 3]) for edge in edges)
    reading = read("long.wel", content)
    nodes = [int(label[1:]) for label in reading.labels]
    pairs = zip(reading.model.edges.tolist(), reading.model.weights.values.tolist(), strict=True)
    assert [(nodes[u], nodes[v], weight) for (u, v), weight in pairs] == edges
    for last in (1, 2, "x"), (1, "\ufffd", 1), (1, 2, ""):
        with pytest.raises(lsopt.InputError, match=f"line {len(content.splitlines()) + 1}: "):
            read("long.wel", content + line.format(*last))


def test_labels_are_kept_in_order(read):
    assert read("numbers.el", "70 -1\n5 70\n").labels == [-1, 5, 70]
    assert read("more.csv", "to,from,remarks\n70,-1,x\n5,70,y\n").labels == [-1, 5, 70]
    assert read("titles.csv", CERTAIN["titles.csv"][0]).labels == ["New York", "Paris, TX", "Oslo"]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("scale-offset.qubo", "constant 3 added, then scaled by 2"),
        ("repeats.qubo", "replace earlier ones, as in qbsolv: 2, first line 3 to line 2"),
        ("snap.txt", "listed both ways, and counts once"),
        ("one-repeat.txt", "repeated pairs added: 1"),
        ("from-zero.txt", "indices count from 0"),
        ("titles.csv", "'Source Target Weight' taken as column titles"),
        ("both-ways-counted-once.col", "lines about nodes ignored: 1"),
    ],
)
def test_the_description_tells_what_was_done(read, name, note):
    assert note in read(name, CERTAIN[name][0]).description


def test_damage_gives_a_message_or_a_sound_model(read):
    rng = random.Random(0)
    junk = [*'019 \n-.ehc#%{",;\t\xa0\0', "1e999", "nan", "9" * 5000, ""]
    for name, (content, *_) in (CERTAIN | DOUBTFUL).items():
        for _ in range(8):
            start = rng.randint(0, len(content))
            damaged = content[:start] + rng.choice(junk) + content[start + rng.choice([0, 1, 3, 99]) :]
            with contextlib.suppress(lsopt.InputError):
                model = read(name, damaged).model
                assert isinstance(model.objective([1] * model.n), int | Fraction)
