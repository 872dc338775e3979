"""The errors that lsopt reports as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class LsoptError(Exception):
    """A failure whose message names its cause. The command line prints it with no traceback.

    Example:
        >>> issubclass(InputError, LsoptError) and issubclass(PluginError, LsoptError)
        True
    """


class InputError(LsoptError, ValueError):
    """Bad usage or a bad file. The command line exits with 2.

    Example:
        `raise lsopt.InputError("k must be below n.")`, in a plugin's `check`
    """


class PluginError(LsoptError):
    """A plugin that does not load, compile or behave.

    Example:
        `except lsopt.PluginError as error: print(error)` names the plugin, its file and the line.
    """


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `known`, with the nearest valid ones."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=2)
    hint = f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(names) or '(none)'}.")
