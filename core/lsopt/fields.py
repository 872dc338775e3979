"""The type of `p`, the first argument of compiled methods, for editors and type checkers."""

from typing import Any, Protocol

import numpy as np


class Array(Protocol):
    """An array as compiled code sees it: `array[i]` and `len(array)`. It may be longer than was asked for.

    Example:
        >>> def total(values: Array, n: int) -> float:
        ...     result = 0.0
        ...     for i in range(n):
        ...         result += values[i]
        ...     return result
    """

    @property
    def array(self) -> np.ndarray:
        """The NumPy array behind it, on the debug device only."""

    def __getitem__(self, i: int) -> Any: ...

    def __setitem__(self, i: int, value: Any) -> None: ...

    def __len__(self) -> int: ...


class Fields(Protocol):
    """What `p` holds during one episode. A field that changes is an array, even of one number: `p.step[0]`.

    The problem's `data`, `constants` and `state` are fields too, so any other name has the type Any.

    Example:
        >>> import lsopt
        >>> def beats_the_best(p: lsopt.Fields, i: int) -> bool:
        ...     return p.value[0] + p.gains[i] > p.score[0]
    """

    n: int
    """The number of bits, or of entries in an observation."""
    moves: int
    """The number of moves to choose from."""
    stride: int
    """The distance between two features of one move, and between two rows of `pairs`."""
    params: Array
    """The parameters of the search or the network, as float32."""
    value: Array
    """[1] the current value. On a control task, the last reward."""
    score: Array
    """[1] the best value so far. On a control task, the sum of the rewards."""
    done: Array
    """[1] not zero once the episode has ended."""
    rng: Array
    """[1] the counter behind the random primitives."""

    step: Array
    """[1] the steps taken."""
    steps: int
    """Their limit."""
    moves_made: Array
    """[1] the moves made, of which a step may have none or several."""
    evaluations: Array
    """[1] the neighbours looked at."""
    evaluation_limit: int
    work_done: Array
    """[1] the counted work, in units of about a nanosecond."""
    work_limit: float
    time_spent: float
    """The share of a time limit that was used when the clock was last read. See `lsopt.progress`."""
    time_per_work: float
    """The share that each unit of work since then is taken to use."""
    work_before: float
    """The counted work when the clock was last read."""

    bits: Array
    """[N] the current solution, as 0 and 1."""
    best_bits: Array
    """[N] the best solution so far."""
    gains: Array
    """[N] what a flip of each bit would add to the value."""
    gain_scale: float
    """A gain times this is of the order of 1."""
    lowest_gain: Any
    """The lowest number of the gains' type."""
    trail: Array
    """The flips since the best solution, if they number at most N."""
    trail_length: Array
    """[1] how many there were."""
    flip_queue: Array
    """The flips of this step: see `lsopt.queue_flip`."""
    flips_queued: Array
    """[1] how many there are."""
    given_start: int
    """1 if the episode starts from `given_bits`, and 0 if from random bits."""
    given_bits: Array

    observation: Array
    """[N] on a control task, which has none of the fields about bits and gains."""

    pairs: Array
    """With `looks_ahead`: entry `a * stride + b` is what flipping a adds to the gain of b."""
    link_pairs: Array
    """With `reads_link_pairs`, in place of `pairs`: the same for each entry of `linked`."""

    has_structure: int
    """With `uses_structure`: 1 if the problem says which bits share a term. If not, no bit has links."""
    linked: Array
    """Bit i shares a term with `linked[k]`, for k from `linked_start[i]` up to `linked_start[i + 1]`."""
    linked_start: Array
    gain_spread: Array
    """[N] about how much the gain of each bit varies."""

    def __getattr__(self, name: str) -> Any: ...
