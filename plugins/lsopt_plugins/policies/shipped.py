"""The trained policies that come with lsopt."""

from pathlib import Path

import lsopt

_GRAPH_FAMILIES = (
    "maxcut:n=800,degree=12,graph=planar",
    "maxcut:n=1000,degree=12,graph=planar,weights=signed",
    "maxcut:n=1000,degree=10,graph=heavy-tailed",
    "maxcut:n=1000,degree=20",
    "maxcut:n=1000,degree=20,weights=signed",
    "maxcut:n=1500,degree=5",
    "maxcut:n=600,degree=100",
    "maxcut:n=1000,degree=8,weights=uniform",
    "maxcut:n=1000,degree=6,graph=torus,weights=signed",
    "qubo:n=700,density=0.05",
)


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


class GraphRule(lsopt.ShippedPolicy):
    """The local rule with which `solve` cuts graphs and minimises QUBOs."""

    name = "graph-rule"
    path, command = _rebuilding(
        name,
        "--problem " + "+".join(_GRAPH_FAMILIES),
        "--head sweep --optimizer cma-es:population=32,sigma=0.25 --work 5e6 --generations 360 --batch 10",
        "--train-instances 400 --validation-instances 300 --test-instances 20 --restarts 2",
    )


class NkRule(lsopt.ShippedPolicy):
    """The local rule with which `solve` searches NK landscapes and polynomials."""

    name = "nk-rule"
    path, command = _rebuilding(
        name,
        "--problem nk:n=256,k=8+nk:n=128,k=8+nk:n=256,k=4+pubo:n=256",
        "--head sweep --optimizer cma-es:population=24,sigma=0.5 --work 2e6 --generations 280 --batch 12",
        "--train-instances 400 --validation-instances 400 --test-instances 40 --restarts 2",
    )
