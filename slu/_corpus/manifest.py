"""Examples as JSON Lines."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from slu._corpus.meanings import brief, parse_meaning
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._types import Seconds

__all__ = ["example_from_json", "example_to_json", "json_lines", "parse_meaning", "resolve_audio"]

UTTERANCE_KEYS = ("audio", "text", "phones")
_ARRAY_OF_OBJECTS = re.compile(r"\s*+\[\s*+\{")


def json_lines(text: str, name: str, problems: Problems) -> Iterator[tuple[str, dict[str, Any]]]:
    """Give each object with its file and line. A line that holds anything else is noted as a problem."""
    for place, line in _placed_lines(text, name):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()  # half a surrogate pair could never be saved
        except json.JSONDecodeError as error:
            if line.strip() == "{":
                problems.add(place, "this is indented JSON; JSON Lines has one whole object on each line")
                return
            problems.add(place, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
        except (ValueError, RecursionError):
            problems.add(
                place, "not valid JSON: it holds a broken escape, a huge number or too deep a nesting"
            )
        else:
            if isinstance(record, dict):
                yield place, record
            else:
                problems.add(place, f"each line must hold one JSON object, not {brief(record)}")


def _placed_lines(text: str, name: str) -> list[tuple[str, str]]:
    """Many programs export one JSON array. Its items are read as if each were a line."""
    if not _ARRAY_OF_OBJECTS.match(text):
        return [(f"{name}:{number}", line) for number, line in enumerate(text.split("\n"), 1)]
    try:
        items = json.loads(text)
        return [(f"{name}: item {number}", json.dumps(item)) for number, item in enumerate(items, 1)]
    except json.JSONDecodeError as error:
        raise SluError(f"{name}:{error.lineno}: not valid JSON: {error.msg.removesuffix(' at')}") from error
    except (ValueError, RecursionError) as error:
        raise SluError(f"{name}: not valid JSON: it holds a huge number or too deep a nesting") from error


def example_from_json(record: Mapping[str, Any], folder: Path, source: str = "") -> Example:
    """One line of a manifest that lies in `folder`. Beside `audio`, a `text` is ignored."""
    kind = next((key for key in UTTERANCE_KEYS if record.get(key) is not None), None)
    if kind is None:
        raise SluError('needs one of "audio", "text" and "phones"')
    utterance = record[kind]
    if not isinstance(utterance, str) or not utterance.strip():
        raise SluError(f'"{kind}" must be text that is not empty, not {brief(utterance)}')
    meanings = record.get("meanings", [])
    if not isinstance(meanings, list):
        raise SluError(f'"meanings" must be a list, not {brief(meanings)}')
    start, end = _bounds(record) if kind == "audio" else (None, None)
    if end is not None and end <= (start or 0):
        raise SluError(f"the end ({end:g} s) must come after the start ({start or 0:g} s)")
    speaker = record.get("speaker")
    return Example(
        meanings=tuple(parse_meaning(meaning) for meaning in meanings),
        audio=resolve_audio(utterance, folder) if kind == "audio" else None,
        text=utterance if kind == "text" else None,
        phones=utterance if kind == "phones" else None,
        start=start,
        end=end,
        speaker=None if speaker is None else str(speaker),
        source=source,
    )


def example_to_json(example: Example, folder: Path | None = None) -> dict[str, Any]:
    """One line of a manifest that lies in `folder`. Without a folder, the audio's path is absolute."""
    record = {
        "audio": None if example.audio is None else _written_path(example.audio, folder),
        "text": example.text,
        "phones": example.phones,
        "start": example.start,
        "end": example.end,
        "speaker": example.speaker,
        "meanings": [meaning.to_json() for meaning in example.meanings],
    }
    return {key: value for key, value in record.items() if value is not None}


def resolve_audio(written: str, folder: Path) -> Path:
    """A path as a manifest or table gives it, with either kind of separator."""
    return folder / written.replace("\\", "/")


def _written_path(audio: Path, folder: Path | None) -> str:
    audio = Path(audio).absolute()
    if folder is None or audio.drive != folder.absolute().drive:
        return audio.as_posix()
    # `..` must be counted from where the folder really is, if it is reached through a link.
    return Path(os.path.relpath(audio.parent.resolve() / audio.name, folder.resolve())).as_posix()


def _bounds(record: Mapping[str, Any]) -> tuple[Seconds | None, Seconds | None]:
    start = _seconds(record, "start", "start_time", "offset")
    end = _seconds(record, "end", "end_time")
    if start is not None and end is None and (duration := _seconds(record, "duration")) is not None:
        end = round(start + duration, 6)
    return start, end


def _seconds(record: Mapping[str, Any], *keys: str) -> Seconds | None:
    key = next((key for key in keys if key in record), keys[0])
    value = record.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e9:
        raise SluError(f'"{key}" must be a number of seconds from 0 up, not {brief(value)}')
    return float(value)
