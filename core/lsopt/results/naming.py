"""Comparing and naming settings and instance sets."""

import functools
import hashlib
from typing import Any

import numpy as np

from lsopt.catalog import registry
from lsopt.catalog.specs import split_joined
from lsopt.engine.budget import Budget
from lsopt.interfaces.encoder import Encoder
from lsopt.interfaces.format import Format
from lsopt.interfaces.head import Head
from lsopt.interfaces.network import Network
from lsopt.interfaces.optimizer import Optimizer
from lsopt.interfaces.plugin import parse_spec
from lsopt.interfaces.problem import Problem
from lsopt.interfaces.search import LocalSearch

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


@functools.cache
def _in_full(key: str, specs: str) -> str:
    return "+".join(registry.create(_KINDS[key], spec).spec for spec in split_joined(specs))


def terms(settings: dict[str, Any]) -> list[str]:
    """Settings taken apart into plugin names, their options, and other values."""
    found = []
    for key, value in settings.items():
        if key in _KINDS and not value.startswith(DIGEST):
            for spec in split_joined(value):
                name, options = parse_spec(str(spec))
                found += [f"{key}={name}", *(f"{name}:{option}={text}" for option, text in options.items())]
        else:
            found.append(f"{key}={value}")
    return found


def difference(then: dict[str, Any], now: dict[str, Any]) -> str:
    """What sets two sets of settings apart, in words."""
    old, new = terms(then), terms(now)
    lost, gained = ([term for term in a if term not in b] for a, b in ((old, new), (new, old)))
    return f"{', '.join(lost) or 'the default'}, not {', '.join(gained) or 'the default'}"


def digest(fingerprints: np.ndarray) -> str:
    """One fingerprint for an ordered set of instances."""
    return hashlib.sha256(fingerprints.tobytes()).hexdigest()[:16]
