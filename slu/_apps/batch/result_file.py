"""Results in a file that a kill leaves usable: JSON Lines, CSV or TSV, one whole record a write."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from slu._apps.batch.run import Key, Record, key_of
from slu._audio.formats import is_audio_name
from slu._corpus.cells import cell_of
from slu._corpus.columns import slot_heading
from slu._corpus.reading import WORKBOOK_SUFFIXES
from slu._errors import SluError

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def json_line(record: Record) -> bytes:
    """A byte in a file's name that is not UTF-8 comes out as a JSON escape."""
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode(errors="backslashreplace")


class ResultFile:
    """`columns` are for a table. The file is not touched before `open`."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        if path.suffix.lower() in WORKBOOK_SUFFIXES or is_audio_name(path):
            raise SluError(f"{path}: results are written as .jsonl, .csv or .tsv")
        self.earlier: list[Key] = []
        self.earlier_failures = 0
        self._path = path
        self._columns = list(columns)
        self._delimiter = _DELIMITERS.get(path.suffix.lower())
        self._kept_bytes = 0

    def read_earlier(self) -> None:
        """Note which results the file holds, so that `open` keeps them. A torn last record is not one."""
        if not self._path.is_file():
            return
        with self._path.open("rb") as file:
            records = self._rows(file, self._delimiter) if self._delimiter else self._lines(file)
            try:
                for record in records:
                    if record is not None:
                        self.earlier.append(key_of(record))
                        self.earlier_failures += bool(record.get("error"))
                    self._kept_bytes = file.tell()
            except (ValueError, TypeError, csv.Error) as error:
                raise SluError(
                    f"{self._path}: cannot resume: record {len(self.earlier) + 1} is not a result "
                    "of this command and model"
                ) from error

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            file = self._path.open("ab")
            if self._path.is_file() and not self._path.is_relative_to("/dev"):
                file.truncate(self._kept_bytes)
        except OSError as error:
            raise SluError(f"{self._path}: cannot be written: {error.strerror}") from error
        if self._delimiter and not self._kept_bytes:
            file.write(self._row(self._columns))
        try:
            yield file
        finally:
            with suppress(OSError):  # Each record is flushed, so only one that already failed is left.
                file.close()

    def encode(self, record: Record) -> bytes:
        if self._delimiter is None:
            return json_line(record)
        cells = record | {slot_heading(slot): value for slot, value in record.get("slots", {}).items()}
        return self._row([cell_of(cells.get(column)) for column in self._columns])

    def _row(self, cells: Sequence[str]) -> bytes:
        row = io.StringIO()
        csv.writer(row, delimiter=self._delimiter or ",").writerow(cells)
        return row.getvalue().encode(errors="surrogateescape")

    def _lines(self, file: BinaryIO) -> Iterator[Record | None]:
        for line in file:
            if not line.endswith(b"\n") and line.startswith(b"{"):
                return
            record = json.loads(line) if line.strip() else None
            if record is not None and not self._is_ours(record):
                raise ValueError(line)
            yield record

    def _is_ours(self, record: object) -> bool:
        if not isinstance(record, dict) or "meanings" in record or not record.keys() & {"audio", "input"}:
            return False
        return ("understood" in record) == ("understood" in self._columns)

    def _rows(self, file: BinaryIO, delimiter: str) -> Iterator[Record | None]:
        header = self._row(self._columns)
        if (first := file.read(len(header))) != header:
            if header.startswith(first):
                return
            raise ValueError(first)
        yield None
        row = b""
        for line in file:
            row += line
            if row.endswith(b"\n") and row.count(b'"') % 2 == 0:  # else a cell goes on, or the row is torn
                cells = next(csv.reader([row.decode(errors="surrogateescape")], delimiter=delimiter))
                yield dict(zip(self._columns, cells, strict=True))
                row = b""
