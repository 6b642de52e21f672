"""The two public faces of a listener: `Model.stream` takes pushed sound, and `slu.listen` pulls it."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import fields, replace
from threading import Lock
from typing import Any

from slu._apps.live.devices import find_device
from slu._apps.live.intake import Block, Intake, to_stream
from slu._apps.live.listener import Event, Listener
from slu._apps.live.microphone import microphone
from slu._apps.live.parse_options import ParseOptions, listed_intents, listed_values
from slu._apps.live.wake import WAKE_SECONDS
from slu._audio.audio import to_samples
from slu._errors import SluError
from slu._meaning import Value
from slu._model.model import Model
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples, Seconds


class _Controls:
    """Set `intents`, `values` or `model`, from any thread, to change what may be said next."""

    __slots__ = ("_listener", "_lock")  # A misspelt restriction must not pass for one that holds.

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._lock = Lock()  # Without it, one slow change would put back what another had replaced.

    @property
    def model(self) -> Model:
        """The model that listens. Set it to the result of `with_values` when a list of names changes."""
        return self._listener.model

    @model.setter
    def model(self, model: Model) -> None:
        with self._lock:
            self._listener.change(model, self._listener.options)

    @property
    def intents(self) -> Iterable[str] | None:
        """The intents that are allowed, or None for all."""
        return listed_intents(self._listener.options.intents)

    @intents.setter
    def intents(self, intents: Iterable[str] | None) -> None:
        self._restrict(intents=listed_intents(intents))

    @property
    def values(self) -> Mapping[str, Iterable[Value]] | None:
        """The values that are allowed in each slot. A slot that is not named may take any."""
        return listed_values(self._listener.options.values)

    @values.setter
    def values(self, values: Mapping[str, Iterable[Value]] | None) -> None:
        self._restrict(values=listed_values(values))

    def _restrict(self, **changes: Any) -> None:
        with self._lock:
            self._listener.change(self.model, replace(self._listener.options, **changes))


class Stream(_Controls):
    """One stream of sound. Times count from its start. Feed it from one thread at a time."""

    __slots__ = ("_has_ended", "_intake")

    def __init__(self, model: Model, rate: float, **options: Any) -> None:
        self._intake = Intake(rate)
        self._has_ended = False
        super().__init__(_listener(model, **options))

    def feed(self, samples: Block) -> list[Event]:
        """Take the next samples, as an array or as bytes of 16-bit mono PCM, and return what happened."""
        if self._has_ended:
            raise SluError("this stream has ended; `model.stream()` starts another")
        return list(self._listener.feed(self._intake.take(samples)))

    def end(self) -> list[Event]:
        """Parse any speech that is left. After this, the stream takes no more samples."""
        if self._has_ended:
            return []
        self._has_ended = True
        return [*self._listener.feed(self._intake.finish()), *self._listener.finish()]


class Listening(_Controls, Generator[Result, None, None]):
    """A generator of results."""

    __slots__ = ("_results",)

    def __init__(self, listener: Listener, stream: Iterable[Samples]) -> None:
        super().__init__(listener)
        self._results = listener.results(stream)

    def send(self, value: None) -> Result:
        return self._results.send(value)

    def throw(self, *exception: Any) -> Result:
        return self._results.throw(*exception)


def listen(
    model: Model,
    blocks: Iterable[Block] | None = None,
    rate: float = SAMPLE_RATE,
    *,
    device: str | int | None = None,
    wake: str | None = None,
    wake_seconds: Seconds = WAKE_SECONDS,
    pause: Seconds | None = None,
    decoder: str | None = None,
    min_confidence: float | None = None,
    intents: Iterable[str] | None = None,
    values: Mapping[str, Iterable[Value]] | None = None,
    alternatives: int | None = None,
    transcript: bool = False,
) -> Listening:
    """Yield a result for each utterance as it ends. Times count from the start of the stream.

    `blocks` yields arrays, or bytes of 16-bit mono PCM, of any size and with `rate` samples a second.
    Without `blocks`, the microphone `device` is read until the generator is closed.

    A command that cannot go on is answered at once. Otherwise the wait depends on the words so far and on
    the speaker, unless `pause` sets it in seconds. If `wake` names an intent, other commands are understood
    only if they start within `wake_seconds` after it.

    The other options are those of `Model.parse`. You can set the generator's `intents`, `values` and `model`
    while it listens.
    """
    if blocks is not None and device is not None:
        raise SluError("give either blocks of audio or a device, not both")
    to_samples([], rate)  # Refuses a bad rate now, and not at the first block.
    listener = _listener(
        model,
        wake=wake,
        wake_seconds=wake_seconds,
        pause=pause,
        decoder=decoder,
        min_confidence=min_confidence,
        intents=intents,
        values=values,
        alternatives=alternatives,
        transcript=transcript,
    )
    return Listening(listener, microphone(find_device(device)) if blocks is None else to_stream(blocks, rate))


def _listener(
    model: Model,
    *,
    wake: str | None = None,
    wake_seconds: Seconds = WAKE_SECONDS,
    pause: Seconds | None = None,
    intents: Iterable[str] | None = None,
    values: Mapping[str, Iterable[Value]] | None = None,
    **others: Any,
) -> Listener:
    if unknown := sorted(others.keys() - {each.name for each in fields(ParseOptions)}):
        raise SluError(
            f"a stream has no option {unknown[0]!r}; it takes those of `slu.listen`, except blocks and device"
        )
    options = ParseOptions(intents=listed_intents(intents), values=listed_values(values), **others)
    return Listener(model, options, pause=pause, wake=wake, wake_seconds=wake_seconds)
