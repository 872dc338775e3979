"""Turns a compiler's long report into a short message that points at the plugin's line."""

import contextlib
import re
from collections.abc import Iterator

from lsopt.errors import PluginError


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Raise PluginError in place of a failure to compile."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith("numba"):
            raise
        report = re.sub(r"\x1b\[\d+m", "", str(error))
        lines = [line.strip() for line in report.splitlines() if line.strip()]
        cause = next(line for line in lines if not line.startswith("Failed in"))
        place = re.search(r'File "([^"<]+)", line (\d+)', report)
        where = f"{place[1]}, line {place[2]}" if place else "A plugin function"
        raise PluginError(f"{where} does not compile: {cause}") from error
