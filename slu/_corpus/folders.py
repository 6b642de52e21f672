"""Audio files in folders, and folders whose layout is the labelling."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from slu._audio.formats import is_audio_name
from slu._corpus.meanings import meaning_of_label
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._meaning import Meaning

Split = Literal["train", "test"]

MANIFEST_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
NO_COMMAND_LABELS = frozenset({"_none", "_none_", "_unknown_", "_silence_"})
_SKIPPED = frozenset({"__MACOSX", "_background_noise_"})


def audio_files(folder: Path, problems: Problems, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The audio files under `folder`, sorted, but no hidden ones. Links are followed, never in circles."""
    if (real := folder.resolve()) in _above:
        return
    for path in _entries(folder, problems):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where a folder cannot be searched)
            yield from audio_files(path, problems, _above | {real})
        elif is_audio_name(path):
            yield path


def listing_in(folder: Path, split: Split) -> Path | None:
    """The file or subfolder that holds the folder's examples, if it has a known layout."""
    names = [f"data/{split}_data.csv", f"{split}_data.csv"]  # Fluent Speech Commands
    names += [f"dataset/slurp/{split}.jsonl", f"slurp/{split}.jsonl"]
    names += [stem + suffix for stem in (split, "examples") for suffix in (".jsonl", ".csv", ".tsv")]
    if listing := next((folder / name for name in names if (folder / name).is_file()), None):
        return listing
    inside = _entries(folder / split, Problems())
    if any(path.is_dir() for path in inside) and not any(map(is_audio_name, inside)):
        return folder / split
    return None


def labelled_examples(folder: Path, problems: Problems) -> Iterator[Example]:
    """The clips of a folder with one subfolder a label. A label is an intent, or `intent(slot=value)`."""
    clips: dict[str, list[Path]] = {}
    for path in audio_files(folder, problems):
        parts = path.relative_to(folder).parts
        clips.setdefault(parts[0] if len(parts) > 1 else "", []).append(path)
    loose = clips.pop("", [])
    listings = [
        path for path in _entries(folder, Problems()) if path.suffix.lower() in (".jsonl", ".csv", ".tsv")
    ]
    if listings and len(clips) < 2:
        raise SluError(f"{folder}: has no subfolder for each label; did you mean {listings[0]}?")
    if not clips:
        raise SluError(f"{folder}: has no subfolder of audio files for each label, as in lights_on/1.wav")
    for path in loose:
        problems.add(str(path), "has no label; move it into a subfolder")
    for label, paths in clips.items():
        with problems.at(str(folder / label)):
            meanings = _meanings(label)
            yield from (Example(audio=path, meanings=meanings, source=str(path)) for path in paths)


def _meanings(label: str) -> tuple[Meaning, ...]:
    return () if label.lower() in NO_COMMAND_LABELS else (meaning_of_label(label),)


def _entries(folder: Path, problems: Problems) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.name[0] != "." and path.name not in _SKIPPED)
    except OSError as error:
        problems.add(str(folder), f"cannot be read: {error.strerror}")
        return []
