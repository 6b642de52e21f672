"""`Model.stream`: a program pushes sound in, and gets events back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from slu._apps.live.intake import Block, Intake
from slu._apps.live.listener import Listener
from slu._apps.live.parse_options import listed_intents, listed_values
from slu._errors import SluError
from slu._meaning import Value
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples

_STEP = SAMPLE_RATE // 10
"""A long block is heard in steps, so that it gives the same events as short ones."""


@dataclass(frozen=True)
class Event:
    kind: Literal["speech", "interim", "result"]
    """Speech began; the speaker paused, and this is the reading so far; or the utterance ended."""
    result: Result | None = None
    """None for "speech". Never act on an interim result, since the speaker may go on."""


class Restrictions:
    """Set `intents` or `values`, from any thread, to change what may come next."""

    __slots__ = ("_listener",)  # A misspelt restriction must not pass for one that holds.

    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    @property
    def intents(self) -> Iterable[str] | None:
        """The intents that are allowed, or None for all."""
        return listed_intents(self._listener.options.intents)

    @intents.setter
    def intents(self, intents: Iterable[str] | None) -> None:
        self._listener.change(replace(self._listener.options, intents=listed_intents(intents)))

    @property
    def values(self) -> Mapping[str, Iterable[Value]] | None:
        """The values that are allowed in each slot. A slot that is not named may take any."""
        return listed_values(self._listener.options.values)

    @values.setter
    def values(self, values: Mapping[str, Iterable[Value]] | None) -> None:
        self._listener.change(replace(self._listener.options, values=listed_values(values)))


class Stream(Restrictions):
    """One stream of sound. Times count from its start. Feed it from one thread at a time."""

    __slots__ = ("_has_ended", "_intake", "_interim", "_is_speaking")

    def __init__(self, listener: Listener, rate: float) -> None:
        super().__init__(listener)
        self._intake = Intake(rate)
        self._interim: list[Result] = []
        self._is_speaking = self._has_ended = False

    def feed(self, samples: Block) -> list[Event]:
        """Take the next samples, as an array or as bytes of 16-bit mono PCM."""
        if self._has_ended:
            raise SluError("this stream has ended; `model.stream()` starts another")
        return self._hear(self._intake.take(samples))

    def end(self) -> list[Event]:
        """Parse the speech that is left. The stream then takes no more."""
        if self._has_ended:
            return []
        self._has_ended = True
        events = self._hear(self._intake.finish())
        return events + [Event("result", result) for _, result in self._listener.finish()]

    def _hear(self, samples: Samples) -> list[Event]:
        listener, events = self._listener, []
        for start in range(0, len(samples), _STEP):
            for _, result in listener.feed(samples[start : start + _STEP]):
                events.append(Event("result", result))
                self._is_speaking = False
            if listener.cutter.hearing_speech and not self._is_speaking:
                events.append(Event("speech"))
            self._is_speaking = listener.cutter.hearing_speech
            if (interim := listener.interim()) != self._interim:
                events += [Event("interim", result) for result in interim]
                self._interim = interim
        return events
