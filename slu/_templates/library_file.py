"""`templates.json`: a model's templates, and a record of the rules that were made from them."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, get_args

from slu._errors import SluError
from slu._grammar.numbers import NumberRange
from slu._grammar.tree import Expression, Tag
from slu._meaning import FrozenDict, FrozenList, frozen
from slu._templates.library import Block, Entry, Source, Template, Templates, ValueList

_FORMAT = 2
"""Format 2 added fields at the ends of records, so format 1 is read in the same way."""


@dataclass(frozen=True)
class Stored:
    templates: Templates = field(default_factory=Templates)
    names: Mapping[str, str] = field(default_factory=dict)
    """The grammar's name for each rule that the templates made."""
    written: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Fingerprints of the alternatives that they put in each rule, by which later edits are known."""


_RECORDS = (Stored, Templates, Source, Block, ValueList, Entry, Template, NumberRange)
_KINDS: dict[str, Callable[..., Any]] = {
    "JSON": lambda text: frozen(json.loads(text)),
    **{kind.__name__: kind for kind in (*_RECORDS, *get_args(Expression), *get_args(Tag))},
}


def write_stored(stored: Stored) -> str:
    content = _encoded(stored)
    return _compact({"format": _FORMAT, "digest": _digest(content), "content": content}) + "\n"


def read_stored(text: str | None) -> Stored:
    if text is None:
        return Stored()
    try:
        data = json.loads(text)
        if data["format"] > _FORMAT:
            raise SluError("the model's templates.json was written by a newer slu; upgrade slu")
        stored = _decoded(data["content"])
        if data["digest"] == _digest(data["content"]) and isinstance(stored, Stored):
            return stored
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise SluError("the model's templates.json is damaged or was edited; copy it again, or learn again")


def _compact(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def _digest(content: Any) -> str:
    return hashlib.sha256(_compact(content).encode()).hexdigest()


def _encoded(thing: Any) -> Any:
    """A record is a list that starts with its kind, and a tuple is one that starts with an empty name."""
    if isinstance(thing, FrozenList | FrozenDict):
        return ["JSON", json.dumps(thing)]
    if isinstance(thing, tuple):
        return ["", *map(_encoded, thing)]
    if isinstance(thing, dict):
        return {key: _encoded(item) for key, item in thing.items()}
    if is_dataclass(thing):
        return [type(thing).__name__, *(_encoded(getattr(thing, each.name)) for each in fields(thing))]
    return thing


def _decoded(data: Any) -> Any:
    if isinstance(data, list):
        parts = map(_decoded, data[1:])
        return _KINDS[data[0]](*parts) if data[0] else tuple(parts)
    return {key: _decoded(item) for key, item in data.items()} if isinstance(data, dict) else data
