"""Matrices that a library reads: Matrix Market's `mtx`, and NumPy's `npy` and `npz`."""

import io
import zipfile
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats.constants import constants_of
from lsopt_plugins.formats.entries import Entries
from lsopt_plugins.formats.libraries import reported
from lsopt_plugins.formats.lines import Header, first_lines, numbers_of
from lsopt_plugins.formats.matrices import MatrixFormat
from lsopt_plugins.formats.tokens import Tokens

_MAX_ARRAY_BYTES = 2**31


class MatrixMarket(MatrixFormat):
    """A matrix Q in Matrix Market's form, whose first line of numbers is its size; x'Qx is minimised."""

    name = "mtx"
    endings = (".mtx",)

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        import scipy.io

        banner, *kinds = first_lines(text, 1)[0].lower().split() or [""]
        if banner != "%%matrixmarket":
            kinds = ["matrix", "coordinate", "real", "general"]
        body = numbers_of(text)
        _check_market(body, kinds)
        content = f"%%MatrixMarket {' '.join(kinds)}\n{body.content.strip().replace('+', '')}\n"
        with reported(text.name, "Matrix Market file"):
            matrix = scipy.io.mmread(io.BytesIO(content.encode()))
        return self.saved(text.name, matrix, constants_of(text))


def _check_market(body: lsopt.Text, kinds: list[str]) -> None:
    """SciPy reads `1,5` as 1, skips surplus numbers, and allocates whatever a header announces."""
    if "complex" in kinds:
        raise body.error(1, "a matrix must hold real numbers, not complex ones.")
    if "array" in kinds:
        header = Header.read(body, r"(\d+) (\d+)", "rows columns")
    else:
        header = Header.read(body, r"(\d+) (\d+) (\d+)", "rows columns entries")
    if (n := header.variables(0)) != header.variables(1):
        raise header.error("a matrix must be square.")
    tokens = Tokens(body, header.end)
    if "integer" in kinds and (fractional := tokens.values != np.rint(tokens.values)).any():
        raise tokens.error(int(fractional.argmax()), "the first line announces integers, and this is none.")
    if "array" in kinds:
        triangle = n * (n - 1) // 2 + (0 if "skew-symmetric" in kinds else n)
        tokens.expect_width(1, "one to a line")
        tokens.expect_count(n * n if "general" in kinds else triangle, "values")
        return
    count = header.size(2, "the number of entries")
    entries = Entries.read_counted(tokens, n, 1, count, 2 if "pattern" in kinds else 3)
    if "general" not in kinds and (repeats := entries.repeats()):
        _, line, earlier = repeats
        raise body.error(line, f"this pair is already on line {earlier}, and the matrix is symmetric.")


class _NumPyFormat(MatrixFormat):
    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        raise text.error(None, f"this is not a file that NumPy saved as .{self.name}.")


class Npy(_NumPyFormat):
    """A matrix Q that `numpy.save` wrote; x'Qx is minimised."""

    name = "npy"
    signatures = (b"\x93NUMPY",)

    def load(self, name: str, content: bytes) -> list[lsopt.Reading]:
        with reported(name, "array of numbers"):
            matrix = np.load(io.BytesIO(content), allow_pickle=False)
        return self.saved(name, matrix)


class Npz(_NumPyFormat):
    """A matrix Q that `numpy.savez` or `scipy.sparse.save_npz` wrote; x'Qx is minimised."""

    name = "npz"
    signatures = (b"PK\x03\x04",)
    array: str = lsopt.option("only", "The name of the matrix, in a file of several arrays.")

    def load(self, name: str, content: bytes) -> list[lsopt.Reading]:
        with reported(name, "archive of arrays"):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if not all(member.filename.endswith(".npy") for member in members):
                cause = (
                    "this is a zip archive, but not one of NumPy arrays. Unpack it, or save a sheet as CSV."
                )
                raise lsopt.InputError(f"{name}: {cause}")
            if sum(member.file_size for member in members) > _MAX_ARRAY_BYTES:
                raise lsopt.InputError(
                    f"{name}: the arrays are larger than the limit of {_MAX_ARRAY_BYTES:,} bytes."
                )
            arrays = np.load(io.BytesIO(content), allow_pickle=False)
            is_sparse = {"format", "shape", "data"} <= set(arrays)
            matrix = _sparse_matrix(content) if is_sparse else arrays[self._chosen(name, list(arrays))]
        return self.saved(name, matrix)

    def _chosen(self, name: str, keys: list[str]) -> str:
        if self.array in keys:
            return self.array
        if self.array == "only" and len(keys) == 1:
            return keys[0]
        choice = "Name the matrix with --format npz:array=NAME, and the others are left out."
        raise lsopt.InputError(f"{name}: it holds the arrays {', '.join(keys[:20])}. {choice}")


def _sparse_matrix(content: bytes) -> Any:
    import scipy.sparse

    matrix = scipy.sparse.load_npz(io.BytesIO(content))
    if hasattr(matrix, "check_format"):  # SciPy's loops trust the indices
        matrix.check_format(full_check=True)
    return matrix
