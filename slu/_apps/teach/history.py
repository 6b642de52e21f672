"""`.history/`: one file for each change, from which it can be undone without touching later changes."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ValidationError, model_validator

from slu._apps.teach.commands import Rename

Section: TypeAlias = Literal["commands", "sentences", "left_out", "takes"]
Records: TypeAlias = dict[Section, dict[str, str]]
"""The folder's content as JSON texts, by the name of a command or the id of a take."""

MOST_CHANGES = 1000
KEPT_DAYS = 30
_FOLDER = ".history"


class RecordChange(BaseModel):
    section: Section = "takes"
    id: str
    place: int
    before: str | None
    after: str | None


class Change(BaseModel):
    id: str = ""
    label: str
    time: float
    lines: list[RecordChange] = []
    files: dict[str, tuple[str | None, str]] = {}
    """Each other file's old content, and a digest of its new content."""
    rename: Rename | None = None
    """A rename is undone by renaming again, so that later takes follow."""
    renames: int = 0
    """How many renames came before it."""
    request: str | None = None
    """The page's name for the request, so that one which is sent twice is done once."""
    undoes: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_first_format(cls, stored: Any) -> Any:
        """It held all of the commands, as they were before and after."""
        if not isinstance(stored, dict) or "commands_before" not in stored:
            return stored
        with suppress(KeyError, AttributeError, TypeError):
            old, new = (as_records(stored[key]) for key in ("commands_before", "commands_after"))
            return stored | {"lines": [*stored["lines"], *differences({"commands": old}, {"commands": new})]}
        raise ValueError("the change is damaged")


def as_records(table: dict[str, Any]) -> dict[str, str]:
    return {name: json.dumps(content) for name, content in table.items()}


def differences(old: Records, new: Records) -> list[RecordChange]:
    return [
        RecordChange(section=section, id=key, place=place, before=before.get(key), after=after.get(key))
        for section in old
        for before, after in [(old[section], new[section])]
        for place, key in enumerate(before | after)
        if before.get(key) != after.get(key)
    ]


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / _FOLDER
        self._read: dict[str, Change] = {}

    def changes(self) -> dict[str, Change]:
        """By id, the oldest first. A damaged file costs only its own undo."""
        found = {}
        for path in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValidationError):
                found[path.stem] = self._read.get(path.stem) or Change.model_validate_json(path.read_bytes())
                found[path.stem].id = path.stem
        self._read = found
        return found

    def undone(self) -> dict[str, str]:
        """For each change that is undone now, the change that undid it."""
        undone: dict[str, str] = {}
        for change in reversed(self.changes().values()):
            if change.undoes and change.id not in undone:
                undone.setdefault(change.undoes, change.id)
        return undone

    def new_id(self) -> str:
        """It is later than every other, even if the clock has been set back."""
        latest = max((int(key) for key in self.changes() if key.isdecimal()), default=0)
        return f"{max(time.time_ns(), latest + 1):020}"

    def file_of(self, change_id: str) -> str:
        return f"{_FOLDER}/{change_id}.json"

    def expired(self) -> list[str]:
        changes, oldest = self.changes(), time.time() - KEPT_DAYS * 24 * 3600
        return [
            change.id
            for age, change in enumerate(reversed(changes.values()))
            if age >= MOST_CHANGES or change.time < oldest
        ]
