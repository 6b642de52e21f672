"""The cheapest paths of a graph over a lattice of words, exactly or with a few edits."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from slu._grammar.graph import Arc, CloseSlots, Event, Graph, MissSlots, OpenSlots, SetIntent, Step

_MOST_UNCLEAR = 8.5
"""What the words in the place of a value may cost as skips: a few words, and never a negation."""

_FEW_ARCS = 4


class Match(NamedTuple):
    """A word found from some position up to `end`."""

    end: int
    cost: float
    fit: float
    """Becomes the `score` of its step."""
    is_near: bool = False
    """Whether it is only like the word, which will not do in a value."""


class Skip(NamedTuple):
    """A way past some of the input."""

    end: int
    cost: float
    is_edit: bool = True


Lattice = Sequence[Mapping[str, Sequence[Match]]]
"""For each position of the input, the words that match from there. No match ends before it starts."""
Skips = Mapping[int, Sequence[Skip]]
"""By position. The input can be edited only at these positions."""


@dataclass(frozen=True)
class Tolerance:
    """How far a path may depart from the input. Values are never edited, only the words around them."""

    partial: bool = False
    """Whether words before and after the path may be left over without counting as edits."""
    max_edits: int = 0
    missing_cost: float = 0.0
    """Of a word of the grammar that the input lacks."""
    droppable_cost: float = math.inf
    """The same for one of the search's `droppable` words, which is no edit."""
    carrier_cost: float = 0.0
    """Of each word that is read outside a value."""
    missed_slot_cost: float = 0.0
    """Of an arc that passes over slots, and over any words in their place."""
    refills: bool = False
    """Whether a slot may be filled twice."""
    weight_scale: float = 1.0
    most_cost: float = math.inf
    most_states: float = math.inf
    """The search ends with what it has found after so many."""


@dataclass(frozen=True)
class Derivation:
    cost: float
    """Without the grammar's weights."""
    weight: float
    """The log probability of the path in the grammar."""
    steps: tuple[Step, ...] = field(repr=False)
    """A word that was missing or replaced has a score of 0."""


class _State(NamedTuple):
    node: int
    opened: tuple[str, ...] = ()
    """The slots whose value is being read."""
    in_value: bool = False
    """Whether a word of it has been read."""
    filled: frozenset[str] = frozenset()
    intent: str | None = None
    said: tuple[Event, ...] = ()
    edits: int = 0


class _Trail(NamedTuple):
    earlier: "_Trail | None"
    arc: Arc
    start: int
    end: int
    fit: float


_Move = tuple[int, _State, float, _Trail | None]
"""The position and state reached, the cost of the move, and the path so far."""


class Leaving(NamedTuple):
    silent: list[Arc]
    spoken: dict[str, list[Arc]]
    editable: list[Arc]
    """An edit ignores the word, so of arcs that differ in nothing else, only the cheapest is here."""
    droppable: list[Arc]
    """Those of them whose word hardly matters."""


class ArcIndex:
    def __init__(self, graph: Graph, droppable: Collection[str]) -> None:
        self._droppable = droppable
        self._by_source: list[list[Arc]] = [[] for _ in range(graph.node_count)]
        for arc in graph.arcs:
            self._by_source[arc.source].append(arc)
        self._leaving: dict[int, Leaving] = {}
        self._by_next_word: dict[tuple[int, str], dict[str | None, list[Arc]]] = {}

    def leaving(self, node: int) -> Leaving:
        if node not in self._leaving:
            self._leaving[node] = self._sort(self._by_source[node])
        return self._leaving[node]

    def continued(self, node: int, word: str, following: Collection[str]) -> list[Arc]:
        """Of the arcs for `word` inside a value, those that may end it or go on with a word of `following`.

        Thousands of names may begin alike.
        """
        arcs = self.leaving(node).spoken[word]
        if len(arcs) <= _FEW_ARCS:
            return arcs
        if (node, word) not in self._by_next_word:
            index = defaultdict(list)
            for arc in arcs:
                words = {None} if _closes(arc) else {onward.word for onward in self._by_source[arc.target]}
                for next_word in {None} if None in words else words:
                    index[next_word].append(arc)
            self._by_next_word[node, word] = index
        known = self._by_next_word[node, word]
        return [arc for next_word in (None, *following) for arc in known.get(next_word, ())]

    def _sort(self, arcs: list[Arc]) -> Leaving:
        spoken: dict[str, list[Arc]] = {}
        alike = defaultdict(list)
        for arc in arcs:
            if arc.word is not None:
                spoken.setdefault(arc.word, []).append(arc)
                if not _closes(arc):
                    alike[arc.target, arc.events].append(arc)
        editable = [
            max(same, key=lambda arc: (arc.word in self._droppable, arc.weight)) for same in alike.values()
        ]
        droppable = [arc for arc in editable if arc.word in self._droppable]
        return Leaving([arc for arc in arcs if arc.word is None], spoken, editable, droppable)


def _closes(arc: Arc) -> bool:
    return any(isinstance(event, CloseSlots) for event in arc.events)


class SymbolicSearch:
    def __init__(self, graph: Graph, droppable: Collection[str] = ()) -> None:
        self._graph, self._droppable = graph, droppable
        self._arcs = ArcIndex(graph, droppable)

    def derivations(
        self,
        lattice: Lattice,
        tolerance: Tolerance,
        skips: Skips | None = None,
        *,
        wanted: int = 1,
        margin: float = 0.0,
    ) -> list[Derivation]:
        """The `wanted` cheapest derivations with different tags, and a few more within `margin` of the best.

        An A* search, which estimates the rest of the input as if any word could follow any other.
        """
        skips = skips or {}
        ahead, order = _least_costs(lattice, skips, tolerance), count()
        queue: list[tuple[float, int, float, int, _State, _Trail | None]] = []
        queue.append((ahead[0], 0, 0.0, 0, _State(self._graph.start), None))
        fewest_edits: dict[tuple[object, ...], int] = {}
        visits: Counter[tuple[object, ...]] = Counter()
        found: dict[object, Derivation] = {}
        enough = math.inf
        while queue and len(fewest_edits) < tolerance.most_states:
            estimate, _, cost, position, state, trail = heapq.heappop(queue)
            if len(found) >= wanted and estimate >= enough:
                break
            exact, place = (position, *state[:-1]), (position, *state[:-2], state.edits)
            if fewest_edits.get(exact, math.inf) <= state.edits or visits[place] > wanted + 1:
                continue
            fewest_edits[exact] = state.edits
            visits[place] += 1
            if position == len(lattice) and state.node == self._graph.final and state.intent is not None:
                found.setdefault((state.intent, state.said), _derivation(cost, trail, tolerance))
                enough = min(enough, cost + margin)
            for end, reached, more, longer in self._moves(state, trail, position, lattice, skips, tolerance):
                if (estimate := cost + more + ahead[end]) < tolerance.most_cost:
                    heapq.heappush(queue, (estimate, next(order), cost + more, end, reached, longer))
        return list(found.values())

    def _moves(
        self,
        state: _State,
        trail: _Trail | None,
        position: int,
        lattice: Lattice,
        skips: Skips,
        tolerance: Tolerance,
    ) -> Iterator[_Move]:
        def take(arc: Arc, end: int, cost: float, fit: float = 0.0, edits: int = 0) -> _Move:
            cost -= tolerance.weight_scale * arc.weight
            return end, _after(state, arc, edits), cost, _Trail(trail, arc, position, end, fit)

        leaving = self._arcs.leaving(state.node)
        for arc in leaving.silent:
            if any(isinstance(event, MissSlots) for event in arc.events):
                for words, end in enumerate(_word_ends(position, skips)):
                    yield take(arc, end, tolerance.missed_slot_cost + words * tolerance.droppable_cost)
            else:
                yield take(arc, position, 0.0)
        starts_value = bool(state.opened) and not state.in_value
        if starts_value and not tolerance.refills and not state.filled.isdisjoint(state.opened):
            return
        matches = lattice[position] if position < len(lattice) else {}
        for word in [word for word in min(leaving.spoken, matches, key=len) if word in leaving.spoken]:
            for match in matches.get(word, ()):
                if state.opened and match.is_near:
                    continue
                if state.opened:
                    following = lattice[match.end] if match.end < len(lattice) else {}
                    arcs, cost = self._arcs.continued(state.node, word, following), match.cost
                else:
                    arcs, cost = leaving.spoken[word], match.cost + tolerance.carrier_cost
                yield from (take(arc, match.end, cost, match.fit) for arc in arcs)
        if state.opened or position not in skips:
            return

        may_edit = state.edits < tolerance.max_edits
        is_outside = tolerance.partial and (trail is None or state.node == self._graph.final)
        for skip in skips.get(position, ()):
            if not skip.is_edit or is_outside:
                yield skip.end, state, skip.cost, trail
            elif may_edit:
                yield skip.end, state._replace(edits=state.edits + 1), skip.cost, trail
        for arc in leaving.editable if may_edit else leaving.droppable:
            is_edit = arc.word not in self._droppable
            cost = tolerance.missing_cost if is_edit else tolerance.droppable_cost
            yield take(arc, position, cost, edits=is_edit)
            for skip in skips.get(position, ()) if is_edit else ():
                if skip.is_edit:
                    yield take(arc, skip.end, cost + skip.cost, edits=1)


def _least_costs(lattice: Lattice, skips: Skips, tolerance: Tolerance) -> list[float]:
    """From each position to the end."""
    ahead = [0.0] * (len(lattice) + 1)
    for position in () if tolerance.missed_slot_cost else reversed(range(len(lattice))):
        matches = (match for found in lattice[position].values() for match in found)
        ways: list[Match | Skip] = [*matches, *skips.get(position, ())]
        ahead[position] = min(
            (way.cost + ahead[way.end] for way in ways if way.end > position), default=math.inf
        )
    return ahead


def _word_ends(position: int, skips: Skips) -> Iterator[int]:
    """`position`, and the ends of the next few words."""
    cost = 0.0
    while cost <= _MOST_UNCLEAR:
        yield position
        position, more, _ = min(skips.get(position, ()), default=Skip(position, math.inf))
        cost += more or math.inf  # Only the step past the input's end is free.


def _after(state: _State, arc: Arc, new_edits: int) -> _State:
    _, opened, in_value, filled, intent, said, edits = state
    if arc.word is not None and opened and not in_value:
        in_value, filled = True, filled.union(opened)
    for event in arc.events:
        if isinstance(event, SetIntent):
            intent = event.intent
            continue
        said += (event,)
        if isinstance(event, OpenSlots | CloseSlots):
            opened, in_value = event.slots if isinstance(event, OpenSlots) else (), False
    return _State(arc.target, opened, in_value, filled, intent, said, edits + new_edits)


def _derivation(cost: float, trail: _Trail | None, tolerance: Tolerance) -> Derivation:
    steps = []
    while trail is not None:
        steps.append(Step(trail.arc, trail.start, trail.end, trail.fit))
        trail = trail.earlier
    weight = sum(step.arc.weight for step in steps)
    return Derivation(cost + tolerance.weight_scale * weight, weight, tuple(reversed(steps)))
