"""Assembling a grammar from what an online learner knows."""

from collections.abc import Iterable, Mapping

from slu._grammar.names import safe_rule_name
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Grammar,
    IntentTag,
    Reference,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._research.referents import Referent, value_of

Weighted = list[tuple[Expression, float]]

_ROOT = "command"


def spelled(unit: str) -> Expression:
    words = tuple(map(Word, unit.split(" ")))
    return words[0] if len(words) == 1 else Sequence(words)


def one_of(choices: Weighted) -> Expression:
    """Alternatives, the likeliest first."""
    items, weights = zip(*sorted(choices, key=lambda choice: -choice[1]), strict=True)
    return items[0] if len(items) == 1 else Alternatives(items, weights)


def morpheme(unit: str, referent: Referent) -> Expression:
    return Tagged(spelled(unit), (ValueTag(value_of(referent)),))


def filling(item: Expression, slots: Iterable[str]) -> Expression:
    return Tagged(item, tuple(map(SlotTag, slots)))


def constant(slot: str, referent: Referent) -> Expression:
    return Tagged(NULL, (ValueTag(value_of(referent)), SlotTag(slot)))


class Rules:
    """A grammar's rules, under names that are readable and distinct."""

    def __init__(self) -> None:
        self._rules: dict[str, Expression] = {_ROOT: NULL}

    def add(self, name: str, expression: Expression) -> Reference:
        stem = name = safe_rule_name(name)
        copies = 1
        while name in self._rules:
            copies += 1
            name = f"{stem}_{copies}"
        self._rules[name] = expression
        return Reference(name)

    def grammar(self, by_intent: Mapping[str, Weighted]) -> Grammar | None:
        """One rule for each intent's constructions, and the public rule over them."""
        if not by_intent:
            return None
        intents: Weighted = [
            (
                Tagged(self.add(intent, one_of(choices)), (IntentTag(intent),)),
                sum(count for _, count in choices),
            )
            for intent, choices in by_intent.items()
        ]
        return Grammar(self._rules | {_ROOT: one_of(intents)}, _ROOT)
