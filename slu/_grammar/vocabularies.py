"""Finding where a grammar lists the values of its slots, however it was written."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice

from slu._grammar.rewriting import Weighted, choices_of, in_order
from slu._grammar.tagging import read_tags
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Option,
    Reference,
    Repeat,
    Sequence,
    SumTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._grammar.walking import children
from slu._meaning import Value, value_key

Words = tuple[str, ...]

_MOST_RETURNS = 8
"""To one rule within one saying, where a recursive rule would never end."""


def is_value(expression: Expression, kind: type[SumTag] | None = None) -> bool:
    """Whether its own tags give a slot further out a value; with `kind`, a composed one."""
    if not isinstance(expression, Tagged):
        return False
    tagging = read_tags(expression.tags)
    return tagging.sums or (kind is None and bool(tagging.values))


def is_slot(expression: Expression) -> bool:
    return isinstance(expression, Tagged) and bool(read_tags(expression.tags).slots)


class Survey:
    """Answers questions about expressions by following their references. The rules must not change."""

    def __init__(self, rules: Mapping[str, Expression]) -> None:
        self.rules = rules
        self._shapes: dict[object, int] = {}
        self._rule_shapes: dict[str, int] = {}
        self._landmarks = cache(lambda rule: list(_landmarks(rules[rule])))

    def constructions(self, expression: Expression, path: Words = ()) -> Weighted:
        """The whole commands that `expression` chooses from, with their tags and their shares."""
        match expression:
            case Alternatives(_, weights):
                whole = sum(weights)
                return [
                    (command, share * weight / whole)
                    for item, weight in choices_of(expression)
                    for command, share in self.constructions(item, path)
                ]
            case Tagged(item, tags) if not is_slot(expression):
                return [(Tagged(command, tags), share) for command, share in self.constructions(item, path)]
            case Reference(rule) if rule not in path:
                inner = self.constructions(self.rules[rule], (*path, rule))
                return inner if len(inner) > 1 else [(expression, 1.0)]
        return [(expression, 1.0)]

    def outline(self, expression: Expression) -> tuple[set[str], list[Tagged]]:
        """The intents in it, and the places of its slots in reading order."""
        tagged = list(self._tagged(_landmarks(expression), set()))
        return {name for item in tagged for name in read_tags(item.tags).intents}, list(
            filter(is_slot, tagged)
        )

    def values(self, expression: Expression) -> list[Tagged]:
        return list(filter(is_value, self._tagged(_landmarks(expression), set())))

    def shape(self, expression: Expression) -> int:
        """Equal for expressions that differ only in weights, names of rules and what their slots hold."""
        match expression:
            case Reference(rule):
                if rule not in self._rule_shapes:
                    self._rule_shapes[rule] = -1  # Where it leads back to itself.
                    self._rule_shapes[rule] = self.shape(self.rules[rule])
                return self._rule_shapes[rule]
            case Word():
                features: object = expression
            case Tagged(item, tags):
                features = tags, self._around_values(item) if is_slot(expression) else self.shape(item)
            case _:
                is_needed = isinstance(expression, Repeat) and expression.at_least_once
                features = type(expression), is_needed, *map(self.shape, children(expression))
        return self._shapes.setdefault(features, len(self._shapes))

    def sayings(self, expression: Expression, limit: int) -> list[Words]:
        """Its first word strings, with an optional part left out before it is said, and no repeat."""
        return list(islice(self._sayings((expression,), ()), limit))

    def _around_values(self, expression: Expression) -> object:
        if isinstance(expression, Sequence | Option):
            parts = (
                self._around_values(part) if self.values(part) else self.shape(part)
                for part in children(expression)
            )
            return type(expression), *parts
        return None

    def _tagged(self, landmarks: Iterator[Expression], seen: set[str]) -> Iterator[Tagged]:
        for item in landmarks:
            if isinstance(item, Tagged):
                yield item
            elif isinstance(item, Reference) and item.rule not in seen:
                seen.add(item.rule)
                yield from self._tagged(iter(self._landmarks(item.rule)), seen)

    def _sayings(self, items: tuple[Expression, ...], path: Words) -> Iterator[Words]:
        words = []
        while items and isinstance(items[0], Word):
            words.append(items[0].spelling)
            items = items[1:]
        if not items:
            yield tuple(words)
            return
        first, ways = items[0], [children(items[0])]
        if isinstance(first, Reference):
            ways, path = (
                [(self.rules[first.rule],)] * (path.count(first.rule) < _MOST_RETURNS),
                (*path, first.rule),
            )
        elif isinstance(first, Alternatives):
            ways = [(item,) for item in first.items]
        elif isinstance(first, Option) or (isinstance(first, Repeat) and not first.at_least_once):
            ways = [(), *ways]
        for way in ways:
            yield from ((*words, *rest) for rest in self._sayings(way + items[1:], path))


def _landmarks(expression: Expression) -> Iterator[Expression]:
    """Tagged parts and references, without looking inside a slot or a value."""
    waiting = [expression]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Tagged | Reference):
            yield item
        if not (is_slot(item) or is_value(item)):
            waiting += reversed(children(item))


SAYINGS = 50
"""How many of a form's word strings are compared with others. A form may have millions."""
_NEARLY_ALL = 0.75

Key = str | int
"""A listed value's `value_key`, or the shape of a range of numbers."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One alternative of a vocabulary."""

    expression: Expression
    weight: float
    """The weight that it would have if all the nested choices were one."""
    keys: frozenset[Key]

    @property
    def is_listed(self) -> bool:
        """Whether it says one value, as opposed to a range or several values."""
        return len(self.keys) == 1 and all(isinstance(key, str) for key in self.keys)

    @property
    def is_plain(self) -> bool:
        """Whether it is words with one value tag after them."""
        tags = self.expression.tags if isinstance(self.expression, Tagged) else ()
        return len(tags) == 1 and bool(read_tags(tags).values)


@dataclass(eq=False)
class Vocabulary:
    """The choice among the values that a slot takes at one or more places."""

    survey: Survey
    holder: Expression
    rule: str | None
    """The rule that is just `holder`, if there is one."""
    entries: list[Entry]
    slots: set[str] = field(default_factory=set)
    intents: set[str] = field(default_factory=set)

    @cached_property
    def keys(self) -> frozenset[Key]:
        return frozenset().union(*(entry.keys for entry in self.entries))

    @cached_property
    def edges(self) -> tuple[Words, Words]:
        """The words that nearly all its values start with, and end with, such as "the" or "degrees"."""
        by_value: dict[frozenset[Key], list[Words]] = defaultdict(list)
        for entry in (entry for entry in self.entries if entry.is_listed):
            by_value[entry.keys] += self.survey.sayings(entry.expression, SAYINGS)
        backwards = [[words[::-1] for words in sayings] for sayings in by_value.values()]
        return _shared_start(list(by_value.values())), _shared_start(backwards)[::-1]

    def listed(self) -> Iterator[tuple[Value, Expression]]:
        """Each value that plain words say, with those words and their tag."""
        for entry in self.entries:
            match entry.expression:
                case Tagged(words, (ValueTag(value),)) if words != NULL:
                    yield value, entry.expression


def with_edges(form: Expression, before: Words, after: Words) -> Expression:
    first, last = (Option(in_order(map(Word, words))) if words else NULL for words in (before, after))
    return in_order([first, form, last])


def _shared_start(values: list[list[Words]]) -> Words:
    counts = Counter(
        start
        for sayings in values
        for start in dict.fromkeys(words[:length] for words in sayings for length in range(1, len(words)))
    )
    enough = max(2, _NEARLY_ALL * len(values))
    return max((start for start, count in counts.items() if count >= enough), key=len, default=())


def vocabularies_of(survey: Survey, root: str) -> list[Vocabulary]:
    found: dict[int, Vocabulary] = {}
    for construction, _ in survey.constructions(survey.rules[root]):
        intents, places = survey.outline(construction)
        for place in places:
            holder, rule = holder_in(survey, place.item)
            if id(holder) not in found:
                found[id(holder)] = Vocabulary(survey, holder, rule, entries_of(survey, holder))
            found[id(holder)].slots.update(read_tags(place.tags).slots)
            found[id(holder)].intents |= intents
    return list(found.values())


def holder_in(
    survey: Survey, expression: Expression, rule: str | None = None
) -> tuple[Expression, str | None]:
    """The innermost part that holds all the values, and the rule that it is the body of."""
    if isinstance(expression, Reference) and not is_value(survey.rules[expression.rule], SumTag):
        return holder_in(survey, survey.rules[expression.rule], expression.rule)
    if not is_value(expression) and not isinstance(expression, Reference):
        parts = [part for part in children(expression) if survey.values(part)]
        if len(parts) == 1 and not isinstance(expression, Alternatives):
            return holder_in(survey, parts[0])
    return expression, rule


def entries_of(survey: Survey, holder: Expression) -> list[Entry]:
    def flattened(expression: Expression, weight: float, path: Words) -> Iterator[Entry]:
        if isinstance(expression, Alternatives):
            whole = sum(expression.weights)
            for item, share in choices_of(expression):
                yield from flattened(item, weight * share / whole, path)
        elif (
            isinstance(expression, Reference)
            and expression.rule not in path
            and not is_value(survey.rules[expression.rule], SumTag)
        ):
            yield from flattened(survey.rules[expression.rule], weight, (*path, expression.rule))
        elif keys := frozenset(key_of(survey, value) for value in survey.values(expression)):
            yield Entry(expression, weight, keys)

    return list(flattened(holder, sum(weight for _, weight in choices_of(holder)), ()))


def key_of(survey: Survey, value: Tagged) -> Key:
    tagging = read_tags(value.tags)
    return survey.shape(value) if tagging.sums else value_key(tagging.values[0])
