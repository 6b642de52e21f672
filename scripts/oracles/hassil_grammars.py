"""Random sentence files of Home Assistant, with hassil as their oracle."""

import random
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import hassil
import yaml
from hassil.expression import Alternative, Expression, Group, Permutation

from oracles.comparing import SAMPLES, Learned, described, disagreements
from slu._grammar.numbers import number_words

_SLOTS = ("a", "b", "c")
_KINDS = ("lamp", "fan", "lock")
_OUTPUTS: tuple[object, ...] = ("Some Text", "7", 7, 0, 2.5, True, False, ["x", "y"], {"k": 1})
_NO_NUMBER_BEFORE = "(?<!zero|.one|.two|hree|four|five|.six|even|ight|nine|.ten|elve|teen)"
_OUR_OWN_NUMBERS = re.compile(rf"half|\boh\b|nought|point zero|{_NO_NUMBER_BEFORE} point")
"""Ways of saying a number that we know and hassil does not. Home Assistant gets them in digits."""


class _Writer:
    """No word begins another, because hassil also matches a sentence whose spaces are missing."""

    def __init__(self, chance: random.Random) -> None:
        self._chance, self._numbers = chance, count()
        self._rules: dict[str, str] = {}
        self._lists = {
            "things": self._values(has_context=True),
            "plain": self._values(),
            "level": self._range(),
        }

    def files(self) -> list[dict[str, Any]]:
        """The second file adds sentences and values to the first, as a custom sentence file does."""
        for name in ("first", "second"):
            self._rules[name] = self._template(1)
        intents = {
            name: {"data": [self._block() for _ in range(self._chance.randint(1, 2))]} for name in "XY"
        }
        return [
            {"language": "en", "intents": intents, "lists": self._lists, "expansion_rules": self._rules},
            {
                "language": "en",
                "intents": {"Y": {"data": [self._block()]}},
                "lists": {"plain": self._values()},
            },
        ]

    def _block(self) -> dict[str, Any]:
        pick = self._chance.choice
        block: dict[str, Any] = {
            "sentences": [f"{self._word()} {self._template(2)}" for _ in range(pick([1, 2]))]
        }
        extras: dict[str, Callable[[], object]] = {
            "slots": lambda: {pick([*_SLOTS, "kind"]): pick(_OUTPUTS)},
            "requires_context": lambda: pick(
                [
                    {"kind": pick(_KINDS)},
                    {"kind": list(_KINDS[:2])},
                    {"kind": {"value": pick(_KINDS), "slot": pick([True, "c"])}},
                    {"area": {"slot": True}},
                ]
            ),
            "excludes_context": lambda: {"kind": pick([pick(_KINDS), list(_KINDS[1:])])},
            "expansion_rules": lambda: {"first": f"({self._word()}|{self._word()})"},
            "lists": lambda: {"plain": self._values()},
        }
        return block | {key: make() for key, make in extras.items() if self._chance.random() < 0.25}

    def _template(self, depth: int) -> str:
        return " ".join(self._part(depth) for _ in range(self._chance.randint(1, 2 + (depth == 2))))

    def _part(self, depth: int) -> str:
        pick = self._chance.choice
        parts: list[Callable[[], str]] = [
            self._word,
            lambda: self._word() + pick(["[s]", "(x|y)"]),
            lambda: f"{{{pick(list(self._lists))}{pick(['', ':@heard', *(f':{slot}' for slot in _SLOTS)])}}}",
            lambda: f"{self._word()} {{{pick(['1..4', '10..30,10'])}:{pick(_SLOTS)}}} {self._word()}",
            lambda: f"<{pick(list(self._rules))}>" if self._rules else self._word(),
        ]
        groups = [
            lambda: f"[{self._template(depth - 1)}]",
            lambda: f"({self._template(depth - 1)}|{self._template(depth - 1)})",
            lambda: f"({self._part(0)};{self._part(0)})",
        ]
        return pick(parts + groups * (depth > 0))()

    def _word(self) -> str:
        number = next(self._numbers)
        return "q" + "".join("bcdfghjklm"[int(digit)] for digit in f"{number:03}")

    def _values(self, has_context: bool = False) -> dict[str, Any]:
        pick = self._chance.choice
        values: list[object] = [self._word(), f"{self._word()}[s]"]
        for kind in _KINDS:
            value: dict[str, Any] = {
                "in": pick([self._word(), f"({self._word()}|{self._word()} {self._word()})"])
            }
            value |= {"out": pick(_OUTPUTS)} if self._chance.random() < 0.7 else {}
            values.append(value | ({"context": {"kind": kind}} if has_context else {}))
        return {"values": values}

    def _range(self) -> dict[str, Any]:
        low = self._chance.randint(0, 9)
        extra: Any = self._chance.choice(
            [{}, {"step": 3}, {"fractions": "halves"}, {"multiplier": -1}, {"multiplier": 0.5}]
        )
        return {"range": {"from": low, "to": low + self._chance.randint(0, 9), **extra}}


def _sample(
    part: Expression, intents: hassil.Intents, block: hassil.IntentData, chance: random.Random
) -> str:
    """A random sentence from hassil's own reading of a template, whatever its context."""
    if isinstance(part, hassil.TextChunk):
        return part.text
    if isinstance(part, hassil.RuleReference):
        rule = {**intents.expansion_rules, **block.expansion_rules}[part.rule_name]
        return _sample(rule.expression, intents, block, chance)
    if isinstance(part, Group):
        items = [chance.choice(part.items)] if isinstance(part, Alternative) else list(part.items)
        items = chance.sample(items, len(items)) if isinstance(part, Permutation) else items
        return "".join(_sample(item, intents, block, chance) for item in items)
    assert isinstance(part, hassil.ListReference)
    values = {**intents.slot_lists, **block.slot_lists}.get(part.list_name)
    if isinstance(values, hassil.TextSlotList):
        return _sample(chance.choice(values.values).text_in, intents, block, chance)
    if isinstance(values, hassil.RangeSlotList):
        numbers = list(values.get_numbers())
    else:
        low, high, step = part.get_inline_range() or (0, 0, 1)
        numbers = list(range(low, high + 1, step))
    return " ".join(number_words(chance.choice([numbers[-1], chance.choice(numbers)]))[0])


def _plain(value: object) -> object:
    """hassil gives 3.0 for digits and 3 for words. The satellite's area is null in our meanings."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return None if value == "satellite" else value.strip() if isinstance(value, str) else value


def check(seed: int, folder: Path) -> tuple[int, list[str]]:
    chance = random.Random(seed)
    paths = [folder / "a.yaml", folder / "b.yaml"]
    for path, content in zip(paths, _Writer(chance).files(), strict=True):
        path.write_text(yaml.safe_dump(content), encoding="utf-8")
    intents = hassil.Intents.from_files(paths)

    def oracle(sentence: str) -> set[str]:
        results = hassil.recognize_all(sentence, intents, intent_context={"area": "satellite"})
        return {
            described(each.intent.name, {k: _plain(v.value) for k, v in each.entities.items()})
            for each in results
        }

    blocks = chance.choices(
        [block for intent in intents.intents.values() for block in intent.data], k=SAMPLES
    )
    sentences = [
        _sample(chance.choice(block.sentences).expression, intents, block, chance) for block in blocks
    ]
    return disagreements(Learned(folder), oracle, sentences, chance, skipping=_OUR_OWN_NUMBERS)
