"""Checks that a grammar's rules fit together as a finite-state graph of a workable size."""

import math
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from slu._errors import SluError
from slu._grammar.compiler import EmptyRecursionError, compile_grammar
from slu._grammar.jsgf_syntax import Places
from slu._grammar.limits import MAX_AMOUNT, MAX_ARCS, MAX_NESTING
from slu._grammar.tree import (
    AddTag,
    Alternatives,
    Expression,
    Grammar,
    Option,
    Reference,
    Sequence,
    Tagged,
    TimesTag,
    Word,
)
from slu._grammar.walking import children, rule_uses, rules_reached, walk

_TOO_DEEP = f"groups, tags and references nest more than {MAX_NESTING} deep here"


def check_structure(grammar: Grammar, places: Places) -> None:
    _check_references(grammar, places)
    if _Measurer(grammar, places).finds_recursion():
        _check_recursion_is_last(grammar, places)
        _check_recursion_compiles(grammar, places)


def _references(expression: Expression) -> Iterator[Reference]:
    return (item for item in walk(expression) if isinstance(item, Reference))


def _check_references(grammar: Grammar, places: Places) -> None:
    for body in grammar.rules.values():
        for reference in _references(body):
            if reference.rule not in grammar.rules:
                near = get_close_matches(reference.rule, grammar.rules, n=1)
                advice = f"; did you mean <{near[0]}>?" if near else ""
                raise places.error(reference, f"<{reference.rule}> is not defined{advice}")


class _Measure(NamedTuple):
    size: int = 1
    depth: int = 0
    scale: float = 1.0
    """No part of a number in it, and no product of its factors, is larger."""


class _Measurer:
    """Measures each rule as if written out, without writing it out."""

    def __init__(self, grammar: Grammar, places: Places) -> None:
        self._grammar, self._places = grammar, places
        self._measures: dict[str, _Measure] = {}
        self._open: set[str] = set()
        self._recurs = False

    def finds_recursion(self) -> bool:
        for rule in (self._grammar.root, *self._grammar.rules):
            self._measure_rule(rule, 1)
        return self._recurs

    def _measure_rule(self, rule: str, level: int) -> _Measure:
        if rule in self._open:
            self._recurs = True
            return _Measure()
        if rule not in self._measures:
            self._open.add(rule)
            self._measures[rule] = self._measure(self._grammar.rules[rule], level)
            self._open.remove(rule)
        return self._measures[rule]

    def _measure(self, expression: Expression, level: int) -> _Measure:
        if isinstance(expression, Word):
            return _Measure()
        if level > MAX_NESTING:
            raise self._places.error(expression, _TOO_DEEP)
        if isinstance(expression, Reference):
            size, depth, scale = self._measure_rule(expression.rule, level + 1)
        else:
            size, depth, scale = 0, 0, 1.0
            for child in children(expression):
                part = self._measure(child, level + 1)
                size, depth, scale = size + part.size, max(depth, part.depth), max(scale, part.scale)
        if isinstance(expression, Tagged) and (scale := _scaled(scale, expression)) > MAX_AMOUNT:
            raise self._places.error(expression, f"this multiplies a part of a number past {MAX_AMOUNT:,}")
        if level + depth > MAX_NESTING:
            raise self._places.error(expression, _TOO_DEEP)
        if size > MAX_ARCS:
            problem = f"with every reference written out this has {size:,} words; the limit is {MAX_ARCS:,}"
            raise self._places.error(expression, problem)
        return _Measure(max(size, 1), depth + 1, scale)


def _scaled(scale: float, tagged: Tagged) -> float:
    scale = max([scale, *(abs(tag.amount) for tag in tagged.tags if isinstance(tag, AddTag))])
    factors = (max(abs(tag.factor), 1) for tag in tagged.tags if isinstance(tag, TimesTag))
    return math.prod(factors, start=float(scale))


def _inner_references(expression: Expression) -> Iterator[Reference]:
    """Those that something follows: a word, a tag or a repetition."""
    match expression:
        case Reference():
            return
        case Sequence((*earlier, last)):
            for item in earlier:
                yield from _references(item)
            yield from _inner_references(last)
        case Alternatives() | Option():
            for item in children(expression):
                yield from _inner_references(item)
        case _:
            yield from _references(expression)


def _check_recursion_is_last(grammar: Grammar, places: Places) -> None:
    uses = rule_uses(grammar)
    for rule, body in grammar.rules.items():
        for reference in _inner_references(body):
            if rule in rules_reached(reference.rule, uses):
                problem = (
                    f"<{reference.rule}> leads back to <{rule}>; such recursion must come last "
                    "in its rule, with no tag after it (or write * or + instead)"
                )
                raise places.error(reference, problem)


def _check_recursion_compiles(grammar: Grammar, places: Places) -> None:
    """Rules that recur through each other are copied once for each way in, which only compiling shows."""
    root = grammar.rules[grammar.root]
    try:
        compile_grammar(grammar)
    except EmptyRecursionError as error:
        raise places.error(grammar.rules[error.rule], str(error)) from None
    except RecursionError:
        raise places.error(root, _TOO_DEEP) from None
    except SluError as error:
        raise places.error(root, str(error)) from None
