"""Neuro-LS as one would write it without lsopt: all episodes of a CMA-ES generation in lockstep, in PyTorch.

NK with N=64 and K=8, gain and recency, a 10x5 network with remix, argmax. It times rollouts alone, and
prints moves per second as JSON. `torch.compile` needs a C++ compiler on the CPU.
"""

import argparse
import itertools
import json
import time

import torch
from torch import Tensor

N, K, INSTANCES, CANDIDATES = 64, 8, 100, 19
WIDTHS = (2, 10, 5, 1)


class Generation:
    """Tensors are [candidate, instance, ...]. `cells` points at each subfunction's current table entry."""

    def __init__(self) -> None:
        others = torch.multinomial((1 - torch.eye(N)).repeat(INSTANCES, 1), K).view(INSTANCES, N, K)
        reads = torch.cat([torch.arange(N)[:, None].expand(INSTANCES, N, 1), others], 2)
        self.variables = reads.transpose(1, 2).reshape(1, INSTANCES, -1)
        self.place = 1 << torch.arange(K + 1)
        self.entries = torch.rand(INSTANCES * N << K + 1)
        reading = reads[:, None] == torch.arange(N)[:, None, None]
        self.switches = (reading * self.place).sum(3).flatten(0, 1)
        self.weights = [torch.randn(CANDIDATES, 1, 2 * a + 1, b) for a, b in itertools.pairwise(WIDTHS)]

    def random_cells(self) -> Tensor:
        bits = torch.randint(2, (INSTANCES, N, 1))
        within = (self.switches.view(INSTANCES, N, N) * bits).sum(1)
        tables = torch.arange(INSTANCES * N).view(INSTANCES, N) << K + 1
        return (tables + within).repeat(CANDIDATES, 1, 1)

    def scores(self, x: Tensor) -> Tensor:
        for weights in self.weights:
            count = x.shape[2]
            shift = torch.baddbmm(weights[:, :, -1], x.mean(3), weights[:, 0, count:-1])
            # Sums of products fuse into one loop, where a batched matrix product would not.
            y = sum((x[:, :, f, None] * weights[:, :, f, :, None] for f in range(count)), shift[..., None])
            x = y.tanh()
        return y[:, :, 0]

    def advance(self, cells: Tensor, recency: Tensor, value: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        differences = self.entries[cells.unsqueeze(2) ^ self.place[:, None]] - self.entries[cells].unsqueeze(
            2
        )
        variables = self.variables.expand(CANDIDATES, -1, -1)
        gains = torch.zeros(recency.shape).scatter_add_(2, variables, differences.view(variables.shape))
        moves = self.scores(torch.stack([gains, recency], 2)).argmax(2)
        made = moves[..., None]
        return (
            cells ^ self.switches[torch.arange(INSTANCES) * N + moves],
            (recency - 1 / N).relu().scatter_(2, made, 1.0),
            value + gains.take_along_dim(made, 2).squeeze(2),
        )

    def rate(self, advance) -> float:
        cells = self.random_cells()
        recency, value = torch.zeros(cells.shape), self.entries[cells].sum(2)
        best, began = value, time.perf_counter()
        for _ in range(2 * N):
            cells, recency, value = advance(cells, recency, value)
            best = best.maximum(value)
        float(best.sum())  # a GPU has finished only now
        seconds = time.perf_counter() - began
        torch.testing.assert_close(value, self.entries[cells].sum(2), atol=1e-2, rtol=0)
        return 2 * N * value.numel() / seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    torch.manual_seed(0)
    torch.set_default_device(parser.parse_args().device)
    generation = Generation()
    compiled = torch.compile(generation.advance, dynamic=False, options={"assert_indirect_indexing": False})
    rates = {"eager": max(generation.rate(generation.advance) for _ in range(2))}
    print(json.dumps(rates | {"compiled": max(generation.rate(compiled) for _ in range(5))}))
