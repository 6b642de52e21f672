"""The graph as PocketSphinx's finite-state grammar.

Its JSGF reader leaves weights unscaled by the language weight, so the grammar is built arc by arc.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from pocketsphinx import FsgModel, LogMath

from slu._grammar.graph import Arc, Graph

_LEAST_WEIGHT = -15.0
"""A rarer arc would fall outside the beam whatever was said."""


def build_fsg(graph: Graph, names: Mapping[str, str], logmath: LogMath, language_weight: float) -> FsgModel:
    """`names` gives the dictionary's name for each word; the arcs of other words are left out."""

    def scaled(weight: float) -> int:
        return int(logmath.ln_to_log(language_weight * max(weight, _LEAST_WEIGHT)))

    fsg = FsgModel("slu", logmath, language_weight, graph.node_count)
    fsg.set_start_state(graph.start)
    fsg.set_final_state(graph.final)
    numbers = {word: fsg.word_add(name) for word, name in names.items()}
    silent: dict[int, list[Arc]] = defaultdict(list)
    arrivals, departures = {graph.start}, {graph.final}
    for arc in graph.arcs:
        if arc.word is None:
            silent[arc.source].append(arc)
        elif arc.word in numbers:
            fsg.trans_add(arc.source, arc.target, scaled(arc.weight), numbers[arc.word])
            arrivals.add(arc.target)
            departures.add(arc.source)
    # The search follows one null arc between words, so each chain of them needs an arc of its own.
    for source in sorted(arrivals):
        for target, weight in _null_closure(source, silent).items():
            if target != source and target in departures:
                fsg.null_trans_add(source, target, scaled(weight))
    return fsg


def _null_closure(source: int, silent: Mapping[int, list[Arc]]) -> dict[int, float]:
    """The best weight to each node without a word. Such arcs only climb, so nodes settle in order."""
    best, waiting = {source: 0.0}, [source]
    while waiting:
        node = heapq.heappop(waiting)
        for arc in silent.get(node, ()):
            weight = best[node] + arc.weight
            if arc.target not in best:
                heapq.heappush(waiting, arc.target)
            best[arc.target] = max(weight, best.get(arc.target, weight))
    return best
