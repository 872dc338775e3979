"""The JSON files of the PUBOi generator: polynomials over spins."""

import itertools
import json
import re
import sys
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats.lines import MAX_VARIABLES, quote
from lsopt_plugins.formats.tokens import exact_number
from lsopt_plugins.formats.writing import decimals, describe, rows
from lsopt_plugins.models import Polynomial, Weights

_SENSES: dict[str, lsopt.Sense] = {"min": "min", "max": "max"}


class PUBOi(lsopt.Format):
    """A polynomial over spins, in JSON, with the sense that it states."""

    name = "puboi"
    suffix = ".json"

    def matches(self, text: lsopt.Text) -> bool:
        return bool(re.match(r"\s*\{", text.content)) and '"problem"' in text.content

    def read(self, text: lsopt.Text) -> list[lsopt.Reading]:
        problem = _problem(text)
        n, terms = problem.get("n"), problem.get("terms")
        sense = _SENSES.get(str(problem.get("objective")).lower())
        if type(n) is not int or not 1 <= n <= MAX_VARIABLES:
            raise text.error(None, f'"n" must be a whole number from 1 to {MAX_VARIABLES:,}, not {n!r}.')
        if not sense:
            raise text.error(None, '"objective" must be "min" or "max".')
        if not isinstance(terms, list):
            raise text.error(None, '"terms" must be a list.')
        for number, term in enumerate(terms, 1):
            if fault := _fault(term, n):
                raise text.error(None, f"term {number}, {quote(json.dumps(term))}, {fault}.")
        starts = np.cumsum([0, *(len(term["ids"]) for term in terms)])
        variables = np.fromiter(itertools.chain.from_iterable(term["ids"] for term in terms), np.int32)
        weights = Weights.from_array(np.array([term["w"] for term in terms], object))
        sizes = f"polynomial, {n:,} variables, {len(terms):,} terms"
        description = describe(sizes, weights, "each spin is 2·bit - 1")
        return [lsopt.Reading("pubo", Polynomial(n, starts, variables, weights), sense, description)]

    def write(self, model: Polynomial) -> str:
        if not isinstance(model, Polynomial):  # clauses have the same fields, with another meaning
            raise lsopt.InputError("Format puboi holds only polynomials.")
        terms = zip(decimals(model.weights), rows(model.variables, model.starts), strict=True)
        listed = ",\n".join(f'{{"w": {weight}, "ids": {ids}}}' for weight, ids in terms)
        fields = f'"type": "puboi", "n": {model.n}, "objective": "min"'
        return f'{{"problem": {{{fields}, "terms": [\n{listed}\n]}}}}\n'


def _problem(text: lsopt.Text) -> dict[str, Any]:
    try:
        document = json.loads(text.content, parse_float=exact_number)
    except json.JSONDecodeError as error:
        raise text.error(error.lineno, f"invalid JSON at column {error.colno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise text.error(None, "the JSON is nested too deeply, or has too long a number.") from None
    if not (isinstance(document, dict) and isinstance(document.get("problem"), dict)):
        raise text.error(None, 'the JSON has no object "problem".')
    return document["problem"]


def _fault(term: Any, n: int) -> str:
    """What is wrong with a term, if anything."""
    if not (isinstance(term, dict) and isinstance(term.get("ids"), list)):
        return 'needs a list "ids"'
    weight, ids = term.get("w"), term["ids"]
    if (
        isinstance(weight, bool)
        or not isinstance(weight, int | float)
        or not abs(weight) <= sys.float_info.max
    ):
        return 'needs a finite number "w"'
    if not all(type(variable) is int and 0 <= variable < n for variable in ids):
        return f"needs ids that are whole numbers from 0 to {n - 1}"
    return "repeats a variable" if len(set(ids)) < len(ids) else ""
