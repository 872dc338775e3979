"""Time the reading of the Python objects and files that no lsopt writer makes, at two sizes.

Prints a Markdown table, with a Gset file and a `puboi` file beside them. It needs the extra `dev`.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import dimod
import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse

import lsopt
from measuring import header, row


def readings(folder: Path, terms: int) -> Iterator[tuple[str, Callable[[], object], int]]:
    """For each input of about `terms` terms: its name, the call that reads it, and its size in bytes."""
    rng, n = np.random.default_rng(0), terms // 5
    first = rng.integers(n, size=terms)
    second, weights = (first + rng.integers(1, n, terms)) % n, rng.integers(1, 100, terms)
    triples = list(zip(first.tolist(), second.tolist(), weights.tolist(), strict=True))
    lines = "".join(f"{u} {v} {w}\n" for u, v, w in triples)
    qubo = {(u, v): w for u, v, w in triples}
    bqm, graph = dimod.BinaryQuadraticModel.from_qubo(qubo), nx.Graph()
    graph.add_weighted_edges_from(triples)
    sparse = scipy.sparse.coo_array((weights, (first, second)), (n, n)) + scipy.sparse.eye_array(n)
    dense = rng.integers(1, 100, (round(terms**0.5),) * 2)
    bqpjson = {"variable_domain": "spin", "variable_ids": list(range(n)), "linear_terms": []}
    bqpjson["quadratic_terms"] = [{"id_tail": u, "id_head": v, "coeff": w} for u, v, w in triples]
    puboi = {"n": n, "objective": "min", "terms": [{"w": w, "ids": [u, v]} for u, v, w in triples]}
    savers = {
        "gset.txt": lambda path: path.write_text(f"{n} {terms}\n{lines}"),
        "numbers.wel": lambda path: path.write_text(lines),
        "words.wel": lambda path: path.write_text("".join(f"n{u} n{v} {w}\n" for u, v, w in triples)),
        "spins.ising": lambda path: path.write_text(lines),
        "matrix.csv": lambda path: np.savetxt(path, dense, "%d", ","),
        "matrix.npy": lambda path: np.save(path, dense),
        "sparse.mtx": lambda path: scipy.io.mmwrite(path, sparse),
        "sparse.npz": lambda path: scipy.sparse.save_npz(path, sparse),
        "model.bqm": lambda path: path.write_bytes(bqm.to_file().read()),
        "bqm.json": lambda path: path.write_text(json.dumps(bqm.to_serializable())),
        "bqpjson.json": lambda path: path.write_text(json.dumps(bqpjson)),
        "puboi.json": lambda path: path.write_text(json.dumps({"problem": puboi})),
    }
    for name, save in savers.items():
        save(folder / name)
        yield f"`{name}`", partial(lsopt.read_file, folder / name), (folder / name).stat().st_size
    objects = {"A dict": ("coo", qubo), "A BQM": ("bqm", bqm), "A graph": ("edgelist", graph)}
    for name, (format, given) in objects.items():
        yield name, partial(lsopt.create(lsopt.Format, format).convert, given), 0


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=1_000_000)
    terms = parser.parse_args().terms
    with tempfile.TemporaryDirectory() as folder:
        small = {
            name: min(seconds(call), seconds(call)) for name, call, _ in readings(Path(folder), terms // 10)
        }
        header("Input", f"{terms // 10:,} terms", f"{terms:,} terms", "Growth", "MB/s")
        for name, call, size in readings(Path(folder), terms):
            large = min(seconds(call), seconds(call))
            rate = f"{size / large / 1e6:.0f}" if size else ""
            row(
                name,
                f"{small[name] * 1e3:,.0f} ms",
                f"{large * 1e3:,.0f} ms",
                f"{large / small[name]:.1f}",
                rate,
            )


if __name__ == "__main__":
    main()
