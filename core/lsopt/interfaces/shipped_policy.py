"""The interface of trained policies that come inside a package."""

from pathlib import Path
from typing import Any, ClassVar

from lsopt.interfaces.plugin import Plugin


class ShippedPolicy(Plugin):
    """A result file inside a package, under a name.

    Example:
        >>> import lsopt
        >>> lsopt.create(lsopt.ShippedPolicy, "nk-best").path.name
        'nk-best.h5'
    """

    kind = "policy"
    path: Path
    command: ClassVar[str] = ""
    """The command line that trains it again."""

    @classmethod
    def describe(cls) -> dict[str, Any]:
        return super().describe() | {"command": cls.command}
