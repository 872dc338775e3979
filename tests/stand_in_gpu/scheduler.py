"""Runs the threads of a launch one at a time, each as far as it can go: the worst that a warp may do.

With a barrier missing, a thread then reads too early or too late in at least one of the orders.
"""

import numba
import numpy as np

from stand_in_gpu.thread import CTAID, EXECUTED, FROM, MEMBERS, NTID, RECEIVED, RESUME, SENT, TID, WIDTH, Stop

ORDERS = ("rising", "falling", "shuffled")
DIVERGED, WRONG_MEMBERS, ENDLESS = -1, -2, -3
_GROUP, _WARP, _MOST_WAITS = 16, 32, 2_000_000


@numba.njit
def run_group(run, cells, arguments, block, block_size, first, order, seed):
    """Take sixteen threads from `first` on to their end, and return why they stopped."""
    for lane in range(_GROUP):
        for k in range(cells.shape[1]):
            cells[lane, k] = 0x5A5A5A5A5A5A5A5A + 7 * lane  # registers start with anything in them
        cells[lane, RESUME] = cells[lane, EXECUTED] = 0
        cells[lane, TID], cells[lane, NTID], cells[lane, CTAID] = first + lane, block_size, block
    base, stops = first % _WARP, 0
    for _ in range(_MOST_WAITS):
        seed = (seed * 1103515245 + 12345) % 2**31
        for turn in range(_GROUP):
            shuffled = ((seed >> 8 | 1) * turn + (seed >> 16)) % _GROUP
            lane = turn if order == 0 else _GROUP - 1 - turn if order == 1 else shuffled
            stops = run(cells[lane].ctypes.data, arguments)
        for lane in range(_GROUP):
            if cells[lane, RESUME] != cells[0, RESUME]:
                return DIVERGED
        if stops == Stop.END or stops >= Stop.TRAP:
            return stops
        votes = 0
        for lane in range(_GROUP):
            votes |= (cells[lane, SENT] & 1) << (base + lane)
        for lane in range(_GROUP):
            segment = cells[lane, WIDTH] >> 8 & 31
            source = ((base + lane) & segment | cells[lane, FROM] & 31 & ~segment) - base
            if cells[lane, MEMBERS] != 0xFFFF << base or (stops == Stop.SHUFFLE and not 0 <= source < _GROUP):
                return WRONG_MEMBERS
            cells[lane, RECEIVED] = cells[source, SENT] if stops == Stop.SHUFFLE else votes
    return ENDLESS


def launch(thread, blocks, block_size, arguments, order):
    """Return the instructions that each group's busiest thread executed, or raise RuntimeError."""
    cells, executed = np.zeros((_GROUP, thread.size), np.int64), []
    groups = [(block, first) for block in range(blocks) for first in range(0, block_size, _GROUP)]
    for seed, (block, first) in enumerate(groups[::-1] if order == "falling" else groups):
        stop = run_group(thread.run, cells, arguments, block, block_size, first, ORDERS.index(order), seed)
        if stop != Stop.END:
            names = {DIVERGED: "diverged", WRONG_MEMBERS: "named wrong members", ENDLESS: "never end"}
            where = thread.statements[cells[0, RESUME] - 1]
            raise RuntimeError(
                f"The threads {names.get(stop) or f'stopped ({Stop(stop).name})'} at `{where}`."
            )
        executed.append(int(cells[:, EXECUTED].max()))
    return executed
