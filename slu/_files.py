"""Reading and writing whole files, with errors that users can act on."""

import io
import logging
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from slu._errors import SluError

_CODE_PAGES = (*(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949)), "gb18030", "big5hkscs")
"""Those that Excel for Windows saves in."""
_CLEAR_LEAD = 0.5
"""A code page is believed only if every other reading has less than this share of its confidence."""

_log = logging.getLogger("slu")


def cache_folder() -> Path:
    return Path(os.environ.get("SLU_CACHE") or user_cache_path("slu"))


def read_text(path: str | Path) -> str:
    """A UTF-8 file's text, without a byte-order mark and with plain line ends."""
    with _reading(path):
        return Path(path).read_text(encoding="utf-8-sig")


def read_spreadsheet_text(path: Path) -> str:
    """The same for a file that Excel may have saved, in UTF-16 or in the code page of its country."""
    import chardet

    with _reading(path):
        data = path.read_bytes()
        encoding = chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8-sig"
        if not encoding.lower().startswith(("utf", "ascii")):
            encoding = _code_page(path, data)
            _log.warning("%s: read as %s; if letters come out wrong, save it as UTF-8", path, encoding)
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()


def _code_page(path: Path, data: bytes) -> str:
    """Judged by the words that are not ASCII, since the others read the same in every code page."""
    import chardet

    words = b" ".join(dict.fromkeys(word for word in re.split(rb'[\s,;"]+', data) if not word.isascii()))
    readings: dict[str, tuple[str, float]] = {}
    for guess in chardet.detect_all(
        words, ignore_threshold=True, prefer_superset=True, include_encodings=_CODE_PAGES
    ):
        with suppress(UnicodeDecodeError):
            encoding = guess["encoding"] or "ascii"
            readings.setdefault(words.decode(encoding), (encoding, guess["confidence"]))
    (text, (encoding, best)), *others = readings.items() or [("", ("utf-8", 0.0))]
    if others and others[0][1][1] >= _CLEAR_LEAD * best:
        one, other = next(
            pair for pair in zip(text.split(" "), others[0][0].split(" "), strict=False) if pair[0] != pair[1]
        )
        line = data.count(b"\n", 0, max(data.find(one.encode(encoding)), 0)) + 1
        raise SluError(
            f"{path}:{line}: the encoding is unclear, as this may be {one[:30]!r} or {other[:30]!r}; "
            'save the file as UTF-8 (in Excel, "CSV UTF-8")'
        )
    return encoding


@contextmanager
def _reading(path: str | Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SluError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error
    except OSError as error:
        raise SluError(f"{path}: cannot be read: {error.strerror}") from error


def write_durably(path: Path, data: str | bytes) -> None:
    """Write `data` and wait until it is on the disk, so that a rename never exposes an empty file."""
    with path.open("wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: str | Path, data: str | bytes) -> None:
    """Replace the file in one step, making its folder if need be. A failure leaves the old file whole."""
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            # A rename would replace /dev/stdout or a pipe, instead of writing to it.
            Path(path).write_bytes(data.encode() if isinstance(data, str) else data)
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.parent / f".{uuid.uuid4().hex}.tmp"
        try:
            write_durably(draft, data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SluError(f"{path}: cannot be written: {error.strerror}") from error
