"""Reading a written sentence with hassil, as a Home Assistant with a model's templates would read it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import hassil
from hassil.errors import HassilError
from hassil.parser import ParseError
from hassil.util import remove_punctuation

from slu._grammar.tree import Alternatives, Expression, Reference, Sequence, Tagged, Word
from slu._meaning import Meaning
from slu._templates.library import Block, Entry, Template, Templates, ValueList
from slu._templates.patterns import list_use
from slu._templates.resolved import SATELLITE_CONTEXT

_SYNTAX = re.compile(r"[()\[\]{}<>|;\\]")
_FRACTIONS = {0: None, 1: "halves"}


@dataclass(frozen=True)
class Match:
    """What Home Assistant makes of a sentence."""

    intent: str | None
    """None for a sentence trigger."""
    said: Mapping[str, Any]
    """The slots whose values are in the sentence."""
    fixed: Mapping[str, Any]
    template: str = ""
    is_custom: bool = False
    """Whether the home's owner wrote the template, as a custom sentence or a trigger."""

    def agrees_with(self, meaning: Meaning) -> bool:
        """Versions of Home Assistant differ in the fixed slots that they add, and in naming the domain."""
        if self.intent is None:
            return self.template.split() == meaning.intent.split()
        found = {**self.fixed, **self.said}
        wanted = {slot: value for slot, value in meaning.slots.items() if value is not None}
        return (
            self.intent == meaning.intent
            and self.said.keys() <= meaning.slots.keys()
            and wanted.keys() <= {*found, "domain"}
            and all(
                _comparable(found.get(slot, value)) == _comparable(value) for slot, value in wanted.items()
            )
        )


def _comparable(value: object) -> object:
    return " ".join(value.casefold().split()) if isinstance(value, str) else value


class HassilMatcher:
    """It writes the templates back in hassil's syntax, so it serves those of any format."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._list_names: dict[str, str] = {}
        """Ours may hold characters that hassil's cannot."""
        self._lists: dict[str, dict[str, Any]] = {}
        intents: dict[str, dict[str, list[Any]]] = {}
        rules: dict[str, str] = {}
        for source in templates.sources:
            rules |= self._rules(source.rules)
            for name, values in source.lists.items():
                self._add_list(self._lists, name, values)
            for block in (block for block in source.blocks if block.intent):
                intents.setdefault(str(block.intent), {"data": []})["data"].append(self._block(block))
        empty: dict[str, Any] = {name: {"values": []} for name in self._list_names.values()}
        data = {"intents": intents, "lists": empty | self._lists, "expansion_rules": rules}
        self._data = data | {"language": templates.language or "en"}
        self._intents: hassil.Intents | None = None

    def match(self, sentence: str) -> Match | None:
        try:
            self._intents = self._intents or hassil.Intents.from_dict(self._data)
            context = {SATELLITE_CONTEXT: {"value": "", "text": ""}}
            found = hassil.recognize_best(
                sentence, self._intents, intent_context=context, best_slot_name="name"
            )
        except (HassilError, ParseError, AssertionError, RecursionError):
            return None  # Templates of other formats may hold what hassil cannot match, such as recursion.
        if found is None:
            return None
        said = {slot: entity.value for slot, entity in found.entities.items() if entity.text}
        fixed = {slot: entity.value for slot, entity in found.entities.items() if not entity.text}
        return Match(found.intent.name, said, fixed)

    def _block(self, block: Block) -> dict[str, Any]:
        lists: dict[str, dict[str, Any]] = {}
        for name, values in block.lists.items():
            self._add_list(lists, name, values)
        return {
            "sentences": [self._text(sentence.pattern) for sentence in block.sentences],
            "slots": dict(block.slots),
            "requires_context": {key: list(values) or None for key, values in block.requires.items()},
            "excludes_context": {key: list(values) for key, values in block.excludes.items()},
            "expansion_rules": self._rules(block.rules),
            "lists": lists,
        }

    def _rules(self, rules: Mapping[str, Template]) -> dict[str, str]:
        return {name: self._text(rule.pattern) for name, rule in rules.items()}

    def _add_list(self, lists: dict[str, dict[str, Any]], name: str, values: ValueList) -> None:
        own = lists.setdefault(self._list_name(name), {})
        if values.is_wildcard:
            own["wildcard"] = True
        elif values.ranges:
            numbers = values.ranges[0]
            own["range"] = {"from": numbers.low, "to": numbers.high, "step": max(numbers.step, 1)}
            own["range"]["multiplier"] = numbers.multiplier
            own["range"]["fractions"] = _FRACTIONS.get(len(numbers.fractions), "tenths")
        else:
            own.setdefault("values", []).extend(map(self._value, values.entries))

    def _value(self, entry: Entry) -> dict[str, Any]:
        said = entry.said.pattern
        text = self._text(Word(remove_punctuation(said.spelling)) if isinstance(said, Word) else said)
        return {"in": text.strip(), "out": entry.value, "context": dict(entry.context)}

    def _list_name(self, name: str) -> str:
        return self._list_names.setdefault(name, f"list{len(self._list_names)}")

    def _text(self, pattern: Expression) -> str:
        if use := list_use(pattern):
            return f"{{{self._list_name(use[0])}:{use[1] or '@unused'}}}"
        match pattern:
            case Word(text):
                return _SYNTAX.sub(r"\\\g<0>", text)
            case Reference(rule):
                return f"<{rule}>"
            case Sequence(items):
                return "".join(map(self._text, items)) or " "
            case Alternatives(items):
                return f"({'|'.join(map(self._text, items))})"
            case Tagged(item):
                return self._text(item)
        return f"[{self._text(pattern.item)}]"
