"""The sentences in Home Assistant's configuration: its `conversation:` block and its sentence triggers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from slu._templates.folders import CONFIGURATION_FILE
from slu._templates.hassil_format import read_hassil
from slu._templates.library import Problems, Source
from slu._templates.limits import source_text
from slu._templates.yaml_file import Node, read_yaml

_TRIGGER_KEYS = ("triggers", "trigger")
"""An automation's key for its triggers, and the one that it had before 2024."""


def is_configuration(file: Node, path: Path) -> bool:
    """Whether this is `configuration.yaml`, a package, a list of automations or one automation."""
    if not isinstance(file.content, dict):
        return isinstance(file.content, list)
    domains = {_domain(key) for key in file.content}
    return path.name == CONFIGURATION_FILE or not domains.isdisjoint(
        ("conversation", "automation", *_TRIGGER_KEYS)
    )


def read_configuration(file: Node, path: Path) -> Source:
    """It follows `!include` and its relatives, but only to files within the configuration's folder."""
    reader = _Reader(path.resolve().parent)
    reader.read(file, path)
    source = read_hassil(
        Node({"intents": Node(reader.intents, file.place)}, file.place), str(path), reader.commands
    )
    return replace(source, problems=(*reader.problems, *source.problems))


def _domain(key: str) -> str:
    """A key may have a label after its domain, as in `automation kitchen:`."""
    return key.partition(" ")[0]


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.intents: dict[str, Node] = {}
        self.commands: list[Node] = []
        self.problems = Problems()
        self._folder = folder
        self._seen: set[Path] = set()

    def read(self, node: Node, path: Path) -> None:
        """Read a configuration, a package, an automation, a trigger, or a list of any of these."""
        for item, file in self._items(node, path):
            if not isinstance(item.content, dict) or item.get("enabled").value is False:
                continue
            if "conversation" in (item.get("trigger").value, item.get("platform").value):
                self.commands += item.get("command").items()
            for key, part in item.content.items():
                if key == "conversation":
                    self._read_conversation(part, file)
                elif key == "packages" and isinstance(part.content, dict):
                    self.read(Node(list(part.content.values()), part.place), file)
                elif _domain(key) in ("automation", "homeassistant", "packages", *_TRIGGER_KEYS):
                    self.read(part, file)

    def _read_conversation(self, node: Node, path: Path) -> None:
        for block, file in self._items(node, path):
            for intents, _ in self._items(block.get("intents"), file):
                for intent, body in intents.mapping("intents").items():
                    earlier = self.intents[intent].items() if intent in self.intents else []
                    self.intents[intent] = Node([*earlier, *body.items()], body.place)

    def _items(self, node: Node, path: Path) -> Iterator[tuple[Node, Path]]:
        """A node's items, with included files in place of their tags, each with the file that it is from."""
        for item in node.items():
            if not (item.tag or "").startswith("!include"):
                yield item, path
                continue
            target = path.parent / str(item.content)
            for file in sorted(target.rglob("[!.]*.yaml")) if target.is_dir() else [target]:
                if not file.resolve().is_relative_to(self._folder):
                    self.problems.append(f"{item.place}: left out {item.content}, which is in another folder")
                elif not file.is_file():
                    self.problems.append(f"{item.place}: left out {item.content}, which is missing")
                elif file.resolve() not in self._seen:
                    self._seen.add(file.resolve())
                    yield from self._items(read_yaml(source_text(file), str(file)), file)
