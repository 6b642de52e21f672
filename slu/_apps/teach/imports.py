"""`templates/`: the template files and the Home Assistant import that a folder's model also learns."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from slu._apps.teach.changes import Draft
from slu._apps.teach.commands import Commands
from slu._apps.teach.edits import clean_name, quoted
from slu._apps.teach.outline import Outline, outline_of
from slu._apps.teach.takes import digest
from slu._apps.teach.transaction import stamp_of
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._files import read_text
from slu._grammar.numbers import NumberRange, number_rules
from slu._templates.library import Source, Templates, ValueList
from slu._templates.library_file import Stored, read_stored, write_stored
from slu._templates.reading import is_template, read_templates

FOLDER = "templates"
HOME_ASSISTANT_FILE = "home-assistant.json"
_LEFT_OUT_FILE = "left-out.json"
_UNSAFE_IN_A_NAME = re.compile(r'[<>:"/\\|?*]|^\.')


class Imports:
    def __init__(self, workbook_folder: Path) -> None:
        self._folder = workbook_folder / FOLDER
        self._outline = "", Outline()

    def names(self) -> list[str]:
        paths = sorted(self._folder.glob("[!.]*"))
        return [path.name for path in paths if is_template(path) or path.name == HOME_ASSISTANT_FILE]

    def paths(self) -> list[Path]:
        """Of everything that bears on what is learned, such as Rhasspy's `slots/`."""
        return [path for path in sorted(self._folder.rglob("[!.]*")) if path.is_file()]

    def read(self, language: str | None) -> Templates:
        templates = read_templates(
            [self._folder / name for name in self.names() if is_template(name)], language
        )
        if not (stored := self._folder / HOME_ASSISTANT_FILE).exists():
            return templates
        try:
            home = read_stored(read_text(stored)).templates
        except SluError as error:
            raise SluError(f"{stored}: cannot be used; remove it, and import again") from error
        return home + templates

    def stamp(self, language: str | None) -> str:
        return digest([[(path.name, stamp_of(path)) for path in self.paths()], language])

    def outline(self, language: str | None) -> Outline:
        """Of all that is imported, whether it is left out or not."""
        if self._outline[0] != (stamp := self.stamp(language)):
            self._outline = stamp, outline_of(self.read(language))
        return self._outline[1]

    def left_out(self) -> list[str]:
        """The templates' intents that were removed. They stay out when a newer import comes."""
        path = self._folder / _LEFT_OUT_FILE
        intents = read_json(path) if path.exists() else []
        if not isinstance(intents, list) or not all(isinstance(intent, str) for intent in intents):
            raise SluError(f"{path}: must be a list of commands' names")
        return intents

    def leave_out(self, draft: Draft, intents: Iterable[str]) -> None:
        if (listed := sorted(intents)) != self.left_out():
            content = json.dumps(listed, ensure_ascii=False).encode()
            draft.files[f"{FOLDER}/{_LEFT_OUT_FILE}"] = content if listed else None

    def add(self, draft: Draft, name: str, content: bytes, language: str | None) -> None:
        """A file of the same name is replaced. One that could not be learned with the others is refused."""
        name = _UNSAFE_IN_A_NAME.sub("_", clean_name(name))
        if len(name.encode()) > 200:
            raise SluError("the file's name is too long")
        with tempfile.TemporaryDirectory(prefix="slu-") as scratch:
            trial = Imports(Path(scratch))
            if self._folder.is_dir():
                shutil.copytree(self._folder, trial._folder)
            trial._folder.mkdir(exist_ok=True)
            (trial._folder / name).write_bytes(content)
            try:
                if name != HOME_ASSISTANT_FILE:
                    read_templates([trial._folder / name], language)
                trial.outline(language)
            except SluError as error:
                raise SluError(str(error).replace(str(trial._folder / "_")[:-1], "")) from error
        draft.files[f"{FOLDER}/{name}"] = content
        draft.label = f"Imported {_title(name)}"

    def add_home(self, draft: Draft, home: Templates, language: str | None) -> None:
        self.add(draft, HOME_ASSISTANT_FILE, write_stored(Stored(home)).encode(), language)

    def remove(self, draft: Draft, name: str) -> None:
        if name not in self.names():
            raise SluError(f"{_title(name)} has been removed already")
        draft.files[f"{FOLDER}/{name}"] = None
        draft.label = f"Removed {_title(name)}"


def ranges_of(commands: Commands) -> dict[str, tuple[NumberRange, ...]]:
    ranges: dict[str, dict[NumberRange, None]] = {}
    for slots in commands.values():
        for slot, choices in slots.items():
            for numbers in (choice for choice in choices if isinstance(choice, NumberRange)):
                ranges.setdefault(slot, {})[numbers] = None
    return {slot: tuple(found) for slot, found in ranges.items()}


def range_lists(ranges: Mapping[str, tuple[NumberRange, ...]]) -> Templates:
    """A list that has a slot's name extends that slot, so each number can be said where some were taught."""
    lists = {slot: ValueList("commands.json", ranges=found) for slot, found in ranges.items()}
    return Templates((Source("commands.json", lists=lists),) if lists else ())


def check_ranges(commands: Commands, language: str | None) -> None:
    """Refuse a range that the language has no words for."""
    for ranges in ranges_of(commands).values():
        for numbers in ranges:
            number_rules(numbers, language or "en", "number")


def _title(name: str) -> str:
    return "Home Assistant" if name == HOME_ASSISTANT_FILE else quoted(name)
