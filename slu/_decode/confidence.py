"""The chance that a reading is what was said, and what is clear of a reading that is refused.

The confidence is a product: the chance that each phrase was said, the chance that the whole fits and nothing
else was said, and the reading's share against its rivals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.calibration import Calibration
from slu._acoustics.scoring import Scorer
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import NO_RIVAL, unexplained, weigh
from slu._decode.reading import read_path
from slu._decode.search import Path
from slu._grammar.graph import MissSlots, Step
from slu._result import Partial, Result

_TIE = 1e-3
_TYPED_HANDICAP = 2.0  # for each frame
_WORD_FRAMES = 6  # This much speech that no word explains is a word.
_PROMISING = 0.9  # Unless some phrase is this likely, no part of the utterance was a command.


def logistic(odds: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def rivals_of(path: Path, paths: Sequence[Path]) -> list[Path]:
    """The paths that mean something else. If one has the very same words, the grammar's weights decide."""

    def is_settled(other: Path) -> bool:
        words, others = ([word.move.arc.word for word in each.words] for each in (path, other))
        return words == others and path.score > other.score + _TIE

    return [other for other in paths if other.meaning != path.meaning and not is_settled(other)]


@dataclass(frozen=True)
class Judge:
    scorer: Scorer
    calibration: Calibration

    def reading(self, path: Path, paths: Sequence[Path] = ()) -> Result:
        """What `path` means, with its confidence against the other `paths`."""
        contest = [path, *rivals_of(path, paths)]
        leads = np.array([self.lead(path, other) for other in contest])
        phrases, whole = self._chances(path, leads[1:].min(initial=NO_RIVAL))
        shares = np.exp((leads.min() - leads) / self.calibration.rival_scale)
        shares /= shares.sum()

        def share_of(slots: tuple[str, ...]) -> float:
            return float(shares @ [_values(other, slots) == _values(path, slots) for other in contest])

        sure = {
            word: float(chance) * share_of(phrase.slots)
            for phrase, chance in zip(path.phrases, phrases, strict=True)
            for word in phrase.places
        }
        steps = [
            Step(move.arc, *path.seconds(start, end), sure.get(n, 0.0), sure.get(n))
            for n, (move, start, end) in enumerate(path.segments)
        ]
        phones = " ".join(phone for word in path.words for phone in word.move.phones)
        reading = read_path(steps, whole * shares[0], phones)
        # A value that lies wholly before a cut start was not heard at all.
        is_guess = any(span.start == span.end for span in reading.spans)
        return read_path(steps, 0.0, phones) if is_guess else reading

    def chance(self, path: Path) -> float:
        """That these words, and no others, were said. They need not be a whole sentence."""
        return self._chances(path)[1]

    def lead(self, path: Path, rival: Path) -> float:
        """A recorded word fits anything that its speakers say better than a typed word does. So a rival is
        given back what it loses just by having more typed words."""
        own, others = (np.sum((self.scorer.counts[p.columns] == 0) & p.is_in_word) for p in (path, rival))
        handicap = _TYPED_HANDICAP * max(others - own, 0) if own < path.is_in_word.sum() else 0.0
        return float(path.score - rival.score - handicap)

    def partial(self, paths: Sequence[Path], incomplete: Callable[[], Sequence[Path]]) -> Partial | None:
        """All of a refused command but for a slot, if that much is clear.

        `incomplete` searches the same sound again, with a way around each slot.
        """
        best = paths[0]
        if best.meaning is None:  # It is a refusal, or has a value that was forgotten.
            partial = self.reading(best).partial if self._is_clear(best) else None
            return partial and replace(partial, unclear=partial.missing, missing=())
        chances, whole = self._chances(best)
        if chances.max() < _PROMISING:
            return None
        if whole >= THRESHOLD and (contested := _contested(paths)):
            return contested
        for path in incomplete():
            if partial := self._lacking_slots(path):
                return partial
        slots, places = best.phrases[int(np.argmin(chances))]
        if slots and len(best.phrases) > 1 and self._is_clear(best, [_around(best, places[0], places[-1])]):
            clear = {slot: value for slot, value in best.meaning.slots.items() if slot not in slots}
            return Partial(best.meaning.intent, clear, unclear=slots)
        return None

    def _lacking_slots(self, path: Path) -> Partial | None:
        """A slot that the path avoids is unclear if something was said in its place, and else missing."""
        gaps = {
            event.slots: _around(path, place + 1, place)
            for place, segment in enumerate(path.segments)
            for event in segment.move.arc.events
            if isinstance(event, MissSlots)
        }
        partial = self.reading(path).partial
        if not (partial and self._is_clear(path, list(gaps.values()))):
            return None
        left = unexplained(path)
        unclear = [slot for slots, gap in gaps.items() if left[gap].sum() >= _WORD_FRAMES for slot in slots]
        missing = tuple(slot for slot in partial.missing if slot not in unclear)
        return replace(partial, unclear=tuple(unclear), missing=missing)

    def _is_clear(self, path: Path, ignored: Sequence[range] = ()) -> bool:
        """Whether the path would be accepted if it had no rival."""
        return self._chances(path, ignored=ignored)[1] >= THRESHOLD

    def _chances(
        self, path: Path, lead: float = NO_RIVAL, ignored: Sequence[range] = ()
    ) -> tuple[NDArray[Any], float]:
        """The chance of each phrase, and the chance of all of them with nothing else said."""
        evidence = weigh(path, self.scorer, lead, ignored)
        phrases = logistic(np.dot(evidence.phrases, self.calibration.phrase))
        return phrases, float(phrases.prod() * logistic(np.dot(evidence.whole, self.calibration.whole)))


def _values(path: Path, slots: tuple[str, ...]) -> list[object]:
    return [path.meaning and path.meaning.slots.get(slot) for slot in slots]


def _contested(paths: Sequence[Path]) -> Partial | None:
    """What two readings share if they differ only in values, as those of names that sound alike do."""
    best, rival = paths[0].meaning, paths[1].meaning if len(paths) > 1 else None
    if best is None or rival is None or best.intent != rival.intent:
        return None
    clear = {slot: value for slot, value in best.slots.items() if rival.slots.get(slot) == value}
    return Partial(
        best.intent, clear, unclear=tuple(s for s in {**best.slots, **rival.slots} if s not in clear)
    )


def _around(path: Path, first: int, last: int) -> range:
    """The frames between the last word before segment `first` and the next word after segment `last`."""
    start = max((end for move, _, end in path.segments[:first] if move.phones), default=0)
    later = (start for move, start, _ in path.segments[last + 1 :] if move.phones)
    return range(max(start, 0), max(min(later, default=len(path.columns)), 0))
