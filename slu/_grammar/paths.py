"""Operations on the paths of a graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from graphlib import TopologicalSorter

from slu._grammar.graph import Arc, Graph, SetIntent


def reachable(origin: int, links: Iterable[tuple[int, int]]) -> set[int]:
    """The nodes that `links`, as (from, to), lead to from `origin`, and `origin` itself."""
    successors = defaultdict(list)
    for source, target in links:
        successors[source].append(target)
    found, waiting = {origin}, [origin]
    while waiting:
        for node in successors.get(waiting.pop(), ()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found


def connect(arcs: Sequence[Arc], start: int, final: int) -> Graph:
    """The graph of the arcs that lie on a path from `start` to `final`, numbered as `Graph` promises."""
    useful = reachable(start, ((arc.source, arc.target) for arc in arcs))
    useful &= reachable(final, ((arc.target, arc.source) for arc in arcs))
    kept = [arc for arc in arcs if arc.source in useful and arc.target in useful]
    order = TopologicalSorter({start: ()})
    for arc in kept:
        if arc.word is None:
            order.add(arc.target, arc.source)
    numbers = {node: number for number, node in enumerate(order.static_order())}
    for node in sorted(useful | {final}):
        numbers.setdefault(node, len(numbers))
    renumbered = (
        Arc(numbers[arc.source], numbers[arc.target], arc.word, arc.weight, arc.events) for arc in kept
    )
    return Graph(
        tuple(sorted(renumbered, key=lambda arc: arc.source)), len(numbers), numbers[start], numbers[final]
    )


def intents_of(graph: Graph) -> frozenset[str]:
    return frozenset(
        event.intent for arc in graph.arcs for event in arc.events if isinstance(event, SetIntent)
    )


def words_of(graph: Graph) -> frozenset[str]:
    return frozenset(arc.word for arc in graph.arcs if arc.word is not None)


def has_sentence(graph: Graph, words: Sequence[str]) -> bool:
    """Whether some whole path has just these words."""
    size = graph.node_count  # Each count of words said has its own copy of the nodes.
    links = [
        (said * size + arc.source, (said + bool(arc.word)) * size + arc.target)
        for arc in graph.arcs
        for said in range(len(words) + 1)
        if arc.word is None or arc.word in words[said : said + 1]
    ]
    return len(words) * size + graph.final in reachable(graph.start, links)


def restrict(graph: Graph, intents: Collection[str] | None) -> Graph:
    """Only the paths of `intents`, at their old weights. None keeps them all."""
    if intents is None:
        return graph
    allowed = [
        arc
        for arc in graph.arcs
        if all(event.intent in intents for event in arc.events if isinstance(event, SetIntent))
    ]
    return connect(allowed, graph.start, graph.final)
