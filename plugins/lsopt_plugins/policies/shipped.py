"""The trained policies that come with lsopt."""

from pathlib import Path

import lsopt


def _rebuilding(name: str, *flags: str) -> tuple[Path, str]:
    command = " ".join(["lsopt run", *flags, f"--name {name} --no-baseline --out {name}.h5"])
    return Path(__file__).with_name(f"{name}.h5"), command


class NeuroTabu(lsopt.ShippedPolicy):
    """The best network of the Neuro-LS thesis: gain and recency, trained by CMA-ES on NK landscapes."""

    name = "neuro-tabu"
    path, command = _rebuilding(
        name,
        "--problem nk:n=64,k=8 --encoder tabu --network deepsets:remix=false --head argmax",
        "--optimizer cma-es:preset=paper",
    )


class NkBest(lsopt.ShippedPolicy):
    """The strongest per move on NK landscapes with K=8. It looks two flips ahead."""

    name = "nk-best"
    path, command = _rebuilding(
        name,
        "--problem nk:n=32,k=8+nk:n=64,k=8 --encoder tabu+lookahead+context+history",
        "--network deepsets:hidden=20x10 --head argmax --optimizer reinforce:rate=0.02",
        "--generations 1200 --batch 300 --validation-instances 400",
    )


class General(lsopt.ShippedPolicy):
    """One policy for NK, QUBO, MaxCut and MaxSAT, at any size and budget. It reads only gains."""

    name = "general"
    path, command = _rebuilding(
        name,
        "--problem nk:n=64,k=3+nk:n=96,k=8+qubo:n=64+maxcut:n=96+maxsat:n=96+maxsat:n=64,ratio=6",
        "--encoder tabu+context+history+zscore --head argmax --optimizer reinforce:rate=0.04",
        "--steps 12N --generations 900 --batch 120 --validation-instances 600 --restarts 1",
    )
