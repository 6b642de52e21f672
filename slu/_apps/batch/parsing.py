"""Parsing as a batch's work."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from slu._apps.batch.run import Record
from slu._apps.batch.tasks import NO_SPEECH, Task
from slu._audio.audio import AudioError, load_audio
from slu._audio.endpointer import find_utterances
from slu._corpus.checks import check_utterance
from slu._errors import SluError
from slu._example import Example
from slu._model.decoders import check_decoder
from slu._model.model import Model
from slu._result import Result
from slu._types import SAMPLE_RATE


class TaskParser:
    """A model with its options. A worker gets the model's parts, and builds its own decoder once."""

    def __init__(
        self,
        model: Model,
        *,
        decoder: str | None = None,
        min_confidence: float | None = None,
        intents: Collection[str] | None = None,
        alternatives: int = 0,
    ) -> None:
        check_decoder(decoder)
        self._model = model
        self._decoder = decoder
        self._options: dict[str, Any] = {
            "min_confidence": min_confidence,
            "intents": model._choice(min_confidence, intents, alternatives=alternatives).intents,
            "alternatives": alternatives,
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": replace(self._model._parts, alignments=())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _model=Model(state["_model"]))

    def __call__(self, task: Task) -> Record:
        result = self.parse(task)
        record = task.origin() | result.to_json()
        if not (
            result.understood or result.error or task.samples is None or any(find_utterances([task.samples]))
        ):
            record["warning"] = NO_SPEECH
        return record

    def slots(self) -> list[str]:
        """Every slot that a result can have, sorted."""
        return self._model._decoders.slots

    def parse(self, task: Task) -> Result:
        """The task as one utterance, with times counted from the start of its file."""
        result = replace(self._parse(task), audio=task.audio, start=task.start, end=task.end)
        if not task.start:
            return result
        spans = (
            replace(span, start=round(span.start + task.start, 3), end=round(span.end + task.start, 3))
            for span in result.spans
        )
        return replace(result, spans=tuple(spans))

    def _parse(self, task: Task) -> Result:
        if task.error is not None:
            return Result(error=task.error)
        if task.path is not None:
            try:
                samples = (
                    load_audio(task.path, task.start, task.end) if task.samples is None else task.samples
                )
            except AudioError as error:
                return Result(error=error.cause)
            return self._model.parse(samples, SAMPLE_RATE, decoder=self._decoder, **self._options)
        try:
            check_utterance(Example(text=task.text, phones=task.phones))
            if task.text is not None:
                return self._model.parse_text(task.text, **self._options)
            return self._model.parse_phones(task.phones or "", **self._options)
        except SluError as error:
            return Result(error=str(error))
