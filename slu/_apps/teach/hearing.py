"""Recording one example, and judging whether it is fit to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from slu._apps.live.intake import QUIETEST_DB, peak_level
from slu._apps.live.microphone import MUTED_DB
from slu._audio.endpointer import LONGEST, Endpointer, Utterance, find_utterances
from slu._types import SAMPLE_RATE, Samples, Seconds

_PATIENCE: Seconds = 8.0
_CLIPPED_LEVEL = 0.98
_CLIPPED_SHARE = 0.002  # A stray sample at full scale does no harm.
_FAINT_DB = -45.0
_OPENING = SAMPLE_RATE // 20
_OPENING_RANGE_DB = 18.0  # A take that opens this near to its peak began in mid-word.
_SHORTEST = SAMPLE_RATE // 5
_SILENT = "silent: no speech was heard. Speak up, or move closer."


@dataclass(frozen=True, eq=False)
class Attempt:
    samples: Samples | None
    """None if nobody spoke."""
    fault: str | None = None
    """What is wrong, and what to do about it."""
    muted: bool = False


def hear_take(blocks: Iterable[Samples], endpointer: Endpointer) -> Attempt:
    """The first utterance in `blocks`, unless it is long in coming."""
    waited, loudest = 0.0, QUIETEST_DB
    for block in blocks:
        if utterances := list(endpointer.feed(block)):
            return Attempt(utterances[0].samples, _fault(utterances[0], ran_on=endpointer.hearing_speech))
        waited += len(block) / SAMPLE_RATE
        loudest = max(loudest, peak_level(block))
        if waited > _PATIENCE and not endpointer.hearing_speech:
            break
    return Attempt(None, _SILENT, muted=loudest <= MUTED_DB)


def trim_take(samples: Samples) -> Attempt:
    """All the speech in a recording that somebody started and stopped, cut as live speech would be."""
    if found := list(find_utterances([samples])):
        start, end = found[0].start, found[-1].end
        speech = Utterance(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)], start, end)
        return Attempt(speech.samples, _fault(speech, ran_on=end - start > LONGEST))
    if peak_level(samples) < _FAINT_DB or len(samples) < _SHORTEST:
        return Attempt(None, _SILENT, muted=peak_level(samples) <= MUTED_DB)
    return Attempt(samples, "without a clear voice. It can be taught, but may be missed in live use.")


def _fault(utterance: Utterance, *, ran_on: bool) -> str | None:
    samples = utterance.samples
    peak = peak_level(samples)
    if np.mean(np.abs(samples) >= _CLIPPED_LEVEL) > _CLIPPED_SHARE:
        return "clipped: it was too loud. Move back, or turn the input volume down."
    if utterance.start == 0 and peak_level(samples[:_OPENING]) > peak - _OPENING_RANGE_DB:
        return "cut off at the start. Wait for the meter before you speak."
    if ran_on:
        return f"cut off at the end. Keep under {LONGEST:g} seconds, and turn off any radio or music."
    if peak < _FAINT_DB:
        return "very faint. Move closer, or turn the input volume up."
    return None
