"""The teaching folder, which `slu teach` and the console fill. Its model is learned from its files."""

import io
import json
import time
import uuid
from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import soundfile

from slu._apps.teach.commands import Rename, Wanted, following, read_wanted, write_wanted
from slu._apps.teach.history import Change, History, Records, as_records, differences
from slu._apps.teach.imports import Imported, Imports
from slu._apps.teach.receipt import Receipt, read_receipt
from slu._apps.teach.settings import SETTINGS_FILE, Settings, read_settings
from slu._apps.teach.takes import Take, digest, read_take, read_takes, write_takes
from slu._apps.teach.transaction import SharedFolder, Stamp, as_text, stamp_of
from slu._corpus.checks import check_utterance
from slu._corpus.manifest import example_to_json
from slu._corpus.problems import Problems
from slu._corpus.reading import read_listing
from slu._errors import SluError
from slu._example import Example
from slu._files import read_text, write_atomically
from slu._grammar.commands import Commands, beyond, commands_from_json, commands_of, commands_to_json, merged
from slu._meaning import Meaning
from slu._model.folder import current
from slu._model.header import HEADER_FILE
from slu._model.storage import LEXICON_FILE, RECEIPT_FILE
from slu._types import SAMPLE_RATE, Samples

T = TypeVar("T")

_COMMANDS_FILE, _MANIFEST_FILE, _IDENTITY_FILE = "commands.json", "examples.jsonl", ".id"


class Workbook:
    """Others may change the folder at any time. Every change reaches the disk before its method returns."""

    def __init__(self, path: Path) -> None:
        """`path` is a teaching folder, or a model, whose teaching folder then stands beside it."""
        if path.exists() and not path.is_dir():
            raise SluError(f"{path}: this is a file; name a folder for the recordings")
        self.folder, self.model = _places(path)
        self.name = path.resolve().name
        self.manifest = self.folder / _MANIFEST_FILE
        self.clips = self.folder / "clips"
        self.start = self.folder / "start"
        self.history = History(self.folder)
        self.imports = Imports(self.folder)
        self.files = SharedFolder(self.folder)
        self._cache: dict[str, tuple[object, Any]] = {}
        self._faults: dict[tuple[str, Stamp], str | None] = {}
        self.wanted  # noqa: B018 (a broken file is refused before anybody speaks)

    @property
    def wanted(self) -> Wanted:
        return self._file(_COMMANDS_FILE, read_wanted)

    @property
    def settings(self) -> Settings:
        return self._file(SETTINGS_FILE, read_settings)

    @property
    def identity(self) -> str | None:
        """None until the first change."""
        return self._file(_IDENTITY_FILE, lambda path: read_text(path).strip() if path.exists() else None)

    @property
    def commands(self) -> Commands:
        """Those of `commands.json`, and whatever else the takes mean that is not imported."""

        def listed_and_heard() -> Commands:
            heard = commands_of(meaning for take in self.takes() for meaning in take.meanings)
            known = merged(self._still_imported(self.imported(alone=True)), self.wanted.commands)
            return merged(self.wanted.commands, beyond(heard, known))

        return self.remembered("commands", listed_and_heard)

    def allowed(self) -> Commands:
        """All that the model may obey."""
        return self.remembered(
            "allowed", lambda: merged(self.commands, self._still_imported(self.imported()))
        )

    def imported(self, *, alone: bool = False) -> Imported:
        """The imports, `alone` or with the values that the commands add. Broken ones offer nothing."""
        try:
            return self.imports.read(self.settings.language, None if alone else self.commands)
        except SluError as error:
            return Imported(omissions=(str(error),))

    def start_receipt(self) -> Receipt | None:
        """None unless there is a starting model and it is in use."""
        path = current(self.start) / RECEIPT_FILE
        return read_receipt(read_text(path)) if self.settings.use_start and path.exists() else None

    def inherited(self, receipt: Receipt | None = None) -> Commands:
        """What only the starting model can teach, under today's names."""
        receipt = receipt or self.start_receipt() or Receipt()
        renames, commands = self.wanted.renames[receipt.renames :], commands_from_json(receipt.inherited)
        return {following(renames, Meaning(intent)).intent: slots for intent, slots in commands.items()}

    def to_record(self, inherited: Commands | None = None) -> Commands:
        """The commands to prompt for. One that is typed or inherited needs no takes."""
        begun = {m.intent for take in self.takes() if not take.is_checked for m in take.meanings}
        known = {
            *self.wanted.sentences,
            *((self.inherited() if inherited is None else inherited).keys() - begun),
        }
        return {intent: slots for intent, slots in self.commands.items() if intent not in known}

    def takes(self) -> list[Take]:
        return self._file(_MANIFEST_FILE, lambda p: read_takes(read_listing(p), p) if p.exists() else [])

    def examples(self) -> list[Example]:
        """Unlike `takes`, this refuses a manifest with a broken line."""
        takes, problems = self.takes(), Problems()
        problems.messages = [take.problem for take in takes if take.problem]
        problems.raise_if_any()
        return [take.example for take in takes if take.example]

    def fault_of(self, take: Take) -> str | None:
        """Why it cannot be learned from, if it cannot."""
        if take.example is None:
            return take.problem
        key = take.line, stamp_of(take.example.audio) if take.example.audio else ()
        if key not in self._faults:
            try:
                check_utterance(take.example)
                self._faults[key] = None
            except SluError as error:
                self._faults[key] = str(error)
        return self._faults[key]

    def recorded(self, speaker: str | None = None) -> list[Meaning]:
        """The meaning of each example that has just one, from this speaker or from all."""
        examples = [take.example for take in self.takes() if take.example]
        return [e.meanings[0] for e in examples if len(e.meanings) == 1 and speaker in (None, e.speaker)]

    def stamp(self) -> object:
        """It differs whenever anything does that the model is learned from."""
        names = _COMMANDS_FILE, _MANIFEST_FILE, SETTINGS_FILE, _IDENTITY_FILE, self.clips.name
        return [stamp_of(self.folder / name) for name in names], self.start_stamp(), self.imports.stamp()

    def start_stamp(self) -> Stamp:
        return stamp_of(current(self.start) / HEADER_FILE)

    def identify(self) -> None:
        """Make sure that the folder exists and has an identity."""
        if self.identity is None:
            self.change(lambda _: None)

    def remembered(self, name: str, work: Callable[[], T], stamp: object = None) -> T:
        """The result of `work`, which is done again only when the folder, or else `stamp`, has changed."""
        stamp, known = self.stamp() if stamp is None else stamp, self._cache.get(name)
        if known is None or known[0] != stamp:
            known = self._cache[name] = stamp, work()
        content: T = known[1]
        return content

    def change(self, edit: Callable[["Draft"], object], request: str | None = None) -> Change | None:
        """Save in one step whatever `edit` does to a draft. A `request` that was done is not done again."""
        with self.files.locked():
            for done in self.history.changes().values() if request else ():
                if done.request == request:
                    return done
            old, new = Draft(self), Draft(self)
            edit(new)
            files = {name: content for name, content in new.files.items() if content != self.files.read(name)}
            others = {name: (as_text(self.files.read(name)), digest(as_text(files[name]))) for name in files}
            if write_takes(new.takes) != write_takes(old.takes):
                files[_MANIFEST_FILE] = write_takes(new.takes).encode()
            if write_wanted(new.wanted) != write_wanted(old.wanted):
                files[_COMMANDS_FILE] = write_wanted(new.wanted).encode()
            change = None
            if files and new.label:
                change = Change(
                    id=self.history.new_id(),
                    label=new.label,
                    time=time.time(),
                    lines=[] if new.rename else differences(old.records(), new.records()),
                    files=others,
                    rename=new.rename,
                    renames=len(old.wanted.renames),
                    request=request,
                    undoes=new.undoes,
                )
                files[self.history.file_of(change.id)] = change.model_dump_json().encode()
            if self.identity is None:
                files[_IDENTITY_FILE] = uuid.uuid4().hex.encode()
            self.files.write(files)
            self._cache = {}
            self.make_final(self.history.expired())
            return change

    def make_final(self, change_ids: Collection[str]) -> None:
        """Forget how to undo these changes, and delete the clips that only they were keeping."""
        if not change_ids:
            return
        with self.files.locked():
            changes = self.history.changes()
            ended, needed = list[str](), [take.line for take in self.takes()]
            for change in changes.values():
                lines = (each for line in change.lines for each in (line.before, line.after) if each)
                (ended if change.id in change_ids else needed).extend(lines)
            files: dict[str, bytes | None] = {self.history.file_of(key): None for key in change_ids}
            for example in (read_take(line, self.manifest).example for line in ended):
                clip = example and example.audio
                is_own = clip and clip.parent == self.clips and clip.is_file() and not self.clips.is_symlink()
                if clip and is_own and not _is_named(clip, needed):
                    files[f"clips/{clip.name}"] = None
            self.files.write(files)

    def _still_imported(self, imported: Imported) -> Commands:
        removed, commands = self.imports.left_out(), imported.outline.commands
        kept = beyond(commands, self.wanted.left_out)
        return {intent: kept.get(intent, {}) for intent in commands if intent not in removed}

    def _file(self, name: str, read: Callable[[Path], T]) -> T:
        return self.remembered(name, lambda: read(self.folder / name), stamp_of(self.folder / name))


class Draft:
    """The folder's content, for an edit to change in place."""

    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.wanted = deepcopy(replace(workbook.wanted, commands=workbook.commands))
        self.takes = list(workbook.takes())
        self.files: dict[str, bytes | None] = {}
        """New content for other files. None deletes one."""
        self.label: str | None = None
        """What was done, in words. Only a change with a label can be undone."""
        self.rename: Rename | None = None
        self.undoes: str | None = None

    def records(self) -> Records:
        return {
            "commands": as_records(commands_to_json(self.wanted.commands)),
            "sentences": as_records(self.wanted.sentences),
            "left_out": as_records(commands_to_json(self.wanted.left_out)),
            "takes": {take.id: take.line for take in self.takes},
        }

    def restore(self, records: Records) -> None:
        commands, sentences, left_out = (
            {name: json.loads(text) for name, text in table.items()}
            for table in (records["commands"], records["sentences"], records["left_out"])
        )
        self.wanted = Wanted(
            commands_from_json(commands), sentences, commands_from_json(left_out), self.wanted.renames
        )
        known, lines = {take.line: take for take in self.takes}, records["takes"]
        self.takes = [
            replace(known.get(line) or read_take(line, self.workbook.manifest), id=key)
            for key, line in lines.items()
        ]

    def new_take(self, example: Example, samples: Samples | None, **keys: object) -> Take:
        """A take whose audio is `samples`, with `keys` in its line.

        The clip is written at once, so that the manifest never names a missing file.
        """
        workbook = self.workbook
        if samples is not None:
            lines = [take.line for take in self.takes]
            clips = (workbook.clips / f"{number:04}.wav" for number in count(len(lines) + 1))
            clip = next(clip for clip in clips if not clip.exists() and not _is_named(clip, lines))
            write_atomically(clip, wave_of(samples))
            example = replace(example, audio=clip, start=None, end=None)
        record = example_to_json(example, workbook.folder) | {key: keys[key] for key in keys if keys[key]}
        return read_take(json.dumps(record, ensure_ascii=False), workbook.manifest)


def is_model(path: Path) -> bool:
    return any((current(path) / name).exists() for name in (HEADER_FILE, LEXICON_FILE))


def wave_of(samples: Samples) -> bytes:
    wave = io.BytesIO()
    soundfile.write(wave, np.clip(samples, -1, 1), SAMPLE_RATE, "PCM_16", format="WAV")
    return wave.getvalue()


def _places(path: Path) -> tuple[Path, Path]:
    """The teaching folder and the model that `path` stands for."""
    if not is_model(path):
        return path, path / "model"
    whole = path.resolve()
    if whole.name == "model" and any((whole.parent / n).exists() for n in (_COMMANDS_FILE, _IDENTITY_FILE)):
        return whole.parent, path
    return whole.with_name(f"{whole.name}.teaching"), path


def _is_named(clip: Path, lines: list[str]) -> bool:
    spellings = clip.name, json.dumps(clip.name)[1:-1]
    return any(name in line for line in lines for name in spellings)
