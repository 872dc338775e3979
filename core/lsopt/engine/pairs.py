"""Keeps, for methods that look ahead, what a flip of each bit adds to the gain of each other.

That is an N × N table, `p.pairs`. On a large sparse instance nearly all of it is zero, so a method that has a
form `by_link` gets `p.link_pairs` instead, with one entry for each link of the instance's structure.
"""

from typing import Any

import numpy as np

from lsopt.data.instances import Instances
from lsopt.engine.packs import Pack
from lsopt.errors import InputError
from lsopt.fields import Fields
from lsopt.interfaces.agent import Agent, Shape, form_by_link
from lsopt.interfaces.problem import Instance, State
from lsopt.primitives import spend

MAX_TABLE_SIZE = 5000
SMALLEST_BY_LINK = 256
"""Below this many bits the table is so fast that the structure is not even asked for."""
_ENTRIES_PER_LINK = 24  # a link is read alone and the table in vectors, so it costs about this many entries


def cheapest_form(agent: Agent, instances: Instances) -> Agent:
    """The agent, or its form by link if that costs less here. Raise InputError if neither fits in memory."""
    size = instances.shape.size
    if not agent.looks_ahead or size < SMALLEST_BY_LINK:
        return agent
    by_link, too_large = form_by_link(agent), size > MAX_TABLE_SIZE
    links = _most_links(instances) if by_link else None
    if by_link and links is not None and (too_large or links * _ENTRIES_PER_LINK < size**2):
        return by_link
    if too_large:
        cause = "the problem does not say which bits share a term" if by_link else "it reads p.pairs"
        raise InputError(f"A method that looks ahead takes at most {MAX_TABLE_SIZE:,} bits if {cause}.")
    return agent


def _most_links(instances: Instances) -> int | None:
    """Judged by the largest instance of each family. None if one has no known structure."""
    families = range(len(instances.families))
    largest = (int(np.argmax(instances.sizes * (instances.family == family))) for family in families)
    counts = [_links(instances[index]) for index in largest]
    return None if None in counts else max(filter(None, counts), default=0)


def _links(instance: Instance) -> int | None:
    structure = instance.problem.structure(instance) if instance.problem.compiled else None
    return None if structure is None or structure.linked is None else len(structure.linked)


def state(pack: Pack, agent: Agent, shape: Shape) -> State:
    if not agent.reads_link_pairs:
        return {"pairs": (pack.gain_type, shape.size * shape.stride)} if agent.looks_ahead else {}
    if pack.most_links is None:
        raise InputError(f"Cannot look ahead: only some instances of {pack.problem.name} have a structure.")
    return {"link_pairs": (pack.gain_type, pack.most_links)}


class LinkPairs:
    """Keeps `p.link_pairs` current, as a problem keeps `p.pairs`. It needs only the problem's `flip`."""

    def __init__(self, problem: Any) -> None:
        self.problem = problem

    def fill_pairs(self, p: Fields) -> None:
        for a in range(p.n):
            self._measure(p, a)

    def update_pairs(self, p: Fields, i: int) -> None:
        """A pair can change only if each of its bits is the flipped one, or is linked to it."""
        last = p.linked_start[i + 1]
        for link in range(p.linked_start[i], last + 1):
            a = p.linked[link] if link < last else i
            self._measure(p, a)
            spend(p, 2 * self.problem.flip_work(p, a))

    def _measure(self, p: Fields, a: int) -> None:
        """Flip a bit and flip it back, to see what that does to the gains of its links."""
        for back in range(2):
            p.bits[a] ^= 1
            self.problem.flip(p, a)
            for link in range(p.linked_start[a], p.linked_start[a + 1]):
                gain = p.gains[p.linked[link]]
                p.link_pairs[link] = p.link_pairs[link] - gain if back else gain
