"""Turns a compiler's long report, or a traceback, into a short message that points at the plugin's line."""

import contextlib
import difflib
import functools
import itertools
import linecache
import os
import re
import traceback
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

from lsopt.compiler import bytecode
from lsopt.errors import LsoptError, PluginError
from lsopt.interfaces.plugin import Plugin

Blame = tuple[Plugin | None, str, int]

_CORE = (str(Path(__file__).parent.parent) + os.sep, "<lsopt")
_PLACE = re.compile(r'File "([^"]+)", line (\d+)|\b(?:at|Raised from) (\S[^\n]*?) \((\d+)\)$', re.MULTILINE)
_CAUSES = {
    r"NRT required|non-compile-time-constant list|Only accept returning of array": (
        "kernels cannot make arrays, lists or text. Declare arrays in `state`"
    ),
    r"arrays in kernels take no negative indices": "arrays in kernels take no negative indices",
    r"Unknown attribute '(\w+)' of type Module\(<module '(\w+)'>": (
        "{1} has no attribute {0!r} that a kernel can see"
    ),
    r"Unknown attribute '(\w+)' of type Array_": "arrays in kernels have only indexing and len, not .{0}",
    r"Cannot resolve setattr": "kernels cannot assign to attributes. Keep what changes in `state`",
    r"global name 'super'": "kernels cannot call super(). Give the inherited method a second name",
    r"NameError: (name '\w+' is not defined)": "{0}",
    r"unsupported opcode \((\w+)\)": "this kind of statement is not supported ({0})",
    r"wrong tuple length for \S+: +expected (\d+), got (\d+)": "{1} values are given where {0} are needed",
    r"failed to unpack (\w+)": "a {0} is given where a tuple is needed",
    r"No implementation of function Function\(<(?:built-in function|function|class|ufunc) '?([\w.]+)"
    r"[^\n]*\s+>>> \w+\(([^\n]*)\)": "{0} cannot take ({1})",
}


@dataclass(frozen=True)
class Source:
    """A function that went into a kernel."""

    code: CodeType
    names: dict[str, Any]
    plugin: Plugin | None


_sources: dict[tuple[str, int], Source] = {}
_results: dict[CodeType, type] = {}


def remember(function: FunctionType, owner: Any, plugin: Plugin | None) -> None:
    """Note on behalf of which plugin a function is linked."""
    code = function.__code__
    names = function.__globals__ if owner is None else {code.co_varnames[0]: owner}
    _sources[_normal(code.co_filename), code.co_firstlineno] = Source(code, names, plugin)


def note_result(code: CodeType, kind: type) -> None:
    """Note what a function returned when it was compiled: int, float, tuple or NoneType."""
    _results[code] = kind


def _normal(file: str) -> str:
    return file if file.startswith("<") else os.path.abspath(file)  # noqa: PTH100


def in_core(file: str) -> bool:
    return _normal(file).startswith(_CORE)


def place(plugin: Plugin | None, file: str, line: int) -> str:
    """The words for a line of a plugin."""
    return (f"The {plugin.kind} {plugin.name} at " if plugin else "") + f"{_normal(file)}, line {line}"


def _lines(code: CodeType) -> range:
    return range(code.co_firstlineno, 1 + max(number or 0 for *_, number in code.co_lines()))


def source_at(file: str, line: int) -> Source | None:
    starts = [start for name, start in _sources if name == _normal(file) and start <= line]
    for start in sorted(starts, reverse=True):
        source = _sources[_normal(file), start]
        if line in _lines(source.code):
            return source
    return None


def _callees(names: dict[str, Any], code: CodeType, line: int | None = None) -> Iterator[MethodType]:
    """The plugin methods that a function of the core, or one line of it, calls directly or through others."""
    for chain in bytecode.chains(code):
        root, *path = chain.names
        if path and line in (None, chain.line):
            method = functools.reduce(lambda value, name: getattr(value, name, None), path, names.get(root))
            if isinstance(method, MethodType) and hasattr(method, "__code__"):
                if in_core(method.__code__.co_filename):
                    yield from _callees({"self": method.__self__}, method.__code__)
                elif isinstance(method.__self__, Plugin):
                    yield method


def _promised(method: MethodType) -> Any:
    """The type of result that the plugin's interface declares for a method, or None."""
    for base in reversed(type(method.__self__).__mro__):
        if declared := vars(base).get(method.__name__):
            return getattr(declared, "__annotations__", {}).get("return")
    return None


def _breaks_promise(method: MethodType) -> bool:
    promised = _promised(method)
    fitting = {int: (int,), tuple: (tuple,)}.get(typing.get_origin(promised) or promised, (int, float))
    return promised is not None and _results.get(method.__code__, fitting[0]) not in fitting


def _start_of(method: Any) -> Blame:
    return method.__self__, method.__code__.co_filename, method.__code__.co_firstlineno


def _frames(error: BaseException) -> list[tuple[Any, int]]:
    """Innermost first."""
    return list(traceback.walk_tb(error.__traceback__))[::-1]


def _places(error: BaseException, report: str) -> Iterator[tuple[str, int]]:
    """The lines that a report names, then those that the compiler was at. Innermost first."""
    for match in _PLACE.finditer(report):
        yield match[1] or match[3], int(match[2] or match[4])
    for frame, _ in _frames(error):
        for holder in (frame.f_locals.get(name) for name in ("inst", "self")):
            if hasattr(location := getattr(holder, "loc", None), "filename"):
                yield location.filename, location.line  # type: ignore[union-attr]
        if identity := frame.f_locals.get("func_id"):
            yield identity.filename, identity.firstlineno


def _blame(error: BaseException, report: str) -> tuple[Blame | None, bool]:
    """The line at fault, and whether it starts a method whose result the core could not use."""
    linked = [(source, *at) for at in _places(error, report) if (source := source_at(*at))]
    for source, file, line in linked:
        if not in_core(file):
            return (source.plugin, file, line), False
    on_the_line = (
        filter(_promised, _callees(source.names, source.code, line)) for source, _, line in linked[:1]
    )
    elsewhere = (filter(_breaks_promise, _callees(source.names, source.code)) for source, *_ in linked)
    return next(map(_start_of, itertools.chain(*elsewhere, *on_the_line)), None), True


def _no_field(name: str, group: str) -> str:
    fields = next((vars(kind)["_fields"] for kind in tuple.__subclasses__() if kind.__name__ == group), ())
    nearest = difflib.get_close_matches(name, fields, 1)
    listed = ", ".join(field for field in fields if field != "empty") or "none"
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The fields are: {listed}"
    return f"`{'p' if 'rng' in fields else 's'}` has no field {name!r}. {hint}"


def _cause(error: BaseException, report: str) -> str:
    if match := re.search(r"Unknown attribute '(\w+)' of type (Group\w+)", report):
        return _no_field(*match.groups())
    for pattern, words in _CAUSES.items():
        if match := re.search(pattern, report):
            cause = words.format(*match.groups())
            break
    else:
        lines = (line.strip() for line in report.splitlines())
        cause = next((line for line in lines if line and not line.startswith("Failed in")), repr(error))
    return re.sub(r"Array_([a-z]+\d+)_\w+", r"array of \1", cause)[:200].rstrip(".:")


def _sentence(text: str) -> str:
    return text if text.endswith("?") else f"{text.rstrip('.')}."


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Raise PluginError in place of a failure to compile."""
    try:
        yield
    except (LsoptError, MemoryError):
        raise
    except Exception as error:
        report = re.sub(r"\x1b\[\d+m", "", str(error))
        cause = _sentence(_cause(error, report))
        blamed, for_its_result = _blame(error, report)
        if blamed:
            cause = f"what it returns does not fit: {cause}" if for_its_result else cause
            text = linecache.getline(*blamed[1:]).strip()
            message = f"{place(*blamed)}, does not compile: {cause}" + (text and f"\n    {text}")
        else:
            message = f"A kernel does not compile: {cause} `lsopt plugins check NAME` tries one plugin."
        raise PluginError(message) from error


def running_plugin(frames: list[tuple[Any, int]]) -> str | None:
    """The innermost line that some frames run on behalf of a plugin."""
    for depth, (frame, line) in enumerate(frames):
        file = frame.f_code.co_filename
        owners = (outer.f_locals.get("self") for outer, _ in frames[depth:])
        plugin = next((owner for owner in owners if isinstance(owner, Plugin)), None)
        if plugin and not in_core(file) and not frame.f_globals.get("__name__", "").startswith("numpy"):
            return place(plugin, file, line)
        if in_core(file):
            for called in filter(_promised, _callees(frame.f_globals | frame.f_locals, frame.f_code, line)):
                return place(*_start_of(called))
    return None


@contextlib.contextmanager
def located() -> Iterator[None]:
    """Raise PluginError in place of an error in a plugin that runs as plain Python."""
    try:
        yield
    except (LsoptError, MemoryError):
        raise
    except Exception as error:
        where = running_plugin(_frames(error))
        if where is None or type(error).__module__ == "bdb":  # quitting pdb is no fault
            raise
        missing = re.fullmatch(r"'(Group\w+)' object has no attribute '(\w+)'", str(error))
        cause = _no_field(missing[2], missing[1]) if missing else str(error)
        message = f"{where}, raised {type(error).__name__}: {_sentence(cause)}"
        # With the old traceback, a post-mortem opens at the line that failed.
        raise PluginError(message).with_traceback(error.__traceback__) from None
