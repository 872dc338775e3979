"""Reads a solution in the form that SAT solvers and older MaxSAT solvers print: `v -1 2 -3`."""

import re

import numpy as np

from lsopt.errors import InputError

_LITERAL = re.compile(r"[+-]?[1-9]\d{0,17}")


def bits_of_literals(name: str, text: str, size: int) -> np.ndarray | None:
    """The bits that a list of literals gives, in any order and perhaps closed by 0. None for other text."""
    words = text.split()
    if set("".join(words)) <= {"0", "1"} and (size, words) != (1, ["1", "0"]):
        return None
    words = words[:-1] if words[-1] == "0" else words
    if not all(map(_LITERAL.fullmatch, words)):
        return None
    literals = np.array(words, np.int64)
    variables = np.abs(literals) - 1
    if variables.max() >= size:
        raise InputError(f"{name} sets variable {variables.max() + 1}, but the instance has only {size:,}.")
    counts = np.bincount(variables, minlength=size)
    if (counts != 1).any():
        wrong = int((counts != 1).argmax())
        raise InputError(
            f"{name} has {'several values' if counts[wrong] else 'no value'} for variable {wrong + 1}."
        )
    bits = np.zeros(size, np.int8)
    bits[variables] = literals > 0
    return bits
