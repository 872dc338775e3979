"""Lines of the form `i j w`, which every graph and matrix format is made of."""

from dataclasses import dataclass

import numpy as np

import lsopt
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.formats.writing import describe
from lsopt_plugins.models import Quadratic, Weights


@dataclass(frozen=True)
class Entries:
    """A run of entry lines, with indices from 0. They start at the token `first`."""

    n: int
    pairs: np.ndarray
    weights: Weights
    tokens: Tokens
    first: int

    @classmethod
    def read(cls, tokens: Tokens, n: int, base: int, first: int = 0, last: int | None = None) -> "Entries":
        """Read the tokens `first:last`, whose indices name `n` variables from `base`."""
        tokens.expect_width(3, "i j weight", first, last)
        indices = [tokens.integers(slice(first + c, last, 3), "an index", base, base + n - 1) for c in (0, 1)]
        weights = Weights.from_array(tokens.numbers(slice(first + 2, last, 3)))
        return cls(n, np.stack(indices, axis=1) - base, weights, tokens, first)

    @classmethod
    def read_counted(cls, tokens: Tokens, n: int, base: int, count: int) -> "Entries":
        """Read all the tokens, which a header says are `count` entries."""
        entries = cls.read(tokens, n, base)
        tokens.expect_count(count, "entries", 3)
        return entries

    @property
    def diagonal(self) -> np.ndarray:
        """Which entries have i = j."""
        return self.pairs[:, 0] == self.pairs[:, 1]

    def line(self, entry: int) -> int:
        """The line of the file that holds an entry."""
        return self.tokens.line(self.first + 3 * entry)

    def repeats(self) -> tuple[int, int, int] | None:
        """How many entries repeat a pair in either order, the first one's line, and the line it repeats."""
        first, second = self.pairs.T
        keys = np.minimum(first, second).astype(np.int64) * self.n + np.maximum(first, second)
        ordered = np.sort(keys)
        repeated = ordered[1:][ordered[1:] == ordered[:-1]]
        if not repeated.size:
            return None
        involved = np.flatnonzero(repeated[np.searchsorted(repeated[:-1], keys)] == keys)
        earliest = np.unique(keys[involved], return_index=True)[1]
        later = int(np.delete(involved, earliest)[0])
        return len(repeated), self.line(later), self.line(int((keys == keys[later]).argmax()))

    def repeats_note(self) -> str:
        """The words that tell the user of repeated pairs, for formats in which they add."""
        repeats = self.repeats()
        return "repeated pairs added: {:,}, first line {} to line {}".format(*repeats) if repeats else ""

    def reading(self, model: Quadratic, sense: lsopt.Sense, *notes: str) -> lsopt.Reading:
        """The reading of a quadratic model made of these entries."""
        kind = "Ising model" if model.spin else "QUBO"
        sizes = f"{kind}, {model.n:,} variables, {len(self.pairs):,} entries"
        return lsopt.Reading("qubo", model, sense, describe(sizes, model.weights, *notes), spin=model.spin)


def check_writable(model: Quadratic, format_name: str, spins: bool = False) -> None:
    """Refuse a model that a format would change."""
    if model.offset or (model.spin and not spins):
        raise lsopt.InputError(
            f"Format {format_name} cannot hold {'an offset' if model.offset else 'spins'}."
        )
