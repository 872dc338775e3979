"""Training speed on nk:n=64,k=8 with `preset=paper`, as a multiple of the PyTorch baseline's in the same run.

Updates and validation count and compilation does not. The baseline has neither updates nor validation.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import LSOPT, header, measured, row

# Encoder, head, trainer, generations, further flags.
JOBS = (
    ("tabu", "argmax", "cma-es", 200),
    ("tabu", "argmax", "cma-es", 100, "--threads=1"),
    ("tabu", "argmax", "cma-es", 100, "--network=deepsets:remix=false"),
    ("tabu", "softmax", "cma-es", 100),
    ("ranked", "argmax", "cma-es", 100),
    ("tabu", "softmax", "ppo-kl", 300),
    ("tabu", "softmax", "reinforce", 200),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = f"--device={parser.parse_args().device}"
    rates = measured(sys.executable, Path(__file__).with_name("torch_baseline.py"), device).json
    print("Batched PyTorch, million moves per second:", *(f"{k} {v / 1e6:.3f}" for k, v in rates.items()))
    header("Job", "Million moves/s", "× PyTorch", "Rollouts alone", "Updates", "Validation", "Peak memory")
    for encoder, head, trainer, generations, *more in JOBS:
        flags = [f"--encoder={encoder}", f"--head={head}", f"--optimizer={trainer}:preset=paper", *more]
        flags += [f"--generations={generations}", "--test-instances=1", "--no-baseline", "--json", device]
        with tempfile.TemporaryDirectory() as folder:
            run = measured(*LSOPT, "run", "--problem=nk:n=64,k=8", *flags, cwd=folder)
        train = run.json["train"]
        rate, rollouts = (train["moves"] / train[key] for key in ("seconds", "rollout_seconds"))
        shares = (f"{train[f'{part}_seconds'] / train['seconds']:.0%}" for part in ("update", "validation"))
        cells = f"{rate / 1e6:.2f}", f"{rate / max(rates.values()):.1f}", f"{rollouts / 1e6:.2f}"
        row(f"`{' '.join([encoder, head, trainer, *more])}`", *cells, *shares, f"{run.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
