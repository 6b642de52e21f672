"""Picovoice Rhino's context files."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import TypeVar

from slu._grammar.numbers import NumberRange
from slu._grammar.tree import Word
from slu._templates.library import Block, Entry, Problems, Source, Template, ValueList
from slu._templates.patterns import choice
from slu._templates.template_syntax import RHINO, parse_template
from slu._templates.yaml_file import Node

T = TypeVar("T")


def read_rhino(file: Node, name: str) -> Source:
    context = file.get("context")
    context.mapping("the context", ("expressions", "slots", "macros"))
    problems = Problems()

    def each(read: Callable[[Node], T], listed: Node) -> tuple[T, ...]:
        found = []
        for item in listed.items():
            with problems.noted():
                found.append(read(item))
        return tuple(found)

    intents, kinds = (context.get(key).mapping(key) for key in ("expressions", "slots"))
    blocks = tuple(Block(intent, each(_template, body)) for intent, body in intents.items())
    lists = _built_in(context.place) | {
        kind: ValueList(body.place, each(_entry, body)) for kind, body in kinds.items()
    }
    macros = {
        macro: Template(choice(template.pattern for template in templates), body.place)
        for macro, body in context.get("macros").mapping("macros").items()
        if (templates := each(_template, body))
    }
    return Source(name, blocks, macros, lists, shares_rules=False, problems=tuple(problems))


def _template(node: Node) -> Template:
    return Template(parse_template(RHINO, node.text("an expression"), node.place), node.place)


def _entry(node: Node) -> Entry:
    text = node.text("a slot's value").strip()
    return Entry(Template(Word(text), node.place), text)


def _built_in(place: str) -> dict[str, ValueList]:
    letters = tuple(Entry(Template(Word(f"{letter}."), place), letter) for letter in ascii_lowercase)
    ranges = {
        "pv.Percent": NumberRange(0, 100),
        "pv.SingleDigitInteger": NumberRange(0, 9),
        "pv.TwoDigitInteger": NumberRange(0, 99),
        "pv.SingleDigitOrdinal": NumberRange(1, 9, ordinal=True),
        "pv.TwoDigitOrdinal": NumberRange(1, 99, ordinal=True),
    }
    return {kind: ValueList(place, ranges=(numbers,)) for kind, numbers in ranges.items()} | {
        "pv.Alphabetic": ValueList(place, letters),
        "pv.Alphanumeric": ValueList(place, letters, (NumberRange(0, 9),)),
    }
