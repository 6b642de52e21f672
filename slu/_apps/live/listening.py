"""Results from a stream, each as its utterance ends."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from numbers import Real
from typing import Any

from slu._apps.live.devices import Device, find_device
from slu._apps.live.intake import Block, to_stream
from slu._apps.live.listener import Listener
from slu._apps.live.microphone import record, warning_if_muted
from slu._apps.live.parse_options import ParseOptions, listed_intents, listed_values
from slu._apps.live.stream import Restrictions, Stream
from slu._apps.live.wake import WAKE_SECONDS, WakeGate
from slu._audio.audio import to_samples
from slu._audio.endpointer import PAUSE, Endpointer
from slu._errors import SluError
from slu._meaning import Value
from slu._model.model import Model
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples, Seconds

__all__ = ["Listener", "Listening", "endpointer", "listen", "microphone", "wake_gate"]

_PAUSES = (0.1, 10.0)
_WAKE_TIMES = (0.5, 3600.0)


class Listening(Restrictions, Generator[Result, None, None]):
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
    pause: Seconds = PAUSE,
    decoder: str | None = None,
    min_confidence: float | None = None,
    intents: Iterable[str] | None = None,
    values: Mapping[str, Iterable[Value]] | None = None,
    alternatives: int | None = None,
    transcript: bool = False,
) -> Listening:
    """Yield a result for each utterance as it ends, with times counted from the start of the stream.

    `blocks` holds arrays, or bytes of 16-bit mono PCM, at `rate` and of any size. Without it, the
    microphone `device` is read until the generator is closed. An utterance ends after `pause` seconds
    without speech. With `wake`, other commands are understood only if they start within `wake_seconds`
    of that intent. The remaining options are those of `Model.parse`; `intents` and `values` are also
    attributes of the generator, and can be changed while it listens.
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


def stream(model: Model, rate: float, **options: Any) -> Stream:
    return Stream(_listener(model, **options), rate)


def _listener(
    model: Model,
    *,
    wake: str | None = None,
    wake_seconds: Seconds = WAKE_SECONDS,
    pause: Seconds = PAUSE,
    intents: Iterable[str] | None = None,
    values: Mapping[str, Iterable[Value]] | None = None,
    **others: Any,
) -> Listener:
    options = ParseOptions(intents=listed_intents(intents), values=listed_values(values), **others)
    return Listener(model, endpointer(pause), wake_gate(model, wake, wake_seconds), options)


def microphone(device: Device) -> Iterator[Samples]:
    with closing(record(device)) as blocks:
        yield from warning_if_muted(blocks, device)


def endpointer(pause: Seconds) -> Endpointer:
    _check_seconds("the pause", pause, _PAUSES)
    return Endpointer(pause=pause)


def wake_gate(model: Model, intent: str | None, seconds: Seconds) -> WakeGate | None:
    if intent is None:
        return None
    if intent not in model.intents:
        raise SluError(f"the wake phrase must be one of {', '.join(model.intents)}, not {intent!r}")
    _check_seconds("the time awake", seconds, _WAKE_TIMES)
    return WakeGate(intent, seconds)


def _check_seconds(name: str, value: Seconds, limits: tuple[Seconds, Seconds]) -> None:
    if not isinstance(value, Real) or not limits[0] <= float(value) <= limits[1]:
        raise SluError(f"{name} must be from {limits[0]:g} to {limits[1]:g} seconds, not {value!r}")
