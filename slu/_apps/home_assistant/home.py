"""What a running Home Assistant answers to: its names and its sentence triggers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from slu._apps.home_assistant.connection import Connection, RefusalError

Names = tuple[str, ...]
"""A name, then its aliases."""


@dataclass(frozen=True)
class Entity:
    identifier: str
    names: Names
    device_class: str | None = None

    @property
    def domain(self) -> str:
        return self.identifier.partition(".")[0]


@dataclass(frozen=True)
class Home:
    language: str
    entities: tuple[Entity, ...]
    areas: tuple[Names, ...] = ()
    floors: tuple[Names, ...] = ()
    triggers: tuple[str, ...] = ()
    """The sentences that start its automations."""
    version: str = ""
    device_in_an_area: str | None = field(default=None, repr=False)
    """It stands in for the satellite when a sentence such as "lights on" is checked."""


def read_home(connection: Connection) -> Home:
    config = connection.ask("get_config")
    devices = {device["id"]: device for device in connection.ask("config/device_registry/list")}
    areas, floors = (
        tuple(_names([place["name"], *place["aliases"]]) for place in connection.ask(command))
        for command in ("config/area_registry/list", "config/floor_registry/list")
    )
    entities = _exposed_entities(connection, devices)
    placed = next((key for key, device in devices.items() if device.get("area_id")), None)
    version = str(config.get("version", ""))
    return Home(str(config["language"]), entities, areas, floors, _triggers(connection), version, placed)


def _triggers(connection: Connection) -> Names:
    try:
        return _names(sorted(connection.ask("conversation/sentences/list")["trigger_sentences"]))
    except RefusalError:  # Older versions lack the command.
        return ()


def _exposed_entities(connection: Connection, devices: dict[str, Any]) -> tuple[Entity, ...]:
    exposed = connection.ask("homeassistant/expose_entity/list")["exposed_entities"]
    states = {state["entity_id"]: state["attributes"] for state in connection.ask("get_states")}
    wanted = sorted(entity for entity, to in exposed.items() if to.get("conversation") and entity in states)
    entries = connection.ask("config/entity_registry/get_entries", entity_ids=wanted)
    # Newer versions list an entity's own name among its aliases, as null, and let the user take it out.
    lists_own_name = any(None in entry["aliases"] for entry in entries.values() if entry)
    entities = []
    for entity in wanted:
        name = states[entity].get("friendly_name") or entity.partition(".")[2].replace("_", " ")
        entry = entries.get(entity) or {"aliases": [None]}
        if "next_name_part" in entry:
            name = _full_name(entry, devices)
        is_known_by_name = None in entry["aliases"] or not (lists_own_name or "next_name_part" in entry)
        names = _names([name if is_known_by_name else None, *entry["aliases"]])
        entities.append(Entity(entity, names, str(states[entity].get("device_class") or "") or None))
    return tuple(entities)


def _full_name(entry: dict[str, Any], devices: dict[str, Any]) -> str:
    """Its devices' names and its own, as Assist joins them. The friendly name may have other parts."""
    parts, owner = [entry["original_name"] if entry["name"] is None else entry["name"]], entry
    for link in ("device", "parent_device"):
        if owner.get("next_name_part") == link and (owner := devices.get(owner[f"{link}_id"], {})):
            parts.insert(0, owner.get("name_by_user") or owner["name"])
    return " ".join(filter(None, parts))


def _names(names: Iterable[object]) -> Names:
    texts = (str(name).encode(errors="replace").decode() for name in names if name is not None)
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
