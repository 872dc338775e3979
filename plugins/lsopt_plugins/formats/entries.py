"""Lines of the form `i j w`, which every graph and sparse matrix format is made of."""

from dataclasses import dataclass

import numpy as np

from lsopt_plugins.formats.readings import Labels
from lsopt_plugins.formats.tokens import Tokens
from lsopt_plugins.models import Weights


@dataclass(frozen=True)
class Entries:
    """A run of entry lines, with indices from 0. They start at the token `first`, `width` to a line."""

    n: int
    pairs: np.ndarray
    weights: Weights
    tokens: Tokens
    first: int = 0
    width: int = 3
    labels: Labels = None

    @classmethod
    def read(
        cls, tokens: Tokens, n: int, base: int, first: int = 0, last: int | None = None, width: int = 3
    ) -> "Entries":
        """Read the tokens `first:last`, whose indices name `n` variables from `base`. At width 2, w is 1."""
        tokens.expect_width(width, "i j weight" if width == 3 else "i j", first, last)
        columns = (slice(first + column, last, width) for column in (0, 1))
        pairs = (
            np.stack([tokens.integers(at, "an index", base, base + n - 1) for at in columns], axis=1) - base
        )
        numbers = tokens.numbers(slice(first + 2, last, 3)) if width == 3 else np.ones(len(pairs), np.int64)
        return cls(n, pairs, Weights.from_array(numbers), tokens, first, width)

    @classmethod
    def read_counted(cls, tokens: Tokens, n: int, base: int, count: int, width: int = 3) -> "Entries":
        """Read all the tokens, which a header says are `count` entries."""
        entries = cls.read(tokens, n, base, width=width)
        tokens.expect_count(count, "entries", width)
        return entries

    @property
    def diagonal(self) -> np.ndarray:
        """Which entries have i = j."""
        return self.pairs[:, 0] == self.pairs[:, 1]

    def line(self, entry: int) -> int:
        """The line of the file that holds an entry."""
        return self.tokens.line(self.first + self.width * entry)

    def expect_weights(self) -> None:
        """Refuse lines of two indices alone, which only a graph may have."""
        if self.width == 2:
            raise self.tokens.text.error(self.line(0), "expected 3 numbers (i j weight), found 2.")

    def keys(self, ordered: bool = False) -> np.ndarray:
        """A number for each entry's pair. Unless `ordered`, (i, j) and (j, i) have the same."""
        first, second = self.pairs.T
        if not ordered:
            first, second = np.minimum(first, second), np.maximum(first, second)
        return first.astype(np.int64) * self.n + second

    def repeats(self, ordered: bool = False) -> tuple[int, int, int] | None:
        """How many entries repeat a pair, the first one's line, and the line that it repeats."""
        keys = self.keys(ordered)
        ascending = np.sort(keys)
        repeated = ascending[1:][ascending[1:] == ascending[:-1]]
        if not repeated.size:
            return None
        involved = np.flatnonzero(repeated[np.searchsorted(repeated[:-1], keys)] == keys)
        earliest = np.unique(keys[involved], return_index=True)[1]
        later = int(np.delete(involved, earliest)[0])
        return len(repeated), self.line(later), self.line(int((keys == keys[later]).argmax()))

    def repeats_note(self, effect: str = "added", ordered: bool = False) -> str:
        """The words that tell the user of repeated pairs, and of what became of them."""
        repeats = self.repeats(ordered)
        return "repeated pairs {}: {:,}, first line {} to line {}".format(effect, *repeats) if repeats else ""
