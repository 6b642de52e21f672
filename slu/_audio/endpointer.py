"""Cut a stream of any length into utterances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from slu._audio.speech_frames import FRAME_RATE, HOP, SpeechFrames
from slu._types import Samples, Seconds

PAUSE: Seconds = 1.0
"""The silence that ends an utterance. People stop for nearly this long in mid-command, to think."""
LONGEST: Seconds = 15.0
"""Talk that runs on is cut at a quiet moment before it reaches this length."""

_STEP = 5 * HOP  # Deciding at fixed points of the stream makes the size of the blocks irrelevant.
_FRAMES_BEFORE = 15  # Keeps a first consonant too weak to detect.
_FRAMES_AFTER = 12
_CUT_FRAMES = 9  # Longer than the closure of a plosive, so that a cut falls between words.


@dataclass(frozen=True, eq=False)
class Utterance:
    """Speech with a little of the quiet around it, and its place in the stream."""

    samples: Samples
    start: Seconds
    end: Seconds


def find_utterances(
    blocks: Iterable[Samples], *, pause: Seconds = PAUSE, longest: Seconds = LONGEST
) -> Iterator[Utterance]:
    """Yield each utterance as soon as `pause` seconds without speech have followed it."""
    endpointer = Endpointer(pause=pause, longest=longest)
    for block in blocks:
        yield from endpointer.feed(block)
    yield from endpointer.finish()


class Endpointer:
    """Holds no more of the stream than the utterance in progress."""

    def __init__(self, *, pause: Seconds = PAUSE, longest: Seconds = LONGEST) -> None:
        self.hearing_speech = False
        self.likely: Utterance | None = None
        """What will come next unless the speaker goes on, once half of the pause has passed."""
        self._pause = max(1, round(pause * FRAME_RATE))
        self._longest = round(longest * FRAME_RATE) - _STEP // HOP
        self._frames = SpeechFrames()
        self._waiting = np.zeros(0, np.float32)
        self._held = np.zeros(0, np.float32)
        self._held_from = 0  # In frames, like every position here.
        self._settled = 0  # No new utterance starts before here, whatever later sound suggests.
        self._now = 0

    def feed(self, block: Samples) -> Iterator[Utterance]:
        """Take the next samples, and yield the utterances that they complete."""
        self._waiting = np.concatenate([self._waiting, block], dtype=np.float32)
        while len(self._waiting) >= _STEP:
            step, self._waiting = self._waiting[:_STEP], self._waiting[_STEP:]
            self._advance(step)
            yield from self._completed(at_end=False)

    def finish(self) -> Iterator[Utterance]:
        """Yield the speech that the end of the stream interrupted."""
        if whole_hops := len(self._waiting) // HOP * HOP:
            self._advance(self._waiting[:whole_hops])
        if self._now:
            yield from self._completed(at_end=True)

    def _advance(self, samples: Samples) -> None:
        self._frames.extend(samples)
        self._held = np.concatenate([self._held, samples])
        self._now += len(samples) // HOP

    def _completed(self, *, at_end: bool) -> Iterator[Utterance]:
        speech = self._frames.speech()
        self.likely = None
        while len(speech := speech[speech >= max(self._held_from, self._settled)]):
            silences = np.diff(speech, append=self._now) - 1
            pauses = np.flatnonzero(silences >= self._pause)
            last = pauses[0] if len(pauses) else len(speech) - 1
            start = max(self._held_from, int(speech[0]) - _FRAMES_BEFORE)
            end = int(speech[last]) + 1 + min(_FRAMES_AFTER, int(silences[last]))
            if end - start > self._longest:
                end = self._quietest(start + self._longest // 2, start + self._longest)
            elif len(pauses) or at_end:
                self._settled = int(speech[last]) + self._pause
            else:
                if silences[last] >= max(self._pause // 2, _FRAMES_AFTER):
                    self.likely = self._utterance(start, end)
                break
            yield self._utterance(start, end)
            self._release_before(end)
        self.hearing_speech = bool(len(speech))
        # Speech may yet turn out to have begun a little while ago.
        self._release_before((int(speech[0]) if len(speech) else self._now) - FRAME_RATE)

    def _utterance(self, start: int, end: int) -> Utterance:
        samples = self._held[(start - self._held_from) * HOP : (end - self._held_from) * HOP]
        return Utterance(samples.copy(), start / FRAME_RATE, end / FRAME_RATE)

    def _quietest(self, start: int, end: int) -> int:
        loudness = self._frames.loudness[start - self._frames.first : end - self._frames.first]
        return start + int(np.convolve(loudness, np.ones(_CUT_FRAMES), "valid").argmin()) + _CUT_FRAMES // 2

    def _release_before(self, frame: int) -> None:
        if frame > self._held_from:
            self._held = self._held[(frame - self._held_from) * HOP :]
            self._held_from = frame
        self._frames.forget_before(self._held_from)
