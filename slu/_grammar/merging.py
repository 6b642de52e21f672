"""Merging grammars, so that the values that either has for a slot serve the commands of both.

Every way of growing a grammar finds its vocabularies with `vocabularies_of`, and adds to them here.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from statistics import median
from types import MappingProxyType

from slu._errors import SluError
from slu._grammar.names import safe_rule_name
from slu._grammar.rewriting import Weighted, choices_of, fresh_name, needed_by, one_of, renamed, rewrite
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Expression, Grammar, Reference, SlotTag, SumTag, Tagged, ValueTag, Word
from slu._grammar.vocabularies import (
    SAYINGS,
    Entry,
    Key,
    Survey,
    Vocabulary,
    Words,
    entries_of,
    holder_in,
    key_of,
    vocabularies_of,
    with_edges,
)

_RANGE_WORTH = 20
"""A range of numbers weighs as much as this many listed values."""


_Rules = dict[str, Expression]


def slots_of(grammar: Grammar) -> frozenset[str]:
    """The slots whose values are spoken, which `extend_slot` can extend."""
    _, places = Survey(grammar.rules).outline(grammar.rules[grammar.root])
    return frozenset(slot for place in places for slot in read_tags(place.tags).slots)


def extend_slot(
    grammar: Grammar,
    slot: str,
    expression: Expression,
    rules: Mapping[str, Expression] = MappingProxyType({}),
) -> Grammar:
    """Add the values of `expression`, which may refer to `rules`, wherever the slot is spoken."""
    if slot not in (slots := slots_of(grammar)):
        raise SluError(
            f"no command has the slot {slot!r}; the slots are {', '.join(sorted(slots)) or 'none'}"
        )
    together, names = _side_by_side(grammar.rules, rules)
    survey = Survey(together)
    additions, entries = _Additions(survey), entries_of(survey, renamed(expression, names))
    for vocabulary in vocabularies_of(survey, grammar.root):
        if slot in vocabulary.slots:
            additions.add(vocabulary, entries)
    return Grammar(needed_by(grammar.rules, additions.rules()), grammar.root)


def merge_grammars(first: Grammar, second: Grammar, closed: Collection[str] = ()) -> Grammar:
    """The commands of both. The rules of `first` keep their names, and what it already says is not added.

    Its `closed` rules are neither changed nor looked into, so none of their values is copied.
    """
    together, names = _side_by_side(_hiding(first.rules, closed), needed_by([second.root], second.rules))
    roots = first.root, names[second.root]
    survey = Survey(together)
    additions = _Additions(survey)
    sides = [vocabularies_of(survey, root) for root in roots]
    for own, others in (sides, sides[::-1]):
        for vocabulary in own:
            additions.add(vocabulary, _offered(vocabulary, own, others))
    rules = _united(additions.rules(), *roots)
    rules[first.root] = one_of([*choices_of(rules[first.root]), *_new_constructions(Survey(rules), *roots)])
    return Grammar(_restored(needed_by(first.rules, rules), first.rules, closed), first.root)


def named_vocabularies(grammar: Grammar, closed: Collection[str]) -> tuple[Grammar, list[Vocabulary]]:
    """The vocabularies outside the `closed` rules, and the grammar with a rule for each of them."""
    survey = Survey(_side_by_side(_hiding(grammar.rules, closed), {})[0])
    additions = _Additions(survey)
    for vocabulary in vocabularies_of(survey, grammar.root):
        additions.name(vocabulary)
    rules = additions.rules()
    found = [each for each in vocabularies_of(Survey(rules), grammar.root) if each.rule not in closed]
    return Grammar(_restored(rules, grammar.rules, closed), grammar.root), found


def _hiding(rules: Mapping[str, Expression], closed: Collection[str]) -> _Rules:
    """Each closed rule becomes one word. The name of one that was deleted stays taken, as it may return."""
    return {**rules, **{name: Word(f"<{name}>") for name in closed}}


def _restored(rules: _Rules, originals: Mapping[str, Expression], closed: Collection[str]) -> _Rules:
    kept = (name for name in rules if name in originals or name not in closed)
    return {name: originals[name] if name in closed else rules[name] for name in kept}


def _side_by_side(
    first: Mapping[str, Expression], second: Mapping[str, Expression]
) -> tuple[_Rules, dict[str, str]]:
    """Both sets of rules as one, and the names that the second's have in it."""
    names, taken = {}, {*first, *second}
    for name in second:
        names[name] = fresh_name(name, taken) if name in first else name
        taken.add(names[name])
    rules = {name: rewrite(body, _sum_apart) for name, body in first.items()}
    return rules | {
        names[name]: rewrite(renamed(body, names), _sum_apart) for name, body in second.items()
    }, names


def _sum_apart(_: Expression, item: Expression) -> Expression:
    """`a {sum} {slot-x}` as `(a {sum}) {slot-x}`, so that the slot has a value inside it."""
    if not (isinstance(item, Tagged) and SumTag() in item.tags and read_tags(item.tags).slots):
        return item
    outer = tuple(tag for tag in item.tags if isinstance(tag, SlotTag | ValueTag))
    return Tagged(Tagged(item.item, tuple(tag for tag in item.tags if tag not in outer)), outer)


def _offered(vocabulary: Vocabulary, own: list[Vocabulary], others: list[Vocabulary]) -> Iterator[Entry]:
    """The other grammar's entries that belong in `vocabulary`.

    A new form of a value always does. But a grammar with several vocabularies for one slot tells its values
    apart, as lamps from blinds, so there a value is shared only where its intent leaves no doubt.
    """
    siblings = [each for each in own if each.slots & vocabulary.slots and each.keys != vocabulary.keys]
    sources = [each for each in others if each.slots & vocabulary.slots]
    elsewhere = frozenset().union(*(each.keys for each in siblings)) - vocabulary.keys
    intents = vocabulary.intents.difference(*(each.intents for each in siblings))
    is_general = not siblings and all(isinstance(key, str) for key in vocabulary.keys)
    has_one_source = len({each.keys for each in sources}) == 1
    for source in sources:
        is_alike = bool(intents & source.intents) or (
            is_general and (has_one_source or bool(source.keys & vocabulary.keys))
        )
        for entry in source.entries:
            if entry.keys <= vocabulary.keys or (is_alike and not entry.keys & elsewhere):
                yield entry


def _united(rules: _Rules, first: str, second: str) -> _Rules:
    """Where both grammars now have a rule for the same values of a slot, the second uses the first's."""
    survey = Survey(rules)
    named = [[each for each in vocabularies_of(survey, root) if each.rule] for root in (first, second)]
    known = {(slot, each.keys): each.rule for each in reversed(named[0]) for slot in each.slots}
    names = {
        each.rule: rule
        for each in named[1]
        if each.rule and (rule := known.get((min(each.slots), each.keys))) and not any(each.edges)
    }
    kept = needed_by([first], rules)
    return {name: body if name in kept else renamed(body, names) for name, body in rules.items()}


def _new_constructions(survey: Survey, first: str, second: str) -> Weighted:
    """The constructions that only `second` has. Its intents get the same mean weight as the others."""
    keys = {id(each.holder): each.keys for root in (first, second) for each in vocabularies_of(survey, root)}

    def values(construction: Expression) -> list[frozenset[object]]:
        return [keys[id(holder_in(survey, place.item)[0])] for place in survey.outline(construction)[1]]

    known: dict[int, list[Expression]] = {}
    for construction, _ in survey.constructions(survey.rules[first]):
        known.setdefault(survey.shape(construction), []).append(construction)

    def is_new(construction: Expression) -> bool:
        return not any(
            len(old) == len(new) and all(map(frozenset.issubset, new, old))
            for old in map(values, known.get(survey.shape(construction), ()))
            for new in [values(construction)]
        )

    def per_intent(root: str) -> float:
        body = survey.rules[root]
        return sum(weight for _, weight in choices_of(body)) / max(len(survey.outline(body)[0]), 1)

    scale, added = per_intent(first) / per_intent(second), []
    for item, weight in choices_of(survey.rules[second]):
        parts = survey.constructions(item)
        new = [part for part in parts if is_new(part[0])]
        chosen = [(item, 1.0)] if len(new) == len(parts) else new
        added += [(part, float(f"{share * weight * scale:.3g}")) for part, share in chosen]
    return added


def _worth(entry: Entry) -> int:
    return sum(1 if isinstance(key, str) else _RANGE_WORTH for key in entry.keys)


class _Additions:
    """Collects additions to vocabularies. Nothing changes until `rules`, so the survey stays true."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._named: set[int] = set()
        self._values: dict[int, tuple[Vocabulary, Weighted]] = {}
        self._forms: dict[int, dict[Expression, None]] = defaultdict(dict)
        """The keys of both are the `id` of the expression that grows."""

    def add(self, vocabulary: Vocabulary, entries: Iterable[Entry]) -> None:
        """Add those of `entries` that it cannot say yet. A new value gets the median weight."""
        edges = vocabulary.edges
        usual = median([entry.weight / _worth(entry) for entry in vocabulary.entries if entry.weight] or [1])
        known, present = self._known(vocabulary), set(vocabulary.keys)
        homes = {
            key: entry.expression for entry in vocabulary.entries if entry.is_plain for key in entry.keys
        }
        plain: dict[Key, tuple[Tagged, Weighted]] = {}
        added = self._values.setdefault(id(vocabulary.holder), (vocabulary, []))[1]
        for entry in (entry for entry in entries if entry.weight):
            key = next(iter(entry.keys))
            if entry.is_plain:
                assert isinstance(entry.expression, Tagged)
                for form, weight in choices_of(entry.expression.item):
                    if weight and self._is_new(form, known[key]):
                        plain.setdefault(key, (entry.expression, []))[1].append(
                            (self._edged(form, edges), weight)
                        )
            elif self._is_new(entry.expression, known[key]) if entry.is_listed else entry.keys - present:
                added.append((self._edged(entry.expression, edges), _rounded(usual * _worth(entry))))
                present |= entry.keys
        for key, (tagged, forms) in plain.items():
            if key in homes:
                self._forms[id(homes[key])].update((form, None) for form, _ in forms)
            else:
                added.append((Tagged(one_of(forms), tagged.tags), _rounded(usual)))

    def name(self, vocabulary: Vocabulary) -> None:
        """Give it a rule of its own, even if it gains nothing."""
        self._values.setdefault(id(vocabulary.holder), (vocabulary, []))
        self._named.add(id(vocabulary.holder))

    def rules(self) -> dict[str, Expression]:
        """All the rules, with the additions. Values inside a sentence get their own rule if they grow."""
        hoisted: dict[Expression, str] = {}

        def grown(old: Expression, new: Expression) -> Expression:
            if forms := self._forms.get(id(old)):
                assert isinstance(new, Tagged)
                choices = choices_of(new.item)
                usual = _rounded(median(weight for _, weight in choices if weight))
                new = Tagged(one_of([*choices, *((form, usual) for form in forms)]), new.tags)
            vocabulary, values = self._values.get(id(old), (None, []))
            if not (vocabulary and (values or id(old) in self._named)):
                return new
            new = one_of([*choices_of(new), *values])
            if vocabulary.rule is None and new not in hoisted:
                stem = safe_rule_name(min(vocabulary.slots))
                hoisted[new] = fresh_name(stem, {*self._survey.rules, *hoisted.values()})
            return new if vocabulary.rule else Reference(hoisted[new])

        rules = {name: rewrite(body, grown) for name, body in self._survey.rules.items()}
        return rules | {name: body for body, name in hoisted.items()}

    def _known(self, vocabulary: Vocabulary) -> dict[Key, set[Words]]:
        known: dict[Key, set[Words]] = defaultdict(set)
        for entry in vocabulary.entries:
            for value in self._survey.values(entry.expression):
                if isinstance(key := key_of(self._survey, value), str):
                    whole = entry.expression if entry.is_listed else value
                    known[key].update(self._survey.sayings(whole, 10 * SAYINGS))
        return known

    def _is_new(self, form: Expression, known: set[Words]) -> bool:
        """Whether the form has a saying that is not `known`. Its sayings are added to `known`."""
        count = len(known)
        known.update(self._survey.sayings(form, SAYINGS))
        return len(known) > count

    def _edged(self, form: Expression, edges: tuple[Words, Words]) -> Expression:
        """The form with the vocabulary's edge words around it, unless it has them already."""
        (before, after), sayings = edges, self._survey.sayings(form, SAYINGS) if any(edges) else []
        has_before = not before or any(words[: len(before)] == before for words in sayings)
        has_after = not after or any(words[-len(after) :] == after for words in sayings)
        return with_edges(form, () if has_before else before, () if has_after else after)


def _rounded(weight: float) -> float:
    return float(f"{weight:.3g}")
