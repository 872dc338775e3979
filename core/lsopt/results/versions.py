"""The versions that a result was made with."""

import contextlib
import functools
import platform
import re
import sys
from importlib import metadata
from pathlib import Path

from lsopt.catalog import registry
from lsopt.engine.devices import Device
from lsopt.interfaces.plugin import Plugin


def versions(plugins: list[Plugin], device: Device) -> dict[str, str]:
    """The processor, and the versions of Python, of the libraries that affect results and of the plugins."""
    packages = registry.installed().packages
    names = {"lsopt", "numpy", "numba", "torch"} | {packages.get(type(p), "lsopt") for p in plugins}
    found = {name: _version(name) for name in sorted(names)}
    machine = {
        "python": sys.version.split()[0],
        "platform": platform.platform(),
        "processor": _processor(device),
    }
    return machine | {name: version for name, version in found.items() if version}


def _processor(device: Device) -> str:
    """What ran the episodes, on which the worth of a time limit depends."""
    if device.torch_name.startswith("cuda"):
        import torch

        return torch.cuda.get_device_name(device.torch_name)
    return _cpu_model()


@functools.cache
def _cpu_model() -> str:
    """The model's name and the microarchitecture, since virtual machines often hide the model."""
    from llvmlite.binding import get_host_cpu_name

    model = platform.processor() or platform.machine()
    with contextlib.suppress(OSError):
        if named := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            model = named[1].strip()
    return f"{model} ({get_host_cpu_name()})"


@functools.cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""
