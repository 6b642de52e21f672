"""A word model bound to a grammar: from speech to the meanings that it may have."""

from collections.abc import Sequence
from functools import cached_property

from slu._acoustics.base import Base, speech_of
from slu._decode.words.candidates import Candidate, candidates_of
from slu._decode.words.matching import Matcher
from slu._decode.words.search import Hypothesis, WordSearch
from slu._decode.words.second_look import SecondLook
from slu._decode.words.transcripts import transcribe
from slu._decode.words.weights import WordWeights
from slu._decode.words.whisper import Whisper, whisper_code, whisper_of
from slu._types import Samples

_CLEAR_GAP = -5.0


class WordDecoder:
    """Threads may share one. The weights are read when they are first needed."""

    def __init__(self, weights: WordWeights, matchers: Sequence[Matcher], base: Base | None) -> None:
        """There is a matcher for each of the model's languages. The `base` helps with doubtful texts."""
        self._weights, self._all_matchers, self._base = weights, matchers, base

    def hear(self, samples: Samples, is_likely: bool = False, wide: bool = False) -> list[Candidate] | None:
        """The best first. None if Whisper knows none of the languages, or the speech is too long for it.

        A `wide` search finds more rivals. It is also tried if a command `is_likely` and none fits well.
        """
        speech, times = speech_of(samples)
        if not self._matchers or len(speech) > self._whisper.longest_sound or speech.min() == speech.max():
            return None
        encoded = self._whisper.encode(speech)
        found = self._search(encoded, wide)
        if is_likely and not wide and not any(map(_is_clear, found)):
            found = self._search(encoded, wide=True)
        return candidates_of(
            found, self._whisper, SecondLook(self._whisper, self._base, speech, encoded), times
        )

    def transcript(self, samples: Samples) -> str:
        """In one of the model's languages, or if Whisper knows none of them, in the nearest that it does."""
        speech, _ = speech_of(samples)
        if speech.min() == speech.max():
            return ""
        return transcribe(self._whisper, speech, list(self._matchers or self._whisper.prompts))

    @cached_property
    def _whisper(self) -> Whisper:
        return whisper_of(self._weights)

    @cached_property
    def _matchers(self) -> dict[str, Matcher]:
        """Those of the languages that Whisper knows, by its codes for them."""
        codes = {whisper_code(matcher.language): matcher for matcher in self._all_matchers}
        return {code: matcher for code, matcher in codes.items() if code in self._whisper.prompts}

    @cached_property
    def _search(self) -> WordSearch:
        return WordSearch(self._whisper, self._matchers)


def _is_clear(hypothesis: Hypothesis) -> bool:
    return sum(choice.gap for choice in hypothesis.choices) > _CLEAR_GAP
