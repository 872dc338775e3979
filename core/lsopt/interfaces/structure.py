"""Which bits of an instance share a term, and how much each one's gain varies."""

from dataclasses import dataclass

import numpy as np

MAX_LINKS = 100_000_000
"""Terms whose pairs of bits number more than this are not listed: nearly all bits then interact."""


@dataclass(frozen=True)
class Structure:
    """Which bits are *linked*, so that a flip of one can change the other's gain.

    Args:
        starts: [N + 1] integers. The bits linked to bit i are `linked[starts[i]:starts[i + 1]]`.
            None, as for `linked`, says that any bit may be linked to any other.
        linked: Each link stands once at both of its ends, and no bit is linked to itself.
        spreads: [N] numbers in units of value: about the standard deviation, over random solutions, of what
            setting each bit to 1 adds. None stands for `1 / gain_scale` on all bits.

    Example:
        >>> Structure.of_terms(3, np.array([0, 2, 4]), np.array([0, 1, 1, 2])).linked.tolist()
        [1, 0, 2, 1]
    """

    starts: np.ndarray | None = None
    linked: np.ndarray | None = None
    spreads: np.ndarray | None = None

    @classmethod
    def of_terms(
        cls, size: int, starts: np.ndarray, bits: np.ndarray, spreads: np.ndarray | None = None
    ) -> "Structure":
        """Link the bits of each term of a sum.

        Args:
            size: The number of bits.
            starts: Term t reads `bits[starts[t]:starts[t + 1]]`.
            bits: The bits of all terms, end to end.
            spreads: As for the class.

        Returns:
            The structure. Beyond MAX_LINKS, it lets any bit be linked to any other.
        """
        lengths = np.diff(starts).astype(np.int64)
        if np.square(lengths, dtype=float).sum() > MAX_LINKS:
            return cls(spreads=spreads)
        # Each entry of `bits` is paired with every entry of its own term.
        partners = np.repeat(lengths, lengths)
        offsets = np.repeat(starts[:-1], lengths) - (np.cumsum(partners) - partners)
        first = np.repeat(np.asarray(bits, np.int64), partners)
        second = np.asarray(bits)[np.repeat(offsets, partners) + np.arange(len(first))]
        keys = np.sort((first * size + second)[first != second])
        first, second = np.divmod(keys[np.diff(keys, prepend=-1) != 0], size)
        return cls(np.searchsorted(first, np.arange(size + 1)), second.astype(np.int32), spreads)
