"""The meanings that a grammar can express, as a table of commands."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

from slu._grammar.amounts import exact, plain
from slu._grammar.commands import Choice, Commands, FreeText, Slots, choice_key, merged
from slu._grammar.numbers import NumberRange
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Alternatives, Expression, Grammar, Option, Reference, Repeat, Sequence, Tagged
from slu._grammar.wildcards import FREE_TEXT

_MOST_FORMS = 48
"""Of one intent. Seven optional slots would give more, so the last form stands for all the rest."""
_UNNAMED = ""
"""The slot of values whose slot is named further out."""


@dataclass(frozen=True)
class Outline:
    forms: dict[str, list[Slots]]
    """For each intent, the sets of slots that may be said together, the fullest first."""

    @cached_property
    def commands(self) -> Commands:
        return merged(*({intent: form} for intent, forms in self.forms.items() for form in forms))


def outline_of(grammar: Grammar) -> Outline:
    reader = _Reader(grammar)
    found = reader.forms(Reference(grammar.root))
    forms: dict[str, list[Slots]] = {form.intent: [] for form in found if form.intent}
    for form in sorted(found, key=lambda form: -len(form.slots)):
        if form.intent:
            forms[form.intent].append(reader.slots_of(form))
    return Outline(forms)


class _Form(NamedTuple):
    intent: str | None = None
    slots: frozenset[tuple[str, frozenset[str]]] = frozenset()
    """Each slot, with the keys of its choices."""


class _Numbers(NamedTuple):
    """The smallest evenly spaced set that holds all of some numbers. A single number has a step of 0."""

    low: Decimal = Decimal(0)
    high: Decimal = Decimal(0)
    step: Decimal = Decimal(0)


class _Reader:
    def __init__(self, grammar: Grammar) -> None:
        self._rules = grammar.rules
        self._forms: dict[str, list[_Form]] = {}
        self._sums: dict[str, _Numbers] = {}
        self._choices: dict[str, tuple[int, Choice]] = {}

    def slots_of(self, form: _Form) -> Slots:
        """The choices come in the grammar's order."""
        slots = sorted((slot, keys) for slot, keys in form.slots if slot != _UNNAMED)
        return {
            slot: [each for _, each in sorted(self._choices[key] for key in keys)] for slot, keys in slots
        }

    def forms(self, part: Expression) -> list[_Form]:
        match part:
            case Reference(rule):
                if rule not in self._forms:
                    self._forms[rule] = [_Form()]  # A rule may lead back to itself.
                    self._forms[rule] = self.forms(self._rules[rule])
                return self._forms[rule]
            case Sequence(items):
                return reduce(_joined, map(self.forms, items), [_Form()])
            case Alternatives(items, weights):
                live = (item for item, weight in zip(items, weights, strict=True) if weight)
                return _merged(form for item in live for form in self.forms(item))
            case Option(item):
                return _merged([*self.forms(item), _Form()])
            case Repeat(item, at_least_once):
                once = self.forms(item)
                return _merged([_union(once), *once, *[_Form()] * (not at_least_once)])
            case Tagged():
                return self._tagged(part)
        return [_Form()]

    def _tagged(self, tagged: Tagged) -> list[_Form]:
        tags = read_tags(tagged.tags)
        values: Iterable[Choice] = [FreeText()] if tagged.item == FREE_TEXT.item else tags.values
        if tags.sums:
            low, high, step = map(plain, self._sum(tagged))
            values = [NumberRange(low, high, step) if step else low]
        own = [_Form(next(iter(tags.intents), None)), *(self._filling([_UNNAMED], each) for each in values)]
        own += [self._filling(slots, value) for slots, value in tags.constants]
        forms = _joined([_Form()] if tags.sums else self.forms(tagged.item), [_union(own)])
        return _merged(_named(form, tags.slots) for form in forms) if tags.slots else forms

    def _filling(self, slots: Iterable[str], choice: Choice) -> _Form:
        self._choices.setdefault(key := choice_key(choice), (len(self._choices), choice))
        return _Form(None, frozenset((slot, frozenset([key])) for slot in slots))

    def _sum(self, part: Expression) -> _Numbers:
        """What the parts of a number can add up to."""
        match part:
            case Reference(rule):
                if rule not in self._sums:
                    self._sums[rule] = _Numbers()
                    self._sums[rule] = self._sum(self._rules[rule])
                return self._sums[rule]
            case Sequence(items):
                return reduce(_plus, map(self._sum, items), _Numbers())
            case Alternatives(items):
                return reduce(_either, map(self._sum, items))
            case Option(item) | Repeat(item):
                return _either(self._sum(item), _Numbers())
            case Tagged(item, tags):
                tagging = read_tags(tags)
                amount, factor = sum(map(exact, tagging.amounts), Decimal(0)), exact(tagging.factor)
                low, high, step = (each * factor for each in _plus(self._sum(item), _Numbers(amount, amount)))
                return _Numbers(min(low, high), max(low, high), abs(step))
        return _Numbers()


def _plus(first: _Numbers, second: _Numbers) -> _Numbers:
    return _Numbers(first.low + second.low, first.high + second.high, _gcd(first.step, second.step))


def _either(first: _Numbers, second: _Numbers) -> _Numbers:
    step = _gcd(_gcd(first.step, second.step), abs(first.low - second.low))
    return _Numbers(min(first.low, second.low), max(first.high, second.high), step)


def _gcd(first: Decimal, second: Decimal) -> Decimal:
    return _gcd(second, first % second) if second else first


def _union(forms: Iterable[_Form]) -> _Form:
    intent, slots = None, dict[str, set[str]]()
    for form in forms:
        intent = intent or form.intent
        for slot, keys in form.slots:
            slots.setdefault(slot, set()).update(keys)
    return _Form(intent, frozenset((slot, frozenset(keys)) for slot, keys in slots.items()))


def _named(form: _Form, slots: Iterable[str]) -> _Form:
    others = dict(form.slots)
    keys = others.pop(_UNNAMED, None)
    return _Form(form.intent, frozenset((others | (dict.fromkeys(slots, keys) if keys else {})).items()))


def _joined(firsts: list[_Form], seconds: list[_Form]) -> list[_Form]:
    return firsts if seconds == [_Form()] else _merged(map(_union, product(firsts, seconds)))


def _merged(forms: Iterable[_Form]) -> list[_Form]:
    """Join forms that differ only in one slot's values, which allows no meaning that neither did."""
    alike: dict[str | None, dict[frozenset[str], list[_Form]]] = {}
    for form in dict.fromkeys(forms):
        alike.setdefault(form.intent, {}).setdefault(frozenset(dict(form.slots)), []).append(form)
    joined: list[_Form] = []
    for groups in alike.values():
        own = [form for group in groups.values() for form in _nearly_equal_joined(group)]
        joined += (
            own if len(own) <= _MOST_FORMS else [*own[: _MOST_FORMS - 1], _union(own[_MOST_FORMS - 1 :])]
        )
    return joined


def _nearly_equal_joined(forms: list[_Form]) -> list[_Form]:
    if len(forms[0].slots) == 1:  # A long list of values, which would be slow to join one at a time.
        return [_union(forms)]
    kept: list[_Form] = []
    for form in forms:
        while near := next((other for other in kept if len(other.slots - form.slots) <= 1), None):
            kept.remove(near)
            form = _union([form, near])
        kept.append(form)
    return kept
