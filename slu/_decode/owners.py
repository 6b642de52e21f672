"""What each word of a graph expresses: the value that it is part of, or else its intent."""

from collections import defaultdict
from typing import TypeAlias

from slu._grammar.graph import AddAmount, Arc, CloseSlots, Graph, OpenSlots, SetIntent
from slu._meaning import Value, value_key

_MANY, _NONE = "many", "none"
_Ahead: TypeAlias = tuple[str, str]
"""The value that closes next, and the intent that is set later, on the paths from some point."""


def value_owner(value: Value) -> str:
    return f"={value_key(value)}"


def intent_owner(intent: str) -> str:
    return f":{intent}"


class Owners:
    def __init__(self, graph: Graph) -> None:
        entering = defaultdict(list)
        for arc in graph.arcs:
            entering[arc.target].append(arc)
        self._ahead: dict[int, _Ahead] = {graph.final: (_NONE, _NONE)}
        waiting = [graph.final]
        while waiting:
            for arc in entering[waiting.pop()]:
                value, intent = self._before(arc)
                known = self._ahead.get(arc.source, (value, intent))
                joined = (value if value == known[0] else _MANY, intent if intent == known[1] else _MANY)
                if self._ahead.get(arc.source) != joined:
                    self._ahead[arc.source] = joined
                    waiting.append(arc.source)

    def __call__(self, arc: Arc) -> str | None:
        """The arc's owner. It is None if several meanings share the arc, as they do the words of a number."""
        value, intent = self._before(arc)
        owner = intent if value == _NONE else value
        return None if owner in (_MANY, _NONE) else owner

    def _before(self, arc: Arc) -> _Ahead:
        value, intent = self._ahead.get(arc.target, (_NONE, _NONE))
        for event in reversed(arc.events):
            match event:
                case SetIntent(name):
                    intent = intent_owner(name)
                case CloseSlots(closed):
                    value = value_owner(closed)
                case AddAmount():
                    value = _MANY
                case OpenSlots():
                    value = _NONE
        return value, intent
