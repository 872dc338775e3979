"""The layouts of the JSON formats, and their parsing. Readers import it late, to spare others msgspec."""

import contextlib
import json
import sys
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
import numpy as np

import lsopt
from lsopt_plugins.formats.lines import quote

T = TypeVar("T")
Number = int | float


class Product(msgspec.Struct, gc=False):
    w: Number
    ids: tuple[Number, ...]


class PuboiProblem(msgspec.Struct):
    n: Number
    objective: str
    terms: list[Product]


class PuboiFile(msgspec.Struct):
    problem: PuboiProblem


class LinearTerm(msgspec.Struct, gc=False):
    id: Number
    coeff: Number


class QuadraticTerm(msgspec.Struct, gc=False):
    id_tail: Number
    id_head: Number
    coeff: Number


class BqpjsonFile(msgspec.Struct):
    variable_domain: str
    variable_ids: list[Number]
    linear_terms: list[LinearTerm]
    quadratic_terms: list[QuadraticTerm]
    offset: Number = 0
    scale: Number = 1


def parsed(text: lsopt.Text, layout: type[T]) -> T:
    """The fields of a file that a layout names, with their types checked."""
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text.content, type=layout)
    # Python's own parser names the line of a fault, and takes a NaN in a field that is not used.
    try:
        return msgspec.convert(document_of(text), layout)
    except msgspec.ValidationError as error:
        raise text.error(None, f"unexpected JSON. {error}.") from None


def document_of(text: lsopt.Text) -> dict[str, Any]:
    try:
        document = json.loads(text.content)
    except json.JSONDecodeError as error:
        raise text.error(error.lineno, f"invalid JSON at column {error.colno}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise text.error(None, "the JSON is nested too deeply, or has too long a number.") from None
    if not isinstance(document, dict):
        raise text.error(None, "the JSON is not an object.")
    return document


def is_finite(value: Number) -> bool:
    return abs(value) <= sys.float_info.max


def is_whole(value: Number) -> bool:
    return isinstance(value, int) or value.is_integer()


@dataclass(frozen=True)
class Terms:
    """A file's list of terms. A check is made on all at once, and only a fault is sought one by one."""

    text: lsopt.Text
    listed: list[Any]

    def error(self, index: int, cause: str) -> lsopt.InputError:
        term = json.dumps(msgspec.structs.asdict(self.listed[index]))
        return self.text.error(None, f"term {index + 1}, {quote(term)}, {cause}.")

    def column(self, key: str) -> list[Any]:
        """Each term's value for a key."""
        return list(map(attrgetter(key), self.listed))

    def weights(self, key: str) -> np.ndarray:
        """A column of finite numbers, for `Weights.from_array`."""
        values = self.column(key)
        with contextlib.suppress(OverflowError):
            floats = np.fromiter(values, float, len(values))
            if np.isfinite(floats).all():
                return np.array(values, object) if np.abs(floats).max(initial=0) >= 2**53 else floats
        raise self.error(list(map(is_finite, values)).index(False), f'needs a finite number "{key}"')

    def places(self, key: str, place_of: dict[Number, int], source: str) -> np.ndarray:
        """A column of labels, each as its place in the file's list `source`."""
        labels = self.column(key)
        try:
            return np.fromiter(map(place_of.__getitem__, labels), np.int32, len(labels))
        except KeyError as error:
            raise self.error(labels.index(error.args[0]), f'needs an "{key}" from "{source}"') from None
