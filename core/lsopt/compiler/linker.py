"""Copies a graph of plain functions for one device, and digests everything that the copy depends on.

Globals, closure cells and the attributes that a method reads from `self` become compile-time constants.
The digest covers each of them and every function reached, so a cached kernel is never stale.
"""

import dis
import functools
import hashlib
import sys
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lsopt.errors import PluginError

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
    exec(compile(source, "<lsopt>", "exec"), {"__name__": __name__, **names}, made)
    (function,) = made.values()
    return function


def _nested(code: CodeType) -> list[CodeType]:
    return [code, *(c for const in code.co_consts if isinstance(const, CodeType) for c in _nested(const))]


@functools.cache
def _survey(code: CodeType) -> tuple[Paths, Paths, str]:
    """The chains that start at globals, those that start at other names, and the code's own digest."""
    from_globals: Paths = {}
    from_others: Paths = {}
    parts = []
    for block in _nested(code):
        # Sets print in an order that differs between processes.
        consts = [sorted(map(repr, c)) if isinstance(c, frozenset) else c for c in block.co_consts]
        consts = [c for c in consts if not isinstance(c, CodeType)]
        parts.append((block.co_code, consts, block.co_names, block.co_varnames, block.co_freevars))
        node: Paths = {}
        for op in dis.get_instructions(block):
            if op.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                node = node.setdefault(op.argval, {})
            elif op.opname == "LOAD_GLOBAL":
                node = from_globals.setdefault(op.argval, {})
            elif "LOAD_FAST" in op.opname or op.opname == "LOAD_DEREF":
                node = from_others.setdefault(op.argval if isinstance(op.argval, str) else op.argval[-1], {})
            elif op.opname != "EXTENDED_ARG":
                node = {}
    return from_globals, from_others, digest(parts)


class Linker:
    """Links for one device. `jit(function, inline)` compiles; `overrides` replaces primitives."""

    def __init__(self, jit: Callable[[FunctionType, bool], Any], overrides: Mapping[Any, Any]) -> None:
        self._jit = jit
        self._overrides = overrides
        self._compiled: dict[str, Any] = {}

    def copy(self, function: FunctionType, owner: Any = None, callers: tuple = ()) -> tuple[Any, str]:
        """Return a plain copy of `function` whose callees are compiled, and its digest.

        For a method, the copy is a wrapper that passes the constant `self`.
        """
        code = function.__code__
        if (code, id(owner)) in callers:
            raise PluginError(f"{code.co_filename}, line {code.co_firstlineno}: a kernel cannot call itself.")
        callers = (*callers, (code, id(owner)))
        from_globals, from_others, own_key = _survey(code)
        keys = [own_key, code.co_filename, repr(function.__defaults__)]

        def link(value: Any, paths: Paths) -> Any:
            linked, key = self._link(value, paths, callers)
            keys.append(key)
            return linked

        scope = function.__globals__
        names = {name: link(scope[name], paths) for name, paths in from_globals.items() if name in scope}
        cells = tuple(
            CellType(link(cell.cell_contents, from_others.get(name, {})))
            for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        )
        constant = None if owner is None else link(owner, from_others.get(code.co_varnames[0], {}))
        key = digest(keys)
        made = FunctionType(code, names | {"__name__": __name__}, None, function.__defaults__, cells)
        # Machine code is linked by name: kernels from the disk cache must not meet a namesake.
        made.__qualname__ = f"{code.co_name}_{key}"
        if owner is None:
            return made, key
        arguments = ", ".join(f"a{i}" for i in range(1, code.co_argcount))
        source = f"def bound_{key}({arguments}):\n    return method(owner, {arguments})"
        return define(source, method=self._jit(made, False), owner=constant), key

    def _link(self, value: Any, paths: Paths, callers: tuple) -> tuple[Any, str]:
        if callable(value) and type(value).__module__.startswith("numba."):
            if not hasattr(value, "py_func"):
                return value, repr(value)
            value = value.py_func
        if isinstance(value, FunctionType) and value in self._overrides:
            name, value = value.__name__, self._overrides[value]
            if not isinstance(value, FunctionType):
                return value, name
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in _LIBRARIES:
            return value, value.__name__
        if callable(value) and str(getattr(value, "__module__", "numpy")).partition(".")[0] in _LIBRARIES:
            return value, f"{getattr(value, '__name__', '')}{getattr(value, '_fields', '')}"
        if isinstance(value, FunctionType | MethodType):
            function: Any = getattr(value, "__func__", value)
            owner = getattr(value, "__self__", None)
            made, key = self.copy(function, owner, callers)
            if key not in self._compiled:
                self._compiled[key] = self._jit(made, owner is not None)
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
