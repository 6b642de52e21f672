"""Parsing as a batch's work."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from slu._apps.batch.run import Record
from slu._apps.batch.tasks import NO_SPEECH, Task, split_at_pauses
from slu._audio.audio import AudioError, load_audio
from slu._audio.endpointer import find_utterances
from slu._errors import SluError
from slu._model.decoders import check_decoder
from slu._model.model import Model
from slu._model.splitting import is_one_order, placed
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
        transcript: bool = False,
    ) -> None:
        check_decoder(decoder)
        self._model = model
        self._audio_options: dict[str, Any] = {"decoder": decoder, "transcript": transcript}
        self._options: dict[str, Any] = {
            "min_confidence": min_confidence,
            "intents": model._choice(min_confidence, intents, alternatives=alternatives).intents,
            "alternatives": alternatives,
        }

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": replace(self._model._parts, alignments=())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _model=Model(state["_model"]))

    def __call__(self, task: Task) -> list[Record]:
        """A record for each command in the task."""
        results = self._commands(task)
        records = [task.origin() | result.to_json() for result in self._utterances(task, results) or results]
        is_refused = not any(record["understood"] or "error" in record for record in records)
        if is_refused and task.samples is not None and not any(find_utterances([task.samples])):
            records[0]["warning"] = NO_SPEECH
        return records

    def _commands(self, task: Task) -> list[Result]:
        if task.samples is None or task.error is not None:
            return [self.parse(task)]
        results = self._model.parse_all(task.samples, SAMPLE_RATE, **self._audio_options, **self._options)
        return [_in_file(result, task) for result in results]

    def _utterances(self, task: Task, whole: list[Result]) -> list[Result]:
        """A short file is one utterance, pauses and all, unless several of its utterances are commands."""
        if len(whole) > 1 or (task.start, task.end) != (None, None) or task.samples is None or task.error:
            return []
        parts = list(split_at_pauses(task, [task.samples]))
        results = [result for part in parts for result in self._commands(part)] if len(parts) > 1 else []
        commands = [result for result in results if result.understood]
        if len(commands) < 2:
            return []
        decoder = self._audio_options["decoder"]
        doubtful = self._model.parse(task.samples, SAMPLE_RATE, decoder=decoder, min_confidence=0)
        return [] if is_one_order(doubtful, commands) else results

    def slots(self) -> list[str]:
        """Every slot that a result can have, sorted."""
        return self._model._decoders.slots

    def parse(self, task: Task) -> Result:
        """The task as one command, with times counted from the start of its file."""
        return _in_file(self._parse(task), task)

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
            return self._model.parse(samples, SAMPLE_RATE, **self._audio_options, **self._options)
        try:
            if task.text is not None:
                return self._model.parse_text(task.text, **self._options)
            return self._model.parse_phones(task.phones or "", **self._options)
        except SluError as error:
            return Result(error=str(error))


def _in_file(result: Result, task: Task) -> Result:
    timed = result if task.start is None else placed(result, task.start, task.end)
    return replace(timed, audio=task.audio, end=task.end if timed.end is None else timed.end)
