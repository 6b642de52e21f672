"""One stream's state: where its utterances are cut, whether it is awake, and what it may understand."""

from collections.abc import Generator, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial

from slu._apps.live.parse_options import ParseOptions
from slu._apps.live.push_to_talk import PushToTalk
from slu._apps.live.wake import Reading, WakeGate
from slu._audio.endpointer import Endpointer, Utterance
from slu._errors import SluError
from slu._model.model import Model
from slu._model.splitting import placed
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples


class Listener:
    """`model` may be replaced between blocks."""

    def __init__(
        self,
        model: Model,
        cutter: Endpointer | PushToTalk,
        gate: WakeGate | None = None,
        options: ParseOptions | None = None,
    ) -> None:
        self.model = model
        self.cutter = cutter
        self.gate = gate
        self._last_read: tuple[object, list[Reading]] | None = None
        self.change(options or ParseOptions())

    def change(self, options: ParseOptions) -> None:
        """Apply `options` to every utterance not yet answered. If they are refused, the old ones stay."""
        options.rehearse(self.model)
        self.options = options

    def results(self, stream: Iterable[Samples]) -> Generator[Result, None, None]:
        try:
            for block in stream:
                yield from (result for _, result in self.feed(block))
        except SluError:
            yield from (result for _, result in self.finish())  # The last words before a device vanished.
            raise
        yield from (result for _, result in self.finish())

    def feed(self, block: Samples) -> Iterator[Reading]:
        yield from self._answer(self.cutter.feed(block))
        if self.cutter.likely:
            self._read(self.cutter.likely)  # Decoding during the pause leaves nothing to wait for.

    def interim(self) -> list[Result]:
        """What the results will be unless the speaker goes on. It tells nothing while the gate is shut."""
        readings = self._read(self.cutter.likely) if self.cutter.likely else []
        gate = copy(self.gate)
        return [gate.admit(result) if gate else result for _, result in readings]

    def finish(self) -> Iterator[Reading]:
        return self._answer(self.cutter.finish())

    def _answer(self, utterances: Iterable[Utterance]) -> Iterator[Reading]:
        for utterance in utterances:
            options = self.options
            for reading in self._read(utterance):
                # The program may have changed the options in answer to a result from the same breath.
                for part, result in (
                    [reading] if self.options is options else self._parse(self.options, reading[0])
                ):
                    yield part, self.gate.admit(result) if self.gate else result

    def _read(self, utterance: Utterance) -> list[Reading]:
        options = self.options
        key = (utterance.start, utterance.end, self.model, options)
        if self._last_read is None or self._last_read[0] != key:
            parse = partial(self._parse, options)
            readings = self.gate.read(utterance, parse) if self.gate else parse(utterance)
            self._last_read = key, readings
        return self._last_read[1]

    def _parse(self, options: ParseOptions, utterance: Utterance) -> list[Reading]:
        """Each command in the utterance, with its own stretch of the sound."""
        if self.gate and options.intents is not None:
            options = replace(options, intents=[*options.intents, self.gate.intent])
        results = options.applied_to(self.model).parse_all(
            utterance.samples, SAMPLE_RATE, **options.for_audio()
        )
        return [(_part(utterance, each), placed(each, utterance.start, utterance.end)) for each in results]


def _part(utterance: Utterance, result: Result) -> Utterance:
    if result.start is None or result.end is None:
        return utterance
    samples = utterance.samples[round(result.start * SAMPLE_RATE) : round(result.end * SAMPLE_RATE)]
    return Utterance(samples, utterance.start + result.start, utterance.start + result.end)
