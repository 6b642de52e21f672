"""Building expressions that stay readable, and naming them."""

from collections.abc import Iterable, Sequence

from slu._grammar import tree
from slu._grammar.names import safe_rule_name
from slu._grammar.tree import NULL, Alternatives, Expression, Reference, Word
from slu._grammar.walking import walk

MOST_ALTERNATIVES = 40
"""pyjsgf runs out of stack between 80 and 100, and sooner inside brackets."""
MOST_INLINE = 6
"""An expression with more words and references than this reads better as a rule of its own."""
SMOOTHING = 1.0
"""Laplace's: added to the count of every alternative."""


class Rulebook:
    """The rules written so far. Equal expressions share one rule."""

    def __init__(self, root: str) -> None:
        self.rules: dict[str, Expression] = {root: NULL}
        self._references: dict[str, Reference] = {}
        self._taken = {root.casefold()}

    def define(self, name: str, expression: Expression) -> Reference:
        """Make `expression` a rule, called `name` or as near to it as is safe and free."""
        identity = repr(expression)  # Unlike equality, it tells the value 1 from true.
        if identity not in self._references:
            free, number = safe_rule_name(name), 1
            while free.casefold() in self._taken:
                number += 1
                free = safe_rule_name(f"{name}_{number}")
            self._taken.add(free.casefold())
            self.rules[free] = expression
            self._references[identity] = Reference(free)
        return self._references[identity]

    def shorten(self, name: str, expression: Expression) -> Expression:
        """The expression itself if it is short, else a reference to it."""
        return expression if _size(expression) <= MOST_INLINE else self.define(name, expression)

    def choice(self, name: str, counted: Iterable[tuple[Expression, float]]) -> Expression:
        """Alternatives weighted by smoothed count, commonest first and `<NULL>` last."""
        ranked = sorted(counted, key=lambda item: (item[0] == NULL, -item[1]))
        weighted = [(item, round(count + SMOOTHING, 2)) for item, count in ranked]
        while len(weighted) > MOST_ALTERNATIVES:
            pages = [
                weighted[at : at + MOST_ALTERNATIVES] for at in range(0, len(weighted), MOST_ALTERNATIVES)
            ]
            weighted = [
                (
                    self.define(f"{name}_part", _alternatives(page)),
                    round(sum(weight for _, weight in page), 2),
                )
                for page in pages
            ]
        return _alternatives(weighted)


def in_order(items: Iterable[Expression]) -> Expression:
    """A sequence with no needless brackets."""
    flat = [part for item in items for part in (item.items if isinstance(item, tree.Sequence) else (item,))]
    return flat[0] if len(flat) == 1 else tree.Sequence(tuple(flat))


def spoken(words: Iterable[str]) -> Expression:
    """Words in a row."""
    return in_order(map(Word, words))


def _alternatives(weighted: Sequence[tuple[Expression, float]]) -> Expression:
    items, weights = zip(*weighted, strict=True)
    return weighted[0][0] if len(items) == 1 else Alternatives(items, weights)


def _size(expression: Expression) -> int:
    return sum(isinstance(part, Word | Reference) for part in walk(expression))
