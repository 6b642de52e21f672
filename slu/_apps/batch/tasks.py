"""The units of a batch: one for each clip or sentence, and one for each utterance of a long recording."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from slu._audio.audio import AudioError, audio_blocks, stated_seconds
from slu._audio.endpointer import find_utterances
from slu._corpus.folders import MANIFEST_SUFFIXES, TABLE_SUFFIXES, audio_files
from slu._corpus.problems import Problems
from slu._corpus.reading import WORKBOOK_SUFFIXES, examples_in
from slu._example import Example
from slu._types import SAMPLE_RATE, Samples, Seconds

LONGEST_UNCUT: Seconds = 30.0
NO_SPEECH = "found no speech"


@dataclass(frozen=True, kw_only=True)
class Task:
    audio: str | None = None
    """The file as the user named it."""
    path: Path | None = None
    """The same file, for a worker in another folder."""
    start: Seconds | None = None
    end: Seconds | None = None
    text: str | None = None
    phones: str | None = None
    samples: Samples | None = field(default=None, compare=False, repr=False)
    """Set once the audio has been read."""
    error: str | None = None
    """Set if it is already known that nothing can be done."""

    @classmethod
    def of(cls, example: Example) -> "Task":
        if example.audio is None:
            return cls(text=example.text, phones=example.phones)
        path = Path(example.audio)
        return cls(audio=str(path), path=path.absolute(), start=example.start, end=example.end)

    def origin(self) -> dict[str, Any]:
        """The fields by which a result says what it is the result of."""
        typed = self.phones if self.text is None else self.text
        fields = {"audio": self.audio, "input": typed, "start": self.start, "end": self.end}
        return {name: value for name, value in fields.items() if value is not None}


def gather_tasks(paths: Iterable[Path]) -> list[Task]:
    """A task for everything that `paths` name. What cannot be read keeps its place, as an error."""
    return [task for path in paths for task in _tasks_in(path)]


def _tasks_in(path: Path) -> Iterator[Task]:
    problems = Problems()
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on names that are too long)
        examples: Iterable[Example] = [Example(audio=file) for file in audio_files(path, problems)]
        if not examples and not problems.messages:
            problems.add(str(path), "holds no audio files")
    elif path.suffix.lower() in (*MANIFEST_SUFFIXES, *TABLE_SUFFIXES, *WORKBOOK_SUFFIXES):
        examples = examples_in(path, problems, labelled=False)
    else:
        examples = [Example(audio=path)]
    told = 0
    for example in chain(examples, [None]):
        for message in problems.messages[told:]:
            yield Task(audio=str(path), error=message.removeprefix(f"{path}: "))
        told = len(problems.messages)
        if example is not None:
            yield Task.of(example)


def looks_long(task: Task) -> bool:
    """Whether the header promises a recording that must be cut. Only reading it tells for sure."""
    if task.path is None:
        return False
    end = stated_seconds(task.path) if task.end is None else task.end
    return end == 0 or end - (task.start or 0) > LONGEST_UNCUT  # a recorder that was cut off leaves 0


def read_utterances(task: Task) -> Iterator[Task]:
    """The task with its samples, or one task for each utterance if it is long. Memory stays flat."""
    if task.path is None or task.samples is not None or task.error is not None:
        yield task
        return
    try:
        blocks = audio_blocks(task.path, task.start, task.end)
        head: list[Samples] = []
        while sum(map(len, head)) <= LONGEST_UNCUT * SAMPLE_RATE:
            if (block := next(blocks, None)) is None:
                yield replace(task, samples=np.concatenate(head))
                return
            head.append(block)
        found = False
        for part in split_at_pauses(task, chain(head, blocks)):
            found = True
            yield part
        if not found:
            yield replace(task, samples=np.zeros(SAMPLE_RATE, np.float32))  # every input gets a result
    except AudioError as error:
        yield replace(task, error=error.cause)


def split_at_pauses(task: Task, blocks: Iterable[Samples]) -> Iterator[Task]:
    """A task for each utterance in the task's sound, timed from the start of its file."""
    offset = task.start or 0
    for utterance in find_utterances(blocks):
        start, end = round(offset + utterance.start, 3), round(offset + utterance.end, 3)
        yield replace(task, samples=utterance.samples, start=start, end=end)
