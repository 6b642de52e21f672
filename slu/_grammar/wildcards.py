"""Free text in a grammar: a reserved word that stands for whatever is said in its place."""

from dataclasses import replace

from slu._grammar.graph import Arc, CloseSlots, Graph
from slu._grammar.paths import connect
from slu._grammar.tree import Tagged, ValueTag, Word

ANY_TEXT = "ANY_TEXT"
"""No other word has capitals. To PocketSphinx it is a word like any other, so the grammar still loads."""
ANY_VALUE = "*"
FREE_TEXT = Tagged(Word(ANY_TEXT), (ValueTag(ANY_VALUE),))
"""The body of a wildcard's rule."""


def has_wildcards(graph: Graph) -> bool:
    return any(arc.word == ANY_TEXT for arc in graph.arcs)


def without_wildcards(graph: Graph) -> Graph:
    """For the decoders that know only the grammar's own words."""
    if not has_wildcards(graph):
        return graph
    return connect([arc for arc in graph.arcs if arc.word != ANY_TEXT], graph.start, graph.final)


def filled(arc: Arc, text: str) -> Arc:
    """A wildcard's arc, with `text` as its word and as its value."""
    events = (CloseSlots(text) if event == CloseSlots(ANY_VALUE) else event for event in arc.events)
    return replace(arc, word=text, events=tuple(events))
