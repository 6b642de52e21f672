"""Cut a stream of any length into utterances at its pauses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from slu._audio.silero import HOP
from slu._audio.speech_detector import FRAME_RATE, SpeechDetector
from slu._types import SAMPLE_RATE, Samples, Seconds

PAUSE: Seconds = 1.0
"""The silence that ends an utterance. People stop for nearly this long in mid-command, to think."""
LONGEST: Seconds = 15.0
"""Talk that runs on is cut at a quiet moment before it reaches this length."""
STEP = 2 * HOP
"""Decisions are made after every so many samples of the stream, so the size of the blocks does not matter."""

_FRAMES_BEFORE, _FRAMES_AFTER = 9, 6  # These margins keep a consonant that is too weak to detect.
_CUT_FRAMES = 5  # Longer than the closure of a plosive, so that a cut falls between words.
_REVISED_FRAMES = 31  # Speech may yet turn out to have begun this long ago.

MARGIN: Seconds = _FRAMES_AFTER / FRAME_RATE
"""The quiet that an utterance keeps after its speech. After this much silence, its samples are final."""


@dataclass(frozen=True, eq=False)
class Utterance:
    """Speech with a little of the quiet around it, and its place in the stream."""

    samples: Samples
    start: Seconds
    end: Seconds

    def between(self, start: Seconds, end: Seconds) -> "Utterance":
        """The part of it that lies between two times of the stream."""
        start, end = max(start, self.start), min(end, self.end)
        first, last = (round((time - self.start) * SAMPLE_RATE) for time in (start, end))
        return Utterance(self.samples[first:last], start, end)


def find_utterances(
    blocks: Iterable[Samples], *, pause: Seconds = PAUSE, longest: Seconds = LONGEST
) -> Iterator[Utterance]:
    """Yield each utterance as soon as `pause` seconds without speech have followed it."""
    endpointer = Endpointer(pause=pause, longest=longest)
    for block in blocks:
        yield from endpointer.feed(block)
    yield from endpointer.finish()


class Endpointer:
    """It holds no more of the stream than the utterance in progress."""

    def __init__(self, *, pause: Seconds = PAUSE, longest: Seconds = LONGEST) -> None:
        self.silence: Seconds = 0.0
        """How long the utterance in progress has been silent."""
        self.pause = pause
        """The silence that ends an utterance. It may be changed at any time."""
        self._longest = int(longest * FRAME_RATE) - STEP // HOP
        self._detector = SpeechDetector()
        self._waiting = np.zeros(0, np.float32)
        self._held: list[Samples] = []  # One array for each frame.
        self._held_from = 0  # In frames, like every position here.
        self._settled = 0  # No new utterance starts before here, whatever later sound suggests.
        self._ran_on = -1  # Where talk was last cut for its length. The next part starts just there.
        self._open: tuple[int, int] | None = None

    @property
    def hearing_speech(self) -> bool:
        """Whether an utterance is in progress."""
        return self._open is not None

    @property
    def is_masked(self) -> bool:
        """Whether other voices may have hidden some soft words of the utterance in progress."""
        return self._detector.is_masked

    def so_far(self, *, with_pause: bool = False) -> Utterance:
        """The utterance in progress as it would be if it ended now, or with all the sound since."""
        assert self._open
        start, end = self._open
        return self._utterance(start, self._held_from + len(self._held) if with_pause else end)

    def cut(self, moment: Seconds) -> None:
        """Drop the sound before `moment`, which the caller has dealt with. What follows starts afresh."""
        self._release_before(round(moment * FRAME_RATE))
        self._open = None

    def focus(self, start: Seconds, end: Seconds, until: Seconds) -> None:
        """For a while, ignore talk that is clearly quieter than the voice between `start` and `end`."""
        self._detector.focus(*(round(time * FRAME_RATE) for time in (start, end, until)))

    def feed(self, block: Samples) -> Iterator[Utterance]:
        """Take the next samples, and yield the utterances that they complete."""
        self._waiting = np.concatenate([self._waiting, block], dtype=np.float32)
        while len(self._waiting) >= STEP:
            self._advance(STEP)
            yield from self._completed(at_end=False)

    def finish(self) -> Iterator[Utterance]:
        """Yield the speech that the end of the stream interrupted."""
        if len(self._waiting) >= HOP:
            self._advance(HOP)
        yield from self._completed(at_end=True)

    def _advance(self, count: int) -> None:
        samples, self._waiting = self._waiting[:count].copy(), self._waiting[count:]
        self._detector.extend(samples)
        self._held.extend(samples.reshape(-1, HOP))

    def _completed(self, *, at_end: bool) -> Iterator[Utterance]:
        speech, now = self._detector.speech(since=self._held_from), self._held_from + len(self._held)
        self._open, pause = None, max(1, round(self.pause * FRAME_RATE))
        while len(speech := speech[speech >= max(self._held_from, self._settled)]):
            silences = np.append(speech[1:], now) - speech - 1
            pauses = np.flatnonzero(silences >= pause)
            last = pauses[0] if len(pauses) else len(speech) - 1
            first = self._held_from if self._held_from == self._ran_on else int(speech[0]) - _FRAMES_BEFORE
            start = max(self._held_from, first)
            end = int(speech[last]) + 1 + min(_FRAMES_AFTER, int(silences[last]))
            if end - start > self._longest:
                end = self._ran_on = self._quietest(start + self._longest // 2, start + self._longest)
            elif len(pauses) or at_end:
                self._settled = int(speech[last]) + pause
            else:
                self._open, self.silence = (start, end), int(silences[last]) / FRAME_RATE
                break
            utterance = self._utterance(start, end)
            self._release_before(end)
            yield utterance
        needed = (int(speech[0]) if len(speech) else now) - _REVISED_FRAMES
        self._release_before(min(needed, self._open[0]) if self._open else needed)

    def _utterance(self, start: int, end: int) -> Utterance:
        samples = np.concatenate(self._held[start - self._held_from : end - self._held_from])
        return Utterance(samples, start * HOP / SAMPLE_RATE, end * HOP / SAMPLE_RATE)

    def _quietest(self, start: int, end: int) -> int:
        loudness = self._detector.loudness[start - self._detector.first : end - self._detector.first]
        return start + int(np.convolve(loudness, np.ones(_CUT_FRAMES), "valid").argmin()) + _CUT_FRAMES // 2

    def _release_before(self, frame: int) -> None:
        if frame > self._held_from:
            del self._held[: frame - self._held_from]
            self._held_from = frame
        self._detector.forget_before(self._held_from)
