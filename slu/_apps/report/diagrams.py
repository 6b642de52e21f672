"""A grammar's rules as railroad diagrams."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import railroad
from markupsafe import Markup
from rich.cells import cell_len

from slu._apps.report.wording import isolated, label, percent
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Grammar,
    IntentTag,
    Option,
    Reference,
    Repeat,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._grammar.walking import walk

_Item: TypeAlias = Any  # railroad has no annotations that a checker can read.

_LINE_WIDTH = 940  # Pixels; a longer sequence continues below.
_MOST_BRANCHES = 40


@dataclass(frozen=True)
class Rule:
    name: str
    anchor: str
    rows: list[tuple[float, Markup]]
    """The rule's alternatives with their chances, the likeliest first."""


class Draughtsman:
    """`word_anchors` says where in the page each word is explained."""

    def __init__(self, grammar: Grammar, word_anchors: Mapping[str, str]) -> None:
        self._grammar = grammar
        self._word_anchors = word_anchors
        # Numbers, since railroad does not escape links, and a name could hold anything.
        self.anchors = {name: f"rule-{number}" for number, name in enumerate(grammar.rules)}

    def rule(self, name: str) -> Rule:
        body = self._grammar.rules[name]
        rows = [(1.0, body)]
        if isinstance(body, Alternatives) and (len(body.items) > _MOST_BRANCHES or _are_long(body.items)):
            rows = by_chance(body)
        return Rule(name, self.anchors[name], [(chance, self._svg(item)) for chance, item in rows])

    def _svg(self, expression: Expression) -> Markup:
        pieces: list[str] = []
        railroad.Diagram(self._draw(expression)).format(8, 2).writeSvg(pieces.append)
        return Markup("".join(pieces))

    def _draw(self, expression: Expression) -> _Item:
        match expression:
            case Word(spelling):
                return _lettered(
                    railroad.Terminal, isolated(spelling), href=_link(self._word_anchors.get(spelling))
                )
            case Reference(rule):
                return _lettered(railroad.NonTerminal, isolated(rule), href=_link(self.anchors[rule]))
            case Sequence(items):
                return _in_lines([self._draw(item) for item in items])
            case Alternatives():
                return self._choice(expression)
            case Option(item):
                return railroad.Optional(self._draw(item))
            case Repeat(item, at_least_once):
                return (railroad.OneOrMore if at_least_once else railroad.ZeroOrMore)(self._draw(item))
            case Tagged():
                return self._tagged(expression)

    def _choice(self, alternatives: Alternatives) -> _Item:
        ranked = by_chance(alternatives)
        branches = [
            railroad.Sequence(railroad.Comment(percent(chance), cls="chance"), self._draw(item))
            for chance, item in ranked[:_MOST_BRANCHES]
        ]
        if rest := ranked[_MOST_BRANCHES:]:
            branches.append(railroad.Comment(f"{len(rest):,} rarer, in grammar.jsgf"))
        # The library centres narrow branches, and offers no argument to align them.
        widest = max(branch.width for branch in branches)
        for branch in branches:
            if isinstance(branch, railroad.Sequence):
                padding = railroad.Skip()
                padding.width, branch.width = widest - branch.width, widest
                branch.items.append(padding)
        return railroad.Choice(0, *branches)

    def _tagged(self, tagged: Tagged) -> _Item:
        slots = ", ".join(isolated(tag.slot) for tag in tagged.tags if isinstance(tag, SlotTag))
        values = [isolated(label(tag.value)) for tag in tagged.tags if isinstance(tag, ValueTag)]
        notes = [f"→ {isolated(label(tag.intent))}" for tag in tagged.tags if isinstance(tag, IntentTag)]
        if slots and not values and isinstance(tagged.item, Reference):
            drawn = _lettered(
                railroad.NonTerminal, slots, href=_link(self.anchors[tagged.item.rule]), cls="slot"
            )
        elif slots and not values:
            drawn = railroad.Group(self._draw(tagged.item), _lettered(railroad.Comment, slots, cls="meaning"))
        else:
            drawn = self._draw(tagged.item)
            notes = [f"{slots} = {value}".lstrip() for value in values] + notes
        comments = [_lettered(railroad.Comment, note, cls="meaning") for note in notes]
        return railroad.Sequence(drawn, *comments) if comments else drawn


def _lettered(kind: type, text: str, **options: str | None) -> _Item:
    """The library counts characters, but Japanese ones are twice as wide and accents take no room."""
    item = kind(text, **options)
    cell = railroad.COMMENT_CHAR_WIDTH if kind is railroad.Comment else railroad.CHAR_WIDTH
    item.width += cell * (cell_len(text) - len(text))
    return item


def by_chance(alternatives: Alternatives) -> list[tuple[float, Expression]]:
    total = sum(alternatives.weights) or 1.0
    pairs = zip((weight / total for weight in alternatives.weights), alternatives.items, strict=True)
    return sorted(pairs, key=lambda pair: -pair[0])


def _are_long(items: tuple[Expression, ...]) -> bool:
    """Whole constructions read better as separate diagrams than as branches of one."""
    return NULL not in items and any(
        sum(isinstance(part, Word | Reference) for part in walk(item)) > 4 for item in items
    )


def _in_lines(items: list[_Item]) -> _Item:
    lines: list[list[_Item]] = []
    for item in items:
        if not lines or railroad.Sequence(*lines[-1], item).width > _LINE_WIDTH:
            lines.append([])
        lines[-1].append(item)
    rows = [railroad.Sequence(*line) for line in lines] or [railroad.Skip()]
    return railroad.Stack(*rows) if len(rows) > 1 else rows[0]


def _link(anchor: str | None) -> str | None:
    return anchor and f"#{anchor}"
