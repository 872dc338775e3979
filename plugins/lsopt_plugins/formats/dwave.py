"""Formats from D-Wave's tools and their users: `qbsolv`, dimod's `bqm`, and `bqpjson`."""

import dataclasses
import io
from types import ModuleType
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats import objects, readings
from lsopt_plugins.formats.constants import Constants, constants_of, exact
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.libraries import collector_paused, naming, reported
from lsopt_plugins.formats.lines import Header, numbers_of
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import check_kind, entry_lines, merged, writable
from lsopt_plugins.models import DenseQuadratic, Exact, Quadratic, Weights


class Qbsolv(BuiltInFormat):
    """A QUBO with a `p qubo` line, minimised; each entry counts once."""

    name = "qbsolv"
    suffix = ".qubo"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        body = numbers_of(text)
        pattern = r"p qubo (?:0|unconstrained) (\d+) (\d+) (\d+)"
        header = Header.read(body, pattern, "p qubo 0 maxNodes nDiagonal nCouplers")
        n, diagonal, couplers = header.variables(0), header.size(1, "nDiagonal"), header.size(2, "nCouplers")
        entries = Entries.read_counted(Tokens(body, header.end), n, 0, diagonal + couplers)
        if (found := entries.diagonal.sum()) != diagonal:
            raise header.error(
                f"the header announces {diagonal:,} diagonal entries, and there are {found:,}."
            )
        pairs, weights = entries.pairs, entries.weights
        if replaced := entries.repeats_note("replace earlier ones, as in qbsolv", ordered=True):
            from_end = np.unique(entries.keys(ordered=True)[::-1], return_index=True)[1]
            kept = np.sort(len(pairs) - 1 - from_end)
            pairs, weights = pairs[kept], weights.only(kept)
        # qbsolv itself refuses i > j. Such an entry is another cell of the matrix, so it adds.
        notes = "each entry counts once", replaced or entries.repeats_note()
        return [readings.quadratic(n, pairs, weights, *notes, constants=constants_of(text))]

    def write(self, model: Quadratic) -> str:
        model = model.sparse() if isinstance(model, DenseQuadratic) else model
        check_kind(model, Quadratic, self.name)
        comment = _offset_comment(model.offset)
        model = writable(dataclasses.replace(model, offset=0), self.name)
        matrix = merged(model, self.name)
        pairs = sorted(matrix, key=lambda pair: pair[0] != pair[1])
        couplers = sum(i != j for i, j in pairs)
        lines = entry_lines(np.array(pairs), map(matrix.__getitem__, pairs))
        return f"{comment}p qubo 0 {model.n} {len(pairs) - couplers} {couplers}\n{lines}"


def _offset_comment(offset: Exact) -> str:
    """The line in which QUBOTools and bqpjson keep a constant. qbsolv itself skips it."""
    number = offset.numerator if offset.denominator == 1 else float(offset)
    if exact(number) != offset:
        raise lsopt.InputError(f"Format qbsolv cannot hold the offset {offset} exactly.")
    return f"c offset : {number}\n" if offset else ""


class Bqm(BuiltInFormat):
    """A dimod BQM: the object, or what its `to_file` or `to_serializable` gave; minimised."""

    name = "bqm"
    signatures = (b"DIMODBQM",)

    @collector_paused()
    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        from lsopt_plugins.formats.json_files import document_of

        document = document_of(text)
        with reported(text.name, "BQM"):
            # dimod trusts the indices, and a wrong one would end the process.
            ends = np.array([document["quadratic_head"], document["quadratic_tail"]])
            if ends.size and not 0 <= ends.min() <= ends.max() < len(document["variable_labels"]):
                raise ValueError("an interaction names a variable that it does not have")
            bqm = _dimod(text.name).BinaryQuadraticModel.from_serializable(document)
        with naming(text.name):
            return [self.convert(bqm)]

    def load(self, name: str, content: bytes) -> list[lsopt.Reading]:
        dimod = _dimod(name)
        with reported(name, "BQM"):
            _check_saved_indices(dimod, content)
            bqm = dimod.BinaryQuadraticModel.from_file(content)
        with naming(name):
            return [self.convert(bqm)]

    def accepts(self, given: Any) -> bool:
        return self.name in objects.candidates(given)

    def convert(self, given: Any) -> lsopt.Reading:
        if not self.accepts(given):
            raise lsopt.InputError(
                f"Format bqm takes a dimod BinaryQuadraticModel, not a {type(given).__name__}."
            )
        labels = list(given.variables)
        linear, (rows, columns, quadratic), offset = given.to_numpy_vectors(sort_labels=False)[:3]
        diagonal = np.arange(len(labels), dtype=np.int32)
        entries = np.stack([np.append(diagonal, rows), np.append(diagonal, columns)], axis=1)
        weights = objects.weights_of(np.append(linear, quadratic))
        constants = Constants(exact(float(offset)), vartype=given.vartype.name)
        return readings.quadratic(len(labels), entries, weights, constants=constants, labels=labels)


def _dimod(name: str) -> ModuleType:
    try:
        import dimod
    except ImportError:
        raise lsopt.InputError(f"{name}: reading a saved BQM needs dimod: pip install dimod") from None
    return dimod


def _check_saved_indices(dimod: ModuleType, content: bytes) -> None:
    """Refuse a damaged index, which dimod would write at, or allocate up to."""
    file = io.BytesIO(content)
    header = dimod.serialization.fileview.read_header(file, b"DIMODBQM").data
    (n, m), bias = header["shape"], np.dtype(header["dtype"])
    variable = np.dtype([("start", header["ntype"]), ("bias", bias)])
    neighbour = np.dtype([("index", header["itype"]), ("bias", bias)])
    starts = np.frombuffer(content, variable, n, file.tell() + bias.itemsize)["start"]
    indices = np.frombuffer(content, neighbour, 2 * m, file.tell() + bias.itemsize + n * variable.itemsize)[
        "index"
    ]
    degrees: np.ndarray = np.diff(starts.astype(np.int64), append=2 * m)
    if (degrees < 0).any() or not np.array_equal(np.sort(indices), np.repeat(np.arange(n), degrees)):
        raise ValueError("its lists of neighbours do not agree")


class Bqpjson(BuiltInFormat):
    """A QUBO or Ising model in bqpjson, with its scale and offset; minimised."""

    name = "bqpjson"

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        from lsopt_plugins.formats.json_files import BqpjsonFile, Terms, is_finite, is_whole, parsed

        file = parsed(text, BqpjsonFile)
        offset, scale, labels = file.offset, file.scale, file.variable_ids
        if not (vartype := {"spin": "SPIN", "boolean": "BINARY"}.get(file.variable_domain)):
            raise text.error(None, '"variable_domain" must be "spin" or "boolean".')
        if not (is_finite(offset) and is_finite(scale)):
            raise text.error(None, '"offset" and "scale" must be finite numbers.')
        place_of = {label: place for place, label in enumerate(labels)}
        if len(place_of) != len(labels) or not all(map(is_whole, labels)):
            raise text.error(None, '"variable_ids" must be a list of distinct whole numbers.')
        linear, quadratic = Terms(text, file.linear_terms), Terms(text, file.quadratic_terms)
        alone = linear.places("id", place_of, "variable_ids")
        tails, heads = (quadratic.places(key, place_of, "variable_ids") for key in ("id_tail", "id_head"))
        if (tails == heads).any():
            raise quadratic.error(int((tails == heads).argmax()), "repeats a variable")
        entries = np.stack([np.append(alone, tails), np.append(alone, heads)], axis=1)
        weights = Weights.from_array(np.append(linear.weights("coeff"), quadratic.weights("coeff")))
        constants = Constants(exact(offset), exact(scale), vartype)
        with naming(text.name):
            return [readings.quadratic(len(labels), entries, weights, constants=constants, labels=labels)]
