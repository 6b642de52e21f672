"""Finding the columns that say where a clip starts and ends, so that they do not become slots."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from slu._corpus.problems import Problems
from slu._corpus.table import Table, column_key
from slu._corpus.times import elapsed_seconds
from slu._errors import SluError
from slu._types import Seconds

_HEADING = re.compile(
    r"(?:(?:segment|clip|audio)_?)?(?P<stem>[a-z]+?)(?:_?time)?(?:_?(?:s|secs?|seconds)|_?\(?(?P<ms>ms)\)?)?"
)
_STEMS = {
    "start": ("start", "begin", "onset", "tmin", "xmin"),
    "end": ("end", "stop", "tmax", "xmax"),
    "duration": ("duration", "dur", "length"),
    "offset": ("offset",),
}
_MEASURED = re.compile(r"[0-9]+[.,][0-9]+|.*[0-9]:[0-9]{2}(:[0-9]{2}|[.,][0-9]).*")
"""Times that a machine wrote. People say "ten minutes" or "7:30", but hardly 3.27 or 14:00:04."""
_STAMPS = ("time", "date_time", "datetime", "seconds")

_Times: TypeAlias = list[Seconds | None]


@dataclass(frozen=True)
class Timing:
    roles: dict[str, int]
    """The columns of "start", and of "end" or "duration"."""
    redundant: frozenset[int] = frozenset()


def timing_kind(heading: str) -> str | None:
    """The role of a heading. For example, `Begin Time (s)` gives "start"."""
    match = _HEADING.fullmatch(column_key(heading))
    return next((kind for kind, stems in _STEMS.items() if match and match["stem"] in stems), None)


def seconds_per_unit(heading: str) -> float:
    match = _HEADING.fullmatch(column_key(heading))
    return 0.001 if match and match["ms"] else 1.0


def find_timing(table: Table, start: int | None = None) -> Timing:
    """Columns called `start` and `end` always bound the clip. Others do only if their cells fit a clip."""
    found: dict[str, tuple[int, _Times]] = {}
    if start is not None:
        found["start"] = start, _times(table, start) or []
    keys = [column_key(heading) for heading in table.header]
    for at in sorted(range(len(keys)), key=lambda at: keys[at] not in ("start", "end")):
        if (kind := timing_kind(keys[at])) and kind not in found:
            times = _times(table, at)
            if times is not None or keys[at] in ("start", "end"):
                found[kind] = at, times or []
    if "offset" in found:  # an onset's end, or a duration's start
        if "start" in found and keys[found["start"][0]].startswith("onset"):
            found.setdefault("end", found["offset"])
        elif "duration" in found:
            found.setdefault("start", found["offset"])
    if "start" in found and "end" in found and (start is not None or keys[found["end"][0]] != "end"):
        pairs = zip(found["start"][1], found["end"][1], strict=False)
        in_order = [first <= last for first, last in pairs if first is not None and last is not None]
        if 2 * sum(in_order) <= len(in_order):
            del found["end"]
    roles: dict[str, int] = {kind: found[kind][0] for kind in ("start", "end") if kind in found}
    if "start" not in found:
        return Timing({kind: at for kind, at in roles.items() if keys[at] == "end"})
    if "duration" not in found:
        return Timing(roles)
    starts, (at, durations) = found["start"][1], found["duration"]
    if "end" in found:
        repeats = all(map(_adds_up, starts, durations, found["end"][1]))
        return Timing(roles, frozenset([at] if starts and repeats else []))
    beside_each_start = [time is None for time in starts] == [time is None for time in durations]
    return Timing(roles | {"duration": at} if beside_each_start else roles)


def is_measurement(table: Table, at: int) -> bool:
    """Whether a column holds a machine's time stamps, although they do not bound the clip."""
    if not (timing_kind(table.header[at]) or column_key(table.header[at]) in _STAMPS):
        return False
    cells = _cells(table, at)
    return all(cells) and 2 * sum(bool(_MEASURED.fullmatch(cell[:60])) for cell in cells) > len(cells)


def _cells(table: Table, at: int) -> Sequence[str]:
    return [row[at] for _, row in table.rows(Problems())]


def _times(table: Table, at: int) -> _Times | None:
    """None if most of the cells are no times. A few faulty cells are reported later, with their rows."""
    cells, unit = _cells(table, at), seconds_per_unit(table.header[at])
    times: _Times = []
    for cell in cells:
        try:
            seconds = elapsed_seconds(cell, table.delimiter)
        except SluError:
            seconds = math.nan
        times.append(seconds and seconds * unit)
    return times if 2 * (len(times) - times.count(None)) > sum(map(bool, cells)) else None


def _adds_up(start: Seconds | None, duration: Seconds | None, end: Seconds | None) -> bool:
    if start is None or duration is None or end is None:
        return start is duration is end
    return math.isclose(start + duration, end, abs_tol=0.11)
