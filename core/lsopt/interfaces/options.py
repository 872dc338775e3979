"""Typed plugin options: declared once, for parsing, validation, help and reference docs."""

import math
import numbers
import types
import typing
from dataclasses import dataclass
from typing import Any, Literal

from lsopt.errors import InputError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """One option, whose `type` is int, float, bool, str, a Literal, tuple[int, ...], or X | None."""

    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None
    type: Any = None

    @property
    def optional(self) -> bool:
        return typing.get_origin(self.type) in (types.UnionType, typing.Union)

    @property
    def _base(self) -> Any:
        if not self.optional:
            return self.type
        return next(member for member in typing.get_args(self.type) if member is not types.NoneType)

    @property
    def expects(self) -> str:
        """The valid values, in words."""
        if typing.get_origin(self._base) is Literal:
            words = " | ".join(typing.get_args(self._base))
        else:
            names = {int: "an integer", float: "a number", bool: "true | false", str: "text"}
            words = names.get(self._base, "sizes such as 10x5, each")
        bounds = {"≥": self.minimum, ">": self.above, "≤": self.maximum}
        limits = " and ".join(f"{sign} {bound}" for sign, bound in bounds.items() if bound is not None)
        return f"{words} {limits}".strip() + (", or auto" if self.optional else "")

    def parse(self, label: str, value: Any) -> Any:
        """Turn text or a Python value into a checked value of this option's type."""
        if self.optional and (value is None or str(value).lower() == "auto"):
            return None
        try:
            return self._convert(value)
        except (ValueError, KeyError, TypeError, OverflowError):
            raise InputError(f"{label} must be {self.expects}, not {value!r}.") from None

    def _convert(self, value: Any) -> Any:
        base = self._base
        if typing.get_origin(base) is Literal:
            return {choice.lower(): choice for choice in typing.get_args(base)}[str(value).lower()]
        if typing.get_origin(base) is tuple:
            parts = value if isinstance(value, tuple | list) else str(value).lower().split("x")
            return tuple(self._number(int, part) for part in parts)
        if base is bool:
            return _TRUTH[str(value).lower()]
        return str(value) if base is str else self._number(base, value)

    def _number(self, base: type, value: Any) -> Any:
        number = base(value)
        if (
            not math.isfinite(number)
            or (base is int and isinstance(value, numbers.Real) and number != value)
            or (self.minimum is not None and number < self.minimum)
            or (self.maximum is not None and number > self.maximum)
            or (self.above is not None and number <= self.above)
        ):
            raise ValueError(value)
        return number


def option(
    default: Any,
    help: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    above: float | None = None,
) -> Any:
    """Declare an option of a plugin class. Its annotation gives its type.

    That is int, float, bool, str, a Literal, tuple[int, ...], or one of them `| None`, which is spelt `auto`.

    Args:
        default: The value if a spec gives none.
        help: What it does, in a sentence.
        minimum: The lowest valid number.
        maximum: The highest valid number.
        above: A number that all valid ones exceed.

    Returns:
        The declaration. An object of the class has the checked value in its place.

    Example:
        >>> import lsopt
        >>> class Constant(lsopt.Schedule):
        ...     name = "constant"
        ...     level: float = lsopt.option(1.0, "The factor.", above=0)
        ...
        ...     def factor(self, score, generation, generations):
        ...         return self.level
        >>> Constant(level="0.5").spec
        'constant:level=0.5'
    """
    return Option(default, help, minimum, maximum, above)


def spell(value: Any) -> str:
    """Write an option's value as it stands in a spec."""
    if value is None:
        return "auto"
    if isinstance(value, bool):
        return str(value).lower()
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
