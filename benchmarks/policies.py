"""The shipped policies against tuned searches, on 1,000 test instances with shared starts.

Prints Markdown tables. A lead is a paired difference, with half of its 95% interval.
"""

import argparse
from typing import Any

import numpy as np

import lsopt
from measuring import header, row

FAMILIES = (
    *(f"nk:n={n},k={k}" for n in (128, 256) for k in (2, 4, 8)),
    *(f"{name}:n=256" for name in ("qubo", "maxcut", "maxsat")),
)


def test(method: str, problem: str, **budget: Any) -> lsopt.Result:
    return lsopt.evaluate(method, problem, test_instances=1000, threads=1, **budget)


def lead(ours: lsopt.Result, theirs: lsopt.Result) -> tuple[float, float]:
    difference = lsopt.Estimate.of(ours.scores[0] - theirs.scores[0])
    return difference.mean, 1.962 * difference.stderr  # Student's t for 1,000 instances


def per_episode(result: lsopt.Result, name: str) -> float:
    return getattr(result.runs[0].test, name) / result.scores.size


def on_nk() -> None:
    header(
        "N",
        "Method",
        "Moves",
        "Score",
        "Lead of `nk-best`",
        "Evaluations per move",
        "µs per move",
        "Tuned to",
    )
    for n in (32, 64):
        problem = f"nk:n={n},k=8"
        rows = [
            (name, test(name, problem)) for name in ("nk-best", "lookahead-tabu", "general", "neuro-tabu")
        ]
        rows += [("tabu", test("tabu", problem, steps=steps)) for steps in ("2N", "4N")]
        best, tabu = rows[0][1], rows[-1][1]
        equal = round(4 * n * per_episode(best, "seconds") / per_episode(tabu, "seconds"))
        rows.append(("tabu, equal seconds", test("tabu", problem, steps=equal)))
        for name, result in rows:
            moves = per_episode(result, "moves")
            cells = [n, name, f"{moves:,.0f}", f"{result.scores.mean():.4f}"]
            cells.append("" if result is best else "{:+.4f} ± {:.4f}".format(*lead(best, result)))
            cells.append(f"{per_episode(result, 'evaluations') / moves:,.0f}")
            cells.append(f"{per_episode(result, 'seconds') / moves * 1e6:.2f}")
            tuned = result.runs[0].weights if result.settings.get("parameters") else ()
            row(*cells, ", ".join(f"{w:g}" for w in tuned))


def transfer() -> None:
    header("Problem", "Moves", "Tenure", "Tuned tabu", "`general`", "Lead", "Verdict")
    for problem in FAMILIES:
        for steps in ("2N", "20N"):
            tabu, general = (test(name, problem, steps=steps, restarts=1) for name in ("tabu", "general"))
            mean, half = lead(general, tabu)
            digits = max(1, 1 - int(np.floor(np.log10(half))))
            cells = [f"`{problem}`", steps, f"{tabu.runs[0].weights[0]:g}"]
            cells += [f"{side.scores.mean():,.{digits}f}" for side in (tabu, general)]
            cells += [f"{mean:+.{digits}f} ± {half:.{digits}f}"]
            cells += ["win" if mean > half else "loss" if mean < -half else "tie"]
            row(*cells)


def habits() -> None:
    titles = "Worse moves", "Their mean loss", "Gain of the next move", "Undone within 3 steps"
    header("Method", *titles)
    for name in ("tabu", "neuro-tabu", "lookahead-tabu", "nk-best"):
        kept = test(name, "nk:n=32,k=8", restarts=1, record=1000).runs[0].test.trajectories
        gains, moves = 32 * np.diff(kept["values"]), kept["moves"]
        worse = gains[:, :-1] < 0
        undone = np.any([moves[:, lag:][:, : 64 - 3] == moves[:, : 64 - 3] for lag in (1, 2, 3)], axis=0)
        cells = (
            f"{worse.mean():.0%}",
            f"{-gains[:, :-1][worse].mean():.2f}",
            f"{gains[:, 1:][worse].mean():+.2f}",
        )
        row(name, *cells, f"{undone.mean():.1%}")


if __name__ == "__main__":
    tables = {"nk": on_nk, "transfer": transfer, "habits": habits}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    tables[parser.parse_args().table]()
