"""Finds randomness that does not come from the run's seed."""

import contextlib
import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from lsopt.compiler.diagnosis import in_core, running_plugin
from lsopt.errors import PluginError
from lsopt.testing.subject import require


def _global_states() -> dict[str, Any]:
    _, key, *position = np.random.get_state()
    states: dict[str, Any] = {"np.random": (np.asarray(key).tobytes(), position), "random": random.getstate()}
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states


def _changed(before: dict[str, Any]) -> list[str]:
    now = _global_states()
    return [name for name in before if before[name] != now[name]]


def _first_draw(work: Callable[[], Any]) -> str | None:
    """Run `work` again, line by line, to find the plugin's line that draws from a global generator."""
    before, previous = _global_states(), sys.gettrace()
    last: dict[FrameType, int] = {}
    found: list[str | None] = []

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        owner = frame.f_globals.get("__name__", "").partition(".")[0]
        if in_core(frame.f_code.co_filename) or owner in ("numpy", "torch", *sys.stdlib_module_names):
            return None
        if frame in last and _changed(before):
            frames, outer = [(frame, last[frame])], frame
            while outer := outer.f_back:  # type: ignore[assignment]
                frames.append((outer, outer.f_lineno))
            found.append(running_plugin(frames))
            raise PluginError("found")
        last[frame] = frame.f_lineno
        return trace

    sys.settrace(trace)
    try:
        with contextlib.suppress(PluginError):
            work()
    finally:
        sys.settrace(previous)
    return found[0] if found else None


def require_repeatable(work: Callable[[], dict[str, Any]], source: str) -> None:
    """Two calls must give the same arrays, and leave global generators alone. `source` is the right one."""
    work()  # libraries that load on first use may draw as they like
    before = _global_states()
    first = work()
    if drawn := _changed(before):
        raise PluginError(
            f"Hidden global randomness: {_first_draw(work) or 'the plugin'}, draws from the global generator "
            f"of {drawn[0]}, so no seed repeats a run. Use {source}."
        )
    for name, again in work().items():
        require(
            np.array_equal(first[name], again, equal_nan=np.asarray(again).dtype.kind == "f"),
            f"Hidden randomness or state: the {name} of two runs with the same seed differ. "
            f"Draw only from {source}, and keep nothing on `self` that changes.",
        )
