"""Copies a graph of plain functions for the compiler, and digests everything that the copy depends on.

Globals, closure cells and the attributes that a method reads from `self` become compile-time constants.
The digest covers each of them and every function reached, so a cached kernel is never stale.
"""

import functools
import hashlib
import linecache
import sys
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lsopt.compiler import bytecode, diagnosis
from lsopt.errors import PluginError
from lsopt.interfaces.plugin import Plugin

Paths = dict[str, "Paths"]
"""A tree of the attribute chains that some code reads: `a.b.c` is {"a": {"b": {"c": {}}}}."""

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_CONSTANTS = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, list, dict, set)
_MISSING = object()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def define(source: str, **names: Any) -> FunctionType:
    """Make the one function that `source` defines, with `names` as its globals."""
    made: dict[str, Any] = {}
    file = f"<lsopt {digest(source)[:8]}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file  # for pdb and messages
    exec(compile(source, file, "exec"), {"__name__": __name__, **names}, made)
    (function,) = made.values()
    return function


@functools.cache
def _survey(code: CodeType) -> tuple[Paths, Paths, str]:
    """The chains that start at globals, those that start at other names, and the code's own digest."""
    from_globals: Paths = {}
    from_others: Paths = {}
    parts: list[tuple] = []
    for block in bytecode.nested(code):
        # Sets print in an order that differs between processes.
        consts = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in block.co_consts]
        consts = [c for c in consts if not isinstance(c, CodeType)]
        parts.append((block.co_code, consts, block.co_names, block.co_varnames, block.co_freevars))
        parts.append((block.co_argcount, block.co_exceptiontable))
    for chain in bytecode.chains(code):
        node = from_globals if chain.is_global else from_others
        for name in chain.names:
            node = node.setdefault(name, {})
    return from_globals, from_others, digest(parts)


def key_of(function: FunctionType) -> str:
    """The digest of a function and all that it reaches. Nothing is compiled for it."""
    return Linker(None, {}).copy(function)[1]


class Linker:
    """`jit(function, inline)` compiles each copy, and `overrides` replaces primitives."""

    def __init__(self, jit: Callable[[FunctionType, bool], Any] | None, overrides: Mapping[Any, Any]) -> None:
        self._jit = jit
        self._overrides = overrides
        self._compiled: dict[str, Any] = {}

    def copy(self, function: FunctionType, owner: Any = None, callers: tuple = ()) -> tuple[Any, str]:
        """Return a plain copy of `function` whose callees are compiled, and its digest.

        For a method, the copy is a wrapper that passes the constant `self`.
        """
        code = function.__code__
        recursive = any(code is other and owner is its_owner for other, its_owner in callers)
        callers = (*callers, (code, owner))
        plugin = next((holder for _, holder in reversed(callers) if isinstance(holder, Plugin)), None)
        diagnosis.remember(function, owner, plugin)
        where = diagnosis.place(plugin, code.co_filename, code.co_firstlineno)
        if recursive:
            raise PluginError(f"{where}, does not compile: a kernel cannot call itself.")
        from_globals, from_others, own_key = _survey(code)
        keys = [own_key, code.co_filename, repr(function.__kwdefaults__)]

        def link(value: Any, paths: Paths) -> Any:
            linked, key = self._link(value, paths, callers)
            keys.append(key)
            return linked

        scope = function.__globals__
        with diagnosis.located():  # reading an attribute can run a property
            names = {name: link(scope[name], paths) for name, paths in from_globals.items() if name in scope}
            cells = tuple(
                CellType(link(cell.cell_contents, from_others.get(name, {})))
                for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
            )
            defaults = tuple(link(value, {}) for value in function.__defaults__ or ()) or None
            constant = None if owner is None else link(owner, from_others.get(code.co_varnames[0], {}))
        key = digest(keys)
        made = FunctionType(code, names | {"__name__": __name__}, None, defaults, cells)
        made.__kwdefaults__ = function.__kwdefaults__
        # Compiled functions are linked by name, so different copies need different names.
        made.__qualname__ = f"{code.co_name}_{key}"
        if owner is None or self._jit is None:
            return made, key
        arguments = ", ".join(code.co_varnames[1 : code.co_argcount])
        source = f"def bound_{key}({arguments}):\n    return _method(_owner, {arguments})"
        bound = define(source, _method=self._jit(made, False), _owner=constant)
        bound.__defaults__ = defaults
        return bound, key

    def _link(self, value: Any, paths: Paths, callers: tuple) -> tuple[Any, str]:
        if callable(value) and type(value).__module__.startswith("numba."):
            value = getattr(value, "_dispatcher", value)  # that of a vectorised function
            if not hasattr(value, "py_func"):
                definition = getattr(getattr(value, "__wrapped__", None), "__code__", None)
                return value, repr((value, definition and _survey(definition)[2]))
            value = value.py_func
        if isinstance(value, FunctionType) and value in self._overrides:
            name, value = value.__name__, self._overrides[value]
            if not isinstance(value, FunctionType):
                return value, name
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in _LIBRARIES:
            return value, value.__name__
        if callable(value) and str(getattr(value, "__module__", "numpy")).partition(".")[0] in _LIBRARIES:
            return value, repr([getattr(value, name, "") for name in ("__module__", "__name__", "_fields")])
        if isinstance(value, FunctionType | MethodType):
            function: Any = getattr(value, "__func__", value)
            owner = getattr(value, "__self__", None)
            made, key = self.copy(function, owner, callers)
            if key not in self._compiled:
                self._compiled[key] = self._jit and self._jit(made, owner is not None)
            return self._compiled[key], key
        if isinstance(value, np.ndarray):
            return value, digest(value.dtype, value.shape, value.tobytes())
        if isinstance(value, tuple):
            items = [self._link(item, {}, callers)[1] for item in value]
            return value, digest(items, getattr(value, "_fields", None))
        if isinstance(value, _CONSTANTS) or (isinstance(value, type) and issubclass(value, tuple)):
            return value, repr((type(value), value, getattr(value, "_fields", None)))
        return self._freeze(value, paths, callers)

    def _freeze(self, value: Any, paths: Paths, callers: tuple) -> tuple[ModuleType, str]:
        """Stand in for a module or object with a module of the attributes read: Numba folds those."""
        frozen = ModuleType(type(value).__name__)
        keys = []
        for name, further in paths.items():
            attribute = getattr(value, name, _MISSING)
            if attribute is not _MISSING:
                linked, key = self._link(attribute, further, callers)
                setattr(frozen, name, linked)
                keys.append((name, key))
        return frozen, digest(keys)
