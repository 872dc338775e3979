"""Time a third party's copy of the `tabu` encoder beside the built-in. Exits with 1 if it is 10% slower.

The copy is installed as a package would be, through an entry point.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import lsopt

PLUGIN = """\
import numpy as np
import lsopt

class TabuCopy(lsopt.Encoder):
    name, features = "tabu-copy", ("gain", "recency")
    def state(self, shape):
        return {"until": (np.int64, shape.size)}
    def moved(self, p, s, move):
        s.until[move] = p.step[0] + 1 + p.n
    def encode(self, p, s, i):
        return lsopt.gain(p, i), np.float32(max(s.until[i] - p.step[0], 0)) * np.float32(1 / p.n)

@lsopt.hookimpl
def lsopt_plugins():
    return [TabuCopy]
"""
ROUNDS = 9
SETTINGS = {"generations": 5, "train_instances": 100, "validation_instances": 1, "test_instances": 1}


def install(folder: Path) -> None:
    (folder / "tabu_copy.py").write_text(PLUGIN)
    record = folder / "tabu_copy-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: tabu-copy\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[lsopt]\ntabu-copy = tabu_copy\n")
    sys.path.insert(0, str(folder))


def main() -> int:
    rates: dict[str, list[float]] = {"tabu": [], "tabu-copy": []}
    weights = set()
    for _ in range(ROUNDS):  # in turn, so that a busy machine slows both alike
        for encoder, found in rates.items():
            result = lsopt.run("nk:n=64,k=8", encoder=encoder, **SETTINGS, baseline=False, threads=1)
            found.append(result.train.moves / result.train.rollout_seconds)
            weights.add(result.runs[0].weights.tobytes())
    for encoder, found in rates.items():
        print(f"{encoder:10} {statistics.median(found) / 1e6:.2f} million moves per second on one thread")
    ratio = statistics.median(copy / builtin for builtin, copy in zip(*rates.values(), strict=True))
    print(f"The copy has {len(PLUGIN.splitlines())} lines and {ratio:.2f} times the built-in's speed.")
    print("Both train the same weights." if len(weights) == 1 else "Their trained weights differ.")
    return int(ratio < 0.9 or len(weights) > 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        install(Path(temporary))
        sys.exit(main())
