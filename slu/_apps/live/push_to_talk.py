"""Utterances marked by a key instead of by pauses."""

from collections.abc import Callable, Iterator

import numpy as np

from slu._audio.endpointer import Utterance
from slu._types import SAMPLE_RATE, Samples, Seconds

_PRE_ROLL = round(0.3 * SAMPLE_RATE)  # People start to speak as they press.
_LONGEST = 30 * SAMPLE_RATE
# A terminal reports no release, only repeats: the first within this time, and the rest much sooner.
_FIRST_REPEAT: Seconds = 0.75
_RELEASED: Seconds = 0.3


class PushToTalk:
    """Stands in for an `Endpointer`. Hold the key while speaking, or tap it before and after."""

    def __init__(self, was_pressed: Callable[[], bool]) -> None:
        self.hearing_speech = False
        self._was_pressed = was_pressed
        self._held = np.zeros(0, np.float32)
        self._sample_count = 0
        self._last_press: Seconds = 0.0
        self._repeating = False

    def feed(self, block: Samples) -> Iterator[Utterance]:
        self._held = np.concatenate([self._held, block])
        self._sample_count += len(block)
        now = self._sample_count / SAMPLE_RATE
        pressed, waited = self._was_pressed(), now - self._last_press
        if pressed:
            self._last_press = now
        if not self.hearing_speech:
            self._held = self._held[-_PRE_ROLL - len(block) :]
            self.hearing_speech, self._repeating = pressed, False
            return
        self._repeating |= pressed and waited < _FIRST_REPEAT
        over = not pressed and waited > _RELEASED if self._repeating else pressed
        if over or len(self._held) >= _LONGEST:
            yield from self.finish()

    def finish(self) -> Iterator[Utterance]:
        if self.hearing_speech:
            samples, self._held, self.hearing_speech = self._held, self._held[:0], False
            end = self._sample_count / SAMPLE_RATE
            yield Utterance(samples, end - len(samples) / SAMPLE_RATE, end)
