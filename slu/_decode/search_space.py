"""The grammar's graph with its words spelled out in states, as flat arrays for the beam search.

The words that leave a node share a prefix tree, so entering a thousand costs little more than ten.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slu._grammar.graph import AddAmount, Arc, CloseSlots, Event, Graph, OpenSlots
from slu._types import Floats, Ints, Phones

_SLOT_BITS = 63
"""This many slots are kept from being filled twice; past them the semantic parser keeps the better value."""
_NO_STATES = np.zeros(0, np.int32)


class Move(NamedTuple):
    """An arc in one of its pronunciations, or a loop over something that is no word of the grammar."""

    arc: Arc
    phones: Phones
    chain: Ints


Loops: TypeAlias = Sequence[tuple[Sequence[int], float]]
"""Chains of states, each with its weight."""


class Space(NamedTuple):
    """Cells are the states of the prefix trees. Cell `n`, the root for graph node `n`, emits nothing."""

    states: Ints
    """[cell]: its column of the scores."""
    pauses: Ints
    """[cell]: a column that a token may take instead while it stays here. For most cells it is their own."""
    lookahead: Floats
    """[cell]: the part of its best word's weight that is due on entering it."""
    child_bounds: Ints
    children: Ints
    exit_bounds: Ints
    """[cell + 1]: where its moves begin in `exits`. Those of a root consume nothing."""
    exits: Ints
    targets: Ints
    """[move]: the node that it leads to."""
    remainders: Floats
    """[move]: the weight still due on completing it."""
    opens: NDArray[np.int64]
    """[move]: a bit for each slot that it opens."""
    senses: NDArray[np.int64]
    """[move]: a hash of what it means. Paths with the same meaning have the same sum."""
    nodes: int
    start: int
    final: int


def spell_out(
    graph: Graph,
    spellings: Callable[[Arc], Iterable[tuple[Phones, Ints]]],
    inside: Loops,
    outside: Loops = (),
    pauses: Callable[[Ints], Ints] = np.copy,
) -> tuple[Space, list[Move]]:
    """The `inside` loops may come before any word and at the end, the `outside` ones only around it all.

    `pauses` gives the column of a pause for each state that one may interrupt, and leaves the others alone.
    """
    moves = [
        Move(arc, phones, chain)
        for arc in graph.arcs
        for phones, chain in (spellings(arc) if arc.word is not None else [((), _NO_STATES)])
    ]
    between = dict.fromkeys([*(arc.source for arc in graph.arcs if arc.word is not None), graph.final])
    for nodes, loops in (between, inside), ((graph.start, graph.final), outside):
        for columns, weight in loops:
            chain = np.array(columns, np.int32)
            moves += [Move(Arc(node, node, weight=weight), (), chain) for node in nodes]
    moves.sort(key=lambda move: (move.arc.source, move.chain.tobytes()))
    weights = np.array([move.arc.weight for move in moves], np.float32)
    states, parents, best, last_cells = _prefix_trees(moves, weights, graph.node_count)
    child_bounds, children = _grouped(parents[graph.node_count :], len(states))
    space = Space(
        states,
        pauses(states),
        best - best[parents],
        child_bounds,
        children + np.int32(graph.node_count),
        *_grouped(last_cells, len(states)),
        targets=np.array([move.arc.target for move in moves], np.int32),
        remainders=weights - best[last_cells],
        opens=_opened_slots(moves),
        senses=np.array([sum(map(_sense, move.arc.events)) for move in moves], np.int64),
        nodes=graph.node_count,
        start=graph.start,
        final=graph.final,
    )
    return space, moves


def _prefix_trees(moves: Sequence[Move], weights: Floats, nodes: int) -> tuple[Ints, Ints, Floats, Ints]:
    """Each cell's state, parent and best weight, and each move's last cell. The moves must be sorted."""
    lengths = np.array([len(move.chain) for move in moves], np.int64)
    chains, starts = np.concatenate([_NO_STATES, *(move.chain for move in moves)]), lengths.cumsum() - lengths
    cells = np.array([move.arc.source for move in moves], np.int32)
    states, parents, best = (
        [np.zeros(nodes, np.int32)],
        [np.zeros(nodes, np.int32)],
        [np.zeros(nodes, np.float32)],
    )
    count = nodes
    # One level of all the trees at a time. Moves that share a cell are neighbours, since they are sorted.
    for depth in range(lengths.max(initial=0)):
        going = np.flatnonzero(lengths > depth)
        above, own = cells[going], chains[starts[going] + depth]
        is_new = np.append(True, (above[1:] != above[:-1]) | (own[1:] != own[:-1]))
        states.append(own[is_new])
        parents.append(above[is_new])
        best.append(np.maximum.reduceat(weights[going], np.flatnonzero(is_new)))
        cells[going] = count + is_new.cumsum() - 1
        count += len(states[-1])
    return np.concatenate(states), np.concatenate(parents), np.concatenate(best), cells


def _grouped(cells: Ints, count: int) -> tuple[Ints, Ints]:
    """Where each cell's items begin, and the items' numbers in order of their cells."""
    bounds = np.append(0, np.bincount(cells, minlength=count).cumsum()).astype(np.int32)
    return bounds, np.argsort(cells, kind="stable").astype(np.int32)


def _sense(event: Event) -> int:
    """A hash of an event. Numbers hash to themselves, so that a listed 47 and 40 + 7 are one meaning."""
    number = (
        event.amount
        if isinstance(event, AddAmount)
        else event.value
        if isinstance(event, CloseSlots)
        else None
    )
    if isinstance(number, int | float) and not isinstance(number, bool) and abs(number) < 1e9:
        return round(number * 1000)
    return zlib.crc32(ascii(event).encode())


def _opened_slots(moves: Sequence[Move]) -> NDArray[np.int64]:
    bits: defaultdict[str, int] = defaultdict(lambda: 1 << len(bits) if len(bits) < _SLOT_BITS else 0)
    opened = (
        {slot for event in move.arc.events if isinstance(event, OpenSlots) for slot in event.slots}
        if move.arc.events
        else ()
        for move in moves
    )
    return np.array([sum(bits[slot] for slot in sorted(slots)) for slots in opened], np.int64)
