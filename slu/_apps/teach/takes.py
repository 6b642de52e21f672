"""The lines of `examples.jsonl`. One that is not changed is written back as it was read."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from slu._corpus.manifest import UTTERANCE_KEYS, example_from_json, json_lines
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._meaning import Meaning


@dataclass(frozen=True)
class Take:
    id: str
    """The line's own "id", or else a digest of its utterance, so that a new label does not change it."""
    line: str
    record: dict[str, Any]
    example: Example | None
    problem: str | None = None
    """Why there is no example."""

    @property
    def meanings(self) -> tuple[Meaning, ...]:
        return self.example.meanings if self.example else ()

    @property
    def is_checked(self) -> bool:
        return self.record.get("checked") is True

    def changed(self, **keys: Any) -> "Take":
        record = self.record | keys
        return replace(self, line=json.dumps(record, ensure_ascii=False), record=record)

    def meaning(self, meanings: Iterable[Meaning]) -> "Take":
        listed = tuple(meanings)
        if self.example is None or listed == self.meanings:
            return self
        relabelled = self.changed(meanings=[meaning.to_json() for meaning in listed])
        return replace(relabelled, example=replace(self.example, meanings=listed))


def read_takes(text: str, manifest: Path) -> list[Take]:
    """A broken line is a take with a problem, so that it stops nobody from recording and is never lost."""
    lines = text.split("\n")
    if text.lstrip().startswith("["):
        problems = Problems()
        lines = [json.dumps(record) for _, record in json_lines(text, str(manifest), problems)]
        problems.raise_if_any()
    takes, seen = [], Counter[str]()
    for number, line in enumerate(lines, 1):
        if line.strip():
            take = read_take(line, manifest, number)
            seen[take.id] += 1
            takes.append(take if seen[take.id] == 1 else replace(take, id=f"{take.id}-{seen[take.id]}"))
    return takes


def read_take(line: str, manifest: Path, number: int = 0) -> Take:
    place, problems = f"{manifest}:{number}", Problems()
    try:
        record = next((record for _, record in json_lines(line, "", problems)), {})
        if problems.messages:
            raise SluError(problems.messages[0].partition(": ")[2])
        example = example_from_json(record, manifest.parent, place)
        if "meanings" not in record:
            raise SluError('needs "meanings": a list of candidates, empty for speech that is no command')
    except SluError as error:
        return Take(digest(line), line, {}, None, f"{place}: {error}")
    own = record.get("id")
    utterance = [*map(record.get, UTTERANCE_KEYS), example.start, example.end]
    return Take(own if isinstance(own, str) else digest(utterance), line, record, example)


def write_takes(takes: Iterable[Take]) -> str:
    return "".join(f"{take.line}\n" for take in takes)


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
