"""The first pass on its own, for users."""

import os
from dataclasses import asdict
from pathlib import Path

from numpy.typing import ArrayLike

from slu._acoustics.first_pass import HeardPhone, hear_phones
from slu._apps.batch.run import Record
from slu._apps.batch.tasks import LONGEST_UNCUT, NO_SPEECH, Task, read_utterances
from slu._audio.audio import to_samples
from slu._audio.endpointer import find_utterances
from slu._errors import SluError
from slu._example import Example
from slu._types import SAMPLE_RATE


def transcribe(
    audio: str | os.PathLike[str] | ArrayLike, rate: float | None = None
) -> tuple[HeardPhone, ...]:
    """The phones in a file, or in samples at `rate`. Each has `phone`, and `start` and `end` in seconds."""
    if isinstance(audio, str | os.PathLike):
        if rate is not None:
            raise SluError("a file states its own rate; give one only with samples")
        parts = read_utterances(Task.of(Example(audio=Path(audio))))
    elif rate is None:
        raise SluError("samples need their rate, as in transcribe(samples, 16000)")
    elif len(samples := to_samples(audio, rate)) > LONGEST_UNCUT * SAMPLE_RATE:
        parts = (Task(samples=part.samples, start=part.start) for part in find_utterances([samples]))
    else:
        parts = iter([Task(samples=samples)] if len(samples) else [])
    return tuple(phone for part in parts for phone in _heard(part))


def transcribe_task(task: Task) -> list[Record]:
    if task.error is not None or task.samples is None:
        return [task.origin() | {"error": task.error or "only audio can be transcribed"}]
    heard = _heard(task)
    record = task.origin() | {
        "phones": " ".join(phone.phone for phone in heard),
        "spans": [asdict(phone) for phone in heard],
    }
    return [record if heard else record | {"warning": NO_SPEECH}]


def _heard(task: Task) -> list[HeardPhone]:
    if task.samples is None:
        raise SluError(f"{task.audio}: {task.error}")
    offset = task.start or 0
    return [
        HeardPhone(heard.phone, round(heard.start + offset, 3), round(heard.end + offset, 3))
        for heard in hear_phones(task.samples)
    ]
