"""The interface of benchmark suites."""

from abc import ABC, abstractmethod
from typing import Any

from lsopt.interfaces.plugin import Plugin


class Suite(Plugin, ABC):
    """A benchmark that `lsopt bench` runs by name.

    Example:
        >>> import lsopt
        >>> class Classics(lsopt.Suite):
        ...     name = "classics"
        ...
        ...     def grid(self):
        ...         return {"problems": ["nk:n=32", "maxcut"], "methods": ["tabu", "annealing"]}
    """

    kind = "suite"

    @abstractmethod
    def grid(self) -> dict[str, Any]:
        """List the cells.

        Returns:
            What a suite file would hold: `problems`, `methods`, `seeds`, and settings common to all.
        """
