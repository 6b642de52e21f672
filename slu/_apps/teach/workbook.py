"""The folder that `slu teach` and the console fill: the commands wanted, the takes, and the model."""

import io
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import soundfile

from slu._apps.teach.changes import Change, Draft, comparable
from slu._apps.teach.commands import (
    Choice,
    Commands,
    commands_of,
    merge,
    prompted_values,
    read_commands,
    write_commands,
)
from slu._apps.teach.history import History
from slu._apps.teach.imports import Imports
from slu._apps.teach.settings import SETTINGS_FILE, Settings, read_settings
from slu._apps.teach.takes import Take, read_take, read_takes, write_takes
from slu._apps.teach.transaction import SharedFolder, Stamp, stamp_of
from slu._corpus.manifest import example_to_json
from slu._corpus.problems import Problems
from slu._corpus.reading import read_listing
from slu._errors import SluError
from slu._example import Example
from slu._files import write_atomically
from slu._meaning import Meaning, value_key
from slu._types import SAMPLE_RATE, Samples

T = TypeVar("T")

_COMMANDS_FILE, _MANIFEST_FILE = "commands.json", "examples.jsonl"


class Workbook:
    """Others may change the folder at any time. Every change reaches the disk before its method returns."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise SluError(f"{folder}: this is a file; name a folder for the recordings")
        if (folder / "model.json").exists():
            raise SluError(f"{folder}: this is a model; name a folder for the recordings")
        self.folder = folder
        self.manifest = folder / _MANIFEST_FILE
        self.clips = folder / "clips"
        self.model = folder / "model"
        self.history = History(folder)
        self.imports = Imports(folder)
        self._shared = SharedFolder(folder)
        self._cache: dict[str, tuple[Stamp, Any]] = {}
        self.commands  # noqa: B018 (a broken file is refused before anybody speaks)

    @property
    def commands(self) -> Commands:
        if not (self.folder / _COMMANDS_FILE).exists():
            return commands_of(self.recorded())
        return self._cached(_COMMANDS_FILE, read_commands)

    @property
    def settings(self) -> Settings:
        return self._cached(SETTINGS_FILE, read_settings)

    def takes(self) -> list[Take]:
        return self._cached(
            _MANIFEST_FILE, lambda path: read_takes(read_listing(path), path) if path.exists() else []
        )

    def examples(self) -> list[Example]:
        """Unlike `takes`, this refuses a manifest with a broken line."""
        takes, problems = self.takes(), Problems()
        problems.messages = [take.problem for take in takes if take.problem]
        problems.raise_if_any()
        return [take.example for take in takes if take.example]

    def recorded(self, speaker: str | None = None) -> list[Meaning]:
        """The meaning of each example that has just one, from this speaker or from all."""
        examples = [take.example for take in self.takes() if take.example]
        return [e.meanings[0] for e in examples if len(e.meanings) == 1 and speaker in (None, e.speaker)]

    def unrecorded(self) -> list[str]:
        """The commands and values that have no take at all."""
        meanings = self.recorded()
        heard = {(slot, value_key(value)) for meaning in meanings for slot, value in meaning.slots.items()}
        names = [intent for intent in self.commands if all(meaning.intent != intent for meaning in meanings)]
        for slots in self.commands.values():
            values = ((slot, value) for slot in slots for value in prompted_values(slots[slot]))
            names += [f"{slot}: {value}" for slot, value in values if (slot, value_key(value)) not in heard]
        return list(dict.fromkeys(names))

    def stamp(self) -> list[Stamp]:
        """Differs whenever the folder's content does."""
        paths = (self.folder, *self.folder.glob("*"), *self.imports.paths())
        return [stamp_of(path) for path in paths]

    def add_commands(self, commands: Mapping[str, Mapping[str, Sequence[Choice]]]) -> None:
        with self.editing() as draft:
            merge(draft.commands, commands)

    def add_take(
        self, example: Example, samples: Samples | None, *, replacing: str | None = None, **keys: object
    ) -> Take:
        """Keep `samples` as the example's audio, and `keys` in its line. A repeated `id` adds nothing."""
        with self.editing() as draft:
            if repeated := [take for take in draft.takes if take.id == keys.get("id")]:
                return repeated[0]
            if samples is not None:
                # The clip comes before its line, so that the manifest never names a missing file.
                write_atomically(clip := self._new_clip(draft.takes), wave_of(samples))
                example = replace(example, audio=clip, start=None, end=None)
            record = example_to_json(example, self.folder) | {key: keys[key] for key in keys if keys[key]}
            take = read_take(json.dumps(record, ensure_ascii=False), self.manifest)
            kept = [old for old in draft.takes if old.id != replacing]
            draft.label = "Recorded a take again" if len(kept) < len(draft.takes) else None
            draft.takes = [*kept, take]
            return take

    @contextmanager
    def editing(self) -> Iterator[Draft]:
        """Whatever the block does to the draft is saved in one step, unless it raises."""
        with self._shared.locked():
            old = Draft(self.commands, self.takes(), self._shared.read)
            new = old.copy()
            yield new
            files = dict(new.files)
            if write_takes(new.takes) != write_takes(old.takes):
                files[_MANIFEST_FILE] = write_takes(new.takes).encode()
            if comparable(new.commands) != comparable(old.commands):
                files[_COMMANDS_FILE] = write_commands(new.commands).encode()
            if files and new.label:
                record = Change.between(old, new).model_dump_json().encode()
                new.change_id = self.history.new_id()
                files[self.history.file_of(new.change_id)] = record
            self._shared.write(files)
            self._cache = {name: kept for name, kept in self._cache.copy().items() if name not in files}
            self.forget_changes(self.history.expired())

    def undo(self, change_id: str) -> str:
        """The label of the change that was undone."""
        with self.editing() as draft:
            if (change := self.history.changes().get(change_id)) is None:
                raise SluError("that has been undone already, or is too old to undo")
            change.undo(draft, self.manifest)
            draft.files[self.history.file_of(change_id)] = None
            self._drop_clips([line.after for line in change.lines], draft)
            return change.label

    def forget_changes(self, change_ids: Collection[str]) -> None:
        """Make them final, and delete the clips that only they were keeping."""
        if not change_ids:
            return
        with self._shared.locked():
            changes = self.history.changes()
            draft = Draft({}, self.takes(), self._shared.read)
            draft.files = {self.history.file_of(key): None for key in change_ids if key in changes}
            ended = [changes[key] for key in change_ids if key in changes]
            self._drop_clips([line.before for change in ended for line in change.lines], draft)
            self._shared.write(draft.files)

    def _drop_clips(self, lines: list[str | None], draft: Draft) -> None:
        """Those of `lines` that lie in `clips`, and that no take and no remaining change names."""
        remaining = [
            c for key, c in self.history.changes().items() if self.history.file_of(key) not in draft.files
        ]
        undoable = [line.before for change in remaining for line in change.lines if line.before]
        needed = [*draft.takes, *(read_take(line, self.manifest) for line in undoable)]
        names = {take.example.audio.name for take in needed if take.example and take.example.audio}
        broken = "".join(take.line for take in needed if take.problem)
        for example in (read_take(line, self.manifest).example for line in lines if line):
            clip = example and example.audio
            is_own = clip and clip.parent == self.clips and clip.is_file() and not self.clips.is_symlink()
            if clip and is_own and clip.name not in names and clip.name not in broken:
                draft.files[f"clips/{clip.name}"] = None

    def _new_clip(self, takes: list[Take]) -> Path:
        lines = write_takes(takes)
        names = (f"{number:04}.wav" for number in count(len(takes) + 1))
        return self.clips / next(n for n in names if not (self.clips / n).exists() and n not in lines)

    def _cached(self, name: str, read: Callable[[Path], T]) -> T:
        stamp, known = stamp_of(self.folder / name), self._cache.get(name)
        if known is None or known[0] != stamp:
            known = self._cache[name] = stamp, read(self.folder / name)
        content: T = known[1]
        return content


def wave_of(samples: Samples) -> bytes:
    wave = io.BytesIO()
    soundfile.write(wave, np.clip(samples, -1, 1), SAMPLE_RATE, "PCM_16", format="WAV")
    return wave.getvalue()
