"""The interface of instance file formats."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, ClassVar, Literal

from lsopt.errors import InputError
from lsopt.interfaces.plugin import Plugin

Sense = Literal["max", "min"]


@dataclass(frozen=True)
class Text:
    """A file's decoded content, with every line end turned into a newline."""

    name: str
    content: str

    @property
    def ending(self) -> str:
        """The name's ending in lower case, without that of its compression: ".qs" for "a.QS.xz"."""
        path = PurePath(self.name.lower())
        return PurePath(path.stem).suffix if path.suffix in (".gz", ".bz2", ".xz") else path.suffix

    def error(self, line: int | None, cause: str) -> InputError:
        """Build the error that names this file, the line (from 1) and the cause."""
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")


@dataclass(frozen=True)
class Reading:
    """What a file holds. `Problem.build` of the plugin named `problem` turns `model` into an instance."""

    problem: str
    model: Any
    sense: Sense
    description: str
    """How the file was read, in one line: sizes and conventions."""
    labels: Sequence[Hashable] | None = None
    """The name of each variable, in the order of the bits. None if the input only numbers them."""
    spin: bool = False
    """Whether the input's variables are spins: -1 where the bit is 0, and 1 where it is 1."""


class Format(Plugin, ABC):
    """Reads, and perhaps writes, one kind of instance file."""

    kind = "format"
    suffix = ".txt"
    """The ending of the files that `lsopt generate` writes."""
    endings: ClassVar[tuple[str, ...]] = ()
    """The endings that decide for this format when several match."""

    def matches(self, text: Text) -> bool:
        """Whether a file looks like this format. When several do, the user is asked to choose."""
        return False

    @abstractmethod
    def read(self, text: Text) -> list[Reading]:
        """Every instance in the file, in order."""

    def write(self, model: Any) -> str:
        """The content of a file that `read` turns back into `model`."""
        raise InputError(f"Format {self.name} cannot be written.")
