"""What a path shows of whether its words were really said."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slu._acoustics.scoring import ANY_WORD, PAUSE, STRAY, Scorer
from slu._acoustics.states import FRAME_STEP
from slu._decode.calibration import Evidence
from slu._decode.search import Path
from slu._grammar.graph import CloseSlots, OpenSlots
from slu._types import Floats, Ints

_SYLLABLE = 9
"""Frames."""
_BACKGROUND_DB = (-9.0, -3.0)
"""Against the command's loudness, speech below the first is background, and above the second is not."""
_WORD, _SOUND = 8, 3
"""States. One wrong word must not be hidden by the right ones of a long phrase."""
_FLOOR, _PHONE_FLOOR = -12.0, -8.0
"""No one frame counts for more against a word: a door may have slammed."""
_WELL_LEARNED = 8.0
"""Frames of a state at which its own mean is half trusted."""
_SURE_SPEECH = -3.0
"""A pause's score in a frame that is certainly speech."""
_PLAIN_SPEECH = -4.0
"""And how much lower it is where that speech is clear, as no murmur is."""
_FITTING_FILLER = -3.5
_LEFT_OVER = 8.0
"""What a frame of speech outside every word counts for in a misfit."""


class Phrase(NamedTuple):
    """A value, or a run of carriers."""

    slots: tuple[str, ...]
    places: list[int]
    """Of its words, among the path's stretches."""


def phrases_of(path: Path) -> list[Phrase]:
    found = [Phrase((), [])]
    for place, (move, _, end) in enumerate(path.stretches):
        if move.phones and end > 0:
            found[-1].places.append(place)
        for event in move.arc.events:
            if isinstance(event, OpenSlots | CloseSlots):
                found.append(Phrase(event.slots if isinstance(event, OpenSlots) else (), []))
    return [phrase for phrase in found if phrase.places]


def frames_of(path: Path, places: list[int]) -> Ints:
    stretches = (path.stretches[place] for place in places)
    return np.concatenate([np.arange(max(start, 0), end, dtype=np.int32) for _, start, end in stretches])


def weigh(path: Path, scorer: Scorer, ignored: Sequence[range] = ()) -> Evidence:
    """A phrase's worst part is judged against free phones. Phrases and the whole are judged against the
    grammar's other words, which know the user's voices too. Length counts, since a chance fit gets rarer.

    The `ignored` frames count for nothing. They must leave a phrase.
    """
    scores, columns = path.scored.scores, path.columns
    counted = np.ones(len(columns), np.bool_)
    for frames in ignored:
        counted[frames.start : frames.stop] = False
    phrases = [phrase for phrase in phrases_of(path) if counted[frames_of(path, phrase.places)].all()]
    fits = scores[np.arange(len(columns)), columns]
    gaps = np.maximum(fits - scores[:, STRAY + 1 :].max(1), _FLOOR)
    fits = np.maximum(fits, _FLOOR) * counted
    own = [frames_of(path, phrase.places) for phrase in phrases]
    spoken = np.concatenate(own)
    heard = scorer.frames[columns[spoken]]
    learned, length = np.mean(heard / (heard + _WELL_LEARNED)), np.log(len(spoken) * FRAME_STEP)
    left = unexplained(path) * counted
    whole = (
        _by_state(gaps[spoken], columns[spoken]).mean(),
        learned * fits.sum() / len(spoken),
        length,
        learned * length,
        np.log1p(left.sum() / _SYLLABLE),
        np.log1p(left @ np.clip((scores[:, PAUSE] - _SURE_SPEECH) / _PLAIN_SPEECH, 0, 1) / _SYLLABLE),
        1,
    )
    phones = np.maximum(
        path.scored.hearing.phones[np.arange(len(columns)), scorer.parents[columns]], _PHONE_FLOOR
    )
    rows = [
        (
            _worst(_by_state(phones[at], columns[at]), _WORD),
            _worst(_by_state(fits[at], columns[at]), _SOUND),
            _by_state(gaps[at], columns[at]).mean(),
            bool(each.slots),
            1,
        )
        for each, at in zip(phrases, own, strict=True)
    ]
    return Evidence(np.array(rows, np.float32), np.array(whole, np.float32))


def unexplained(path: Path) -> Floats:
    """[frame]: from 0 to 1, how surely it is the speaker's speech and no word accounts for it."""
    scores = path.scored.scores
    command = np.concatenate([frames_of(path, phrase.places) for phrase in phrases_of(path)])
    left = np.clip(scores[:, PAUSE] / _SURE_SPEECH, 0, 1) * _in_foreground(
        path.scored.hearing.powers, command
    )
    left[command] = 0
    for move, start, end in path.stretches:
        if end > max(start, 0) and not move.phones and move.chain[0] > STRAY:
            frames = np.arange(max(start, 0), end)
            left[frames] *= scores[frames, path.columns[frames]].mean() < _FITTING_FILLER
    return np.asarray(left, np.float32)


def misfit(path: Path) -> float:
    """What a frame of speech loses on average, leaving out any word whose sound is not yet known."""
    known = [
        n for n, (move, _, end) in enumerate(path.stretches) if move.phones not in ((), ANY_WORD) and end > 0
    ]
    frames = frames_of(path, known) if known else np.zeros(0, np.int32)
    left = float(unexplained(path).sum())
    lost = -np.maximum(path.scored.scores[frames, path.columns[frames]], _FLOOR).sum() + _LEFT_OVER * left
    return float(lost / (len(frames) + left + 1))


def _by_state(values: Floats, columns: Ints) -> Floats:
    """Each state counts once, so that one which was rushed through for not being there is not outweighed."""
    visits = np.append(0, np.cumsum(columns[1:] != columns[:-1]))
    return np.asarray(np.bincount(visits, values) / np.bincount(visits), np.float32)


def _worst(values: Floats, length: int) -> float:
    """The least mean of so many in a row."""
    return float(np.convolve(values, np.ones(min(length, len(values))), "valid").min()) / length


def _in_foreground(powers: Floats, command: Ints) -> Floats:
    """[frame]: from 0 to 1, by its loudness beside that of the `command`'s frames."""
    around = np.convolve(np.pad(powers, _SYLLABLE // 2), np.ones(_SYLLABLE), "valid") + 1e-20
    decibels = 10 * np.log10(around / around[command].mean())
    return np.asarray(np.interp(decibels, _BACKGROUND_DB, (0, 1)), np.float32)
