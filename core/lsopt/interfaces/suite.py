"""The interface of benchmark suites."""

from abc import ABC, abstractmethod
from typing import Any

from lsopt.interfaces.plugin import Plugin


class Suite(Plugin, ABC):
    """A benchmark that `lsopt bench` runs by name."""

    kind = "suite"

    @abstractmethod
    def grid(self) -> dict[str, Any]:
        """What a suite file would hold: `problems`, `methods`, `seeds`, and settings common to all cells."""
