"""JSGF with this project's tags, with Rhasspy's, or with none. A public rule is an intent."""

import re
from collections.abc import Mapping
from pathlib import Path

from slu._errors import SluError
from slu._grammar.jsgf_syntax import Definition, Places, parse_definitions
from slu._grammar.meaning_checks import check_meanings
from slu._grammar.structure_checks import check_structure
from slu._grammar.tag_syntax import write_tag
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Grammar,
    IntentTag,
    Reference,
    SlotTag,
    Tagged,
    Word,
)
from slu._grammar.walking import rule_uses, rules_reached, walk
from slu._templates.library import Block, Source, Template
from slu._templates.limits import source_text
from slu._templates.patterns import rebuilt
from slu._templates.rhasspy_tags import TagLifter
from slu._templates.template_syntax import spaced

_TAG_OR_SKIPPED = re.compile(r'//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\{([^{}\n]*)\}')
_OWN_TAG = re.compile(r"\s*(intent|slot)\s*[-=:]")
_RHASSPY_TAG = re.compile(r"\s*[\w.-]+\s*([:!].*)?")
_ROOT = " "
"""No rule in a file can have this name."""


def read_jsgf_template(path: Path) -> Source:
    text, places = source_text(path), Places(str(path))
    has_own_tags = any(_OWN_TAG.match(found[1] or "") for found in _TAG_OR_SKIPPED.finditer(text))
    if not has_own_tags:
        text = _TAG_OR_SKIPPED.sub(lambda found: _as_slot_tag(found, places), text)
    definitions = parse_definitions(text, places)
    grammar, intents = _assembled(definitions, places)
    check_structure(grammar, places)
    if has_own_tags:
        check_meanings(grammar, places)
    rules = {each.rule: Template(_spaced(each.body), f"{path}:{each.line}") for each in definitions}
    lifter = TagLifter(rules, frozenset())
    lifted = rules if has_own_tags else {name: lifter.lifted(rule) for name, rule in rules.items()}
    blocks = (
        Block(intent, (Template(Reference(rule), rules[rule].place),)) for rule, intent in intents.items()
    )
    return Source(str(path), tuple(blocks), lifted, lifter.lists, shares_rules=False, may_recur=True)


def _as_slot_tag(found: re.Match[str], places: Places) -> str:
    if found[1] is None:
        return found[0]
    if not _RHASSPY_TAG.fullmatch(found[1]):
        problem = f"unknown tag {found[0][:60]}; write {{slot}} or {{slot:value}} after a value's words"
        raise places.error(found.string.count("\n", 0, found.start()) + 1, problem)
    return write_tag(SlotTag(found[1]))


def _assembled(definitions: list[Definition], places: Places) -> tuple[Grammar, dict[str, str | None]]:
    """One grammar of all the public rules, and the intent of each: None if its tags say."""
    rules: dict[str, Expression] = {}
    for definition in definitions:
        if rules.setdefault(definition.rule, definition.body) is not definition.body:
            raise places.error(
                definition.line, f"<{definition.rule}> is already defined; join the two with |"
            )
    intents: dict[str, str | None] = {}
    commands = []
    for public in (definition for definition in definitions if definition.is_public):
        intent = intents[public.rule] = None if _names_an_intent(public.rule, rules) else public.rule
        command = places.put(Reference(public.rule), public.line)
        commands.append(places.put(Tagged(command, (IntentTag(intent),) if intent else ()), public.line))
    if not commands:
        raise SluError(
            f"{places.file}: no rule is public; write 'public' before each rule for whole commands"
        )
    root = places.put(Alternatives(tuple(commands), (1.0,) * len(commands)), 1)
    return Grammar(rules | {_ROOT: root}, _ROOT), intents


def _names_an_intent(rule: str, rules: Mapping[str, Expression]) -> bool:
    uses = {name: used & rules.keys() for name, used in rule_uses(Grammar(rules, rule)).items()}
    parts = (part for name in {rule} | rules_reached(rule, uses) for part in walk(rules[name]))
    return any(isinstance(tag, IntentTag) for part in parts if isinstance(part, Tagged) for tag in part.tags)


def _spaced(expression: Expression) -> Expression:
    return (
        spaced(expression.spelling) if isinstance(expression, Word) else rebuilt(expression, _spaced) or NULL
    )
