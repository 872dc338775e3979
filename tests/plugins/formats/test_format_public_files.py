"""Public instance files, when LSOPT_DATA names their folder."""

import csv
import itertools

import numpy as np
import pytest

import lsopt


def table(public_data, name):
    return list(csv.DictReader((public_data / name).read_text().splitlines()))


def test_every_file_is_read_with_its_sense(public_data):
    rows = table(public_data, "best_known.csv")
    for path in public_data.glob("*/*"):
        if path.suffix == ".csv":
            continue
        listed = [row for row in rows if public_data / row["file"] == path]
        flags = listed[0]["flags"].split() if listed else []
        _, readings = lsopt.read_file(path, flags[1] if "--format" in flags else None)
        assert readings
        for row in listed:
            overridden = "--maximize" in flags
            assert (readings[int(row["index_in_file"]) - 1].sense == row["sense"]) != overridden, path


def small_optima(public_data):
    small = ("smallestTest", "sample", "puboi_1000", "simple")
    return [row for row in table(public_data, "best_known.csv") if any(word in row["file"] for word in small)]


def test_small_optima_by_enumeration(public_data):
    for row in small_optima(public_data):
        _, [reading] = lsopt.read_file(
            public_data / row["file"], row["flags"].removeprefix("--format ") or None
        )
        solutions = itertools.product((0, 1), repeat=reading.model.n)
        best = {"min": min, "max": max}[reading.sense](map(reading.model.objective, solutions))
        assert float(best) == float(row["best_known"]), row["file"]


def test_rmnk_optima_by_enumeration(public_data):
    solutions = np.arange(2**20)
    for row in (row for row in table(public_data, "best_known.csv") if row["file"].startswith("rmnk")):
        model = lsopt.read_file(public_data / row["file"])[1][int(row["index_in_file"]) - 1].model
        sums = sum(
            values[2 * (solutions >> high & 1) + (solutions >> low & 1)]
            for (high, low), values in zip(model.links, model.tables, strict=True)
        )
        assert sums.max() / model.n == pytest.approx(float(row["best_known"]), abs=1e-7)


def test_nk_sums_match_the_authors_evaluator(public_data):
    for row in table(public_data, "nk/reference.csv"):
        model = lsopt.read_file(public_data / "nk" / row["file"])[1][0].model
        total = model.objective([int(bit) for bit in row["bits"]]) * model.n
        assert float(total) == pytest.approx(float(row["sum_of_contributions"]), abs=1e-6)
