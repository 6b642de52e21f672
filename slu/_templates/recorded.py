"""Making one vocabulary of the values that examples taught and those that templates list."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from slu._grammar.additions import edge_words
from slu._grammar.survey import Survey, Words
from slu._grammar.tagging import read_tags
from slu._grammar.tree import NULL, Alternatives, Expression, Option, Reference, Tagged, ValueTag, Word
from slu._grammar.vocabularies import Entry, Vocabulary
from slu._meaning import Value, value_key
from slu._templates.patterns import optional, rebuilt, sequence
from slu._templates.resolved import Group, Resolved, name_for


@dataclass(frozen=True)
class TaughtSlot:
    """A rule of values that did not come from templates, and the slot that it fills."""

    slot: str
    rule: str
    forms: tuple[tuple[Value, Expression], ...]
    edges: tuple[Words, Words]
    """What nearly all its values start and end with, such as "the"."""

    def edged(self, values: Expression) -> Expression:
        before, after = (optional(sequence(map(Word, words))) for words in self.edges)
        return sequence([before, values, after])


def taught_slots(rules: dict[str, Expression], owned: Collection[str]) -> list[TaughtSlot]:
    """Outside the templates' `owned` rules. Values written in a sentence are moved to a rule in `rules`."""
    found: dict[tuple[str, str], None] = {}

    def in_a_rule(values: Expression, slot: str) -> Expression:
        if isinstance(values, Option):
            return Option(in_a_rule(values.item, slot))
        if not isinstance(values, Reference):
            name = name_for(slot, {*rules, *owned})
            rules[name], values = values, Reference(name)
        found[slot, values.rule] = None
        return values

    def visit(part: Expression) -> Expression:
        if (
            isinstance(part, Tagged)
            and len(slots := (tags := read_tags(part.tags)).slots) == 1
            and not tags.sums
        ):
            return Tagged(in_a_rule(part.item, slots[0]), part.tags)
        return rebuilt(part, visit) or NULL

    def forms(part: Expression, seen: frozenset[str]) -> Iterator[tuple[Value, Expression]]:
        match part:
            case Tagged(item, (ValueTag(value),)) if item != NULL:
                yield value, item
            case Alternatives(items):
                yield from (form for item in items for form in forms(item, seen))
            case Reference(rule) if rule not in owned and rule not in seen:
                yield from forms(rules[rule], seen | {rule})

    for name in [name for name in rules if name not in owned]:
        rules[name] = visit(rules[name])
    listed = {
        (slot, rule): tuple(forms(Reference(rule), frozenset())) for slot, rule in found if rule not in owned
    }
    return [TaughtSlot(slot, rule, each, _edges(each, rules)) for (slot, rule), each in listed.items()]


def _edges(forms: Iterable[tuple[Value, Expression]], rules: Mapping[str, Expression]) -> tuple[Words, Words]:
    entries = [Entry(words, 1.0, frozenset({value_key(value)})) for value, words in forms]
    return edge_words(Survey(rules), Vocabulary(NULL, None, entries))


def extensions(taught: TaughtSlot, resolved: Resolved) -> list[Group]:
    """The lists whose values may stand where the taught ones do.

    Of a list with contexts, only the kinds that were taught there: a lamp's words must not open locks.
    """
    named = resolved.lists.get(taught.slot, [])
    related = {group.key: group for group in named} | resolved.fillers.get(taught.slot, {})
    alike = [group for group in related.values() if any(group.holds(value) for value, _ in taught.forms)]
    plain = [group for group in named if not group.context and not (alike and group.numbers)]
    return list({group.key: group for group in alike + plain}.values())


def taught_forms(taught: list[TaughtSlot], resolved: Resolved) -> Iterator[tuple[Group, Expression]]:
    """Each taught way of saying a value, with a group that it joins, so that templates' sentences take it."""
    for each in taught:
        fillers = resolved.fillers.get(each.slot, {}).values()
        unlisted = [resolved.recorded[each.slot]] if each.slot in resolved.recorded else []
        for value, words in each.forms:
            for group in [group for group in fillers if group.holds(value)] or unlisted:
                yield group, Tagged(words, (ValueTag(value),))
