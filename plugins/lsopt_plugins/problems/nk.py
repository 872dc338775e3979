"""NK landscapes (Kauffman 1993), in fixed point so that the running fitness never drifts."""

from typing import Literal

import numpy as np

import lsopt
from lsopt_plugins.models import Landscape
from lsopt_plugins.problems import _enumeration, _rugged

MAX_TABLE_ENTRIES = 1 << 27
_DECIMALS = 6
_SMALL = 128  # on fewer bits, tabu search can afford to read every gain
_SAMPLED_VALUES = 64  # of each table, for its variance
_BLOCK = 1 << 15  # values converted at a time, so that large tables need no second copy as floats


class NK(lsopt.BitProblem):
    """NK landscapes: the mean of N random tables, each read at one variable and K others."""

    name = "nk"
    format = "nk"
    generator_options = ("n", "k", "neighbours")
    n: int = lsopt.option(32, "The number of bits and of subfunctions.", minimum=1, maximum=10_000_000)
    k: int = lsopt.option(8, "The other variables that each subfunction reads.", minimum=0)
    neighbours: Literal["random", "adjacent"] = lsopt.option(
        "random", "Whether those are drawn uniformly or are the next K on a ring."
    )

    def check(self) -> None:
        if self.k >= self.n:
            raise lsopt.InputError(f"nk needs K below N, but k={self.k} and n={self.n}.")
        if self.k > 30 or self.n << (self.k + 1) > MAX_TABLE_ENTRIES:
            raise lsopt.InputError(
                f"nk with n={self.n} and k={self.k} has tables too large for memory: "
                f"N·2^(K+1) may be at most {MAX_TABLE_ENTRIES:,}."
            )

    def generate(self, rng: np.random.Generator) -> Landscape:
        n, k = self.n, self.k
        ahead = np.tile(np.arange(k + 1), (n, 1))
        if self.neighbours == "random":
            # Floyd's algorithm draws K distinct distances from 1..N-1, for all subfunctions at once.
            ahead[:, 1:] = 1 + rng.random((n, k)) * np.arange(n - k, n)
            for j in range(2, k + 1):
                ahead[(ahead[:, 1:j] == ahead[:, j, None]).any(axis=1), j] = n - k - 1 + j
        tables = rng.random((n, 2 << k))
        # Whole millionths, as instance files have: a written instance reads back the same.
        tables *= 10**_DECIMALS
        np.floor(tables, out=tables)
        tables /= 10**_DECIMALS
        return Landscape(np.sort((np.arange(n)[:, None] + ahead) % n, axis=1), tables)

    def solvers(self, instance: lsopt.Instance) -> tuple[str, ...]:
        return ("nk-rule", "tabu") if instance.size < _SMALL else (_rugged.rule_for(instance.size),)

    def build(self, model: Landscape, sense: lsopt.Sense | None = None) -> lsopt.Instance:
        n, width = model.links.shape
        links = model.links[:, ::-1].astype(np.int32).ravel()  # entry b of a row is bit b of its index
        uses = np.argsort(links, kind="stable")
        degrees = np.bincount(links, minlength=n)
        tables, scale, exact = _fixed_point(model.tables, int(degrees.max()))
        spread = float(np.ptp(tables)) / scale or 1.0
        if sense == "min":
            np.negative(tables, out=tables)
        data = {
            "links": links,
            "tables": tables.ravel(),
            "use_start": np.concatenate([[0], np.cumsum(degrees)]).astype(np.int32),
            "use_table": (uses // width).astype(np.int32),
            "use_mask": (1 << uses % width).astype(np.int32),
        }
        # Tables on [0, 1] keep the published scale of gains; others are brought near it.
        gain_scale = 1 / scale / (1.0 if 0.25 <= spread <= 1 else spread)
        return lsopt.Instance(
            n,
            data,
            tables.dtype.type,
            unit=1 / (scale * n),
            gain_scale=gain_scale,
            sense=sense or "max",
            model=None if exact else model,
            constants={"width": width},
        )

    def objective(self, instance: lsopt.Instance, bits: np.ndarray) -> np.ndarray:
        n, width = instance.size, instance.constants["width"]
        rows = bits[:, instance.data["links"].reshape(n, width)] @ (1 << np.arange(width))
        if instance.model is not None:
            return instance.model.tables[np.arange(n), rows].mean(axis=1)
        sums = instance.data["tables"].reshape(n, -1)[np.arange(n), rows].sum(axis=1, dtype=np.int64)
        return (sums if instance.sense == "max" else -sums) / float(f"{1 / instance.unit:.12g}")

    def enumerated(self, instance: lsopt.Instance, count: int, seconds: float) -> np.ndarray | None:
        n, model = instance.size, instance.model
        if n > _enumeration.MAX_BITS:
            return None
        tables = instance.data["tables"].reshape(n, -1)
        if model is not None:  # those were rounded
            tables = model.tables if instance.sense == "max" else -model.tables
        return _enumeration.best_of_tables(instance.data["links"].reshape(n, -1), tables, count, seconds)

    def state(self, instance: lsopt.Instance) -> lsopt.State:
        """`rows` holds the index of each subfunction's current value in `tables`."""
        return {
            "rows": (np.int32, instance.size),
            "changes": (instance.gain_type, instance.constants["width"]),
        }

    def structure(self, instance: lsopt.Instance) -> lsopt.Structure:
        n, data = instance.size, instance.data
        tables, links = data["tables"].reshape(n, -1), data["links"].reshape(n, -1)
        rows, variances = np.arange(min(_SAMPLED_VALUES, tables.shape[1])), np.zeros(n)
        for b, bits in enumerate(links.T):
            changes = tables[:, rows | 1 << b] - tables[:, rows & ~(1 << b)]
            variances += np.bincount(bits, changes.var(axis=1), n)
        spreads = np.sqrt(variances)
        return lsopt.Structure.of_terms(n, np.arange(n + 1) * links.shape[1], data["links"], spreads)

    def flip_work(self, p: lsopt.Fields, i: int) -> float:
        return 8.0 + (p.use_start[i + 1] - p.use_start[i]) * (1.0 + 0.6 * p.width)

    def reset(self, p: lsopt.Fields) -> int:
        for i in range(p.n):
            p.gains[i] = 0
        value = 0
        for table in range(p.n):
            row = table << p.width
            for b in range(p.width):
                row |= p.bits[p.links[table * p.width + b]] << b
            p.rows[table] = row
            value += p.tables[row]
            for b in range(p.width):
                p.gains[p.links[table * p.width + b]] += p.tables[row ^ (1 << b)] - p.tables[row]
        return value

    def flip(self, p: lsopt.Fields, i: int) -> None:
        for use in range(p.use_start[i], p.use_start[i + 1]):
            table = p.use_table[use]
            old = p.rows[table]
            new = old ^ p.use_mask[use]
            p.rows[table] = new
            change = p.tables[new] - p.tables[old]
            for b in range(p.width):
                further = p.tables[new ^ (1 << b)] - p.tables[old ^ (1 << b)]
                p.gains[p.links[table * p.width + b]] += further - change

    def update_pairs(self, p: lsopt.Fields, i: int) -> None:
        """Only pairs that share a subfunction with bit i change, each by a third difference of its table."""
        for use in range(p.use_start[i], p.use_start[i + 1]):
            table, mask = p.use_table[use], p.use_mask[use]
            row, first = p.rows[table], table * p.width
            for a in range(p.width):
                p.changes[a] = _change(p, row ^ (1 << a), mask)
            change = _change(p, row, mask)
            for a in range(1, p.width):
                for b in range(a):
                    third = _change(p, row ^ (1 << a) ^ (1 << b), mask) - p.changes[a] - p.changes[b] + change
                    lsopt.add_to_pair(p, p.links[first + a], p.links[first + b], third)


def _change(p: lsopt.Fields, row: int, mask: int) -> int:
    return p.tables[row] - p.tables[row ^ mask]


def _fixed_point(tables: np.ndarray, degree: int) -> tuple[np.ndarray, float, bool]:
    """Tables as integers, their scale, and whether they are exact: 32 bits if that is, else 64."""
    largest = float(max(tables.max(), -tables.min()))
    if 4 * largest * degree * 10**_DECIMALS < 2**31:
        whole, rows = np.empty(tables.shape, np.int32), max(1, _BLOCK // tables.shape[1])
        for first in range(0, len(tables), rows):
            part = slice(first, first + rows)
            whole[part] = np.rint(tables[part] * 10**_DECIMALS)
            if not np.array_equal(whole[part] / 10**_DECIMALS, tables[part]):
                break
        else:
            return whole, 10.0**_DECIMALS, True
    scale = 2.0 ** min(1000, 52 - int(np.frexp(largest)[1]) - len(tables).bit_length())
    return np.rint(tables * scale).astype(np.int64), scale, False
