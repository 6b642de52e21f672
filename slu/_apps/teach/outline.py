"""The commands that templates can express, in the terms of `commands.json`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from slu._apps.teach.commands import Choice, Slots, choice_key
from slu._grammar.numbers import NumberRange
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Alternatives, Expression, Option, Reference, Repeat, Sequence, Tagged, Word
from slu._templates.library import Templates
from slu._templates.resolved import Resolved
from slu._templates.resolving import resolve

_MOST_FORMS = 48
"""Of one part of a sentence. Seven optional slots would give more, which nobody would look through."""
_UNNAMED = ""
"""The slot of values whose slot is named further out."""


@dataclass(frozen=True)
class Outline:
    forms: dict[str, list[Slots]] = field(default_factory=dict)
    """For each intent, the sets of slots that may be said together, the fullest first."""
    omissions: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Form:
    intent: str | None = None
    slots: frozenset[tuple[str, frozenset[str]]] = frozenset()
    """Each with the keys of its choices."""

    def __add__(self, other: "_Form") -> "_Form":
        slots = dict(self.slots)
        for slot, keys in other.slots:
            slots[slot] = slots.get(slot, keys) | keys
        return _Form(self.intent or other.intent, frozenset(slots.items()))


def outline_of(templates: Templates) -> Outline:
    resolved = resolve(templates, ())
    reader = _Reader(resolved)
    found = _merged(
        _Form(intent) + form
        for intent, sentences in resolved.sentences.items()
        for sentence in sentences
        for form in reader.forms(sentence.pattern)
    )
    forms: dict[str, list[Slots]] = {form.intent: [] for form in found if form.intent}
    for form in sorted(found, key=lambda form: -len(form.slots)):
        if form.intent:
            forms[form.intent].append(reader.slots_of(form))
    omissions = (each.message for each in resolved.omissions if not (each.source and each.source.is_import))
    return Outline(forms, tuple(dict.fromkeys(omissions)))


class _Reader:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved
        self._rules: dict[str, list[_Form]] = {}
        self._choices: dict[str, Choice] = {}

    def slots_of(self, form: _Form) -> Slots:
        slots = sorted((slot, keys) for slot, keys in form.slots if slot != _UNNAMED and keys)
        return {slot: [self._choices[key] for key in self._choices if key in keys] for slot, keys in slots}

    def forms(self, pattern: Expression) -> list[_Form]:
        match pattern:
            case Word():
                return [_Form()]
            case Reference(rule):
                if rule not in self._rules:
                    self._rules[rule] = []  # A rule may lead back to itself.
                    self._rules[rule] = self._rule(rule)
                return self._rules[rule]
            case Sequence(items):
                forms = [_Form()]
                for item in items:
                    forms = _joined(forms, self.forms(item))
                return forms
            case Alternatives(items):
                return _merged(form for item in items for form in self.forms(item))
            case Option(item):
                return _merged([*self.forms(item), _Form()])
            case Repeat(item, at_least_once):
                once = self.forms(item)
                return _merged([sum(once, _Form()), *once, *[_Form()] * (not at_least_once)])
        return self._tagged(pattern)

    def _rule(self, key: str) -> list[_Form]:
        if (group := self._resolved.groups.get(key)) is None:
            return self.forms(self._resolved.rules[key])
        choices: list[Choice] = [value for value, _ in group.forms.values()]
        return [self._filling([_UNNAMED], [*choices, *_as_values(group.numbers)])]

    def _tagged(self, tagged: Tagged) -> list[_Form]:
        tags = read_tags(tagged.tags)
        own = sum(
            (self._filling(slots, [value]) for slots, value in tags.constants),
            _Form(next(iter(tags.intents), None)),
        )
        if tags.values:
            own += self._filling([_UNNAMED], tags.values)
        forms = _joined(self.forms(tagged.item), [own])
        return _merged(_named(form, tags.slots) for form in forms) if tags.slots else forms

    def _filling(self, slots: Iterable[str], choices: Iterable[Choice]) -> _Form:
        keyed = {choice_key(choice): choice for choice in choices}
        self._choices |= keyed
        return _Form(None, frozenset((slot, frozenset(keyed)) for slot in slots))


def _as_values(numbers: NumberRange | None) -> Iterator[NumberRange]:
    if numbers:
        low, high = sorted(round(end * numbers.multiplier, 6) for end in (numbers.low, numbers.high))
        yield NumberRange(low, high, abs(numbers.step * numbers.multiplier))


def _named(form: _Form, slots: Iterable[str]) -> _Form:
    others = dict(form.slots)
    keys = others.pop(_UNNAMED, None)
    return _Form(form.intent, frozenset((others | (dict.fromkeys(slots, keys) if keys else {})).items()))


def _joined(firsts: list[_Form], seconds: list[_Form]) -> list[_Form]:
    return _merged(first + second for first, second in product(firsts, seconds))


def _merged(forms: Iterable[_Form]) -> list[_Form]:
    """Two forms that differ in one slot's values are one, which allows no meaning that neither did."""
    alike: dict[tuple[str | None, frozenset[str]], list[_Form]] = {}
    for form in dict.fromkeys(forms):
        kept = alike.setdefault((form.intent, frozenset(dict(form.slots))), [])
        while near := next((other for other in kept if len(other.slots - form.slots) <= 1), None):
            kept.remove(near)
            form += near
        kept.append(form)
    by_intent: dict[str | None, list[_Form]] = {}
    for (intent, _), kept in alike.items():
        by_intent.setdefault(intent, []).extend(kept)
    return [form for kept in by_intent.values() for form in islice(kept, _MOST_FORMS)]
