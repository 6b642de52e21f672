"""`model.json`: the format's version, the settings, the summary, and what else the folder holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from slu._alignment_record import AlignmentRecord
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._language.wording import SKETCHING_LEARNERS, is_commentary
from slu._model.json_text import to_json_text
from slu._model.parts import Settings

HEADER_FILE = "model.json"
FORMAT = "slu-model"
VERSION = 3
"""Format 2 has no word model, and pools its statistics by speaker. In format 1, the arrays hold a
network that was trained for that model."""

_PLAIN_NAME = re.compile(r"\w[\w.-]*")
_THRESHOLDS = ("min_confidence", "imported_confidence")
_SETTING_KINDS: dict[str, tuple[type, ...]] = {
    "seed": (int,),
    "effort": (int, float),
    "loose_wording": (bool,),
    "sphinx_lexicon": (bool,),
    "passes": (int,),
    **dict.fromkeys(_THRESHOLDS, (dict,)),
    **dict.fromkeys(("vocabulary", "other_languages", "readable_words", "misread_words"), (list,)),
}
"""The JSON types of the settings that are not text."""


@dataclass(frozen=True)
class Header:
    settings: dict[str, Any]
    summary: dict[str, Any]
    files: list[str]
    """The model's other files. Anything else in the folder is the user's."""
    digests: dict[str, str]
    """Of each file as it was saved. For `model.json` itself, it is of the settings."""
    changes: int
    edited: list[str]
    """These two are as in `ModelParts`."""


def write_header(header: Header) -> str:
    return to_json_text({"format": FORMAT, "version": VERSION, **asdict(header)}, indent=2)


def read_header(folder: Path) -> Header:
    path = folder / HEADER_FILE
    record = read_json(path)
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise SluError(f"{path}: was not written by slu")
    version = record.get("version")
    if type(version) is not int or version < 1:
        raise SluError(f'{path}: "version" must be a whole number from 1 up, not {version!r}')
    if version > VERSION:
        raise SluError(
            f"{folder}: was saved by a newer slu, in format {version}; "
            f"this one reads up to format {VERSION}, so upgrade it"
        )
    record.setdefault("changes", _unrecorded_changes(record.get("summary")))
    record.setdefault("edited", [])
    kinds = {
        "settings": dict,
        "summary": dict,
        "files": list,
        "digests": dict,
        "changes": int,
        "edited": list,
    }
    for key, kind in kinds.items():
        if not isinstance(record.get(key), kind):
            raise SluError(f'{path}: "{key}" is missing or damaged')
    for name in record["files"] + record["edited"]:
        if not isinstance(name, str) or not _PLAIN_NAME.fullmatch(name):
            raise SluError(f'{path}: "files" must name files in the same folder, not {name!r}')
    return Header(**{key: record[key] for key in kinds})


def _unrecorded_changes(summary: object) -> int:
    """Earlier releases did not count changes, but each change dropped the estimate of accuracy."""
    return int(
        isinstance(summary, dict) and bool(summary.get("examples")) and summary.get("held_out", 0) is None
    )


def write_settings(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in asdict(settings).items() if value is not None}


def read_settings(stored: dict[str, Any], records: Sequence[AlignmentRecord], path: Path) -> Settings:
    """A setting that is missing or null has its default. `path` is for messages."""
    given = {each.name: stored[each.name] for each in fields(Settings) if stored.get(each.name) is not None}
    for name, value in given.items():
        items = value if isinstance(value, list) else ()
        if type(value) not in _SETTING_KINDS.get(name, (str,)) or any(
            type(item) is not str for item in items
        ):
            raise SluError(f'{path}: the setting "{name}" cannot be {to_json_text(value).strip()}')
    given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    for name in _THRESHOLDS:
        if not all(type(each) in (int, float) and 0 <= each <= 1 for each in given.get(name, {}).values()):
            raise SluError(f'{path}: "{name}" must give each intent a number from 0 to 1')
    if "loose_wording" not in given:
        given["loose_wording"] = _was_loose(given, records)
    return Settings(**given)


def _was_loose(stored: dict[str, Any], records: Sequence[AlignmentRecord]) -> bool:
    """For a model that was stored without the setting.

    Format 1, which has no "language", spelt recorded words by their sound, so no typed word matches them.
    """
    if stored.get("learner") in SKETCHING_LEARNERS:
        return True
    if "language" not in stored:
        with suppress(SluError):  # A model parses even if its record of the examples is damaged.
            return is_commentary(records) or {each.example.text for each in records} == {None}
    return False
