"""What each column of a table is for, and the meaning that a row spells out."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from slu._corpus.cells import value_of_cell
from slu._corpus.meanings import brief, meaning_of_label, parse_meaning
from slu._corpus.problems import Problems
from slu._corpus.table import Table, column_key
from slu._corpus.times import elapsed_seconds
from slu._corpus.timing_columns import Timing, is_measurement, seconds_per_unit
from slu._errors import SluError
from slu._meaning import Meaning
from slu._types import Seconds

SLOT_PREFIX = "slot:"
"""Makes a column a slot, spelled exactly as written, whatever its name would otherwise mean."""

HEADINGS = {
    "audio": (
        "audio",
        "audio_file",
        "audio_path",
        "file",
        "filename",
        "file_name",
        "path",
        "filepath",
        "clip",
        "recording",
    ),
    "text": ("text", "transcript", "transcription", "sentence", "utterance"),
    "phones": ("phones",),
    "intent": ("intent", "meaning", "label", "command", "action", "event"),
    "speaker": ("speaker", "speaker_id", "speakerid"),
    "start": ("start",),
    "end": ("end",),
    "time": ("timestamp", "time_stamp", "time", "datetime", "date_time", "seconds"),
    "date": ("date",),
}
"""The headings of each role. If a table has several of them, the first in this list counts."""

REMARKS = frozenset({"id", "notes", "comment", "comments", "remarks"})
STAMPS = frozenset({"timestamp", "time_stamp", "created_at", "recorded_at"})
"""Headings under which forms and databases note when a row was made."""
RESULT_COLUMNS = frozenset({"understood", "confidence", "input", "transcript", "error"})
"""Headings that `slu parse -o` writes. They are no slots, so that its table can be learned from."""

_TIMES = ("time", "start", "end", "duration")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_FRACTION_AFTER_COMMA = re.compile(r"[0-9.]+,[0-9]+")

_log = logging.getLogger("slu")


def has_role(keys: Sequence[str], *roles: str) -> bool:
    return any(heading in keys for role in roles for heading in HEADINGS[role])


def slot_heading(slot: str) -> str:
    """The heading to write for a slot, so that reading the table gives the same slot again."""
    key = column_key(slot)
    special = key in REMARKS | STAMPS | RESULT_COLUMNS or has_role([key], *HEADINGS)
    plain = slot[:1].isalpha() and slot == key and not slot.startswith(SLOT_PREFIX)
    return slot if plain and not special else SLOT_PREFIX + slot


@dataclass(frozen=True)
class Columns:
    """The position of each role and each slot in a table's rows."""

    table: Table
    roles: Mapping[str, int]
    slots: Mapping[str, int]

    def cell(self, row: Sequence[str], role: str) -> str:
        return row[self.roles[role]] if role in self.roles else ""

    def time(self, row: Sequence[str], role: str) -> str:
        """The cell, with `2.000` as 2000 if other times in the table have decimal commas."""
        cell = self.cell(row, role)
        return cell.replace(".", "") if _THOUSANDS.fullmatch(cell) and self._times_have_commas else cell

    def bounds(self, row: Sequence[str]) -> tuple[Seconds | None, Seconds | None]:
        start, end, duration = (self._seconds(row, role) for role in ("start", "end", "duration"))
        return start, end if duration is None else round((start or 0) + duration, 6)

    def _seconds(self, row: Sequence[str], role: str) -> Seconds | None:
        if not (cell := self.time(row, role)):
            return None
        heading = self.table.header[self.roles[role]]
        if (seconds := elapsed_seconds(cell, self.table.delimiter)) is None:
            raise SluError(
                f'the {role} {brief(cell)} is no time; if it is a slot, head it "slot:{column_key(heading)}"'
            )
        return round(seconds * seconds_per_unit(heading), 6)

    @cached_property
    def _times_have_commas(self) -> bool:
        cells = (self.cell(row, role) for _, row in self.table.rows(Problems()) for role in _TIMES)
        return any(map(_FRACTION_AFTER_COMMA.fullmatch, cells))

    def meaning(self, row: Sequence[str]) -> Meaning | None:
        """None if the row has neither an intent nor a slot."""
        intent = self.cell(row, "intent")
        slots = {
            slot: value_of_cell(row[at], self.table.delimiter) for slot, at in self.slots.items() if row[at]
        }
        if not intent:
            if slots:
                raise SluError("the row has slots but no intent")
            return None
        if column_key(self.table.header[self.roles["intent"]]) == "meaning":
            written = parse_meaning(intent)
        else:
            unguarded = value_of_cell(intent, ",")
            written = meaning_of_label(unguarded if isinstance(unguarded, str) else intent)
        return Meaning(written.intent, {**written.slots, **slots})


def assign_columns(table: Table, roles: Sequence[str], timing: Timing) -> Columns:
    """Give each of `roles` its column, if the table has one. The other columns are slots."""
    keys = [column_key(heading) for heading in table.header]
    taken = {
        role: keys.index(next(heading for heading in HEADINGS[role] if heading in keys))
        for role in roles
        if has_role(keys, role)
    } | timing.roles
    is_results = "understood" in keys
    slots = {}
    for at, (heading, key) in enumerate(zip(table.header, keys, strict=True)):
        if at in (*taken.values(), *timing.redundant) or heading.startswith("#"):
            continue
        if is_results and key in RESULT_COLUMNS:
            continue
        place = f"{table.name}:{table.header_line}"
        if key in REMARKS | STAMPS or (not is_results and is_measurement(table, at)):
            _log.warning(
                "%s: ignoring the column %r; call it %r if it is a slot", place, heading, SLOT_PREFIX + key
            )
        elif key.startswith(SLOT_PREFIX) and (slot := heading[len(SLOT_PREFIX) :].strip()):
            slots[slot] = at
        elif heading:
            # `Room` and `ROOM` are how people head a column; `roomName` is how they spell a slot.
            slots[heading if heading[0].islower() else heading.lower()] = at
        elif any(table.header[:at]) and at in table.filled:  # pandas leaves its index first, unheaded
            _log.warning("%s: ignoring column %d, which has no heading", place, at + 1)
    return Columns(table, taken, slots)
