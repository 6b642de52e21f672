"""`settings.json`: what was chosen in the console."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slu._corpus.json_file import read_json
from slu._errors import SluError
from slu._language.cldr import languages
from slu._language.codes import check_language

SETTINGS_FILE = "settings.json"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    takes: int = Field(default=3, ge=1, le=100)
    """Wanted of each command and value, in the page and in `slu teach`."""
    language: str | None = None
    """Of typed sentences, ranges and imports. Takes need none."""
    review: bool = False
    """Whether unsure utterances from live use are kept."""
    review_megabytes: int = Field(default=20, ge=1, le=200)
    encoder: str | None = None
    word_model: str | None = None
    """These two are as the options of `slu learn`. A starting model keeps its own."""
    use_start: bool = True
    """Whether learning goes on from the starting model, if there is one."""

    @property
    def weights(self) -> dict[str, Any]:
        """The arguments of `learn` that were chosen."""
        return self.model_dump(include={"encoder", "word_model"}, exclude_none=True)


def read_settings(path: Path) -> Settings:
    return _validated(read_json(path), path) if path.exists() else Settings()


def write_settings(settings: Settings) -> bytes:
    return f"{settings.model_dump_json(indent=2)}\n".encode()


def chosen_settings(old: Settings, changes: Mapping[str, Any]) -> Settings:
    """The language may be given by its name."""
    if changes.keys() & {"encoder", "word_model"}:  # They may name a folder on the server.
        raise SluError(f"the encoder and the word model are set in {SETTINGS_FILE}")
    if isinstance(language := changes.get("language"), str):
        changes = {**changes, "language": _language_code(language)}
    return _validated(old.model_dump() | dict(changes))


def _validated(stored: object, *place: Path) -> Settings:
    try:
        return Settings.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SluError(": ".join(map(str, [*place, *fault["loc"], fault["msg"]]))) from error


def _language_code(typed: str) -> str:
    """A language's name in English or in itself, or its code."""
    name, known = typed.strip().casefold(), {c: each for c, each in languages().items() if each.own_name}
    if found := [code for code in known if known[code].english_name.casefold() == name]:
        return found[0].replace("_", "-")
    if re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8}){0,2}", name):
        check_language(typed.strip())
        return typed.strip()
    if found := [code for code in known if len(code) == 2 and known[code].own_name.casefold() == name]:
        return found[0]
    raise SluError(
        f"no language is called “{typed.strip()[:60]}”; type a name such as German, or a code such as de"
    )
