"""Files that the libraries which own their formats wrote, and files that those libraries read."""

import gzip
import io
import itertools
import json
from fractions import Fraction

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from dimod.serialization import coo

import lsopt
from lsopt_plugins.models import Quadratic, Weights

MATRIX = np.random.default_rng(0).integers(-9, 10, (5, 5))
SOLUTIONS = np.array(list(itertools.product((0, 1), repeat=5)))


def values(reading):
    return [reading.model.objective(bits) for bits in SOLUTIONS]


def read(path, format=None):
    return lsopt.read_file(path, format)[1][0]


def save_gzipped(path, matrix):
    with gzip.open(path, "wb") as file:
        np.save(file, matrix)


SAVERS = {
    "q.npy": np.save,
    "q.npy.gz": save_gzipped,
    "fortran.npy": lambda path, matrix: np.save(path, np.asfortranarray(matrix, ">f4")),
    "q.npz": lambda path, matrix: np.savez_compressed(path, Q=matrix),
    "sparse.npz": lambda path, matrix: scipy.sparse.save_npz(path, scipy.sparse.csr_array(matrix)),
    "array.mtx": scipy.io.mmwrite,
    "coordinate.mtx": lambda path, matrix: scipy.io.mmwrite(path, scipy.sparse.coo_array(matrix * 1.0)),
    "savetxt.txt": np.savetxt,
    "savetxt.csv": lambda path, matrix: np.savetxt(path, matrix, "%d", ",", header="my model"),
    "pandas.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path),
    "no-index.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path, index=False),
    "titles.csv": lambda path, matrix: pd.DataFrame(matrix, columns=[*"abcde"]).to_csv(path, index=False),
    "labels.tsv": lambda path, matrix: pd.DataFrame(matrix, [*"abcde"], [*"abcde"]).to_csv(path, sep="\t"),
    "labels.csv": lambda path, matrix: pd.DataFrame(matrix, [*"abcde"], [*"abcde"]).to_csv(path, sep=";"),
}


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX + MATRIX.T], ids=["general", "symmetric"])
@pytest.mark.parametrize("name", SAVERS)
def test_saved_matrices(tmp_path, name, matrix):
    SAVERS[name](tmp_path / name, matrix)
    reading = read(tmp_path / name)
    assert values(reading) == [x @ matrix @ x for x in SOLUTIONS]
    assert (reading.labels == [*"abcde"]) == name.startswith(("titles", "labels"))


def test_a_pattern_in_matrix_market_may_be_a_graph(tmp_path):
    graph, path = nx.house_graph(), tmp_path / "house.mtx"
    scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph), field="pattern", symmetry="symmetric")
    with pytest.raises(lsopt.InputError, match="--format mtx:holds=graph"):
        read(path)
    assert values(read(path, "mtx:holds=graph")) == [nx.cut_size(graph, np.flatnonzero(x)) for x in SOLUTIONS]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("real general\n2 2 1\n1 1 1,5", "line 3: '1,5' is not"),
        ("real general\n2 2 2\n1 1 1", "line 3: the header announces 2"),
        ("integer general\n2 2 1\n1 1 1.5", "line 3: the first line announces integers"),
        ("real symmetric\n2 2 2\n1 2 1\n2 1 1", "line 4: this pair is already on line 3"),
        ("complex general\n2 2 1\n1 1 1 1", "line 1: a matrix must hold real numbers"),
        ("real general\n2 3 1\n1 1 1", "line 2: a matrix must be square"),
    ],
)
def test_what_scipy_would_misread_is_refused(tmp_path, lines, message):
    (tmp_path / "q.mtx").write_text(f"%%MatrixMarket matrix coordinate {lines}\n")
    with pytest.raises(lsopt.InputError, match=message):
        read(tmp_path / "q.mtx")


def test_one_of_several_arrays_must_be_named(tmp_path):
    np.savez(tmp_path / "two.npz", Q=MATRIX, other=-MATRIX)
    with pytest.raises(lsopt.InputError, match=r"Q, other.*--format npz:array=NAME"):
        read(tmp_path / "two.npz")
    assert read(tmp_path / "two.npz", "npz:array=other").model.objective([1] * 5) == -MATRIX.sum()


class Planted:
    def __reduce__(self):
        return pytest.fail, ("A pickle was loaded.",)


@pytest.mark.parametrize(("save", "name"), [(np.save, "q.npy"), (np.savez, "q.npz")])
def test_no_pickle_is_loaded(tmp_path, save, name):
    save(tmp_path / name, np.array([[Planted()]]))
    with pytest.raises(lsopt.InputError, match="Object arrays cannot be loaded"):
        read(tmp_path / name)


def labelled_bqm(vartype):
    bqm = dimod.generators.gnp_random_bqm(["a", (1, 2), 7, "b", 0], 0.8, vartype, random_state=1)
    assert bqm.offset
    return bqm


def assert_energies(reading, bqm):
    samples = 2 * SOLUTIONS - 1 if reading.spin else SOLUTIONS
    energies = bqm.energies((samples, reading.labels or range(5)))
    np.testing.assert_allclose(np.array(values(reading), float), energies, rtol=1e-12)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_saved_bqms(tmp_path, vartype):
    bqm = labelled_bqm(vartype)
    with bqm.to_file() as file:
        (tmp_path / "model").write_bytes(file.read())
    (tmp_path / "model.json").write_text(json.dumps(bqm.to_serializable()))
    for path in tmp_path.iterdir():
        assert_energies(read(path), bqm)


def binary_files():
    with labelled_bqm("SPIN").to_file() as file:
        yield file.read()
    for save, matrix in (np.save, MATRIX), (scipy.sparse.save_npz, scipy.sparse.csr_array(MATRIX)):
        save(buffer := io.BytesIO(), matrix)
        yield buffer.getvalue()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("content", list(binary_files()), ids=["bqm", "npy", "npz"])
def test_a_damaged_binary_file_gives_a_message_or_a_sound_model(tmp_path, content):
    path, rng = tmp_path / "damaged", np.random.default_rng(0)
    for place in rng.integers(8, len(content), 60):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x80]) + content[place + 1 :])
        try:
            assert isinstance(read(path).model.objective([1] * 5), int | Fraction)
        except lsopt.InputError as error:
            assert str(error).startswith(str(path))
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(lsopt.InputError, match="not a readable"):
        read(path)


@pytest.mark.parametrize("spin", [False, True])
@pytest.mark.parametrize("numbers", [[1e-7, 100, -2.5], [1e-30, 1 / 3, -1e22]])
def test_dimod_reads_all_that_the_coo_writer_writes(numbers, spin):
    model = Quadratic(5, np.array([[0, 0], [3, 1], [2, 3]]), Weights.from_array(numbers), spin=spin)
    bqm = coo.loads(lsopt.create(lsopt.Format, "coo").write(model))
    assert [bqm.linear[0], bqm.quadratic[1, 3], bqm.quadratic[2, 3]] == numbers
    assert (bqm.vartype is dimod.SPIN, len(bqm)) == (spin, 5)


def test_the_qbsolv_writer_lists_each_pair_once_and_in_order():
    model = Quadratic(2, np.array([[1, 0], [0, 0], [0, 1]]), Weights.from_array([2, 1e-7, 3]))
    assert lsopt.create(lsopt.Format, "qbsolv").write(model) == "p qubo 0 2 1 1\n0 0 0.0000001\n0 1 5\n"


@pytest.mark.parametrize("offset", [-7, Fraction(1, 10), 2**62 + 1])
def test_the_qbsolv_writer_keeps_a_constant(offset):
    qbsolv = lsopt.create(lsopt.Format, "qbsolv")
    content = qbsolv.write(Quadratic(1, np.array([[0, 0]]), Weights.from_array([2]), offset))
    assert qbsolv.read(lsopt.Text("file", content))[0].model.objective([1]) == offset + 2


@pytest.mark.parametrize("options", [{}, {"data": ["weight"]}, {"delimiter": ","}])
def test_edge_lists_of_networkx(tmp_path, options):
    graph = nx.relabel_nodes(nx.house_graph(), dict(enumerate(["c", "p", "h", "e", "Zoë"])))
    for weight, edge in enumerate(graph.edges):
        graph.edges[edge].update(colour="red", weight=weight / 4)
    nx.write_edgelist(graph, tmp_path / "house.edgelist", **options)
    reading = read(tmp_path / "house.edgelist")
    sides = (itertools.compress(reading.labels, bits) for bits in SOLUTIONS)
    assert values(reading) == [nx.cut_size(graph, set(side), weight="weight") for side in sides]


def bqpjson(**changes):
    document = {
        "variable_ids": [4, 9],
        "variable_domain": "spin",
        "scale": 0.5,
        "offset": 3,
        "linear_terms": [{"id": 9, "coeff": 1.5}],
        "quadratic_terms": [{"id_tail": 4, "id_head": 9, "coeff": -2}],
    }
    return lsopt.create(lsopt.Format, "bqpjson").read(lsopt.Text("file", json.dumps(document | changes)))[0]


def test_bqpjson_is_the_scale_times_the_offset_and_the_terms():
    assert (bqpjson().labels, bqpjson().model.objective([1, 0])) == ([4, 9], 0.5 * (3 - 1.5 + 2))
    assert bqpjson(variable_domain="boolean").model.objective([1, 0]) == 0.5 * 3
    for changes, message in [
        ({"variable_ids": [4]}, 'term 1, .* needs an "id" from "variable_ids"'),
        ({"variable_ids": [4, 9, 4]}, "distinct"),
        ({"linear_terms": [{"id": 9, "coeff": "1"}]}, r"got `str` - at .*linear_terms\[0\].coeff"),
        ({"linear_terms": [{"id": 9, "coeff": 10**400}]}, 'needs a finite number "coeff"'),
        ({"scale": float("nan")}, "finite numbers"),
    ]:
        with pytest.raises(lsopt.InputError, match=message):
            bqpjson(**changes)


@pytest.mark.parametrize(
    ("name", "spec"), [("cnf", "maxsat:n=5"), ("wcnf", "maxsat:n=5,weighted=true,hard=0.3")]
)
def test_pysat_reads_what_the_clause_writers_write(name, spec):
    formula = pytest.importorskip("pysat.formula")
    model = lsopt.create(lsopt.Problem, spec).generate(np.random.default_rng(0))
    content = lsopt.create(lsopt.Format, name).write(model)
    parsed = (
        formula.WCNF(from_string=content) if name == "wcnf" else formula.CNF(from_string=content).weighted()
    )
    for bits in SOLUTIONS:
        true = {i + 1 if bit else -i - 1 for i, bit in enumerate(bits)}
        soft = zip(parsed.wght, parsed.soft, strict=True)
        assert model.objective(bits) == sum(weight for weight, clause in soft if true.isdisjoint(clause))
        assert model.falsified_hard(bits) == sum(map(true.isdisjoint, parsed.hard))
