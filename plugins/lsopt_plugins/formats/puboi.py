"""The JSON files of the PUBOi generator: polynomials over spins."""

import contextlib
import itertools
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.json_files import Terms, collector_paused, document_of, is_whole
from lsopt_plugins.formats.lines import MAX_VARIABLES
from lsopt_plugins.formats.writing import check_kind, decimals, describe, rows
from lsopt_plugins.models import Polynomial, Weights

_SENSES: dict[str, lsopt.Sense] = {"min": "min", "max": "max"}


class PUBOi(BuiltInFormat):
    """A polynomial over spins, in JSON, with the sense that it states."""

    name = "puboi"
    suffix = ".json"

    @collector_paused()
    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        problem: Any = document_of(text).get("problem")
        if not isinstance(problem, dict):
            raise text.error(None, 'the JSON has no object "problem".')
        n: Any = problem.get("n")
        if not is_whole(n) or not 1 <= n <= MAX_VARIABLES:
            raise text.error(None, f'"n" must be a whole number from 1 to {MAX_VARIABLES:,}, not {n!r}.')
        if not (sense := _SENSES.get(str(problem.get("objective")).lower())):
            raise text.error(None, '"objective" must be "min" or "max".')
        n, terms = int(n), Terms(text, problem, "terms")
        starts, variables = _variables(terms, n)
        weights = Weights.from_array(terms.weights("w"))
        sizes = f"polynomial, {n:,} variables, {len(weights):,} terms"
        description = describe(sizes, weights, "each spin is 2·bit - 1")
        return [
            lsopt.Reading("pubo", Polynomial(n, starts, variables, weights), sense, description, spin=True)
        ]

    def write(self, model: Polynomial) -> str:
        check_kind(model, Polynomial, self.name)
        terms = zip(decimals(model.weights), rows(model.variables, model.starts), strict=True)
        listed = ",\n".join(f'{{"w": {weight}, "ids": {ids}}}' for weight, ids in terms)
        fields = f'"type": "puboi", "n": {model.n}, "objective": "min"'
        return f'{{"problem": {{{fields}, "terms": [\n{listed}\n]}}}}\n'


def _variables(terms: Terms, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each term's variables start, and the variables of all."""
    lists = terms.column("ids")
    if not set(map(type, lists)) <= {list}:
        raise terms.error([type(ids) is list for ids in lists].index(False), 'needs a list "ids"')
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    owners = np.repeat(np.arange(len(lists)), lengths)
    listed = list(itertools.chain.from_iterable(lists))
    variables = _indices(listed, n)
    if variables is None:
        wrong = [is_whole(variable) and 0 <= variable < n for variable in listed].index(False)
        raise terms.error(int(owners[wrong]), f"needs ids that are whole numbers from 0 to {n - 1}")
    keys = np.sort(owners * n + variables)
    if (repeated := keys[1:] == keys[:-1]).any():
        raise terms.error(int(keys[repeated.argmax()] // n), "repeats a variable")
    return np.concatenate([[0], np.cumsum(lengths)]), variables


def _indices(listed: list[Any], n: int) -> np.ndarray | None:
    """The list as an array, if it holds only whole numbers from 0 to n - 1."""
    if set(map(type, listed)) <= {int, float}:
        with contextlib.suppress(OverflowError):
            values = np.fromiter(listed, float, len(listed))
            if ((values >= 0) & (values < n) & (values == np.rint(values))).all():
                return values.astype(np.int32)
    return None
