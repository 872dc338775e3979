"""What the default policy's GPU kernel costs on nk:n=64,k=8, counted with no GPU.

Registers and spills are those that NVIDIA's assembler reports. Instructions are the PTX instructions that
the busiest thread of an episode executes on the tests' stand-in, start and end included. Warps are those of
the largest launch in a generation of `cma-es:preset=paper`.
"""

import sys
from pathlib import Path

import numpy as np

import lsopt
from lsopt.compiler.cuda import libraries, ptx
from lsopt.engine.batch import Episodes
from lsopt.engine.dry_run import episode_unit
from lsopt.engine.evaluator import Evaluator
from measuring import header, row

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from stand_in_gpu import StandIn
from support import agent_for, make, parameters

PROBLEM = "nk:n=64,k=8"


def main() -> None:
    instances = make(PROBLEM, 8)
    agent = agent_for(instances)
    with (card := StandIn()).gpu() as gpu:
        params, episodes = parameters(agent, instances, 1, 0.5), Episodes.of(np.arange(len(instances)), 1, 0)
        moves = Evaluator(agent, instances, gpu).run(params, episodes).moves.sum()
        instructions = sum(sum(launch.executed) for launch in card.launches) / moves
        short = {"generations": 1, "steps": 1, "test_instances": 1, "validation_instances": 1}
        lsopt.run(PROBLEM, optimizer="cma-es:preset=paper", baseline=False, device=gpu, **short)
    warps = max(launch.warps for launch in card.launches)
    header(
        "Target", "Registers", "Spilled bytes", "Instructions per thread and move", "Warps in the CMA-ES job"
    )
    for architecture in (80, 90):
        made = libraries.assemble(
            ptx.compile_to_ptx(episode_unit(agent, instances), architecture), architecture
        )
        row(f"sm_{architecture}", made.registers, made.spilled_bytes, f"{instructions:,.0f}", f"{warps:,}")


if __name__ == "__main__":
    main()
