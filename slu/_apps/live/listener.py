"""The one live path: samples in, events out. It decides where utterances end, and whether it is awake."""

from collections.abc import Callable, Generator, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal

from slu._apps.live.endpointing import Patience, may_be_whole, unless_broken_off
from slu._apps.live.parse_options import ParseOptions
from slu._apps.live.push_to_talk import PushToTalk
from slu._apps.live.wake import STRIDE, WAKE_SECONDS, WINDOW, WakeGate, spotter_of
from slu._audio.endpointer import LONGEST, MARGIN, STEP, Endpointer, Utterance
from slu._decode.adapted import Outlook
from slu._errors import SluError
from slu._meaning import Meaning
from slu._model.model import Model
from slu._model.splitting import placed
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples, Seconds

LONGEST_PAUSE: Seconds = 10.0

_PAUSES = (0.1, LONGEST_PAUSE)
_WAKE_TIMES = (0.5, 3600.0)
_SECOND_LOOK: Seconds = 0.5
"""Speech that seems to be no whole command is parsed only after this much silence, since that is slow."""
_SHORTEST_TALK: Seconds = 0.5  # With less sound than this beside a wake phrase, nothing else was said.


@dataclass(frozen=True)
class Event:
    """Something that happened in a stream."""

    kind: Literal["speech", "interim", "result"]
    """It is "speech" when somebody starts to speak, "interim" when they pause, and "result" at the end."""
    result: Result | None = None
    """None for "speech". Never act on an interim result, because the speaker may go on."""
    samples: Samples | None = field(default=None, compare=False, repr=False)
    """For a "result", the sound that it was read from, as mono floats at 16,000 Hz."""


@dataclass
class _Pause:
    """What is known of the utterance in progress since its speaker fell silent."""

    key: object
    outlook: Outlook
    results: list[Result] | None = None


class Listener:
    """One stream's state. `model` may be replaced between blocks.

    With `was_pressed`, a key marks the utterances, and pauses do not.
    """

    def __init__(
        self,
        model: Model,
        options: ParseOptions | None = None,
        *,
        pause: Seconds | None = None,
        wake: str | None = None,
        wake_seconds: Seconds = WAKE_SECONDS,
        was_pressed: Callable[[], bool] | None = None,
    ) -> None:
        self._pause = pause if pause is None else checked_pause(pause)
        self.gate = None
        if wake is not None:
            self.gate = WakeGate(wake, _checked_seconds("the time awake", wake_seconds, _WAKE_TIMES))
        self.change(model, options or ParseOptions())
        self.cutter = PushToTalk(was_pressed) if was_pressed else Endpointer()
        self._sample_count = 0
        self._is_announced = False
        self._longest_wait: Seconds = 0.0  # in the utterance in progress
        self._paused: _Pause | None = None

    def change(self, model: Model, options: ParseOptions) -> None:
        """Use these for every utterance that is not yet answered. If they are refused, the old ones stay."""
        if not isinstance(model, Model):
            raise SluError(
                f"listening needs a model, as `slu.Model.load` gives, not a {type(model).__name__}"
            )
        if self.gate and self.gate.intent not in model.intents:
            intents = ", ".join(model.intents)
            raise SluError(f"name the wake phrase by its intent, one of {intents}, not {self.gate.intent!r}")
        options.rehearse(model)
        Patience.of(model, self._pause)  # This and the spotter are slow only the first time.
        if self.gate:
            spotter_of(model, self.gate.intent)
        self.model, self.options = model, options

    @property
    def now(self) -> Seconds:
        """How much of the stream has been heard."""
        return self._sample_count / SAMPLE_RATE

    def is_awake_at(self, moment: Seconds) -> bool:
        return self.gate is None or moment <= self.gate.open_until

    def results(self, stream: Iterable[Samples]) -> Generator[Result, None, None]:
        try:
            for block in stream:
                yield from results_of(self.feed(block))
        except SluError:
            yield from results_of(self.finish())  # The last words before a device vanished.
            raise
        yield from results_of(self.finish())

    def feed(self, block: Samples) -> Iterator[Event]:
        """A block is heard in steps, so that long blocks give the same events as short ones."""
        while len(block):
            missing = STEP - self._sample_count % STEP
            step, block = block[:missing], block[missing:]
            self._sample_count += len(step)
            for utterance in self.cutter.feed(step):
                yield from self._answer(utterance)
            if len(step) == missing:
                yield from self._follow()

    def finish(self) -> Iterator[Event]:
        for utterance in self.cutter.finish():
            yield from self._answer(utterance)

    def _follow(self) -> Iterator[Event]:
        """Look at the utterance in progress."""
        cutter = self.cutter
        if not cutter.hearing_speech:
            self._is_announced, self._longest_wait = False, 0.0
            return
        yield from self._announce()
        if not isinstance(cutter, Endpointer):
            return
        # The endpointer splits only at the pauses that it finds in hindsight, as it may among other voices.
        cutter.pause = max(self._longest_wait, Patience.of(self.model, self._pause).pause) + MARGIN
        if cutter.silence >= min(MARGIN, self._pause or MARGIN):
            yield from self._in_pause(cutter)
        elif self.gate and self.now > max(self.gate.open_until, self.gate.searched_until + STRIDE):
            yield from self._in_talk(cutter)

    def _in_talk(self, endpointer: Endpointer) -> Iterator[Event]:
        """While it is asleep, look for the wake phrase in talk that does not pause."""
        talk = endpointer.so_far()
        if talk.end - talk.start < WINDOW:
            return
        if (yield from self._wake_in(talk)) is None and talk.end - talk.start > LONGEST - 2 * STRIDE:
            # Cut it here, or the endpointer might cut through a wake phrase that has only just begun.
            endpointer.cut(talk.end - WINDOW)
            yield from self._give([_ignored(talk.between(talk.start, talk.end - WINDOW))], talk)

    def _in_pause(self, endpointer: Endpointer) -> Iterator[Event]:
        """Read the speech so far, and answer it once the silence is long enough."""
        utterance, patience = endpointer.so_far(), Patience.of(self.model, self._pause)
        is_awake = self.is_awake_at(utterance.start)
        if self._paused is None or self._paused.key != self._key(utterance):
            decoders = self.options.applied_to(self.model)._decoders
            outlook = decoders.outlook(utterance.samples) if self._is_worth_parsing(utterance) else Outlook()
            self._paused = _Pause(self._key(utterance), outlook)
            if not is_awake and not self._is_wake_alone(outlook) and (yield from self._wake_in(utterance)):
                return
        paused = self._paused
        is_due = may_be_whole(paused.outlook) or endpointer.silence >= min(_SECOND_LOOK, patience.pause / 2)
        if paused.results is None and is_due:
            paused.results = unless_broken_off(paused.outlook, self._parse(utterance))
            if not self._is_obeyed(paused.results[0]) and (yield from self._wake_in(utterance)):
                return
            gate = copy(self.gate)
            yield from (Event("interim", gate.admit(each) if gate else each) for each in paused.results)
        wait = patience.wait_for(paused.outlook, paused.results)
        if endpointer.silence < wait:
            self._longest_wait = max(self._longest_wait, wait)
            return
        # Other voices may have hidden its soft last words, so the sound of the pause is parsed too.
        wider = endpointer.so_far(with_pause=True) if wait and is_awake and endpointer.is_masked else None
        if wider and (results := unless_broken_off(paused.outlook, self._parse(wider)))[0].understood:
            endpointer.cut(wider.end)
            yield from self._give(results, wider)
        else:
            endpointer.cut(utterance.end)
            yield from self._answer(utterance)

    def _answer(self, utterance: Utterance) -> Iterator[Event]:
        """The results of an utterance that has ended."""
        known = self._paused.results if self._paused and self._paused.key == self._key(utterance) else None
        results = known or self._parse(utterance)
        if self._is_obeyed(results[0]) or not (phrase := (yield from self._wake_in(utterance))):
            yield from self._give(results, utterance)
        elif utterance.end - phrase.end > _SHORTEST_TALK:
            yield from self._answer(utterance.between(phrase.end, utterance.end))

    def _is_wake_alone(self, outlook: Outlook) -> bool:
        """If so, it is parsed whole, with any "please". Among other voices, that could hide a command."""
        is_masked = isinstance(self.cutter, Endpointer) and self.cutter.is_masked
        return self.gate is not None and outlook.meaning == Meaning(self.gate.intent) and not is_masked

    def _is_obeyed(self, result: Result) -> bool:
        return (copy(self.gate).admit(result) if self.gate else result).understood

    def _wake_in(self, talk: Utterance) -> Generator[Event, None, Utterance | None]:
        """If the talk holds the wake phrase, answer it and all before it, and return the phrase."""
        gate = self.gate
        if not (gate and (result := gate.find(self.options.applied_to(self.model), talk, self.options))):
            return None
        phrase = _part(talk, result)
        if isinstance(self.cutter, Endpointer):
            self.cutter.focus(phrase.start, phrase.end, until=phrase.end + gate.seconds)
            self.cutter.cut(phrase.end)
        if phrase.start - talk.start > _SHORTEST_TALK:
            yield from self._give([_ignored(talk.between(talk.start, phrase.start))], talk)
        yield from self._give([result], talk)
        return phrase

    def _announce(self) -> Iterator[Event]:
        if not self._is_announced:
            self._is_announced = True
            yield Event("speech")

    def _give(self, results: list[Result], utterance: Utterance) -> Iterator[Event]:
        yield from self._announce()
        self._is_announced, self._paused, self._longest_wait = False, None, 0.0
        settings = self.model, self.options
        for result in results:
            part = _part(utterance, result)
            # The program may have changed the options in answer to an earlier result of the same utterance.
            for each in [result] if settings == (self.model, self.options) else self._parse(part):
                yield Event("result", self.gate.admit(each) if self.gate else each, part.samples)

    def _key(self, utterance: Utterance) -> object:
        """All that its results depend on."""
        return utterance.start, utterance.end, self.model, self.options

    def _is_worth_parsing(self, utterance: Utterance) -> bool:
        """While it is asleep, talk that is too long to be the wake phrase is not."""
        longest = WINDOW + Patience.of(self.model, None).pause
        return self.is_awake_at(utterance.start) or utterance.end - utterance.start <= longest

    def _parse(self, utterance: Utterance) -> list[Result]:
        """A result for each command in the utterance, timed from the start of the stream."""
        if not self._is_worth_parsing(utterance):
            return [_ignored(utterance)]
        options = self.options
        allowed = options
        if self.gate and options.intents is not None:
            allowed = replace(options, intents=[*options.intents, self.gate.intent])
        found = allowed.applied_to(self.model).parse_all(
            utterance.samples, SAMPLE_RATE, **allowed.for_audio()
        )
        if options != self.options:  # Another thread changed what may be said.
            return self._parse(utterance)
        return [placed(each, utterance.start, utterance.end) for each in found]


def checked_pause(pause: Seconds) -> Seconds:
    return _checked_seconds("the pause", pause, _PAUSES)


def _checked_seconds(name: str, value: Seconds, limits: tuple[Seconds, Seconds]) -> Seconds:
    if not isinstance(value, Real) or not limits[0] <= float(value) <= limits[1]:
        raise SluError(f"{name} must be from {limits[0]:g} to {limits[1]:g} seconds, not {value!r}")
    return value


def _part(utterance: Utterance, result: Result) -> Utterance:
    return utterance.between(result.start or 0.0, result.end or utterance.end)


def _ignored(talk: Utterance) -> Result:
    return placed(Result(confidence=0.0), talk.start, talk.end)


def results_of(events: Iterable[Event]) -> Iterator[Result]:
    return (event.result for event in events if event.result and event.kind == "result")
