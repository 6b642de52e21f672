"""Choosing among the paths through a pattern: by their contexts, and by the slots that they set."""

from collections.abc import Callable, Mapping
from functools import cache

from slu._errors import SluError
from slu._grammar.tagging import read_tags
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Option,
    Reference,
    Sequence,
    Tagged,
    Word,
)
from slu._grammar.walking import children
from slu._templates.library import Block, Template
from slu._templates.limits import MAX_REWRITING_STEPS
from slu._templates.patterns import NO_SLOT, choice, filled_from, list_use, rebuilt, sequence
from slu._templates.resolved import Group, Resolved


def is_allowed(group: Group, block: Block) -> bool:
    """Whether a block's `requires_context` and `excludes_context` allow these values.

    A required key that the group lacks may still come from another list in the sentence.
    """
    return not any(
        value in block.excludes.get(key, ()) or value not in (block.requires.get(key) or [value])
        for key, value in group.context.items()
    )


def through_context(pattern: Expression, key: str, resolved: Resolved) -> Expression | None:
    """The paths that pass a value whose context has `key`."""

    @cache
    def through_rule(rule: str) -> Expression | None:
        if rule in resolved.groups:
            return Reference(rule) if key in resolved.groups[rule].context else None
        body = through(resolved.rules[rule])
        return Reference(rule) if body == resolved.rules[rule] else body

    def through(part: Expression) -> Expression | None:
        match part:
            case Reference(rule):
                return through_rule(rule)
            case Sequence(items):
                narrowed = list(map(through, items))
                if any(new == old for new, old in zip(narrowed, items, strict=True)):
                    return part
                return _any([_all([*items[:at], new, *items[at + 1 :]]) for at, new in enumerate(narrowed)])
            case Option(item):
                return through(item)
        return None if isinstance(part, Word) else rebuilt(part, through)

    return through(pattern)


class LastTagWins:
    """Rewrites a sentence that can set a slot twice, so that only the later value is kept.

    That is what Rhasspy and hassil do. A grammar would take the two values for a contradiction.
    """

    def __init__(self, rules: Mapping[str, Template], slot_of: Callable[[str, str], str]) -> None:
        """`slot_of` takes a list and the slot that a template names for it, and gives the real slot."""
        self._rules, self._slot_of = rules, slot_of
        self._counts_of_rule: dict[str, dict[str, int]] = {}
        self._place, self._steps = "", 0

    def rewritten(self, sentence: Template) -> Expression:
        pattern, self._place, self._steps = sentence.pattern, sentence.place, 0
        for slot in [slot for slot, count in self._counts(pattern).items() if count > 1]:
            pattern = _any(list(self._split(pattern, slot))) or NULL
        return pattern

    def _counts(self, part: Expression) -> dict[str, int]:
        """The most times that one path sets each slot."""
        if use := list_use(part):
            return {slot: 1} if (slot := self._slot_of(*use)) else {}
        if isinstance(part, Tagged) and part.item == NULL:
            return {slot: 1 for slots, _ in read_tags(part.tags).constants for slot in slots}
        if isinstance(part, Reference):
            if part.rule not in self._counts_of_rule:
                self._counts_of_rule[part.rule] = {}
                if part.rule in self._rules:
                    self._counts_of_rule[part.rule] = self._counts(self._rules[part.rule].pattern)
            return self._counts_of_rule[part.rule]
        counts: dict[str, int] = {}
        for item in children(part):
            for slot, count in self._counts(item).items():
                before = counts.get(slot, 0)
                counts[slot] = max(before, count) if isinstance(part, Alternatives) else before + count
        return counts

    def _split(self, part: Expression, slot: str) -> tuple[Expression | None, Expression | None]:
        """The paths that set the slot, each with only its last value, and the paths that do not set it."""
        if not self._sets(part, slot):
            return None, part
        match part:
            case Reference(rule):
                return self._split(self._rules[rule].pattern, slot)
            case Option(item):
                return self._split(choice([item, NULL]), slot)
            case Alternatives(items):
                setting, others = zip(*(self._split(item, slot) for item in items), strict=True)
                return _any(list(setting)), _any(list(others))
            case Sequence((first, *rest)):
                first_sets, first_not = self._split(first, slot)
                rest_sets, rest_not = self._split(Sequence(tuple(rest)), slot)
                ways = [_all([self._muted(first, slot), rest_sets]), _all([first_sets, rest_not])]
                return _any(ways), _all([first_not, rest_not])
        return part, None

    def _muted(self, part: Expression, slot: str) -> Expression:
        """The same words, which no longer set the slot."""
        if not self._sets(part, slot):
            return part
        if isinstance(part, Reference):
            return self._muted(self._rules[part.rule].pattern, slot)
        if isinstance(part, Tagged):
            return filled_from(use[0], NO_SLOT) if (use := list_use(part)) else NULL
        return rebuilt(part, lambda item: self._muted(item, slot)) or NULL

    def _sets(self, part: Expression, slot: str) -> bool:
        self._steps += 1
        if self._steps > MAX_REWRITING_STEPS:
            raise SluError(f"{self._place}: sets the same slots in too many places; split the sentence up")
        return slot in self._counts(part)


def _any(ways: list[Expression | None]) -> Expression | None:
    possible = [way for way in ways if way]
    return choice(possible) if possible else None


def _all(parts: list[Expression | None]) -> Expression | None:
    possible = [part for part in parts if part]
    return sequence(possible) if len(possible) == len(parts) else None
