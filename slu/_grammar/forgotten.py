"""What was forgotten stays as a rival. Otherwise "off" would be heard as "on", its nearest neighbour."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slu._grammar.graph import Arc, CloseSlots, Event, Graph, MissSlots, OpenSlots, SetIntent
from slu._grammar.lexicon import Lexicon
from slu._grammar.paths import connect, intents_of
from slu._grammar.tree import Grammar
from slu._meaning import value_key

_HANDICAP = -8.0
"""A forgotten sentence must fit clearly better, because its words may since have been given a new meaning."""


@dataclass(frozen=True)
class Forgotten:
    """The grammar as it was before anything was forgotten, with the pronunciations of its words."""

    grammar: Grammar
    lexicon: Lexicon


class _Place(NamedTuple):
    node: int
    opened: tuple[str, ...] = ()
    is_forgotten: bool = False
    """Whether the path so far has something that was forgotten."""


def with_forgotten(graph: Graph, before: Graph) -> Graph:
    """Add each path of `before` that has an intent or a value which `graph` lacks.

    Such a path is never understood: it loses that intent, or marks that value's slot as missed.
    """
    intents = intents_of(graph)
    values = {value for *_, closed in _steps(graph) for value in closed}
    numbers = {_Place(before.start): graph.node_count, _Place(before.final, (), True): graph.final}
    arcs = [*graph.arcs, Arc(graph.start, graph.node_count, None, _HANDICAP)]
    for opened, arc, still_opened, closed in _steps(before):
        events: list[Event] = [e for e in arc.events if not isinstance(e, SetIntent) or e.intent in intents]
        if missed := tuple(slot for slot, key in closed if (slot, key) not in values):
            events.append(MissSlots(missed))
        for is_forgotten in False, True:
            source = _Place(arc.source, opened, is_forgotten)
            target = _Place(arc.target, still_opened, is_forgotten or tuple(events) != arc.events)
            ends = [numbers.setdefault(place, graph.node_count + len(numbers)) for place in (source, target)]
            arcs.append(Arc(ends[0], ends[1], arc.word, arc.weight, tuple(events)))
    return connect(arcs, graph.start, graph.final)


def _steps(graph: Graph) -> Iterator[tuple[tuple[str, ...], Arc, tuple[str, ...], list[tuple[str, str]]]]:
    """Each arc, with the slots that are open before it and after it, and the values that it gives."""
    leaving = defaultdict(list)
    for arc in graph.arcs:
        leaving[arc.source].append(arc)
    waiting = [_Place(graph.start)]
    seen = set(waiting)
    for node, opened, _ in waiting:
        for arc in leaving[node]:
            after, closed = opened, list[tuple[str, str]]()
            for event in arc.events:
                if isinstance(event, OpenSlots):
                    after = event.slots
                elif isinstance(event, CloseSlots):
                    closed += [(slot, value_key(event.value)) for slot in after]
                    after = ()
            yield opened, arc, after, closed
            if (place := _Place(arc.target, after)) not in seen:
                seen.add(place)
                waiting.append(place)
