"""Checks that every path of a grammar has one intent, and that its slots and values pair up.

Paths are too many to list, so each expression is summed up by the few kinds of path that it has.
"""

from collections.abc import Callable
from typing import NamedTuple

from slu._grammar.jsgf_syntax import Places
from slu._grammar.tagging import read_tags
from slu._grammar.tree import Expression, Grammar, Option, Reference, Repeat, Sequence, Tagged, Word
from slu._grammar.walking import children, recursive_rules


class _Kind(NamedTuple):
    has_words: bool = False
    has_slot: bool = False
    has_value: bool = False
    """A value that no slot has taken yet."""
    intent: str | None = None
    has_part: bool = False
    """A part of a number that no {sum} has taken yet."""


_Kinds = frozenset[_Kind]
_EMPTY = frozenset({_Kind()})
_SPOKEN = frozenset({_Kind(has_words=True)})


def check_meanings(grammar: Grammar, places: Places) -> None:
    _Checker(grammar, places).check()


class _Checker:
    def __init__(self, grammar: Grammar, places: Places) -> None:
        self._grammar, self._places = grammar, places
        self._known: dict[int, _Kinds] = {}
        """By the identity of an expression."""
        self._visited: set[str] = set()
        self._slots: list[Tagged] = []
        self._recurs = False

    def check(self) -> None:
        kinds = self._settle()
        root = self._grammar.rules[self._grammar.root]
        for rule in sorted(recursive_rules(self._grammar)) if self._recurs else ():
            if not self._kinds(body := self._grammar.rules[rule]):
                raise self._places.error(
                    body, f"<{rule}> never ends; give it an alternative without recursion"
                )
            self._check_no_part(body, self._kinds(body))
        if any(kind.has_part for kind in kinds):
            trail = self._trail(root, lambda item: any(kind.has_part for kind in self._kinds(item)))
            raise self._places.error(trail[-1], "no {sum} tag takes this part of a number")
        for tagged in self._slots:
            self._check_slot(tagged)
        if any(kind.has_value for kind in kinds):
            trail = self._trail(root, lambda item: any(kind.has_value for kind in self._kinds(item)))
            place = next((item for item in reversed(trail) if isinstance(item, Reference)), trail[-1])
            problem = (
                f"no slot takes the value on line {self._places.line(trail[-1])}; add a {{slot-NAME}} tag"
            )
            raise self._places.error(place, problem)
        if place_without := self._lacking(root, lambda kind: kind.intent is not None):
            raise self._places.error(
                place_without, "a path through here has no intent; add an {intent-NAME} tag"
            )

    def _settle(self) -> _Kinds:
        """Recursive rules gain kinds with each pass, until none is new."""
        while True:
            before = dict(self._known)
            self._visited.clear()
            self._slots.clear()
            kinds = self._visit_rule(self._grammar.root)
            if not self._recurs or self._known == before:
                return kinds

    def _kinds(self, expression: Expression) -> _Kinds:
        return _SPOKEN if isinstance(expression, Word) else self._known.get(id(expression), frozenset())

    def _visit_rule(self, rule: str) -> _Kinds:
        body = self._grammar.rules[rule]
        if rule in self._visited:
            self._recurs |= not isinstance(body, Word) and id(body) not in self._known
            return self._kinds(body)
        self._visited.add(rule)
        return self._visit(body)

    def _visit(self, expression: Expression) -> _Kinds:
        match expression:
            case Word():
                return _SPOKEN
            case Reference(rule):
                kinds = self._visit_rule(rule)
            case Sequence(items):
                kinds = _EMPTY
                for item in items:
                    kinds = self._joined(kinds, self._visit(item), item)
            case Option(item):
                kinds = self._visit(item) | _EMPTY
            case Repeat(item, at_least_once):
                once = self._visit(item)
                self._check_no_part(expression, once)
                kinds = (
                    once | self._joined(once, once, expression) | (frozenset() if at_least_once else _EMPTY)
                )
            case Tagged(item):
                kinds = self._tagged(expression, self._visit(item))
            case _:
                kinds = frozenset().union(*map(self._visit, expression.items))
        self._known[id(expression)] = kinds
        return kinds

    def _joined(self, firsts: _Kinds, seconds: _Kinds, place: Expression) -> _Kinds:
        return frozenset(self._join(first, second, place) for first in firsts for second in seconds)

    def _join(self, first: _Kind, second: _Kind, place: Expression) -> _Kind:
        if first.has_value and second.has_value:
            raise self._places.error(place, "a second value follows before a {slot-NAME} tag took the first")
        intents = {first.intent, second.intent} - {None}
        if len(intents) > 1:
            names = " and ".join(sorted(map(repr, intents)))
            raise self._places.error(place, f"a path through here has two intents, {names}")
        return _Kind(
            first.has_words or second.has_words,
            first.has_slot or second.has_slot,
            first.has_value or second.has_value,
            intents.pop() if intents else None,
            first.has_part or second.has_part,
        )

    def _tagged(self, tagged: Tagged, kinds: _Kinds) -> _Kinds:
        tagging = read_tags(tagged.tags)
        if tagging.amounts:
            kinds = frozenset(kind._replace(has_part=True) for kind in kinds)
        if tagging.sums:
            kinds = self._summed(tagged, kinds)
        elif tagging.factor != 1 and any(kind.has_value or kind.has_slot for kind in kinds):
            raise self._places.error(tagged, "{times-N} multiplies {add-N} parts; put it inside their {sum}")
        additions = [_Kind(intent=intent) for intent in tagging.intents]
        additions += [_Kind(has_value=True) for _ in tagging.values]
        if tagging.slots and not tagging.sums:
            self._slots.append(tagged)
        if tagging.slots or tagging.constants:
            additions.append(_Kind(has_slot=True))
        if tagging.slots:
            kinds = frozenset(kind._replace(has_value=False) for kind in kinds)
        for addition in additions:
            kinds = self._joined(kinds, frozenset({addition}), tagged)
        return kinds

    def _check_no_part(self, loop: Expression, kinds: _Kinds) -> None:
        if any(kind.has_part for kind in kinds):
            raise self._places.error(loop, "the parts of a number cannot repeat; write each place out")

    def _summed(self, tagged: Tagged, kinds: _Kinds) -> _Kinds:
        if any(kind.has_value or kind.has_slot for kind in kinds):
            raise self._places.error(
                tagged, "a {sum} has a value or a slot inside it; its parts take {add-N}"
            )
        if not all(kind.has_part for kind in kinds):
            place = self._lacking(tagged.item, lambda kind: kind.has_part) or tagged
            raise self._places.error(place, "a path through here gives its {sum} no part; add an {add-N} tag")
        return frozenset(kind._replace(has_part=False, has_value=True) for kind in kinds)

    def _check_slot(self, tagged: Tagged) -> None:
        slot, kinds = read_tags(tagged.tags).slots[0], self._kinds(tagged.item)
        if any(kind.has_slot for kind in kinds):
            raise self._places.error(tagged, f"the slot {slot!r} has another slot inside it")
        place = self._lacking(tagged.item, lambda kind: kind.has_value)
        if place or not any(kind.has_value for kind in kinds):
            problem = f"the slot {slot!r} on line {self._places.line(tagged)} gets no value from here"
            raise self._places.error(place or tagged, f"{problem}; add a {{value-VALUE}} tag")

    def _lacking(self, expression: Expression, is_sound: Callable[[_Kind], bool]) -> Expression | None:
        """The place that best shows a spoken path that is not sound: an alternative beside sound ones."""

        def is_faulty(item: Expression) -> bool:
            return any(kind.has_words and not is_sound(kind) for kind in self._kinds(item))

        def is_mixed(item: Expression) -> bool:
            return is_faulty(item) and any(map(is_sound, self._kinds(item)))

        if not is_mixed(expression):
            return expression if is_faulty(expression) else None
        last = self._trail(expression, is_mixed)[-1]
        return next(filter(is_faulty, children(last)), last)

    def _trail(self, expression: Expression, leads_on: Callable[[Expression], bool]) -> list[Expression]:
        """From `expression` inwards, through references, for as long as some part `leads_on`."""
        trail = [expression]
        while True:
            last = trail[-1]
            parts = (self._grammar.rules[last.rule],) if isinstance(last, Reference) else children(last)
            fresh = (part for part in parts if leads_on(part) and all(part is not old for old in trail))
            if (step := next(fresh, None)) is None:
                return trail
            trail.append(step)
