"""Evolution strategies: CartPole's speed beside Gymnasium's vectorised one, and cost against parameters."""

import time

import gymnasium
import numpy as np

import lsopt
from measuring import header, row

POPULATION, BATCH, HIDDEN, LIMIT = 18, 4, 128, 150
BRIEF = {"test_instances": 1, "validation_instances": 1}


def gymnasium_rate(point: np.ndarray, iterations: int) -> float:
    """Steps per second of live episodes, with candidates around a trained point as lsopt's are."""
    rng = np.random.default_rng(0)
    envs = gymnasium.make_vec("CartPole-v1", POPULATION * BATCH, "vector_entry_point")
    steps, began = 0, time.perf_counter()
    for iteration in range(iterations):
        flat = (point + 0.1 * rng.standard_normal((POPULATION, len(point)))).astype(np.float32)
        parts = np.split(flat, np.cumsum([4 * HIDDEN, HIDDEN, 2 * HIDDEN]), axis=1)
        shapes = (4, HIDDEN), (1, HIDDEN), (2, HIDDEN), (1, 2)
        inner, shift, outer, last = (p.reshape(-1, *shape) for p, shape in zip(parts, shapes, strict=True))
        seen, alive = envs.reset(seed=iteration)[0], np.ones(POPULATION * BATCH, bool)
        for _ in range(LIMIT):
            scores = np.tanh(seen.reshape(POPULATION, BATCH, 4) @ inner + shift) @ outer.mT + last
            seen, _, fell, _, _ = envs.step(scores.argmax(2).ravel())
            steps += alive.sum()
            alive &= ~fell
            if not alive.any():
                break
    print(f"\nGymnasium's episodes lasted {steps / iterations / len(alive):.0f} steps on average.")
    return steps / (time.perf_counter() - began)


def main() -> None:
    rates = {}
    for threads in (1, None):
        result = lsopt.run("cartpole", optimizer="simple-es", generations=1000, threads=threads, **BRIEF)
        rates[f"lsopt on {'one thread' if threads else 'all threads'}"] = (
            result.train.moves / result.train.seconds
        )
    theirs = gymnasium_rate(result.runs[0].weights, 100)
    header("CartPole under simple ES", "Million steps/s", "× Gymnasium")
    for name, rate in ({"Gymnasium and NumPy": theirs} | rates).items():
        row(name, f"{rate / 1e6:.2f}", f"{rate / theirs:.1f}")
    header(
        "Parameters", "simple-es, ms per iteration", "ns per parameter", "heuristic-es", "ns per parameter"
    )
    for hidden in (27, 95, 312):
        cells = []
        for trainer in ("simple-es", "heuristic-es"):
            # Five steps are too few to fall, so every iteration does the same work.
            settings = {"network": f"mlp:hidden={hidden}x{hidden}", "steps": 5, "generations": 50, **BRIEF}
            result = lsopt.run("cartpole", optimizer=trainer, **settings)
            count, seconds = len(result.runs[0].weights), result.train.seconds / 50
            cells += [f"{seconds * 1e3:.2f}", f"{seconds / count * 1e9:.0f}"]
        row(f"{count:,}", *cells)


if __name__ == "__main__":
    main()
