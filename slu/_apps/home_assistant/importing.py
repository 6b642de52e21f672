"""Importing a home: Home Assistant's built-in sentences, with the home's names and sentence triggers."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import home_assistant_intents

from slu._apps.home_assistant.checking import HomeMatcher, checked
from slu._apps.home_assistant.connection import Connection, RefusalError, connected, environment_token
from slu._apps.home_assistant.home import Entity, Home, Names, read_home
from slu._apps.home_assistant.origin import Origin
from slu._errors import SluError
from slu._grammar.names import tokenise
from slu._grammar.tree import Alternatives, Expression, Option, Reference, Word
from slu._grammar.walking import children
from slu._language.codes import closest_language
from slu._meaning import Value, value_key
from slu._templates.hassil_format import read_hassil
from slu._templates.library import Block, Entry, Source, Template, Templates, ValueList
from slu._templates.patterns import list_use
from slu._templates.resolving import resolve
from slu._templates.yaml_file import Node

_SOURCE = "Home Assistant"
"""The import is not named after its address, so that a home that has moved still replaces its last one."""
_TELLING_DOMAIN = "telling domain"
"""A context key for a name that two kinds of device share, so that "turn off the door" cannot unlock it."""

_CALLED_BY_NAME = {"scene", "script"}
"""Scenes and scripts have names such as "good night", which are commands by themselves."""

_DOOR_CONFIDENCE = 0.9
"""What a command needs if it lets somebody into the house."""
_DOORS = ("door", "garage", "gate")  # Device classes of covers.
_OPENING_INTENTS = {"lock": ("HassTurnOff",), "cover": ("HassTurnOn", "HassSetPosition")}

_log = logging.getLogger("slu")


def read_home_assistant(url: str, language: str | None = None, token: str | None = None) -> Templates:
    """In the home's own language, unless another is given. Without a token, the environment's is used."""
    token = environment_token() if token is None else token
    with connected(url, token) as connection:
        return import_home(connection, read_home(connection), language, Origin.of(url, token))


def import_home(connection: Connection, home: Home, language: str | None, origin: Origin) -> Templates:
    """The sentences that this home understands, with its names. It logs what it leaves out, and why."""
    language = language or home.language
    code = closest_language(language, home_assistant_intents.get_languages())
    if not (data := code and home_assistant_intents.get_intents(code)):
        raise SluError(f"Home Assistant has no sentences in {language!r}; choose another with --language")
    whole = _source_of(data, home)
    source = replace(whole, blocks=tuple(_without_bare_names(block, whole) for block in whole.blocks))
    left_out = {
        "a name said alone, which is no request": _shortened(whole, source),
        **_unusable(source, home),
    }
    ours = {
        text for intent in data["intents"].values() for block in intent["data"] for text in block["sentences"]
    }
    try:
        understood = checked(Templates((source,), language), ours, HomeMatcher(connection, home, language))
    except RefusalError as error:
        _log.warning("%s, so the sentences were not checked against it", error)
    else:
        left_out["wordings that this version does not understand"] = _shortened(source, understood)
        source = understood
    if not home.entities:
        _log.warning("%s: exposes nothing to Assist; see Settings > Voice assistants > Expose", _SOURCE)
    for reason, names in left_out.items():
        if names:
            _log.warning("%s: left out %s: %s", _SOURCE, reason, ", ".join(names))
    source = replace(source, origin=origin.stored(home), min_confidence=_door_thresholds(home.entities))
    return Templates((source,), language)


def _source_of(data: Mapping[str, Any], home: Home) -> Source:
    # Custom sentences that were written for versions before 2026 use these rules.
    article = "[<the>] " if "the" in data["expansion_rules"] else ""
    rules = {name: f"{article}{{{name}}}" for name in ("name", "area", "floor")} | data["expansion_rules"]
    file = Node.of({**data, "expansion_rules": rules, "responses": None}, _SOURCE)
    source = read_hassil(file, _SOURCE, [Node.of(trigger, _SOURCE) for trigger in home.triggers])
    entries = {
        "name": _entity_entries(home.entities),
        "area": _place_entries(home.areas),
        "floor": _place_entries(home.floors),
    }
    lists = {**source.lists, **{name: ValueList(_SOURCE, tuple(each)) for name, each in entries.items()}}
    return replace(source, blocks=tuple(map(_telling_domains, source.blocks)), lists=lists, is_import=True)


def _door_thresholds(entities: Sequence[Entity]) -> dict[str, float]:
    """Lights and blinds use the same intents as doors, so each threshold names a device or a device class.

    A cover without a device class may be a door, and is treated as one.
    """
    domains, commands = _domains_by_name(entities), []
    for entity in entities:
        if entity.domain == "cover" and entity.device_class not in (*_DOORS, None):
            continue
        for intent in _OPENING_INTENTS.get(entity.domain, ()):
            for name in entity.names:
                telling = f", domain: {entity.domain}" if domains[tokenise(name)] > 1 else ""
                commands.append(f"{intent}(name: {value_key(name)}{telling})")
            if entity.domain == "lock":
                commands.append(f"{intent}(domain: lock)")
            elif entity.device_class:
                commands.append(f"{intent}(device_class: {entity.device_class})")
    return dict.fromkeys(commands, _DOOR_CONFIDENCE)


def _domains_by_name(entities: Sequence[Entity]) -> Counter[tuple[str, ...]]:
    """How many kinds of device answer to the words of each name."""
    kinds = {(tokenise(name), entity.domain) for entity in entities for name in entity.names}
    return Counter(words for words, _ in kinds)


def _shortened(before: Source, after: Source) -> list[str]:
    """The intents that have lost sentences."""
    pairs = zip(before.blocks, after.blocks, strict=True)
    return sorted({str(old.intent) for old, new in pairs if len(new.sentences) < len(old.sentences)})


def _unusable(source: Source, home: Home) -> dict[str, list[str]]:
    learned = resolve(Templates((source,)), ()).sentences
    return {
        "commands for kinds of device that are not exposed": sorted(
            {str(each.intent) for each in source.blocks} - learned.keys()
        ),
        "entities with no name that can be spoken": [
            each.identifier for each in home.entities if not any(map(tokenise, each.names))
        ],
        "sentences that cannot be read": [
            problem.removeprefix(f"{_SOURCE}: ") for problem in source.problems
        ],
    }


def _telling_domains(block: Block) -> Block:
    return (
        block
        if "domain" in block.slots
        else replace(block, copies={**block.copies, _TELLING_DOMAIN: "domain"})
    )


def _entity_entries(entities: Sequence[Entity]) -> Iterator[Entry]:
    domains = _domains_by_name(entities)
    for entity, values in zip(entities, _values([each.names for each in entities]), strict=True):
        context: dict[str, Value] = {"domain": entity.domain}
        context |= {"device_class": entity.device_class} if entity.device_class else {}
        for name, value in values.items():
            telling = {_TELLING_DOMAIN: entity.domain} if domains[tokenise(name)] > 1 else {}
            yield Entry(Template(Word(name), _SOURCE), value, context | telling)


def _place_entries(places: Sequence[Names]) -> Iterator[Entry]:
    for values in _values(places):
        yield from (Entry(Template(Word(name), _SOURCE), value) for name, value in values.items())


def _values(things: Sequence[Names]) -> Iterator[Mapping[str, str]]:
    """Give the value of each name of each thing, which is the first name that no other thing shares.

    A shared name is its own value, so that Home Assistant decides which thing is meant.
    """
    owners = Counter(words for names in things for words in set(map(tokenise, names)))
    for names in things:
        own = [name for name in names if owners[tokenise(name)] == 1]
        yield {name: own[0] if name in own else name for name in names if tokenise(name)}


def _without_bare_names(block: Block, source: Source) -> Block:
    """Without the sentences that can be a name alone, because to mention the lamp is not to ask for it."""
    if (domains := block.requires.get("domain")) and _CALLED_BY_NAME.issuperset(domains):
        return block
    in_scope = {**source.rules, **block.rules}

    def may_be_bare(part: Expression, passed: frozenset[str] = frozenset()) -> bool:
        if use := list_use(part):
            return use[0] in ("name", "area", "floor")
        match part:
            case Word(text):
                return not tokenise(text)
            case Reference(rule):
                return (
                    rule in in_scope
                    and rule not in passed
                    and may_be_bare(in_scope[rule].pattern, passed | {rule})
                )
        inner = (may_be_bare(item, passed) for item in children(part))
        return isinstance(part, Option) or (any(inner) if isinstance(part, Alternatives) else all(inner))

    return replace(block, sentences=tuple(each for each in block.sentences if not may_be_bare(each.pattern)))
