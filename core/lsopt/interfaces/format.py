"""The interface of formats: the forms in which people keep instances, as files or as Python objects."""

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
    """A file's decoded content, with every line end turned into a newline.

    Args:
        name: The file's path, for messages.
        content: All of its text.

    Example:
        >>> str(Text("a.QS.xz", "3 x").error(1, "x is no number."))
        'a.QS.xz, line 1: x is no number.'
    """

    name: str
    content: str

    @property
    def ending(self) -> str:
        """The name's ending in lower case, without that of its compression: ".qs" for "a.QS.xz"."""
        path = PurePath(self.name.lower())
        return PurePath(path.stem).suffix if path.suffix in (".gz", ".bz2", ".xz") else path.suffix

    def error(self, line: int | None, cause: str) -> InputError:
        """Build the error for a fault in this file.

        Args:
            line: The line, from 1, or None if no one line is at fault.
            cause: What is wrong.

        Returns:
            An error whose message names the file, the line and the cause.
        """
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")


@dataclass(frozen=True)
class Reading:
    """One instance, as a format read it.

    Args:
        problem: The name of the problem whose `build` turns `model` into an instance.
        model: The instance as the input states it, such as a `lsopt_plugins.models.Graph`.
        sense: Whether its objective is to be maximised or minimised.
        description: How the input was read, in one line: sizes and conventions.
        labels: The name of each variable, in the order of the bits. None if the input only numbers them.
        spin: Whether the input's variables are spins: -1 where the bit is 0, and 1 where it is 1.

    Example:
        >>> import lsopt
        >>> reading = lsopt.create(lsopt.Format, "edgelist").convert([("a", "b"), ("b", "c")])
        >>> reading.problem, reading.labels, reading.model.objective([0, 1, 0])
        ('maxcut', ['a', 'b', 'c'], 2)
    """

    problem: str
    model: Any
    sense: Sense
    description: str
    labels: Sequence[Hashable] | None = None
    spin: bool = False


class Format(Plugin, ABC):
    """Reads, and perhaps writes, one form of instance.

    A text file goes through `matches` and `read`, a binary file through `signatures` and `load`, and a
    Python object through `accepts` and `convert`. Only `read` must be defined.

    Example:
        >>> import lsopt
        >>> maxcut = lsopt.create(lsopt.Format, "maxcut")
        >>> [reading] = maxcut.read(Text("path.txt", "3 2\\n1 2 5\\n2 3 1\\n"))
        >>> reading.model.objective([0, 1, 0])
        6
    """

    kind = "format"
    suffix = ".txt"
    """The ending of the files that `lsopt generate` writes."""
    endings: ClassVar[tuple[str, ...]] = ()
    """The endings that decide for this format when several match, or none."""
    may_be_empty: ClassVar[bool] = False
    """Whether an empty file is an instance, if its ending or the user names this format."""
    signatures: ClassVar[tuple[bytes, ...]] = ()
    """What its binary files start with, in at most 16 bytes."""

    def matches(self, text: Text) -> bool:
        """Take part in detection. When several formats match, the user is asked to choose.

        Args:
            text: The file's name and content.

        Returns:
            Whether the file looks like this format.
        """
        return False

    @abstractmethod
    def read(self, text: Text) -> list[Reading]:
        """Read a text file. A fault raises `text.error(line, cause)`.

        Args:
            text: The file's name and content.

        Returns:
            Every instance in it, in order.
        """

    def load(self, name: str, content: bytes) -> list[Reading]:
        """Read a binary file.

        Args:
            name: Its path, for messages.
            content: All of it. It starts with one of `signatures`.

        Returns:
            Every instance in it, in order.
        """
        raise InputError(f"{name}: format {self.name} reads no binary file.")

    def accepts(self, given: Any) -> bool:
        """Take part in the detection of objects. When several formats accept one, the user must choose.

        Args:
            given: What `solve` or `score` was given in place of a path.

        Returns:
            Whether it looks like this format.
        """
        return False

    def convert(self, given: Any) -> Reading:
        """Read a Python object. A fault raises InputError.

        Args:
            given: The object.

        Returns:
            The instance that it stands for.
        """
        raise InputError(f"Format {self.name} applies only to a file.")

    def write(self, model: Any) -> str:
        """Write an instance, as `lsopt generate` does.

        Args:
            model: What a problem's `generate` returned.

        Returns:
            The content of a file that `read` turns back into `model`.
        """
        raise InputError(f"Format {self.name} cannot be written.")
