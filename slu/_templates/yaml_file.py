"""YAML as plain data that knows its lines, with `on`, `no` and `7:00` left as the text that they are."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import yaml

from slu._errors import SluError
from slu._meaning import Value, frozen
from slu._templates.limits import MAX_BRACKETS, MAX_YAML_ITEMS

_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})(\.[0-9]{1,18})?")
_PASTED_SPACES = re.compile(r"(?:^|(?<=[:-]))[ \xa0]+", re.MULTILINE)
_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "null": None, "~": None, "": None}


@dataclass(frozen=True)
class Node:
    """A mapping, a list or a scalar. Asking for what it is not gives an error with its place."""

    content: "dict[str, Node] | list[Node] | str"
    place: str
    value: Value = None
    """What a scalar means where it need not be text."""
    size: int = 1
    tag: str | None = None
    """Such as `!include` or `!secret`. It is an error only if the node's content is needed."""

    @classmethod
    def of(cls, data: Any, place: str) -> "Node":
        """From data that was JSON."""
        if isinstance(data, dict):
            return cls({key: cls.of(item, place) for key, item in data.items()}, place)
        if isinstance(data, list):
            return cls([cls.of(item, place) for item in data], place)
        return cls(str(data), place, data)

    @property
    def is_empty(self) -> bool:
        return isinstance(self.content, str) and self.value is None

    def error(self, problem: str) -> SluError:
        return SluError(f"{self.place}: {problem}")

    def mapping(self, what: str, keys: tuple[str, ...] = ()) -> "dict[str, Node]":
        """A key that looks like a slip for one of `keys` is refused, since its part would be lost."""
        self._check_tag()
        if not isinstance(self.content, dict):
            if self.is_empty:
                return {}
            raise self.error(f"{what} must be a mapping, with lines such as 'name: ...'")
        for key, item in self.content.items() if keys else ():
            if key not in keys and (near := get_close_matches(key.lower(), keys, n=1, cutoff=0.8)):
                raise item.error(f"unknown key {key!r} in {what}; did you mean {near[0]!r}?")
        return self.content

    def get(self, key: str) -> "Node":
        found = self.content.get(key) if isinstance(self.content, dict) else None
        return found or Node("", self.place)

    def items(self) -> "list[Node]":
        """A list's items. Anything else is a list of one."""
        return self.content if isinstance(self.content, list) else [] if self.is_empty else [self]

    def text(self, what: str) -> str:
        self._check_tag()
        if not isinstance(self.content, str):
            raise self.error(
                f"{what} must be text; put quotes around it if it has ': ' or starts with [ or {{"
            )
        if not self.content.strip():
            raise self.error(f"{what} is missing")
        return self.content

    def number(self, what: str, default: float | None = None) -> float:
        if self.is_empty and default is not None:
            return default
        text = self.text(what).strip()
        if not _NUMBER.fullmatch(text):
            raise self.error(f"{what} must be a number such as 10 or 0.5, not {text[:40]!r}")
        return _number(text)

    def slot_value(self) -> Value:
        return frozen(self._plain())

    def _check_tag(self) -> None:
        if self.tag:
            raise self.error(f"the tag {self.tag} is not supported here; write its content instead")

    def _plain(self) -> Any:
        self._check_tag()
        if isinstance(self.content, dict):
            return {key: item._plain() for key, item in self.content.items()}
        return [item._plain() for item in self.content] if isinstance(self.content, list) else self.value


def read_yaml(text: str, name: str) -> Node:
    try:
        return _Composer(yaml.parse(with_plain_spaces(text), yaml.SafeLoader), name).document()
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark.line if error.problem_mark else 0) + 1
        start = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        advice = "indent with spaces, and put quotes around a template that starts with [ or {"
        raise SluError(f"{name}:{line}: not valid YAML: {error.problem}{start}; {advice}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SluError(f"{name}:{line}: not valid YAML: {error.reason}") from None


def with_plain_spaces(text: str) -> str:
    """YAML that was copied from a web page may have no-break spaces in its indents, or after `:` and `-`."""
    return _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)


def _number(text: str) -> float:
    number = float(text) if "." in text else int(text)
    return math.floor(number) if number == math.floor(number) else number


class _Composer:
    """PyYAML's own composer has no limit on depth or on aliases, and its constructor drops the lines."""

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self._events, self._name = events, name
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        nodes = (self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent))
        first, *others = [node for node in nodes if not node.is_empty] or [Node("", f"{self._name}:1")]
        if others:
            raise others[0].error("a second YAML document starts here; give it a file of its own")
        return first

    def _node(self, event: Any, depth: int) -> Node:
        place = f"{self._name}:{event.start_mark.line + 1}"
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise SluError(f"{place}: *{event.anchor} names no finished anchor before it")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, place)
        elif depth >= MAX_BRACKETS:
            raise SluError(f"{place}: nests more than {MAX_BRACKETS} deep")
        else:
            items, size = [], 1
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                items.append(self._node(inner, depth + 1))
                if (size := size + items[-1].size) > MAX_YAML_ITEMS:
                    raise SluError(f"{place}: has more than {MAX_YAML_ITEMS:,} items, counting its aliases")
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Node(items if is_list else self._paired(items), place, size=size)
        if event.tag and not event.tag.endswith(":str"):
            node = replace(node, tag=event.tag)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any, place: str) -> Node:
        text, is_plain = event.value, event.implicit[0]
        if re.search("[\ud800-\udfff]", text):
            raise SluError(f"{place}: has an escape for half a character; type the character itself")
        if is_plain and _NUMBER.fullmatch(text):
            return Node(text, place, _number(text))
        value = _CONSTANTS.get(text.lower(), text) if is_plain else text
        return Node(text, place, value, size=1 + len(text) // 20)

    def _paired(self, items: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, item in zip(items[::2], items[1::2], strict=True):
            name = key.text("a name")
            if name == "<<":
                for other in item.items():
                    merged = other.mapping("what << merges") | merged
            elif name in own:
                raise key.error(f"{name!r} is given twice, and YAML would keep only the last; join the two")
            else:
                own[name] = item
        return merged | own
