"""Comparing and naming settings and instance sets."""

import functools
import hashlib
import re
from typing import Any

import numpy as np

from lsopt import registry
from lsopt.budget import Budget
from lsopt.formats import Format
from lsopt.method import split_joined
from lsopt.optimizer import LocalSearch, Optimizer
from lsopt.parts import Encoder, Head, Network
from lsopt.plugin import parse_spec
from lsopt.problem import Problem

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


def slug(text: str) -> str:
    """Text as part of a file name."""
    words = re.sub(r"[\W_]+", "-", text.replace("=", "").lower()).strip("-")
    return words.encode()[:100].decode(errors="ignore") or "unnamed"


def printable(text: Any) -> str:
    """Text on one line, with control characters spelt out so that they steer no terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
