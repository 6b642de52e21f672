"""A batch from its tasks to its records, leaving out what an earlier run has done."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

from slu._apps.batch.tasks import Task, looks_long, read_utterances
from slu._errors import SluError
from slu._progress import track
from slu._workers.mapping import CRASHED, map_in_order

Outcome = TypeVar("Outcome")
Record: TypeAlias = dict[str, Any]
"""One line of output."""
Key: TypeAlias = tuple[str, str, float | None, float | None]
Work: TypeAlias = Callable[[Task], list[Record]]
"""Turns a task whose audio has been read, or that holds an error, into its records."""


def key_of(record: Mapping[str, Any]) -> Key:
    """What a record is the result of, however the path was spelled and in JSON or a spreadsheet."""
    audio, typed = (str(record.get(name) or "").lstrip("'") for name in ("audio", "input"))
    start, end = (
        None if record.get(name) in (None, "") else float(record[name]) for name in ("start", "end")
    )
    return audio and os.path.abspath(audio), typed, start, end  # noqa: PTH100 (resolving would join links)


def run_batch(
    work: Work,
    tasks: Sequence[Task],
    description: str,
    *,
    done: Iterable[Key] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Record]:
    """Yield a record for each utterance, in order, as soon as it is ready."""
    skipped = Counter(done)
    sent: deque[Key] = deque()

    def is_new(key: Key) -> bool:
        if skipped[key]:
            skipped[key] -= 1
            return False
        return True

    def remaining() -> Iterator[Task]:
        for task in track(tasks, description, len(tasks)):
            # Cutting here lets a long recording's results arrive one by one, and resume in the middle.
            for part in read_utterances(task) if looks_long(task) else [task]:
                if is_new(key := key_of(part.origin())):
                    sent.append(key)
                    yield part

    if jobs is None and len(tasks) == 1:
        jobs = 1  # one recording of any length then needs the memory of one model
    outputs = map_in_order(
        partial(_records, work),
        remaining(),
        jobs=jobs,
        scheduler=scheduler,
        on_crash=lambda task: work(replace(task, error=CRASHED)),
    )
    for records in outputs:
        whole = sent.popleft()
        # The worker cuts a recording that holds several commands, or is longer than its header says.
        yield from (record for record in records if (key := key_of(record)) == whole or is_new(key))


def guarded(work: Callable[[Task], Outcome], task: Task) -> Outcome:
    """One input that trips the decoder must not end the batch. A `SluError` is about the whole batch."""
    try:
        return work(task)
    except SluError:
        raise
    except Exception as error:
        return work(replace(task, error=f"{type(error).__name__}: {error}"))


def _records(work: Work, task: Task) -> list[Record]:
    return [record for part in read_utterances(task) for record in guarded(work, part)]
