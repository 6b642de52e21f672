"""Finding the template files in a folder, as Rhasspy or Home Assistant lays it out."""

import re
from collections.abc import Iterable
from pathlib import Path

from slu._audio.formats import is_audio_name
from slu._corpus.folders import MANIFEST_SUFFIXES, TABLE_SUFFIXES
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._language.cldr import words_of
from slu._language.codes import base_language, closest_language

SUFFIXES = (".yaml", ".yml", ".ini", ".jsgf", ".gram")
CONFIGURATION_FILE = "configuration.yaml"
_PROFILE_FILE = "profile.json"
_MARKS = (CONFIGURATION_FILE, "intents.yaml", _PROFILE_FILE, f"*/{_PROFILE_FILE}")
"""Files that show whose folder this is, whatever sounds or tables it also holds."""
_BY_LANGUAGE = ("custom_sentences", "sentences", "profiles")
"""These folders hold one folder for each language."""
_LANGUAGE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]{2,4})?")


def is_template_folder(folder: Path) -> bool:
    """A folder of examples may hold a YAML file too, so any recording or table makes it one of those."""
    if any(next(folder.glob(mark), None) for mark in _MARKS) and not (folder / "examples.jsonl").exists():
        return bool(next(folder.rglob("*.ini"), None) or next(folder.glob("*.yaml"), None))
    has_templates = False
    for path in folder.rglob("[!.]*"):
        is_listing = path.suffix.lower() in (*MANIFEST_SUFFIXES, *TABLE_SUFFIXES) and path.parent == folder
        if is_audio_name(path) or (is_listing and not (folder / "sentences.ini").exists()):
            return False
        has_templates |= path.suffix.lower() in SUFFIXES
    return has_templates


def template_files(folder: Path, language: str | None) -> tuple[list[Path], str | None]:
    """The files to read, and their language if the folder tells it."""
    files, own_language = _files(folder, language)
    if not files:
        raise SluError(f"{folder}: holds no template file, whose name ends in one of {', '.join(SUFFIXES)}")
    return files, own_language


def _files(folder: Path, language: str | None) -> tuple[list[Path], str | None]:
    if (folder / CONFIGURATION_FILE).is_file():
        custom = folder / "custom_sentences"
        files, own_language = _files(custom, language) if custom.is_dir() else ([], None)
        return [*files, folder / CONFIGURATION_FILE], own_language
    if (folder / _PROFILE_FILE).is_file() or (folder / "sentences.ini").is_file():
        # A profile also holds the files that Rhasspy generates, which are not the user's.
        return [*folder.glob("sentences.ini"), *sorted(folder.glob("intents/**/*.ini"))], _profile_language(
            folder
        )
    if (folder / "intents.yaml").is_file() and (folder / "sentences").is_dir():
        return _files(folder / "sentences", language)
    inner = sorted(path.name for path in folder.glob("[!.]*") if path.is_dir())
    languages = list(filter(_is_language, inner))
    is_by_language = languages == inner or folder.resolve().name in _BY_LANGUAGE
    if languages and is_by_language and not _templates_among(folder.iterdir()):
        return _files(folder / _chosen(folder, languages, language), language)
    files = _templates_among(folder.rglob("*"))
    if (whole := folder.resolve()).parent.name == "sentences":
        # The intents repository keeps a language's lists and rules beside its sentences.
        for pattern in ("lists/*", f"lists/{whole.name}/*", f"rules/{whole.name}/*"):
            files += _templates_among(whole.parent.parent.glob(pattern))
    return files, whole.name if whole.parent.name in _BY_LANGUAGE and _is_language(whole.name) else None


def _templates_among(paths: Iterable[Path]) -> list[Path]:
    visible = (path for path in paths if not path.name.startswith("."))
    return sorted(path for path in visible if path.suffix.lower() in SUFFIXES and path.is_file())


def _chosen(folder: Path, languages: list[str], language: str | None) -> str:
    if language is None and len(languages) == 1:
        return languages[0]
    if chosen := language and closest_language(language, languages):
        return chosen
    advice = f"but none in {language!r}" if language else "so choose one with --language"
    raise SluError(f"{folder}: has sentences in {', '.join(languages)}, {advice}")


def _profile_language(folder: Path) -> str | None:
    profile = read_json(folder / _PROFILE_FILE) if (folder / _PROFILE_FILE).is_file() else None
    named = profile.get("language") if isinstance(profile, dict) else None
    is_named_after_it = profile is not None or folder.resolve().parent.name in _BY_LANGUAGE
    return next(filter(_is_language, (named, folder.resolve().name if is_named_after_it else None)), None)


def _is_language(name: object) -> bool:
    """Only languages that CLDR has data for count, so that a folder called `old` or `new` is none."""
    return isinstance(name, str) and bool(
        _LANGUAGE.fullmatch(name) and words_of(base_language(name)).own_name
    )
