"""The specs among settings: spelt in full, compared, and checked before those of a file are used."""

import functools
import sys
from collections.abc import Mapping
from typing import Any

from lsopt.catalog import registry
from lsopt.catalog.specs import split_joined
from lsopt.engine.budget import Budget
from lsopt.errors import InputError
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.format import Format
from lsopt.interfaces.head import Head
from lsopt.interfaces.network import Network
from lsopt.interfaces.optimizer import Optimizer
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.search import LocalSearch
from lsopt.text import printable

DIGEST = "content "
"""Starts a setting that stands for a file."""
_KINDS: dict[str, Any] = {
    "problem": Problem,
    "encoder": Encoder,
    "network": Network,
    "head": Head,
    "optimizer": Optimizer,
    "format": Format,
    "method": LocalSearch,
    "search": LocalSearch,
    "init": LocalSearch,
}


def resolved(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings in one spelling. An option that a plugin has gained since counts as its default."""
    specs = {key: settings[key] for key in settings.keys() & _KINDS.keys()}
    full = {key: _in_full(key, spec) for key, spec in specs.items() if not spec.startswith(DIGEST)}
    return settings | full | ({"steps": Budget(settings["steps"]).steps} if "steps" in settings else {})


def _parts(key: str, specs: str) -> list[str]:
    """Only problems and encoders are joined. Elsewhere a plus belongs to an option: schedule=h1+h3."""
    return list(map(str, split_joined(specs))) if key in ("problem", "encoder") else [specs]


@functools.cache
def _in_full(key: str, specs: str) -> str:
    return "+".join(registry.create(_KINDS[key], spec).spec for spec in _parts(key, specs))


def terms(settings: dict[str, Any]) -> list[str]:
    """Settings taken apart into plugin names, their options, and other values."""
    found = []
    for key, value in settings.items():
        if key in _KINDS and not value.startswith(DIGEST):
            for spec in _parts(key, value):
                name, options = parse_spec(spec)
                found += [f"{key}={name}", *(f"{name}:{option}={text}" for option, text in options.items())]
        else:
            found.append(f"{key}={value}")
    return found


def difference(then: dict[str, Any], now: dict[str, Any]) -> str:
    """What sets two sets of settings apart, in words."""
    old, new = terms(then), terms(now)
    lost, gained = ([term for term in a if term not in b] for a, b in ((old, new), (new, old)))
    return f"{', '.join(lost) or 'the default'}, not {', '.join(gained) or 'the default'}"


def refuse_imports(stored: Mapping[str, Any]) -> None:
    """Raise InputError if a spec from a result file would import a module. The file may be anyone's."""
    for key in sorted(stored.keys() & _KINDS.keys()):
        for spec in _parts(key, stored[key]) if isinstance(stored[key], str) else ():
            plugin = registry.create(_KINDS[key], spec)
            for module in plugin.imports():
                if module not in sys.modules:
                    raise InputError(
                        printable(
                            f"The result's {key} {plugin.label} would import the module {module}, and a file "
                            f"may not choose that. If you trust it, name it yourself with --{key}."
                        )
                    )
