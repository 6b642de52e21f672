"""`taught.json`: what a model has learned of its teaching folder, and what it knows from elsewhere."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from slu._apps.teach.takes import digest
from slu._example import Example
from slu._grammar.commands import Commands, commands_to_json
from slu._model.model import Model


class Receipt(BaseModel):
    folder: str = ""
    """The folder's identity, so that a copy of the model is not taken for another folder's own."""
    changes: int = 0
    """The model's count of changes when the folder saved it. A higher count shows a change from outside."""
    examples: list[str] = []
    """The fingerprints of the takes."""
    added: list[str] = []
    """Those that came by updates, and so were never left out and tested."""
    checked: list[str] = []
    recipe: str = ""
    """A digest of the sentences, ranges and imports."""
    sources: list[str] = []
    """The names of the folder's templates."""
    renames: int = 0
    """How many of the folder's renames it follows."""
    allowed: str = ""
    """A digest of the commands that the folder allowed."""
    obeyed: dict[str, Any] = {}
    """The commands that the model obeyed."""
    inherited: dict[str, Any] = {}
    """In a starting model, the commands that the folder's takes and sentences could not teach again."""
    has_start: bool = False
    edited: bool = False
    content: str = ""
    """These two told of changes from outside before models counted their changes."""

    def put_into(self, model: Model) -> Model:
        parts = model._parts
        stamped = self.model_copy(update={"changes": parts.changes, "edited": False, "content": ""})
        return Model(
            replace(parts, receipt=stamped.model_dump_json(exclude_defaults=True) + "\n"), model._seen
        )


def read_receipt(text: str | None) -> Receipt | None:
    with suppress(ValidationError):
        return Receipt.model_validate_json(text or "")
    return None


def fingerprint(example: Example) -> str:
    """The same in a model's alignments as in the manifest, wherever the folder has been moved."""
    audio = example.audio and Path(example.audio).resolve().parts[-2:]
    meanings = sorted(json.dumps(meaning.to_json(), sort_keys=True) for meaning in example.meanings)
    return digest(
        [audio, example.start, example.end, example.text, example.phones, example.speaker, meanings]
    )


def digest_of(commands: Commands) -> str:
    return digest(commands_to_json(commands)) if commands else ""
