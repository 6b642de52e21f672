"""The portable second pass: PocketSphinx searches the grammar with its stock acoustic model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from threading import Lock

from slu._acoustics.first_pass import phone_decoder
from slu._acoustics.pcm import FRAME, speech_bounds, to_pcm
from slu._decode.reading import read_path
from slu._decode.sphinx_search import Segment, SphinxSearch, grammar_search, trigram_search
from slu._decode.text.parser import TextParser
from slu._decode.text.search import Match, SymbolicSearch, Tolerance
from slu._grammar.graph import Graph, Step
from slu._grammar.lexicon import Lexicon
from slu._meaning import Meaning
from slu._phones import PHONES
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples

_FEWEST_FRAMES = 5
_EVEN_GAP, _GAP_SCALE = 3.0, 0.6
"""Nats a frame. Commands trail free phones by about 0, or up to 2 in noise; other speech by 3 to 6."""
_EVEN_MARGIN, _MARGIN_SCALE = 20.0, 8.0
"""Nats by which a reading must beat the best other meaning to be as likely right as wrong."""
_LATTICE_BEAM = 1e-29
"""Building a lattice takes time that grows with the square of the word ends inside this beam."""
_SENTENCES_READ = 50
_HOPELESS = 0.1
"""A reading that fits worse than this is refused whatever its rivals are, so they are not sought."""
_COVERED = 0.9
"""At this fit the grammar's reading stands: it is right far more often than the trigram's."""
_TRIGRAM_HANDICAP = 1.0
"""Nats a frame. Free to order its words, the trigram fits even a covered command about this much better."""

_decoding = Lock()
"""PocketSphinx's decoders hold state, and hold the GIL while they run, so one lock serves them all."""


class Speech:
    """The loud stretch of a clip, as PocketSphinx hears it."""

    def __init__(self, samples: Samples) -> None:
        self._first, last = speech_bounds(samples)
        is_blank = last - self._first < _FEWEST_FRAMES * FRAME or samples.min() == samples.max()
        self.pcm = b"" if is_blank else to_pcm(samples[self._first : last])

    def segments(self, search: SphinxSearch | None) -> list[Segment]:
        with _decoding:
            return search.segments(self.pcm) if search and self.pcm else []

    def seconds(self, frame: int) -> float:
        return (self._first + frame * FRAME) / SAMPLE_RATE

    def fit(self, segments: Sequence[Segment], handicap: float = 0.0) -> float:
        """From 0 to 1: how little worse than a free loop of phones the `segments` explain the sound."""
        word_frames = _spoken_frames(segments)
        if not word_frames or not (speech_frames := _spoken_frames(self._free_phones)):
            return 0.0
        excess = sum(each.cost for each in segments) - sum(each.cost for each in self._free_phones)
        # Divide by the shorter, so that neither speech taken for a pause nor words over one is diluted.
        gap = (excess + handicap * word_frames) / min(word_frames, speech_frames)
        return _logistic((_EVEN_GAP - gap) / _GAP_SCALE)

    @cached_property
    def _free_phones(self) -> list[Segment]:
        return self.segments(_phone_loop())

    def timed(self, steps: Sequence[Step], words: Sequence[Segment]) -> list[Step]:
        """`steps` that count `words`, with their times in seconds."""
        starts = [*(word.start for word in words), words[-1].end]
        return [
            replace(
                step,
                start=self.seconds(starts[int(step.start)]),
                end=self.seconds(
                    words[int(step.end) - 1].end if step.end > step.start else starts[int(step.start)]
                ),
            )
            for step in steps
        ]


class SphinxDecoder:
    """The confidence is the reading's fit, times the chance that no other meaning was said."""

    threshold = 0.5

    def __init__(self, graph: Graph, lexicon: Lexicon) -> None:
        self._graph, self._lexicon = graph, lexicon
        self._paths = SymbolicSearch(graph)
        self._search = grammar_search(graph, lexicon)

    def decode(self, samples: Samples) -> Result:
        return self.read(Speech(samples))[0]

    def read(self, speech: Speech) -> tuple[Result, float]:
        """The best sentence of the grammar, and its fit."""
        segments = speech.segments(self._search)
        words = [segment for segment in segments if segment.word is not None]
        if not words:
            return Result(confidence=0.0), 0.0
        said = [word.word or "" for word in words]
        steps, meaning = speech.timed(self._path(said), words), self._meaning(said)
        confidence = fit = speech.fit(segments)
        if fit > _HOPELESS:
            margin = self._margin(speech, meaning) if meaning else 0.0
            confidence *= _logistic((margin - _EVEN_MARGIN) / _MARGIN_SCALE)
        return read_path(steps, confidence, _phones(words)), fit

    @cached_property
    def _lattice_search(self) -> SphinxSearch:
        return grammar_search(self._graph, self._lexicon, wbeam=_LATTICE_BEAM, compallsen=False)

    def _margin(self, speech: Speech, meaning: Meaning) -> float:
        """The nats by which `meaning` beats the next in the n-best list. Infinite unless both are there."""
        with _decoding:
            sentences = self._lattice_search.best_sentences(speech.pcm, _SENTENCES_READ)
        costs: dict[bool, float] = {}
        for words, cost in sentences:
            if other := self._meaning(words):
                costs.setdefault(other == meaning, cost)
            if len(costs) == 2:
                return costs[False] - costs[True]
        return math.inf

    def _meaning(self, words: Sequence[str]) -> Meaning | None:
        """None if the words give some slot two different values."""
        steps = self._path(words)
        first, last = (
            read_path([replace(step, score=sign * step.start) for step in steps], 1.0).meaning
            for sign in (-1, 1)
        )
        return first if first == last else None

    def _path(self, words: Sequence[str]) -> tuple[Step, ...]:
        """PocketSphinx gives only words, so find their path again: if possible, one that refills no slot."""
        lattice = [{word: [Match(at + 1, 0.0, 0.0)]} for at, word in enumerate(words)]
        for refills in False, True:
            for derivation in self._paths.derivations(lattice, Tolerance(refills=refills)):
                return derivation.steps
        return ()


class BackoffDecoder:
    """Backs off from a grammar that was learned from text to its trigram model (thesis, section 5.4.7)."""

    def __init__(self, grammar: SphinxDecoder, trigram: str, lexicon: Lexicon, parser: TextParser) -> None:
        self.threshold = grammar.threshold
        self._grammar, self._trigram, self._lexicon, self._parser = grammar, trigram, lexicon, parser

    def decode(self, samples: Samples) -> Result:
        speech = Speech(samples)
        reading, fit = self._grammar.read(speech)
        if fit >= _COVERED:
            return reading
        other = self._back_off(speech)
        return other if (other.confidence or 0.0) > fit else reading

    @cached_property
    def _search(self) -> SphinxSearch | None:
        return trigram_search(self._trigram, self._lexicon)

    def _back_off(self, speech: Speech) -> Result:
        """Other speech fails twice: its sound fits the words badly, and the words fit no construction."""
        segments = speech.segments(self._search)
        words = [segment for segment in segments if segment.word is not None]
        tokens = [word.word or "" for word in words]
        steps, match = self._parser.match(tokens)
        if not steps:
            return Result(confidence=0.0)
        confidence = speech.fit(segments, _TRIGRAM_HANDICAP) * match
        return replace(
            read_path(speech.timed(steps, words), confidence, _phones(words)), text=" ".join(tokens)
        )


@cache
def _phone_loop() -> SphinxSearch:
    return SphinxSearch(phone_decoder(all_senones=True), {phone: (phone, (phone,)) for phone in PHONES})


def _spoken_frames(segments: Sequence[Segment]) -> int:
    return sum(segment.end - segment.start for segment in segments if segment.word is not None)


def _phones(words: Sequence[Segment]) -> str:
    return " ".join(phone for word in words for phone in word.phones)


def _logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
