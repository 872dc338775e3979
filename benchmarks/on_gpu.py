"""Run the GPU tests and the training benchmark from a bare checkout, with no network and no installation.

Pure-Python wheels in wheels/ supply any dependency that the machine lacks.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SANITIZERS = ("memcheck", "racecheck", "synccheck")
HARDWARE = "-m pytest -q tests/compiler/test_gpu_hardware.py"


def steps() -> list[list[str]]:
    def python(arguments: str, *more: str) -> list[str]:
        return [sys.executable, *arguments.split(), *more]

    # The first stops at once, and says why, if something is missing.
    found = [
        python("-m lsopt_cli eval tabu:tenure=3 --test-instances 1 --device cuda"),
        python(f"{HARDWARE} -n 8"),
    ]
    if sanitizer := shutil.which("compute-sanitizer"):
        some = python(HARDWARE, "-k", "softmax or sweep or annealing")
        found += [[sanitizer, "--error-exitcode=1", f"--tool={tool}", *some] for tool in SANITIZERS]
    else:
        print("compute-sanitizer is not on the path, so accesses and races are not checked.")
    return found + [python(f"benchmarks/training.py --device {device}") for device in ("cuda", "cpu")]


def declare_plugins(folder: Path) -> None:
    """Write the metadata through which lsopt finds its own plugins, as an installer would."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    record = folder / f"lsopt-{project['version']}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: lsopt\nVersion: {project['version']}\n")
    points = (f"{name} = {module}" for name, module in project["entry-points"]["lsopt"].items())
    (record / "entry_points.txt").write_text("\n".join(["[lsopt]", *points]))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        declare_plugins(Path(folder))
        paths = [folder, *(ROOT / part for part in ("core", "plugins", "cli")), *ROOT.glob("wheels/*.whl")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        for step in steps():
            if code := subprocess.call(step, cwd=ROOT, env=environment):
                return code
    return 0


if __name__ == "__main__":
    sys.exit(main())
