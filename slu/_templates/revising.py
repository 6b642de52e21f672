"""Bringing a grammar up to date with its templates, and keeping what people changed in it.

It is a three-way merge of each rule's alternatives: those that the templates gave last time, those that they
give now, and those that the rule has.
"""

from collections.abc import Callable, Collection, Mapping
from statistics import fmean

from slu._grammar.rewriting import Weighted, choices_of
from slu._grammar.tree import Alternatives, Expression, Reference, Repeat, Sequence, Tagged, Word
from slu._grammar.walking import children
from slu._templates.patterns import choice, without_rules
from slu._templates.resolved import fingerprint


def alternatives(body: Expression) -> Weighted:
    found = []
    for item, weight in choices_of(body):
        inner = alternatives(item) if isinstance(item, Alternatives) else [(item, 1.0)]
        total = sum(share for _, share in inner)
        found += [(part, weight * share / total) for part, share in inner]
    return found


def mark_of(expression: Expression) -> str:
    """A fingerprint that survives writing and reading the grammar, and a change of weights."""
    return fingerprint(_outline(expression))


def revised(
    body: Expression | None, before: Collection[str], now: Weighted, is_restated: Callable[[Expression], bool]
) -> Expression | None:
    """What was deleted from `body` stays out, unless the user's new templates state it again."""
    given = {mark_of(item): (item, weight) for item, weight in now}
    if body is None:
        kept, added = [], list(given.values())
    else:
        present = {mark_of(item): (item, weight) for item, weight in alternatives(body)}
        kept = [pair for mark, pair in present.items() if mark in given or mark not in before]
        others = [weight for mark, (_, weight) in present.items() if mark not in before]
        unit = fmean(others or [1.0]) or 1.0
        added = [
            (item, weight * unit)
            for mark, (item, weight) in given.items()
            if mark not in present and (mark not in before or is_restated(item))
        ]
    return choice(*zip(*kept, *added, strict=True)) if kept or added else None


def without_dead_ends(rules: Mapping[str, Expression], dead: set[str]) -> dict[str, Expression]:
    """Remove every path through a `dead` rule, and then every rule that has no path left."""
    left = dict(rules)
    while dead:
        pruned = {name: without_rules(body, dead) for name, body in left.items()}
        left = {name: body for name, body in pruned.items() if body}
        dead = pruned.keys() - left.keys()
    return left


def _outline(part: Expression) -> str:
    match part:
        case Word(spelling):
            return f"{spelling} "
        case Reference(rule):
            return f"<{rule}>"
        case Sequence(items) | Alternatives((_,) as items):
            return "".join(map(_outline, items))
        case Alternatives():
            return "(" + "|".join(_outline(item) for item, _ in alternatives(part)) + ")"
        case Tagged(item, tags):
            inner = _outline(item) if isinstance(item, Tagged) else f"({_outline(item)})"
            return inner + "".join(map(repr, tags))
    ending = ("+" if part.at_least_once else "*") if isinstance(part, Repeat) else "?"
    return f"({_outline(children(part)[0])}){ending}"
