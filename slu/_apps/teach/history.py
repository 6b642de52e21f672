"""The changes that can still be undone, one file each."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from slu._apps.teach.changes import Change

HISTORY_FOLDER = ".history"
MOST_CHANGES = 100
KEPT_DAYS = 30


class History:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / HISTORY_FOLDER
        self._read: dict[str, Change] = {}

    def changes(self) -> dict[str, Change]:
        """By id, the oldest first. A damaged record costs only its own undo."""
        found = {}
        for path in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValidationError):
                found[path.stem] = self._read.get(path.stem) or Change.model_validate_json(path.read_bytes())
        self._read = found
        return found

    def new_id(self) -> str:
        return f"{time.time_ns():020}"

    def file_of(self, change_id: str) -> str:
        return f"{HISTORY_FOLDER}/{change_id}.json"

    def expired(self) -> list[str]:
        changes, oldest = self.changes(), time.time() - KEPT_DAYS * 24 * 3600
        return [
            change_id
            for age, (change_id, change) in enumerate(reversed(changes.items()))
            if age >= MOST_CHANGES or change.time < oldest
        ]
