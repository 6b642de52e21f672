"""The header and rows of a CSV or TSV file, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from slu._corpus.problems import Problems
from slu._errors import SluError

DELIMITERS = (",", ";", "\t", "|")
MOST_TITLE_ROWS = 50
_CODE_FENCE = "```"
"""The line that closes a table which was copied from a Markdown page."""


def column_key(heading: str) -> str:
    """`Start time (s)` as `start_time`, to look up what the column is for."""
    return re.sub(r"[\s_-]+", "_", re.sub(r"\s?[(\[](s|secs?|seconds)[)\]]$", "", heading.casefold()).strip())


@dataclass(frozen=True)
class Table:
    name: str
    text: str
    delimiter: str
    header: tuple[str, ...]
    header_line: int

    @cached_property
    def filled(self) -> frozenset[int]:
        """The columns that hold something."""
        return frozenset(at for _, row in self.rows(Problems()) for at, cell in enumerate(row) if cell)

    def rows(self, problems: Problems) -> Iterator[tuple[str, list[str]]]:
        """Each row that holds something, with its place and one cell for each heading."""
        width = len(self.header)
        for line, cells in _records(self.text, self.delimiter):
            place = f"{self.name}:{line}"
            if line <= self.header_line or cells == [_CODE_FENCE]:
                continue
            if isinstance(cells, csv.Error):
                problems.add(place, f"a quotation mark is misplaced or never closed ({cells})")
            elif any(cells[width:]):
                problems.add(place, f"more cells than headings; quote any cell that holds {self.delimiter!r}")
            elif any(row := cells[:width] + [""] * (width - len(cells))) and tuple(row) != self.header:
                yield place, row  # joined files repeat the header


def find_table(text: str, name: str, is_header: Callable[[Sequence[str]], bool]) -> Table | None:
    """The table under the first row whose column keys satisfy `is_header`, with any of the delimiters."""
    if not text.strip():
        raise SluError(f"{name}: the file is empty")
    tables = []
    for delimiter in DELIMITERS:
        for line, cells in islice(_records(text, delimiter), MOST_TITLE_ROWS):
            if isinstance(cells, list) and is_header([column_key(cell) for cell in cells]):
                tables.append(Table(name, text, delimiter, tuple(cells), line))
                break
    if not tables:
        return None
    table = min(tables, key=lambda table: (table.header_line, -sum(map(bool, table.header))))
    keys = [column_key(heading) for heading in table.header if heading]
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise SluError(f"{name}:{table.header_line}: two columns are called {twice!r}")
    return table


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | csv.Error]]:
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while (start := lines.tell()) < len(text):
        cells: list[str] | csv.Error
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            cells = error
            if delimiter == "\t":  # Excel quotes cells between tabs, but other programs quote nothing.
                lines.seek(start)
                cells = [cell.strip() for cell in lines.readline().split(delimiter)]
        yield line, cells
        line += text.count("\n", start, lines.tell())
