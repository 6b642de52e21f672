"""Home Assistant's built-in sentences, with the names of one home."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import home_assistant_intents

from slu._apps.home_assistant.bare_names import without_bare_names
from slu._apps.home_assistant.connection import connected
from slu._apps.home_assistant.home import Entity, Home, Names, read_home
from slu._errors import SluError
from slu._grammar.names import tokenise
from slu._grammar.tree import Word
from slu._language.codes import closest_language
from slu._meaning import Value
from slu._templates.hassil_format import read_hassil
from slu._templates.library import Block, Entry, Template, Templates, ValueList
from slu._templates.yaml_file import Node

_SOURCE = "Home Assistant"
"""Not its address, so that a home that has moved still replaces its earlier import."""
_TELLING_DOMAIN = "telling domain"
"""In the context of a name that two kinds of thing share. "Turn off the door" must not unlock it."""

_log = logging.getLogger("slu")


def read_home_assistant(url: str, language: str | None = None, token: str | None = None) -> Templates:
    """In the home's own language, unless another is given. Without a token, the environment's is used."""
    with connected(url, token) as connection:
        home = read_home(connection)
    if not home.entities:
        _log.warning("%s: exposes nothing to Assist; see Settings > Voice assistants > Expose", url)
    return templates_of(home, language or home.language)


def templates_of(home: Home, language: str) -> Templates:
    code = closest_language(language, home_assistant_intents.get_languages())
    if not (data := code and home_assistant_intents.get_intents(code)):
        raise SluError(f"Home Assistant has no sentences in {language!r}; choose another with --language")
    source = read_hassil(Node.of({**data, "responses": None}, _SOURCE), _SOURCE)
    entries = {
        "name": _entity_entries(home.entities),
        "area": _place_entries(home.areas),
        "floor": _place_entries(home.floors),
    }
    lists = {**source.lists, **{name: ValueList(_SOURCE, tuple(each)) for name, each in entries.items()}}
    blocks = tuple(_telling_domains(without_bare_names(block, source.rules)) for block in source.blocks)
    return Templates((replace(source, blocks=blocks, lists=lists, is_import=True),), language)


def _telling_domains(block: Block) -> Block:
    return (
        block
        if "domain" in block.slots
        else replace(block, copies={**block.copies, _TELLING_DOMAIN: "domain"})
    )


def _entity_entries(entities: Sequence[Entity]) -> Iterator[Entry]:
    kinds = {(tokenise(name), entity.domain) for entity in entities for name in entity.names}
    domains = Counter(words for words, _ in kinds)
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
    """What each name of each thing stands for: the first that is the thing's alone.

    A shared name stands for itself, and Home Assistant decides, as it would have on hearing it.
    """
    owners = Counter(words for names in things for words in set(map(tokenise, names)))
    for names in things:
        own = [name for name in names if owners[tokenise(name)] == 1]
        yield {name: own[0] if name in own else name for name in names if tokenise(name)}
