"""The phone search and the word model as one reader."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slu._decode.decoder import THRESHOLD, Reader
from slu._decode.words.candidates import Candidate
from slu._decode.words.confidence import chances
from slu._decode.words.decoder import WordDecoder
from slu._decode.words.trust import Trust
from slu._grammar.lexicon import Lexicon
from slu._result import Result
from slu._types import Samples

_OVERRULED = 0.01
"""What is left of the phone search's confidence in a reading that the word model finds no sign of."""


class JoinedReader:
    def __init__(self, phones: Reader, words: WordDecoder, trust: Trust, lexicon: Lexicon) -> None:
        self._phones, self._words, self._trust, self._lexicon = phones, words, trust, lexicon

    def readings(self, samples: Samples, count: int) -> list[Result]:
        """An utterance with several commands has no reading that is understood."""
        return self.read_commands(samples, count)[0]

    def read_commands(self, samples: Samples, count: int) -> tuple[list[Result], list[Result]]:
        phones = self._phones.readings(samples, count)
        best, trust = phones[0], self._trust
        words = (best.text or "").split()
        is_trusted = trust.holds_for(words) and not (words and trust.is_needless(words))
        if (_is_sure(best) and not is_trusted) or (best.intent is None and trust.has_recorded_refusals):
            return phones, []
        heard = self._words.hear(samples, is_likely=_is_sure(best), wide=count > 1)
        if heard is None:
            return phones, []
        ranked = self._judged(heard, phones)
        if not is_trusted and (not ranked or (ranked[0][0].confidence or 0) < (best.confidence or 0)):
            return phones, []
        if ranked and not all(result.understood for result in ranked[0]):
            # It was taught as no command, or has been forgotten.
            return [Result(confidence=0.0, partial=ranked[0][0].partial)], []
        singles = [replace(each[0], start=None, end=None) for each in ranked if len(each) == 1]
        found = [each for each in singles if each.understood]
        known = {each.meaning for each in found}
        found += [_overruled(each) for each in phones if each.meaning not in known]
        if not _is_sure(found[0]):
            found[0] = replace(found[0], partial=best.partial)
        return found[:count], ranked[0] if ranked and len(ranked[0]) > 1 else []

    def _judged(self, heard: Sequence[Candidate], phones: Sequence[Result]) -> list[list[Result]]:
        """The commands of each candidate, the likeliest candidate first."""
        if not heard:
            return []
        fits, shares = chances(heard, phones)
        # That some command was said is shown by the best candidate. The shares only tell which.
        best = np.argmax(fits * shares)
        fits[shares < shares[best]] = fits[best]

        def judged(candidate: Candidate, result: Result, fit: float, share: float) -> Result:
            # Where the two agree, the phone search has the more exact times.
            same = next((each for each in phones if each.meaning == result.meaning and _is_sure(each)), None)
            if same and len(candidate.results) == 1:
                result = same
            agreeing = (
                shares @ [_has(other, span.slot, span.value) for other in heard] for span in result.spans
            )
            spans = (
                replace(span, confidence=round(float(fit * own), 4))
                for span, own in zip(result.spans, agreeing, strict=True)
            )
            said = result.phones or " ".join(
                phone for word in (result.text or "").split() for phone in self._lexicon.get(word, [()])[0]
            )
            return replace(result, confidence=round(float(fit * share), 4), spans=tuple(spans), phones=said)

        found = [
            [judged(candidate, result, fit, share) for result in candidate.results]
            for candidate, fit, share in zip(heard, fits, shares, strict=True)
        ]
        return sorted(found, key=lambda commands: -(commands[0].confidence or 0.0))


def _is_sure(reading: Result) -> bool:
    return (reading.confidence or 0.0) >= THRESHOLD


def _overruled(reading: Result) -> Result:
    return replace(reading, confidence=round(_OVERRULED * (reading.confidence or 0.0), 4))


def _has(candidate: Candidate, slot: str, value: object) -> bool:
    return any(slot in result.slots and result.slots[slot] == value for result in candidate.results)
