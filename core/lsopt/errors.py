"""The errors that lsopt reports as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class LsoptError(Exception):
    """A failure whose message names its cause."""


class InputError(LsoptError, ValueError):
    """Bad usage or a bad file."""


class PluginError(LsoptError):
    """A plugin that does not load, compile or behave."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`, with the nearest valid ones."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=2)
    hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(names) or '(none)'}.")
