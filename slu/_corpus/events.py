"""A log of what happened and when, as a table or JSON Lines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from slu._corpus.cells import value_of_cell
from slu._corpus.checks import check_meaning
from slu._corpus.columns import HEADINGS, REMARKS, assign_columns, has_role
from slu._corpus.label_track import label_table
from slu._corpus.manifest import json_lines
from slu._corpus.meanings import parse_meaning
from slu._corpus.problems import Problems
from slu._corpus.reading import is_json_lines, read_listing
from slu._corpus.slips import warn_of_slips
from slu._corpus.table import Table, column_key, find_table
from slu._corpus.times import NeedsStart, from_day_counts, seconds_into_recording
from slu._corpus.timing_columns import Timing, find_timing, seconds_per_unit, timing_kind
from slu._errors import SluError
from slu._meaning import Meaning
from slu._types import Seconds

_HISTORY_COLUMNS = ("entity_id", "state", "last_changed")
_OUT_OF_REACH = ("unavailable", "unknown", "")


@dataclass(frozen=True)
class Event:
    time: Seconds
    """Counted from the start of the recording."""
    meaning: Meaning
    source: str = ""
    length: Seconds | None = None
    """Only a label that was drawn over the utterance itself has this."""


@dataclass(frozen=True)
class _Entry:
    """An event whose time is still as it was written."""

    time: str
    meaning: Meaning
    source: str
    delimiter: str = ","
    length: Seconds | None = None


def read_events(path: Path, start: datetime | None = None) -> list[Event]:
    """The events in order of time. `start` is when the recording began, for a log with clock times."""
    text, problems = read_listing(path), Problems()
    if is_json_lines(path, text):
        entries = _json_entries(text, path, problems)
    else:
        entries = _table_entries(text, path, problems, start)
    events, written, start_asked_for = [], [], False
    for entry in entries:
        with problems.at(entry.source):
            check_meaning(entry.meaning)
            if not entry.time:
                raise SluError("the event has no time")
            try:
                time = seconds_into_recording(entry.time, start, entry.delimiter)
                events.append(Event(time, entry.meaning, entry.source, entry.length))
                written.append(entry.time)
            except NeedsStart:
                if not start_asked_for:
                    start_asked_for = True
                    raise
    problems.raise_if_any()
    if not events:
        raise SluError(f"{path}: holds no events")
    warn_of_slips(str(path), [event.meaning for event in events])
    times = from_day_counts(written, [event.time for event in events], start)
    events = [replace(event, time=time) for event, time in zip(events, times, strict=True)]
    return sorted(events, key=lambda event: event.time)


def _table_entries(text: str, path: Path, problems: Problems, start: datetime | None) -> Iterator[_Entry]:
    table = label_table(text, str(path)) or find_table(text, str(path), _is_header)
    if table is None:
        raise SluError(f'{path}: found no header with the columns "time" and "intent"')
    keys = [column_key(heading) for heading in table.header]
    if set(keys).issuperset(_HISTORY_COLUMNS) and not has_role(keys, "intent"):
        yield from _history_entries(table, problems, start)
        return
    named = [keys.index(heading) for heading in HEADINGS["time"] if heading in keys]
    at = next(iter(named)) if named else list(map(timing_kind, keys)).index("start")
    timing = find_timing(table, at)
    if named and "duration" in timing.roles:  # beside a time, it is the timer's or the machine's
        timing = Timing({})
    roles = ("intent",) if start is None else ("intent", "date")
    columns = assign_columns(table, roles, Timing(timing.roles | {"time": at}, timing.redundant))
    for place, row in table.rows(problems):
        with problems.at(place):
            if meaning := columns.meaning(row):
                time, length = columns.time(row, "time"), None
                if start is None and (len(timing.roles) > 1 or seconds_per_unit(keys[at]) != 1):
                    first, last = columns.bounds(row)
                    time = "" if first is None else f"{first:f}"
                    length = last - first if first is not None and last is not None and last > first else None
                time = time and f"{columns.cell(row, 'date')} {time}".strip()
                yield _Entry(time, meaning, place, table.delimiter, length)


def _is_header(keys: Sequence[str]) -> bool:
    timed = has_role(keys, "time") or "start" in map(timing_kind, keys)
    return (timed and has_role(keys, "intent")) or set(keys).issuperset(_HISTORY_COLUMNS)


def _history_entries(table: Table, problems: Problems, start: datetime | None) -> Iterator[_Entry]:
    """Read Home Assistant's history. A device that drops out and returns unchanged makes no event."""
    if start is not None and start.tzinfo is None:
        raise SluError(
            f"{table.name}: Home Assistant's history is in UTC, so --start needs its time zone, "
            "as in 2025-03-01T14:30:00+01:00"
        )
    keys = [column_key(heading) for heading in table.header]
    states: dict[str, str] = {}
    for place, row in table.rows(problems):
        entity, state, time = (row[keys.index(key)] for key in _HISTORY_COLUMNS)
        if state not in _OUT_OF_REACH and states.get(entity) != state:
            states[entity] = state
            with problems.at(place):
                slots = {"entity_id": entity, "state": value_of_cell(state, table.delimiter)}
                yield _Entry(time, Meaning(entity.partition(".")[0], slots), place)


def _json_entries(text: str, path: Path, problems: Problems) -> Iterator[_Entry]:
    records = list(json_lines(text, str(path), problems))
    flat = not any("slots" in record for _, record in records)
    for place, record in records:
        with problems.at(place):
            key = next((key for key in HEADINGS["time"] if key in record), "time")
            time = record.get(key)
            for written in _written_meanings({name: record[name] for name in record if name != key}, flat):
                yield _Entry("" if time is None else str(time).strip(), parse_meaning(written), place)


def _written_meanings(record: Mapping[str, Any], flat: bool) -> list[object]:
    """In a `flat` log no line has "slots", and the keys beside the intent are the slots, as in a table."""
    if isinstance(record.get("meanings"), list):
        return list(record["meanings"])
    if "meaning" in record:
        return [record["meaning"]]
    if not flat:
        return [record]
    slots = {key: value for key, value in record.items() if key != "intent" and key not in REMARKS}
    return [{"intent": record.get("intent"), "slots": slots}]
