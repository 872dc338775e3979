"""What the JSON formats share: parsing, and checking a whole column of values at once."""

import contextlib
import gc
import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

import lsopt
from lsopt_plugins.formats.lines import quote


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Parsed JSON has no cycles, and searching its millions of objects for them takes longer than parsing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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


def is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def is_whole(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


class Terms:
    """A list of JSON objects. A check is made on all at once, and only a fault is sought one by one."""

    def __init__(self, text: lsopt.Text, parent: dict[str, Any], key: str) -> None:
        if not isinstance(parent.get(key), list):
            raise text.error(None, f'"{key}" must be a list.')
        self._text, self._terms = text, parent[key]

    def error(self, index: int, cause: str) -> lsopt.InputError:
        return self._text.error(None, f"term {index + 1}, {quote(json.dumps(self._terms[index]))}, {cause}.")

    def column(self, key: str) -> list[Any]:
        """Each term's value for a key."""
        try:
            return [term[key] for term in self._terms]
        except (TypeError, KeyError):
            has_key = [isinstance(term, dict) and key in term for term in self._terms]
            raise self.error(has_key.index(False), f'needs "{key}"') from None

    def weights(self, key: str) -> np.ndarray:
        """A column of finite numbers, for `Weights.from_array`."""
        values = self.column(key)
        if set(map(type, values)) <= {int, float}:
            with contextlib.suppress(OverflowError):
                floats = np.array(values, float)
                if np.isfinite(floats).all():
                    return np.array(values, object) if np.abs(floats).max(initial=0) >= 2**53 else floats
        raise self.error(list(map(is_finite, values)).index(False), f'needs a finite number "{key}"')
