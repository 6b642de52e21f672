"""Changing several files of a folder at once, among processes that may be killed at any moment."""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._files import write_atomically

Stamp: TypeAlias = tuple[int, ...]

_PATIENCE_SECONDS = 20


class SharedFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / ".lock", timeout=_PATIENCE_SECONDS)
        self._pending = folder / ".pending.json"
        if self._pending.exists():
            with self.locked():
                pass

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and processes out, and first finish what a killed one had begun."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            held = self._lock.acquire()
        except Timeout as error:
            raise SluError(f"{self._folder}: another program is changing it; try again") from error
        except OSError as error:
            raise SluError(f"{self._folder}: cannot be written: {error.strerror}") from error
        with held:
            if self._pending.exists():
                self._finish(self._promised())
            yield

    def read(self, name: str) -> bytes | None:
        path = self._inside(name)
        return path.read_bytes() if path.is_file() else None

    def write(self, files: Mapping[str, bytes | None]) -> None:
        """All of them or none, under the lock. None deletes a file."""
        if len(files) > 1:
            write_atomically(self._pending, json.dumps({name: as_text(files[name]) for name in files}))
        self._finish(files)

    def _promised(self) -> dict[str, bytes | None]:
        try:
            return {name: as_bytes(text) for name, text in read_json(self._pending).items()}
        except (AttributeError, TypeError, ValueError) as error:
            raise SluError(f"{self._pending}: is damaged; delete it") from error

    def _finish(self, files: Mapping[str, bytes | None]) -> None:
        for name, content in files.items():
            if content is None:
                self._inside(name).unlink(missing_ok=True)
            else:
                write_atomically(self._inside(name), content)
        self._pending.unlink(missing_ok=True)

    def _inside(self, name: str) -> Path:
        """A folder may come from somebody else, with any names in its records."""
        path = self._folder / name
        if not path.parent.resolve().is_relative_to(self._folder.resolve()):
            raise SluError(f"{path}: lies outside {self._folder}")
        return path


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def as_text(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()


def as_bytes(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)
