"""`templates/`: the template files and the Home Assistant import that a folder's model also learns."""

import hashlib
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from slu._apps.teach.sentences import typed_source
from slu._apps.teach.takes import digest
from slu._apps.teach.transaction import stamp_of
from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._files import read_text
from slu._grammar.commands import Commands, beyond
from slu._grammar.outline import Outline, outline_of
from slu._templates.applying import apply_templates
from slu._templates.library import Templates
from slu._templates.library_file import read_stored
from slu._templates.reading import is_template, read_templates
from slu._templates.resolving import resolve

FOLDER = "templates"
HOME_ASSISTANT_FILE = "home-assistant.json"
LEFT_OUT_FILE = f"{FOLDER}/left-out.json"


@dataclass(frozen=True)
class Imported:
    """What a set of templates offers."""

    templates: Templates = field(default_factory=Templates)
    outline: Outline = field(default_factory=lambda: Outline({}))
    omissions: tuple[str, ...] = ()
    """Why some of their sentences cannot be used."""

    @classmethod
    def of(cls, templates: Templates, folder: Path) -> "Imported":
        resolved = resolve(templates, ())
        own = (each.message for each in resolved.omissions if not (each.source and each.source.is_import))
        omissions = tuple(dict.fromkeys(_without_folder(message, folder) for message in own))
        if not resolved.sentences:
            return cls(templates, omissions=omissions)
        return cls(templates, outline_of(apply_templates(None, templates, quiet=True)[0]), omissions)

    @cached_property
    def intents(self) -> set[str]:
        """Those without a usable sentence too."""
        blocks = (block for source in self.templates.sources for block in source.blocks)
        return {block.intent for block in blocks if block.intent}.union(self.outline.forms)

    def additions(self, commands: Commands) -> Commands:
        """The values that `commands` add to the imported sentences."""
        extra = beyond({i: commands[i] for i in commands if i in self.intents}, self.outline.commands)
        return {intent: slots for intent, slots in extra.items() if slots}


class Imports:
    def __init__(self, workbook_folder: Path) -> None:
        self._folder = workbook_folder / FOLDER
        self._left_out = workbook_folder / LEFT_OUT_FILE
        self._cache: dict[bool, tuple[object, Imported]] = {}

    def names(self) -> list[str]:
        paths = (path for path in sorted(self._folder.glob("[!.]*")) if path.is_file())
        return [path.name for path in paths if is_template(path) or path.name == HOME_ASSISTANT_FILE]

    def stamp(self) -> str:
        return digest([(path.name, stamp_of(path)) for path in self._paths()])

    def digests(self) -> list[tuple[str, str]]:
        return [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in self._paths()]

    def read(self, language: str | None, commands: Commands | None = None) -> Imported:
        """With `commands`, the values that they add fill the imported sentences too."""
        added = self.read(language).additions(commands) if commands else {}
        stamp = [stamp_of(path) for path in self._paths() if path != self._left_out], language, repr(added)
        if (known := self._cache.get(bool(added))) is None or known[0] != stamp:
            templates = self.read(language).templates if added else self._templates(language)
            lists = Templates((typed_source({}, {}, added),) if added else ())
            found = replace(Imported.of(templates + lists, self._folder), templates=templates)
            known = self._cache[bool(added)] = stamp, found
        return known[1]

    def left_out(self) -> list[str]:
        """The imported intents that were removed. They stay out when a newer import comes."""
        intents = read_json(self._left_out) if self._left_out.exists() else []
        if not isinstance(intents, list) or not all(isinstance(intent, str) for intent in intents):
            raise SluError(f"{self._left_out}: must be a list of commands' names")
        return intents

    def trial(self, name: str, content: bytes | None, language: str | None, commands: Commands) -> Imported:
        """What the imports would be with this file, or with None, without it."""
        with tempfile.TemporaryDirectory(prefix="slu-") as scratch:
            trial = Imports(Path(scratch))
            if self._folder.is_dir():
                shutil.copytree(self._folder, trial._folder)
            trial._folder.mkdir(exist_ok=True)
            try:
                if content is None:
                    (trial._folder / name).unlink()
                else:
                    (trial._folder / name).write_bytes(content)
                    if name != HOME_ASSISTANT_FILE:
                        read_templates([trial._folder / name], language)
                return trial.read(language, commands)
            except SluError as error:
                raise SluError(_without_folder(str(error), trial._folder)) from error

    def _paths(self) -> list[Path]:
        """Everything that bears on what is learned, such as Rhasspy's `slots/`."""
        return [path for path in sorted(self._folder.rglob("[!.]*")) if path.is_file()]

    def _templates(self, language: str | None) -> Templates:
        files = read_templates([self._folder / name for name in self.names() if is_template(name)], language)
        if not (stored := self._folder / HOME_ASSISTANT_FILE).exists():
            return files
        try:
            return read_stored(read_text(stored)).templates + files
        except SluError as error:
            raise SluError(f"{stored}: cannot be used; remove it, and import again") from error


def _without_folder(message: str, folder: Path) -> str:
    return message.replace(str(folder / "_")[:-1], "")
