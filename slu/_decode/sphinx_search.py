"""PocketSphinx's searches over a model's words: through its grammar, or under its trigram model."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pocketsphinx import Decoder, FsgModel, LogMath

from slu._grammar.graph import Arc, Graph
from slu._grammar.lexicon import Lexicon, entry_name
from slu._grammar.paths import words_of
from slu._language.trigram import TRIGRAM_FILE, trigram_words
from slu._phones import stock_model_path
from slu._types import Phones

_LANGUAGE_WEIGHT = 6.5
_SETTINGS = {
    "lw": _LANGUAGE_WEIGHT,
    # The lattice pass can take many times as long as the search, for the same words.
    "bestpath": False,
    # Each frame is then scored against the best of all states, so that two searches' scores compare.
    "compallsen": True,
}
_GRAMMAR_BEAMS = {"beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60}
"""At the default beams, a scaled weight alone can prune the right word."""
_LEAST_WEIGHT = -15.0
"""A rarer arc would fall outside the beam whatever was said."""
_ROOT = 1024
"""PocketSphinx reports this root of a segment's likelihood."""


class Segment(NamedTuple):
    """A word, or with no `word`, a pause or a noise. Times are 10 ms frames, and `end` is past the last."""

    word: str | None
    phones: Phones
    start: int
    end: int
    cost: float
    """The nats by which it trails the best state of each frame, summed over its frames."""


class SphinxSearch:
    """Use it from one thread at a time."""

    def __init__(self, decoder: Decoder, entries: Mapping[str, tuple[str, Phones]]) -> None:
        """`entries` gives the word and the phones for each name that `decoder` can hear."""
        self._decoder, self._entries = decoder, entries

    def segments(self, pcm: bytes) -> list[Segment]:
        """The best path, or nothing if no path fits at all."""
        self._decoder.reinit_feat()  # Otherwise the noise statistics of the last utterance carry over.
        self._decoder.start_utt()
        self._decoder.process_raw(pcm, full_utt=True)
        self._decoder.end_utt()
        return [
            self._segment(unit.word, unit.start_frame, unit.end_frame + 1, -_ROOT * math.log(unit.ascore))
            for unit in self._decoder.seg() or ()
            if unit.word != "(NULL)"
        ]

    def best_sentences(self, pcm: bytes, count: int) -> list[tuple[tuple[str, ...], float]]:
        """Distinct word sequences of the lattice with their costs in nats, cheapest first.

        PocketSphinx's own n-best list repeats a sentence for every way to place its pauses.
        """
        if not self.segments(pcm) or (lattice := self._decoder.get_lattice()) is None:
            return []
        with TemporaryDirectory(prefix="slu-") as folder:  # Python can read a lattice only from its file.
            lattice.write(str(Path(folder, "lattice")))
            text = Path(folder, "lattice").read_text(encoding="utf-8")
        nodes = dict(re.findall(r"^(\d+) (\S+) \d+ \d+ \d+", text, re.MULTILINE))
        leaving = defaultdict(list)
        for source, target, score in re.findall(r"^(\d+) (\d+) (-?\d+)$", text, re.MULTILINE):
            leaving[source].append((target, -self._decoder.logmath.log_to_ln(int(score))))
        first, last = re.findall(r"^(?:Initial|Final) (\d+)$", text, re.MULTILINE)
        endings: dict[str, list[tuple[tuple[str, ...], float]]] = {}
        order = TopologicalSorter({node: [target for target, _ in leaving[node]] for node in nodes})
        for node in order.static_order():
            word: tuple[str, ...] = self._entries.get(nodes[node], ())[:1]
            costs = {word: 0.0} if node == last else {}
            for target, cost in leaving[node]:
                for words, rest in endings[target]:
                    costs[word + words] = min(cost + rest, costs.get(word + words, math.inf))
            endings[node] = heapq.nsmallest(count, costs.items(), key=itemgetter(1))
        return endings[first]

    def _segment(self, name: str, start: int, end: int, cost: float) -> Segment:
        word, phones = self._entries.get(name, (None, ()))
        return Segment(word, phones, start, end, cost)


def grammar_search(graph: Graph, lexicon: Lexicon, **settings: object) -> SphinxSearch:
    # Numbered names, since an edited grammar may have a word that PocketSphinx gives a meaning to.
    words = [word for word in sorted(words_of(graph)) if lexicon.get(word)]
    names = {word: f"w{number}" for number, word in enumerate(words)}
    decoder, entries = _decoder(names.items(), lexicon, _GRAMMAR_BEAMS | settings)
    decoder.add_fsg("grammar", build_fsg(graph, names, decoder.logmath, _LANGUAGE_WEIGHT))
    decoder.activate_search("grammar")
    return SphinxSearch(decoder, entries)


def trigram_search(trigram: str, lexicon: Lexicon) -> SphinxSearch | None:
    """None if the lexicon has none of its words."""
    names = [(word, word) for word in sorted(trigram_words(trigram))]
    decoder, entries = _decoder(names, lexicon, {"fwdflat": False})  # That pass would score all states again.
    if not entries:
        return None
    with TemporaryDirectory(prefix="slu-") as folder:
        Path(folder, TRIGRAM_FILE).write_text(trigram, encoding="utf-8")
        decoder.add_lm_file("trigram", str(Path(folder, TRIGRAM_FILE)))
    decoder.activate_search("trigram")
    return SphinxSearch(decoder, entries)


def _decoder(
    names: Iterable[tuple[str, str]], lexicon: Lexicon, settings: Mapping[str, object]
) -> tuple[Decoder, dict[str, tuple[str, Phones]]]:
    """A decoder whose dictionary has each of the (word, name) pairs, and what its entries stand for."""
    decoder = Decoder(
        hmm=str(stock_model_path()), lm=None, dict=None, loglevel="FATAL", **{**_SETTINGS, **settings}
    )
    entries = {
        entry_name(name, variant): (word, phones)
        for word, name in names
        for variant, phones in enumerate(lexicon.get(word, ()))
    }
    for name, (_, phones) in entries.items():
        decoder.add_word(name, " ".join(phones), update=False)
    return decoder, entries


def build_fsg(graph: Graph, names: Mapping[str, str], logmath: LogMath, language_weight: float) -> FsgModel:
    """The graph as a finite-state grammar. PocketSphinx's JSGF reader would leave the weights unscaled.

    `names` gives the dictionary's name for each word. The arcs of other words are left out.
    """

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
