"""`alignments.jsonl`: a manifest of the training examples, with what was made of each."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._corpus.manifest import example_from_json, example_to_json, parse_meaning
from slu._errors import SluError
from slu._example import Example
from slu._model.json_text import to_json_text


def write_alignments(records: Iterable[AlignmentRecord], folder: Path) -> str:
    """Audio paths are written relative to `folder`, as in any manifest."""
    return "".join(
        to_json_text(
            example_to_json(record.example, folder)
            | {
                "meaning": record.meaning and record.meaning.to_json(),
                "spans": [asdict(span) for span in record.spans],
                "fit": float(record.fit),
                "heard": record.heard and record.heard.to_json(),
                "problem": record.problem,
                "take": record.take,
                "pause": record.pause,
                "source": _stored_source(record.example),
            }
        )
        for record in records
    )


def _stored_source(example: Example) -> str:
    """Without the folders above, which could name the user."""
    if example.source == str(example.audio):
        return ""
    return Path(example.source).name if Path(example.source).is_absolute() else example.source


def _span(fields: dict[str, Any]) -> AlignedSpan:
    span = AlignedSpan(**fields)
    if not isinstance(span.words, str) or not 0 <= span.start <= span.end:
        raise ValueError("a span needs words, a start and an end")
    return span


class StoredAlignments(Sequence[AlignmentRecord]):
    """Decoded on first use, since parsing never needs them. Holding the bytes lets the folder change."""

    def __init__(self, data: bytes, path: Path) -> None:
        self._data, self._path = data, path

    @cached_property
    def _records(self) -> tuple[AlignmentRecord, ...]:
        lines = enumerate(self._data.splitlines(), start=1)
        return tuple(self._read(line, f"{self._path}:{number}") for number, line in lines if line.strip())

    def _read(self, line: bytes, place: str) -> AlignmentRecord:
        try:
            record = json.loads(line)
            example = example_from_json(record, self._path.parent, str(record.get("source", place)))
            return AlignmentRecord(
                replace(example, audio=example.audio and example.audio.resolve()),
                None if record["meaning"] is None else parse_meaning(record["meaning"]),
                tuple(map(_span, record["spans"])),
                float(record["fit"]),
                None if record.get("heard") is None else parse_meaning(record["heard"]),
                record.get("problem") and str(record["problem"]),
                record.get("take") and str(record["take"]),
                None if record.get("pause") is None else float(record["pause"]),
            )
        except (SluError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise SluError(f"{place}: this alignment is damaged: {error}") from error

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> AlignmentRecord: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[AlignmentRecord]: ...
    def __getitem__(self, index: int | slice) -> AlignmentRecord | Sequence[AlignmentRecord]:
        return self._records[index]
