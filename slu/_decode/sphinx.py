"""The portable second pass: PocketSphinx searches the graph with its stock acoustic model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Lock

import pocketsphinx

from slu._acoustics.pcm import FRAME, speech_bounds, to_pcm
from slu._decode.reading import read_path
from slu._decode.sphinx_confidence import confidence_against_phones, recognise
from slu._decode.sphinx_fsg import build_fsg
from slu._decode.symbolic import Match, SymbolicSearch, Tolerance
from slu._grammar.graph import Graph, Step
from slu._grammar.lexicon import Lexicon, entry_name
from slu._grammar.paths import words_of
from slu._phones import stock_model_path
from slu._result import Result
from slu._types import SAMPLE_RATE, Phones, Samples, Seconds

_LANGUAGE_WEIGHT = 6.5
SETTINGS = {
    "lw": _LANGUAGE_WEIGHT,
    # At the default beams, a scaled weight alone can prune the right word.
    "beam": 1e-80,
    "pbeam": 1e-80,
    "wbeam": 1e-60,
    # The lattice pass can take many times as long as the search, for the same words.
    "bestpath": False,
    # Each frame is then scored against the best of all states, not just those the grammar has active.
    "compallsen": True,
}
_FEWEST_FRAMES = 5


@dataclass(frozen=True)
class HeardUnit:
    """A word of the grammar, or with no `word`, a pause or noise."""

    word: str | None
    phones: Phones
    start: Seconds
    end: Seconds
    misfit: float
    """Nats by which it trails the best state of each frame, in all."""


def heard_units(
    decoder: pocketsphinx.Decoder, samples: Samples, entries: Mapping[str, tuple[str, Phones]]
) -> list[HeardUnit]:
    """What the active search hears. `entries` gives the word and phones for each name in its dictionary."""
    first, last = speech_bounds(samples)
    if last - first < _FEWEST_FRAMES * FRAME or samples.min() == samples.max():
        return []
    return [
        HeardUnit(
            entries[name][0] if name in entries else None,
            entries[name][1] if name in entries else (),
            (first + start * FRAME) / SAMPLE_RATE,
            (first + end * FRAME) / SAMPLE_RATE,
            misfit,
        )
        for name, start, end, misfit in recognise(decoder, to_pcm(samples[first:last]))
    ]


class SphinxDecoder:
    threshold = 0.5

    def __init__(self, graph: Graph, lexicon: Lexicon) -> None:
        self._paths = SymbolicSearch(graph)
        self._decoder = pocketsphinx.Decoder(
            hmm=str(stock_model_path()), lm=None, dict=None, loglevel="FATAL", **SETTINGS
        )
        # Numbered names, since an edited grammar may have a word that PocketSphinx gives a meaning to.
        words = [word for word in sorted(words_of(graph)) if lexicon.get(word)]
        names = {word: f"w{number}" for number, word in enumerate(words)}
        self._entries = {
            entry_name(name, variant): (word, phones)
            for word, name in names.items()
            for variant, phones in enumerate(lexicon[word])
        }
        for name, (_, phones) in self._entries.items():
            self._decoder.add_word(name, " ".join(phones), update=False)
        self._decoder.add_fsg("grammar", build_fsg(graph, names, self._decoder.logmath, _LANGUAGE_WEIGHT))
        self._decoder.activate_search("grammar")
        self._decoding = Lock()

    def decode(self, samples: Samples) -> Result:
        units = self.hear(samples)
        words = [unit for unit in units if unit.word is not None]
        if not words:
            return Result(confidence=0.0)
        phones = " ".join(phone for word in words for phone in word.phones)
        confidence = confidence_against_phones(
            to_pcm(samples[slice(*speech_bounds(samples))]),
            misfit=sum(unit.misfit for unit in units),
            word_frames=sum(word.end - word.start for word in words) * SAMPLE_RATE / FRAME,
        )
        return read_path(self._path(words), confidence, phones)

    def hear(self, samples: Samples) -> list[HeardUnit]:
        """The best sentence of the grammar with its pauses; nothing if no sentence fits at all."""
        with self._decoding:
            return heard_units(self._decoder, samples, self._entries)

    def _path(self, words: Sequence[HeardUnit]) -> list[Step]:
        """PocketSphinx gives only words, so find their path again: if possible, one that refills no slot."""
        lattice = [
            {unit.word or "": [Match(position + 1, 0.0, -unit.misfit / (unit.end - unit.start))]}
            for position, unit in enumerate(words)
        ]
        times = [*(unit.start for unit in words), words[-1].end]
        for tolerance in (Tolerance(), Tolerance(refills=True)):
            for derivation in self._paths.derivations(lattice, tolerance):
                return [
                    replace(step, start=times[int(step.start)], end=words[int(step.end) - 1].end)
                    if step.arc.word is not None
                    else replace(step, start=times[int(step.start)], end=times[int(step.start)])
                    for step in derivation.steps
                ]
        return []
