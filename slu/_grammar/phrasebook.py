"""A finite set of phrases that stores their shared parts once, and its weighted rules."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from slu._errors import SluError
from slu._grammar.amounts import product, total
from slu._grammar.limits import MAX_PHRASES
from slu._grammar.rewriting import fresh_name, in_order
from slu._grammar.tree import (
    NULL,
    AddTag,
    Alternatives,
    Expression,
    Option,
    Reference,
    Tagged,
    TimesTag,
    Word,
)

Phrase = tuple[Expression, ...]
"""Words, and references to a phrasebook's choices, with their {add} and {times} tags."""


def said(text: str, amount: float | None = None) -> Phrase:
    """The words of `text`, of which the last is worth `amount`."""
    words = tuple(map(Word, text.split()))
    if amount is None:
        return words
    return (*words[:-1], Tagged(words[-1] if words else NULL, (AddTag(amount),)))


def times(phrase: Phrase, factor: float) -> Phrase:
    return phrase if factor == 1 else tuple(_scaled(item, factor) for item in phrase)


def untagged(item: Expression) -> Expression:
    return item.item if isinstance(item, Tagged) else item


def _scaled(item: Expression, factor: float) -> Expression:
    match item:
        case Tagged(inner, (AddTag(amount),)):
            return Tagged(inner, (AddTag(product(amount, factor)),))
        case Tagged(inner, (TimesTag(earlier),)):
            return Tagged(inner, (TimesTag(product(earlier, factor)),))
        case Reference():
            return Tagged(item, (TimesTag(factor),))
    return item


class Phrasebook:
    """Equal choices get one reference, so phrases are compared without looking inside them."""

    def __init__(self) -> None:
        self.choices: dict[Expression, tuple[Phrase, ...]] = {}
        """What each reference stands for, with earlier references in place of their members."""
        self._members: dict[Expression, tuple[Phrase, ...]] = {}
        self._known: dict[frozenset[Phrase], Phrase] = {}
        self._ending_with: dict[Phrase, list[Expression]] = defaultdict(list)
        self._phrases_joined = 0

    def union(self, phrases: Iterable[Phrase]) -> Phrase:
        """Any of `phrases`, of which there is at least one. The first stays first."""
        members = list(dict.fromkeys(each for phrase in phrases for each in self._opened(phrase)))
        self._phrases_joined += len(members)
        if self._phrases_joined > MAX_PHRASES:
            raise SluError(
                "the numbers of this range share too few words; choose a rounder step or fewer numbers"
            )
        members = self._factored(members)
        if len(members) == 1:
            return members[0]
        key = frozenset(members)
        if key not in self._known:
            choices = self._factored(self._closed(members))
            self._known[key] = choices[0]
            if len(choices) > 1:
                reference = Reference(str(len(self.choices)))
                self.choices[reference], self._members[reference] = tuple(choices), tuple(members)
                self._ending_with[members[-1]].append(reference)
                self._known[key] = (reference,)
        return self._known[key]

    def sayings(self, phrase: Phrase) -> Iterator[tuple[str, ...]]:
        if not phrase:
            yield ()
        elif isinstance(first := untagged(phrase[0]), Word):
            yield from ((first.spelling, *rest) for rest in self.sayings(phrase[1:]))
        else:
            for member in self._members.get(first, ((),)):
                yield from self.sayings(member + phrase[1:])

    def _opened(self, phrase: Phrase) -> tuple[Phrase, ...]:
        return self._members.get(phrase[0], (phrase,)) if len(phrase) == 1 else (phrase,)

    def _closed(self, members: list[Phrase]) -> list[Phrase]:
        """With a reference in place of each run of members that an earlier choice holds, largest first."""
        left, closed = dict.fromkeys(members), []
        earlier = [reference for member in members for reference in self._ending_with.get(member, ())]
        for reference in sorted(
            earlier, key=lambda item: (() in self._members[item], -len(self._members[item]))
        ):
            if all(member in left for member in self._members[reference]):
                closed.append((reference,))
                for member in self._members[reference]:
                    del left[member]
        return [*closed, *left]

    def _factored(self, choices: list[Phrase]) -> list[Phrase]:
        size = len(choices) + 1
        while 1 < len(choices) < size:
            size = len(choices)
            choices = self._joined(self._joined(choices, at_end=False), at_end=True)
        return choices

    def _joined(self, choices: list[Phrase], *, at_end: bool) -> list[Phrase]:
        """Make one of the choices that start, or end, with the same item."""
        groups = defaultdict(list)
        for choice in choices:
            groups[choice[-1:] if at_end else choice[:1]].append(choice)
        joined = []
        for shared, group in groups.items():
            if len(group) == 1 or not shared:
                joined.append(group[0])
            elif at_end:
                joined.append(self.union(choice[:-1] for choice in group) + shared)
            else:
                joined.append(shared + self.union(choice[1:] for choice in group))
        return joined


_LONGEST_INLINE = 3
"""Alternatives. A longer choice is a rule of its own, as is one that has parts and is used twice."""
_LENGTH_POWER = 0.7
"""At 1 every saying is as likely as any other, and "five" is one in a million. People say short ones more."""

_Bounds = tuple[float, float] | None
"""The least and the most that something adds, if it has any part."""


def rounded(weight: float) -> float:
    return float(f"{weight:.2g}")


class PhraseRules:
    def __init__(self, book: Phrasebook, phrases: Iterable[Phrase], stem: str) -> None:
        self.rules: dict[str, Expression] = {}
        """Those that the expressions given so far refer to, each after its parts."""
        self._choices, self._stem = book.choices, stem
        self._written = cache(self._write)
        self._item_weight = cache(self._weigh)
        self._item_bounds = cache(self._bound)
        self._uses: Counter[Expression] = Counter()
        waiting = list(phrases)
        while waiting:
            for item in map(untagged, waiting.pop()):
                self._uses[item] += 1
                waiting += self._choices.get(item, ()) if self._uses[item] == 1 else ()

    def expression(self, phrase: Phrase) -> Expression:
        return in_order(map(self._written, phrase))

    def weight(self, phrase: Phrase) -> float:
        weights = [weight for weight in map(self._item_weight, map(untagged, phrase)) if weight > 1]
        return math.pow(math.prod(weights), _LENGTH_POWER if len(weights) > 1 else 1)

    def _weigh(self, item: Expression) -> float:
        return sum(map(self.weight, self._choices.get(item, ((),))))

    def _write(self, item: Expression) -> Expression:
        if isinstance(item, Tagged):
            inner = self._written(item.item)
            return Tagged(inner, item.tags) if self._item_bounds(item) else inner
        if item not in self._choices:
            return item
        choices = sorted(self._choices[item], key=lambda choice: self._bounds(choice) or (0, 0))
        weights = tuple(rounded(self.weight(choice)) for choice in choices)
        body: Expression = Alternatives(tuple(map(self.expression, choices)), weights)
        if () in choices and weights == (1, 1):
            body = Option(self.expression(max(choices, key=len)))
        bounds = self._item_bounds(item)
        if not bounds or (len(choices) <= _LONGEST_INLINE and self._uses[item] == 1):
            return body
        span = "_to_".join(f"{end:.12g}" for end in dict.fromkeys(bounds))
        name = fresh_name(f"{self._stem}_{span.replace('.', '_').replace('-', 'minus_')}", self.rules, "_v")
        self.rules[name] = body
        return Reference(name)

    def _bounds(self, phrase: Phrase) -> _Bounds:
        pairs = [pair for pair in map(self._item_bounds, phrase) if pair]
        return (total(low for low, _ in pairs), total(high for _, high in pairs)) if pairs else None

    def _bound(self, item: Expression) -> _Bounds:
        match item:
            case Tagged(_, (AddTag(amount),)):
                ends = [amount]
            case Tagged(inner, (TimesTag(factor),)):
                ends = [product(end, factor) for end in self._item_bounds(inner) or ()]
            case _:
                pairs = [self._bounds(choice) for choice in self._choices.get(item, ())]
                ends = [end for pair in pairs for end in pair or (0, 0)] if any(pairs) else []
        return (min(ends), max(ends)) if ends else None
