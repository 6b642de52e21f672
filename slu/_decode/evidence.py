"""Measures of whether the words of a path were really said. A grammar matches any speech somehow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.scoring import ANY_WORD, GARBAGE, PAUSE, Scorer
from slu._acoustics.states import FRAME_STEP
from slu._decode.search import Path
from slu._types import Floats, Ints

NO_RIVAL = 200.0  # the lead of a path that has no rival
_SYLLABLE_FRAMES = 9  # 180 ms, a typical syllable
_BACKGROUND_DB = (-9.0, -3.0)
"""Speech that is quieter than the command by the first is background. Within the second, it is not."""
_WORD_STATES, _SOUND_STATES = 8, 3
"""A phrase is judged by its worst run of states, so that its right words do not hide a wrong one."""
_FLOOR, _PHONE_FLOOR = -12.0, -8.0
"""No frame scores less than this against a word, because a door may have slammed."""
_WELL_LEARNED = 8.0  # A state that was learned from this many frames is half trusted.
_SURE_SPEECH, _PLAIN_SPEECH = -3.0, -7.0
"""The score of a pause in a frame that is certainly speech, and in one that is clearer than any murmur."""
_FILLER_FITS = (-4.0, -2.5)
"""A filler such as "please" was not said if it trails by the first, and was if it is within the second."""
_LEFT_OVER = 8.0  # what a frame of speech outside every word adds to a misfit


class PhraseEvidence(NamedTuple):
    """A fit is a score against the best phone. A gap is a score against the best state of any word."""

    worst_phones: float
    """The base's score for the phones of its worst word."""
    worst_fit: float
    gap: float
    is_value: bool
    bias: float
    is_between_values: bool
    """Whether it is a carrier in a sentence that has values. People vary those more than a fixed command."""


class WholeEvidence(NamedTuple):
    gap: float
    learned_fit: float
    """The fit, as far as the states were learned from recordings."""
    length: float
    """The log of the seconds of speech. A long stretch seldom fits by chance."""
    learned_length: float
    left_over: float
    """The log of the syllables that no word explains."""
    plainly_left_over: float
    bias: float
    recorded: float
    """The share of the frames that are in recorded words, which fit any speech of their speakers better."""
    background: float
    lead: float
    """The log of its lead over the next best meaning."""
    longest_state: float
    has_values: bool
    length_with_values: float
    gap_without_values: float
    """A command without values is one phrase, so its fit as a whole must tell it from untaught words."""
    fit_without_values: float


class Evidence(NamedTuple):
    phrases: list[PhraseEvidence]
    whole: WholeEvidence


def weigh(path: Path, scorer: Scorer, lead: float = NO_RIVAL, ignored: Sequence[range] = ()) -> Evidence:
    """The `ignored` frames count for nothing. They must leave at least one phrase."""
    scores, columns, every = path.scored.scores, path.columns, np.arange(len(path.columns))
    counted = np.ones(len(columns), np.bool_)
    for frames in ignored:
        counted[frames.start : frames.stop] = False
    phrases = [(phrase, path.frames_of(phrase.places)) for phrase in path.phrases]
    phrases = [(phrase, frames) for phrase, frames in phrases if counted[frames].all()]
    spoken = np.concatenate([frames for _, frames in phrases])
    gaps = np.maximum(scores[every, columns] - path.scored.best_word, _FLOOR)
    fits = np.maximum(scores[every, columns], _FLOOR) * counted
    phones = np.maximum(path.scored.frames.phones[every, scorer.parents[columns]], _PHONE_FLOOR)
    counts, left = scorer.counts[columns[spoken]], unexplained(path) * counted
    learned, length = np.mean(counts / (counts + _WELL_LEARNED)), np.log(len(spoken) * FRAME_STEP)
    plainly = np.interp(scores[:, PAUSE], (_PLAIN_SPEECH, _SURE_SPEECH), (1, 0))
    gap, fit = _by_state(gaps[spoken], columns[spoken]).mean(), learned * fits.sum() / len(spoken)
    has_values = any(phrase.slots for phrase in path.phrases) or bool(ignored)
    whole = WholeEvidence(
        gap=gap,
        learned_fit=fit,
        length=length,
        learned_length=learned * length,
        left_over=np.log1p(left.sum() / _SYLLABLE_FRAMES),
        plainly_left_over=np.log1p((left * plainly).sum() / _SYLLABLE_FRAMES),
        bias=1.0,
        recorded=float(np.mean(counts > 0)),
        background=path.scored.background[spoken].mean(),
        lead=np.log1p(np.clip(lead, 0, NO_RIVAL)),
        longest_state=np.log(np.bincount(visits(columns[spoken])).max()),
        has_values=has_values,
        length_with_values=length * has_values,
        gap_without_values=gap * (not has_values),
        fit_without_values=fit * (not has_values),
    )
    rows = [
        PhraseEvidence(
            worst_phones=_worst(_by_state(phones[at], columns[at]), _WORD_STATES),
            worst_fit=_worst(_by_state(fits[at], columns[at]), _SOUND_STATES),
            gap=_by_state(gaps[at], columns[at]).mean(),
            is_value=bool(phrase.slots),
            bias=1.0,
            is_between_values=has_values and not phrase.slots,
        )
        for phrase, at in phrases
    ]
    return Evidence(rows, whole)


def unexplained(path: Path) -> Floats:
    """[frame]: from 0 to 1, how surely it is the speaker's speech and no word accounts for it."""
    scores = path.scored.scores
    command = np.flatnonzero(path.is_in_word)
    left = np.clip(scores[:, PAUSE] / _SURE_SPEECH, 0, 1) * _in_foreground(path.scored.frames.powers, command)
    left[command] = 0
    for place, (move, _, end) in enumerate(path.segments):
        if end > 0 and not move.phones and len(move.chain) > 1 and move.chain[0] > GARBAGE:
            frames = path.frames_of([place])
            fit = scores[frames, path.columns[frames]] - path.scored.best_word[frames].clip(0)
            left[frames] *= np.interp(fit.mean(), _FILLER_FITS, (1, 0))
    return np.asarray(left, np.float32)


def misfit(path: Path) -> float:
    """What a frame of speech loses on average, leaving out any word whose sound is not yet known."""
    known = [
        n for n, (move, _, end) in enumerate(path.segments) if move.phones not in ((), ANY_WORD) and end > 0
    ]
    frames = path.frames_of(known) if known else np.zeros(0, np.int32)
    left = float(unexplained(path).sum())
    lost = -np.maximum(path.scored.scores[frames, path.columns[frames]], _FLOOR).sum() + _LEFT_OVER * left
    return float(lost / (len(frames) + left + 1))


def visits(columns: Ints) -> Ints:
    """[frame]: how many times the state has changed so far."""
    return np.append(0, np.cumsum(columns[1:] != columns[:-1]))


def _by_state(values: Floats, columns: Ints) -> Floats:
    """The mean for each state. So one that was not said, and was rushed through, counts fully."""
    own = visits(columns)
    return np.asarray(np.bincount(own, values) / np.bincount(own), np.float32)


def _worst(values: Floats, length: int) -> float:
    """The least mean of so many values in a row."""
    return float(np.convolve(values, np.ones(min(length, len(values))), "valid").min()) / length


def _in_foreground(powers: Floats, command: NDArray[np.intp]) -> Floats:
    """[frame]: from 0 to 1, by its loudness beside that of the `command`'s frames."""
    around = np.convolve(np.pad(powers, _SYLLABLE_FRAMES // 2), np.ones(_SYLLABLE_FRAMES), "valid") + 1e-20
    decibels = 10 * np.log10(around / around[command].mean())
    return np.asarray(np.interp(decibels, _BACKGROUND_DB, (0, 1)), np.float32)
