"""A graph's arcs, sorted for a search over words. Only the nodes that are visited cost anything."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from slu._grammar.graph import Arc, CloseSlots, Graph

_FEW_ARCS = 4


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
