"""What is clear of a reading that was rejected: all of a command but for a slot."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from slu._acoustics.scoring import Scorer
from slu._decode.calibration import Calibration
from slu._decode.confidence import is_clear, judge
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import phrases_of, unexplained, weigh
from slu._decode.search import Path
from slu._grammar.graph import MissSlots
from slu._result import Partial

_WORD_FRAMES = 6
"""This much unexplained speech is a word."""
_PROMISING = 0.99
"""Unless some phrase is this likely, no part of the utterance was a command."""


def partial_of(
    paths: Sequence[Path], incomplete: Callable[[], Sequence[Path]], scorer: Scorer, calibration: Calibration
) -> Partial | None:
    """`incomplete` searches the same sound again, with a way around each slot."""
    chances, whole = calibration.chances(weigh(paths[0], scorer))
    if chances.max() < _PROMISING:
        return None

    if whole >= THRESHOLD:
        return _contested(paths)
    for path in incomplete():
        gaps = {
            event.slots: _around(path, place + 1, place)
            for place, stretch in enumerate(path.stretches)
            for event in stretch.move.arc.events
            if isinstance(event, MissSlots)
        }
        partial = judge([path], 0, scorer, calibration).partial
        if partial and is_clear(path, scorer, calibration, list(gaps.values())):
            left = unexplained(path)
            unclear = [
                slot for slots, gap in gaps.items() if left[gap].sum() >= _WORD_FRAMES for slot in slots
            ]
            missing = tuple(slot for slot in partial.missing if slot not in unclear)
            return replace(partial, unclear=tuple(unclear), missing=missing)
    phrases, meaning = phrases_of(paths[0]), paths[0].meaning
    slots, places = phrases[int(np.argmin(chances))]
    if (
        meaning
        and slots
        and len(phrases) > 1
        and is_clear(paths[0], scorer, calibration, [_around(paths[0], places[0], places[-1])])
    ):
        clear = {slot: value for slot, value in meaning.slots.items() if slot not in slots}
        return Partial(meaning.intent, clear, unclear=slots)
    return None


def _contested(paths: Sequence[Path]) -> Partial | None:
    """Two readings that both fit well, and differ only in values, as those of names that sound alike do."""
    best, rival = paths[0].meaning, paths[1].meaning if len(paths) > 1 else None
    if best is None or rival is None or best.intent != rival.intent:
        return None
    clear = {slot: value for slot, value in best.slots.items() if rival.slots.get(slot) == value}
    return Partial(
        best.intent, clear, unclear=tuple(s for s in {**best.slots, **rival.slots} if s not in clear)
    )


def _around(path: Path, first: int, last: int) -> range:
    """The frames between the last word before stretch `first` and the next after stretch `last`."""
    start = max((end for move, _, end in path.stretches[:first] if move.phones), default=0)
    later = (start for move, start, _ in path.stretches[last + 1 :] if move.phones)
    return range(max(start, 0), max(min(later, default=len(path.columns)), 0))
