"""Replacing a folder in turn with other writers, so that the old one or the new one is always whole."""

import logging
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias, TypeVar

from slu._errors import SluError
from slu._files import write_durably

T = TypeVar("T")
Content: TypeAlias = str | bytes | Callable[[Path], None]
"""What a file holds, or a function that makes the file."""

_SILENT_WAIT_SECONDS = 3
_log = logging.getLogger("slu")


def current(folder: Path) -> Path:
    """`folder`, or the place of its old content while a replacement is between its two renames."""
    aside = _beside(folder, "previous")
    return aside if not folder.exists() and aside.is_dir() else folder


def read_whole(folder: Path, read: Callable[[Path], T]) -> T:
    """Call `read` again if the folder was replaced meanwhile. Readers need no lock and no right to write."""

    def identity() -> tuple[Path, int, int]:
        place = current(folder)
        try:
            return place, (status := place.stat()).st_ino, status.st_ctime_ns
        except OSError:
            return place, 0, 0

    while True:
        before = identity()
        try:
            content = read(before[0])
        except (OSError, SluError):
            if identity() == before:
                raise
        else:
            if identity() == before:
                return content


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other thread or process is changing `folder`, and keep them out. It may be nested."""
    from filelock import FileLock, Timeout

    path = _beside(folder, "lock")
    lock = FileLock(path, is_singleton=True)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(_SILENT_WAIT_SECONDS)
        except Timeout:
            _log.warning("%s: waiting for another program that is changing it", folder)
            lock.acquire()
    except OSError as error:
        raise SluError(f"{folder}: cannot be written: {error.strerror}") from error
    try:
        _tidy(folder.resolve())
        yield
    finally:
        if lock.lock_counter == 1:
            # A waiter that had opened this file notices that it is gone, and makes a new one.
            with suppress(OSError):
                path.unlink()
        lock.release()


def replace_folder(folder: Path, files: Mapping[str, Content], obsolete: Collection[str]) -> None:
    """Put `files` in place of the `obsolete` ones in one step. Whatever else the folder holds stays."""
    folder = folder.resolve()
    with _replacing(folder) as draft:
        if folder.exists():
            replaced = {*obsolete, *files}
            shutil.copytree(
                folder, draft, symlinks=True, ignore=lambda at, _: replaced if Path(at) == folder else ()
            )
        else:
            draft.mkdir()
        for name, data in files.items():
            if callable(data):
                data(draft / name)
            else:
                write_durably(draft / name, data)


def remove_folder(folder: Path) -> None:
    """Delete the folder in one step."""
    with locked(folder):
        if folder.exists():
            folder.resolve().rename(_beside(folder, "saving"))
            _tidy(folder.resolve())


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """Yield the place at which to make the new folder."""
    with locked(folder):
        try:
            yield (draft := _beside(folder, "saving"))
            if folder.exists():
                folder.rename(_beside(folder, "previous"))
            draft.rename(folder)
        finally:
            _tidy(folder)


def _tidy(folder: Path) -> None:
    """Finish or take back a replacement, whether it was this writer's or that of one that was killed."""
    aside = _beside(folder, "previous")
    if aside.is_dir() and not folder.exists():
        aside.rename(folder)
    for leftover in aside, _beside(folder, "saving"):
        shutil.rmtree(leftover, ignore_errors=True)


def _beside(folder: Path, purpose: str) -> Path:
    folder = folder.resolve()
    return folder.parent / f".{folder.name}.{purpose}"
