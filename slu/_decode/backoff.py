"""Speech through a grammar learned from text, backing off to a trigram model (thesis, section 5.4.7)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from slu._acoustics.pcm import FRAME, speech_bounds, to_pcm
from slu._decode.backoff_trigram import TrigramRecogniser
from slu._decode.decoder import Decoder
from slu._decode.reading import read_path
from slu._decode.sphinx import HeardUnit
from slu._decode.sphinx_confidence import confidence_against_phones
from slu._decode.symbolic_text import MAX_WORDS, TextParser
from slu._grammar.graph import Step
from slu._grammar.lexicon import Lexicon
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples

_COVERED = 0.9
"""At this confidence the grammar's reading stands: it is right far more often than the trigram's."""
_TRIGRAM_HANDICAP = 1.0
"""Nats a frame. Free to order its words, the trigram fits even a covered command about this much better."""


class BackoffDecoder:
    """A wide search nearly always finds a reading, so its confidence decides what is out of grammar."""

    def __init__(self, grammar: Decoder, trigram: str, lexicon: Lexicon, parser: TextParser) -> None:
        self.threshold = grammar.threshold
        self._grammar, self._trigram, self._lexicon, self._parser = grammar, trigram, lexicon, parser

    def decode(self, samples: Samples) -> Result:
        reading = self._grammar.decode(samples)
        if (reading.confidence or 0.0) >= _COVERED:
            return reading
        return max(reading, self._back_off(samples), key=lambda result: result.confidence or 0.0)

    @cached_property
    def _recogniser(self) -> TrigramRecogniser:
        return TrigramRecogniser(self._trigram, self._lexicon)

    def _back_off(self, samples: Samples) -> Result:
        """Other speech fails twice: its sound fits the words badly, and the words fit no construction."""
        units = self._recogniser.hear(samples)
        words = [unit for unit in units if unit.word is not None]
        tokens = [unit.word or "" for unit in words]
        steps, match = self._parser.match(tokens) if 0 < len(tokens) <= MAX_WORDS else ((), 0.0)
        if not steps:
            return Result(confidence=0.0)
        frames = sum(word.end - word.start for word in words) * SAMPLE_RATE / FRAME
        fit = confidence_against_phones(
            to_pcm(samples[slice(*speech_bounds(samples))]),
            misfit=sum(unit.misfit for unit in units) + _TRIGRAM_HANDICAP * frames,
            word_frames=frames,
        )
        phones = " ".join(phone for word in words for phone in word.phones)
        reading = read_path([_in_seconds(step, words) for step in steps], fit * match, phones)
        return replace(reading, text=" ".join(tokens))


def _in_seconds(step: Step, words: Sequence[HeardUnit]) -> Step:
    covered = words[int(step.start) : int(step.end)]
    start = covered[0].start if covered else words[min(int(step.start), len(words) - 1)].start
    return replace(step, start=start, end=covered[-1].end if covered else start)
