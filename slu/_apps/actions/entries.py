"""The parts of a YAML file, each with its line. Everything is text until asked for, so `on` is no boolean."""

import math
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from slu._apps.actions.patterns import Pattern, Payload
from slu._corpus.cells import value_of
from slu._corpus.meanings import brief
from slu._errors import SluError
from slu._files import read_text
from slu._templates.yaml_file import with_plain_spaces

_MOST_CHARACTERS = 200_000
_MOST_PARTS = 50_000  # With every alias written out.
_DEEPEST = 20


@dataclass(frozen=True)
class Entry:
    path: Path
    node: yaml.Node

    @classmethod
    def of_file(cls, path: Path) -> "Entry":
        text = with_plain_spaces(read_text(path))
        if len(text) > _MOST_CHARACTERS:
            raise SluError(f"{path}: has {len(text):,} characters; the limit is {_MOST_CHARACTERS:,}")
        try:
            # JSON is often indented by tabs, which YAML forbids.
            node = yaml.compose(
                text.expandtabs(1) if text.lstrip().startswith("{") else text, yaml.BaseLoader
            )
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise SluError(f"{path}:{line}: not valid YAML: {error.problem}") from error
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
            raise SluError(
                f"{path}: not valid YAML: it holds a bad character or too deep a nesting"
            ) from error
        if node is None:
            raise SluError(f"{path}: is empty")
        root = cls(path, node)
        for count, _ in enumerate(root._parts(0)):
            if count > _MOST_PARTS:
                raise root.fault(f"has more than the limit of {_MOST_PARTS:,} entries")
        return root

    @property
    def place(self) -> str:
        return f"{self.path}:{self.node.start_mark.line + 1}"

    @property
    def is_text(self) -> bool:
        return self._text() is not None

    def fault(self, cause: str) -> SluError:
        return SluError(f"{self.place}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (SluError, ValueError) as error:
            raise self.fault(str(error)) from error

    def text(self) -> str:
        if (text := self._text()) is None:
            raise self.fault("text is needed here; put it in quotation marks")
        return text

    def number(self, name: str, low: float, high: float) -> float:
        try:
            number = float(self.text().replace(",", "."))
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise self.fault(f"{name} must be a number from {low:g} to {high:g}, not {brief(self.text())}")
        return number

    def items(self) -> list["Entry"]:
        """A list's items. Anything else is a list of one."""
        is_list = isinstance(self.node, yaml.SequenceNode)
        return [Entry(self.path, node) for node in self.node.value] if is_list else [self]

    def fields(self, known: Collection[str] | None = None) -> dict[str, "Entry"]:
        """`known` names may be written in any letter case, and with - for _."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.fault(f"lines like `{next(iter(known or ['name']))}: ...` are needed here")
        fields: dict[str, Entry] = {}
        for key_node, node in self.node.value:
            key = Entry(self.path, key_node)
            name = key.text() if known is None else key.text().lower().replace("-", "_")
            if known is not None and name not in known:
                raise key.fault(f"{brief(key.text())} is not known here; use {', '.join(known)}")
            if name in fields:
                raise key.fault(f"{brief(name)} stands twice; several actions go in one list")
            fields[name] = Entry(self.path, node)
        return fields

    def pattern(self, slots: Collection[str] | None, text: str | None = None) -> Pattern:
        """The entry as a pattern that may name `slots`, if those are known. `text` replaces its own text."""
        pattern = Pattern(self.text() if text is None else text)
        for variable in pattern.variables():
            if variable not in os.environ:
                raise self.fault(f"the environment variable {variable} is not set")
        for slot in pattern.slots():
            if slots is not None and slot not in slots:
                known = ", ".join(sorted(slots)) or "none"
                raise self.fault(
                    f"{{{slot}}} is no slot (there are: {known}); plain braces are {{{{{slot}}}}}"
                )
        return pattern

    def payload(self, slots: Collection[str] | None) -> Payload:
        if self.is_text:
            text, is_quoted = self.text(), getattr(self.node, "style", None)
            value = text if is_quoted else None if text == "null" else value_of(text)
            return self.pattern(slots) if isinstance(value, str) else value
        if isinstance(self.node, yaml.SequenceNode):
            return [item.payload(slots) for item in self.items()]
        return {name: entry.payload(slots) for name, entry in self.fields().items()}

    def _text(self) -> str | None:
        if isinstance(self.node, yaml.ScalarNode):
            return str(self.node.value)
        match self.node.value:  # To YAML, {room} without quotation marks is a mapping.
            case [(yaml.ScalarNode(value=slot), yaml.ScalarNode(value="", style=None))] if getattr(
                self.node, "flow_style", False
            ):
                return f"{{{slot}}}"
        return None

    def _parts(self, depth: int) -> Iterator[yaml.Node]:
        if depth > _DEEPEST:
            raise self.fault(f"is nested deeper than the limit of {_DEEPEST}")
        yield self.node
        for part in () if isinstance(self.node, yaml.ScalarNode) else self.node.value:
            for node in part if isinstance(part, tuple) else (part,):
                yield from Entry(self.path, node)._parts(depth + 1)
