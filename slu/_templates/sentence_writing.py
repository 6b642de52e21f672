"""Writing a meaning out from its templates, with names as they are spelt and numbers in digits."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from slu._grammar.names import tokenise
from slu._grammar.numbers import number_words
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Alternatives, Expression, Option, Reference, Repeat, Sequence, Tagged, Word
from slu._meaning import Meaning, Value, value_key
from slu._templates.library import Template
from slu._templates.resolved import Group, Resolved, Sentence

_MOST_WAYS = 2_000
"""The most ways through one part of a template. Only a meaning with over ten optional slots has more."""


class Wording(NamedTuple):
    text: str
    template: Template


class _Way(NamedTuple):
    """What a path through part of a template has expressed."""

    end: int = 0
    """How many letters of the spoken command it has reached. Always 0 if there is no command to follow."""
    said: frozenset[str] = frozenset()
    """The slots whose values are in the text."""
    fixed: frozenset[tuple[str, str]] = frozenset()
    """The slots with constants, each with its constant's key."""
    has_intent: bool = False
    has_value: bool = False

    def then(self, other: "_Way") -> "_Way":
        flags = self.has_intent or other.has_intent, self.has_value or other.has_value
        return _Way(other.end, self.said | other.said, self.fixed | other.fixed, *flags)


_Ways = dict[_Way, str]
"""The first text that was found for each way."""


def written(value: Value) -> str:
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return value if isinstance(value, str) else value_key(value)


class SentenceWriter:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved

    def as_said(self, meaning: Meaning, words: str) -> list[Wording]:
        """The written form of the grammar's `words`, from each template that has them with this meaning."""
        return self._wordings(_Search(self._resolved, meaning, heard=_letters(words)))

    def wordings(self, meaning: Meaning, in_full: bool = False) -> list[Wording]:
        """Each template's shortest or fullest wording. A value that no list has is a last resort."""
        searches = (
            _Search(self._resolved, meaning, in_full=in_full, takes_unlisted=each) for each in (False, True)
        )
        return next(filter(None, map(self._wordings, searches)), [])

    def example(self, intent: str, sentence: Sentence, which: int) -> tuple[str, Meaning] | None:
        """A sentence's shortest wording and its meaning, with each list's value at the index `which`."""
        meaning = Meaning(intent, dict(self._example_slots(sentence.pattern, None, which)))
        found = self._wordings(_Search(self._resolved, meaning), [sentence])
        return (found[0].text, meaning) if found else None

    def _wordings(self, search: "_Search", sentences: Iterable[Sentence] = ()) -> list[Wording]:
        """The wordings that give exactly the meaning, or else those that leave the area to the satellite."""
        meaning, by_intent = search.meaning, self._resolved.sentences
        wanted = {(slot, _key(value)) for slot, value in meaning.slots.items()}
        exact, open_ended = [], []
        for intent in (meaning.intent, None):
            for sentence in (intent and sentences) or by_intent.get(intent, ()):
                for way, text in search.ways(sentence.pattern, None, 0).items():
                    if way.end < len(search.heard) or not (intent or way.has_intent):
                        continue
                    fixed = {pair for pair in way.fixed if pair[0] not in way.said}
                    unsaid = {pair for pair in wanted if pair[0] not in way.said}
                    if fixed == unsaid:
                        exact.append(Wording(" ".join(text.split()), sentence.template))
                    elif unsaid <= fixed and all(key == "null" for _, key in fixed - unsaid):
                        open_ended.append(Wording(" ".join(text.split()), sentence.template))
        return exact or open_ended

    def _example_slots(self, part: Expression, slot: str | None, which: int) -> Iterator[tuple[str, Value]]:
        match part:
            case Reference(rule) if group := self._resolved.groups.get(rule):
                yield from [(slot, group.examples()[which])] if slot and group.examples() else []
            case Reference(rule):
                yield from self._example_slots(self._resolved.rules[rule], slot, which)
            case Sequence(items):
                yield from (pair for item in items for pair in self._example_slots(item, slot, which))
            case Alternatives(items):
                yield from self._example_slots(items[which if slot else 0], slot, which)
            case Tagged(item, tags):
                tagging = read_tags(tags)
                yield from self._example_slots(item, next(iter(tagging.slots), slot), which)
                yield from ((name, value) for names, value in tagging.constants for name in names)


class _Search:
    """Finds the paths through a template that have one meaning, and that spell `heard` if that is given."""

    def __init__(
        self,
        resolved: Resolved,
        meaning: Meaning,
        *,
        heard: str = "",
        in_full: bool = False,
        takes_unlisted: bool = False,
    ) -> None:
        self.meaning, self.heard = meaning, heard
        self._resolved, self._in_full, self._takes_unlisted = resolved, in_full, takes_unlisted
        self._known: dict[tuple[str, str | None, int], _Ways] = {}

    def ways(self, pattern: Expression, slot: str | None, at: int) -> _Ways:
        """`slot` is the one whose value the pattern must give, if it gives any. It starts at letter `at`."""
        match pattern:
            case Word(text):
                return self._spoken_as([text], text, at)
            case Reference(rule):
                if (rule, slot, at) not in self._known:
                    self._known[rule, slot, at] = {}
                    self._known[rule, slot, at] = self._rule(rule, slot, at)
                return self._known[rule, slot, at]
            case Sequence(items):
                ways = {_Way(at): ""}
                for item in items:
                    if not (ways := self._followed(ways, item, slot)):
                        break
                return ways
            case Alternatives(items):
                return _first_of([self.ways(item, slot, at) for item in items])
            case Option(item):
                either = [{_Way(at): ""}, self.ways(item, slot, at)]
                return _first_of(either[::-1] if self._in_full else either)
            case Repeat(item, at_least_once):
                ways = _first_of([{} if at_least_once else {_Way(at): ""}, self.ways(item, slot, at)])
                while len(longer := _first_of([ways, self._followed(ways, item, slot)])) > len(ways):
                    ways = longer
                return ways
        return self._tagged(pattern, slot, at)

    def _followed(self, starts: _Ways, item: Expression, slot: str | None) -> _Ways:
        ways: _Ways = {}
        endings = {at: self.ways(item, slot, at) for at in {way.end for way in starts}}
        for first, start in starts.items():
            for second, end in endings[first.end].items():
                if first.said.isdisjoint(second.said) and len(ways) < _MOST_WAYS:
                    ways.setdefault(first.then(second), start + end)
        return ways

    def _tagged(self, tagged: Tagged, slot: str | None, at: int) -> _Ways:
        tags, slots = read_tags(tagged.tags), self.meaning.slots
        inner = tags.slots[0] if tags.slots else slot
        if tags.sums or set(tags.intents) - {self.meaning.intent} or set(tags.slots) - slots.keys():
            return {}
        if any(inner is None or _key(value) != _key(slots[inner]) for value in tags.values):
            return {}
        fixed = frozenset((name, _key(value)) for names, value in tags.constants for name in names)
        ways: _Ways = {}
        for way, text in self.ways(tagged.item, inner, at).items():
            way = way.then(_Way(way.end, frozenset(), fixed, bool(tags.intents), bool(tags.values)))
            if tags.slots:
                way = way._replace(said=way.said.union(tags.slots if way.has_value else ()), has_value=False)
            ways.setdefault(way, text)
        return ways

    def _rule(self, key: str, slot: str | None, at: int) -> _Ways:
        if (group := self._resolved.groups.get(key)) is None:
            return self.ways(self._resolved.rules[key], slot, at)
        if not group.fills_slot:
            return _first_of([self._value(group, value, at) for value in group.examples()])
        if slot is None:
            return {}
        value = self.meaning.slots[slot]
        ways = self._value(group, value, at)
        if self._takes_unlisted and group is self._resolved.recorded.get(slot) and value is not None:
            is_listed = any(other.holds(value) for other in self._resolved.fillers.get(slot, {}).values())
            ways = {} if is_listed else {_Way(): written(value)}
        return {way._replace(has_value=True): text for way, text in ways.items()}

    def _value(self, group: Group, value: Value, at: int) -> _Ways:
        if group.is_wildcard and isinstance(value, str):
            return self._spoken_as([value], value, at)
        if (number := group.number_said(value)) is not None and group.numbers:
            in_digits = group.digits and not group.numbers.ordinal
            if in_digits and not self.heard:
                return {_Way(): f"{number:f}"}
            sayings = _sayings(float(number), self._resolved.language_of(group), group.numbers.ordinal)
            return self._spoken_as([*sayings, f"{number:f}"], f"{number:f}" if in_digits else sayings[0], at)
        _, patterns = group.forms.get(value_key(value)) or group.forms.get(_key(value)) or (None, [])
        if self._takes_unlisted and not patterns:  # A recording may be labelled with a value's alias.
            names = (each for _, own in group.forms.values() for each in own if isinstance(each, Word))
            patterns = [name for name in names if _letters(name.spelling) == _letters(written(value))]
        choices = [self.ways(pattern, None, at) for pattern in patterns]
        # Of several names for one thing, its own comes first.
        return _first_of(sorted(choices, key=lambda ways: value not in ways.values()))

    def _spoken_as(self, sayings: list[str], text: str, at: int) -> _Ways:
        if not self.heard:
            return {_Way(): text}
        spellings = map(_letters, sayings)
        return {_Way(at + len(letters)): text for letters in spellings if self.heard.startswith(letters, at)}


@lru_cache(maxsize=1 << 14)
def _letters(text: str) -> str:
    """A template's pieces may join into one word, so spaces are left out of the comparison."""
    return "".join(tokenise(text))


@lru_cache(maxsize=256)
def _sayings(number: float, language: str, ordinal: bool) -> list[str]:
    return [" ".join(words) for words in number_words(number, language, ordinal)]


def _key(value: Value) -> str:
    """Home Assistant makes no difference between 21 and 21.0."""
    return value_key(int(value) if isinstance(value, float) and value.is_integer() else value)


def _first_of(choices: list[_Ways]) -> _Ways:
    ways: _Ways = {}
    for found in choices:
        for way, text in found.items():
            ways.setdefault(way, text)
    return ways
