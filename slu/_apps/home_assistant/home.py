"""The names that a home answers to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from slu._apps.home_assistant.connection import Connection

Names = tuple[str, ...]
"""A name, then its aliases."""


@dataclass(frozen=True)
class Entity:
    names: Names
    domain: str
    device_class: str | None = None


@dataclass(frozen=True)
class Home:
    language: str
    entities: tuple[Entity, ...]
    areas: tuple[Names, ...] = ()
    floors: tuple[Names, ...] = ()


def read_home(connection: Connection) -> Home:
    language = str(connection.ask("get_config")["language"])
    areas, floors = (
        tuple(_names([place["name"], *place["aliases"]]) for place in connection.ask(command))
        for command in ("config/area_registry/list", "config/floor_registry/list")
    )
    return Home(language, _exposed_entities(connection), areas, floors)


def _exposed_entities(connection: Connection) -> tuple[Entity, ...]:
    exposed = connection.ask("homeassistant/expose_entity/list")["exposed_entities"]
    states = {state["entity_id"]: state["attributes"] for state in connection.ask("get_states")}
    wanted = sorted(entity for entity, to in exposed.items() if to.get("conversation") and entity in states)
    entries = connection.ask("config/entity_registry/get_entries", entity_ids=wanted)
    devices = {device["id"]: device for device in connection.ask("config/device_registry/list")}
    # Newer versions list an entity's own name among its aliases, as null, and let the user take it out.
    lists_own_name = any(None in entry["aliases"] for entry in entries.values() if entry)
    entities = []
    for entity in wanted:
        domain, _, identifier = entity.partition(".")
        name = states[entity].get("friendly_name") or identifier.replace("_", " ")
        entry = entries.get(entity) or {"aliases": [None]}
        if "next_name_part" in entry:
            name = _full_name(entry, devices)
        is_known_by_name = None in entry["aliases"] or not (lists_own_name or "next_name_part" in entry)
        names = _names([name if is_known_by_name else None, *entry["aliases"]])
        entities.append(Entity(names, domain, str(states[entity].get("device_class") or "") or None))
    return tuple(entities)


def _full_name(entry: dict[str, Any], devices: dict[str, Any]) -> str:
    """Its devices' names and its own, as Assist joins them. The friendly name may have other parts."""
    parts, owner = [entry["name"] or entry["original_name"]], entry
    for link in ("device", "parent_device"):
        if owner.get("next_name_part") == link and (owner := devices.get(owner[f"{link}_id"], {})):
            parts.insert(0, owner.get("name_by_user") or owner["name"])
    return " ".join(filter(None, parts))


def _names(names: Iterable[object]) -> Names:
    texts = (str(name).encode(errors="replace").decode() for name in names if name is not None)
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
