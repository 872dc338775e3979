"""The JSON files of the PUBOi generator: polynomials over spins."""

import contextlib
import itertools
from typing import TYPE_CHECKING

import numpy as np

import lsopt
from lsopt_plugins.formats.detection import BuiltInFormat
from lsopt_plugins.formats.libraries import collector_paused
from lsopt_plugins.formats.lines import MAX_VARIABLES
from lsopt_plugins.formats.writing import check_kind, decimals, describe, rows
from lsopt_plugins.models import Polynomial, Weights

if TYPE_CHECKING:
    from lsopt_plugins.formats.json_files import Terms

_SENSES: dict[str, lsopt.Sense] = {"min": "min", "max": "max"}


class PUBOi(BuiltInFormat):
    """A polynomial over spins, in JSON, with the sense that it states."""

    name = "puboi"
    suffix = ".json"

    @collector_paused()
    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        from lsopt_plugins.formats.json_files import PuboiFile, Terms, is_whole, parsed

        problem = parsed(text, PuboiFile).problem
        n = problem.n
        if not is_whole(n) or not 1 <= n <= MAX_VARIABLES:
            raise text.error(None, f'"n" must be a whole number from 1 to {MAX_VARIABLES:,}, not {n!r}.')
        if not (sense := _SENSES.get(problem.objective.lower())):
            raise text.error(None, '"objective" must be "min" or "max".')
        n, terms = int(n), Terms(text, problem.terms)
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


def _variables(terms: "Terms", n: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each term's variables start, and the variables of all."""
    lists = terms.column("ids")
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    variables = _indices(lists, n)
    if variables is None:
        valid = [all(0 <= variable < n and variable % 1 == 0 for variable in ids) for ids in lists]
        raise terms.error(valid.index(False), f"needs ids that are whole numbers from 0 to {n - 1}")
    keys = np.repeat(np.arange(len(lists)) * n, lengths) + variables
    keys.sort(kind="stable")  # the fastest kind on what is nearly in order
    if (repeated := keys[1:] == keys[:-1]).any():
        raise terms.error(int(keys[repeated.argmax()] // n), "repeats a variable")
    return np.concatenate([[0], np.cumsum(lengths)]), variables


def _indices(lists: list[tuple[float, ...]], n: int) -> np.ndarray | None:
    """The lists as one array, if they hold only whole numbers from 0 to n - 1."""
    with contextlib.suppress(OverflowError):
        values = np.fromiter(itertools.chain.from_iterable(lists), float)
        if ((values >= 0) & (values < n) & (values == np.rint(values))).all():
            return values.astype(np.int32)
    return None
