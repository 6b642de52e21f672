"""A table on the terminal that grows a row at a time."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from slu._apps.batch.run import Record
from slu._apps.batch.tasks import Task
from slu._cli.console import clock, printable
from slu._meaning import Meaning

WIDEST_NAME = 60
"""One long name should not push every row's result off the screen."""


class ResultTable:
    def __init__(self, tasks: Sequence[Task], *, parsed: bool) -> None:
        self._console = Console(soft_wrap=True)
        self._width = min(
            WIDEST_NAME, max([len("Input"), *(cell_len(_name(task.origin())) for task in tasks)])
        )
        self._parsed = parsed
        self._timed: bool | None = None

    def print(self, record: Record) -> None:
        timed = "start" in record or "end" in record
        if self._timed is None or (timed and not self._timed):
            self._timed = timed
            self._row(
                "Input", "Start", "End", "Confidence", Text("Meaning" if self._parsed else "Phones"), "bold"
            )
        confidence = f"{record['confidence']:.2f}" if "confidence" in record else ""
        start, end = (clock(record[name]) if name in record else "" for name in ("start", "end"))
        self._row(_name(record), start, end, confidence, _outcome(record))
        if record.get("transcript"):
            self._row("", "", "", "", Text(printable(f'"{record["transcript"]}"')), "dim")
        for other in record.get("alternatives", ()):
            self._row("", "", "", f"{other['confidence']:.2f}", Text(f"or {_meaning(other)}"), "dim")

    def _row(self, name: str, start: str, end: str, confidence: str, outcome: Text, style: str = "") -> None:
        cells = [name + " " * (self._width - cell_len(name))]
        cells += [start.rjust(10), end.rjust(10)] if self._timed else []
        cells += [confidence.rjust(10)] if self._parsed else []
        self._console.print(Text.assemble("  ".join(cells), "  ", outcome, style=style))


def _name(record: Record) -> str:
    return printable(record.get("audio") or record.get("input", ""))


def _outcome(record: Record) -> Text:
    if "error" in record:
        return Text(printable(f"error: {record['error']}"), "red")
    if "warning" in record:
        return Text(record["warning"], "dim")
    if "understood" not in record:
        return Text(record["phones"])
    if not record["understood"]:
        return Text(f"not understood{_what_was_clear(record)}", "dim")
    return Text(_meaning(record), "green")


def _meaning(record: Record) -> str:
    return printable(str(Meaning(record["intent"], record["slots"])))


def _what_was_clear(record: Record) -> str:
    if not (partial := record.get("partial")):
        return ""
    gaps = (f"{slot} {kind}" for kind in ("unclear", "missing") for slot in partial[kind])
    return printable(f": {', '.join([_meaning(partial), *gaps])}")
