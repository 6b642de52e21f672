"""Building and rewriting patterns. Where a pattern may be None, None means that nothing can match it."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace

from slu._errors import SluError
from slu._grammar.rewriting import choices_of
from slu._grammar.tree import (
    NULL,
    Alternatives,
    Expression,
    Option,
    Reference,
    Repeat,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._meaning import Value
from slu._templates.limits import check_phrase_count

NO_SLOT = ""
CAPTURE = "@"
"""Starts the name of a slot that Home Assistant keeps only for its response, as in `{list:@name}`."""
_LIST_MARK = "{"


def filled_from(list_name: str, slot: str) -> Expression:
    """Any value of the list, as the value of `slot`. With `NO_SLOT` the value is said, but not kept."""
    return Tagged(Reference(_LIST_MARK + list_name), (SlotTag(slot),))


def list_use(pattern: Expression) -> tuple[str, str] | None:
    """The list and the slot, if `filled_from` made this."""
    match pattern:
        case Tagged(Reference(name), (SlotTag(slot),)) if name.startswith(_LIST_MARK):
            return name.removeprefix(_LIST_MARK), slot
    return None


def broken_rule(name: str) -> Expression:
    """The body of a rule that could not be read. It uses a list that cannot exist, so nothing matches it."""
    return filled_from(f"<{name}>", NO_SLOT)


def constant(slot: str, value: Value) -> Expression:
    return Tagged(NULL, (ValueTag(value), SlotTag(slot)))


def items_of(pattern: Expression) -> tuple[Expression, ...]:
    return pattern.items if isinstance(pattern, Sequence) else (pattern,)


def sequence(items: Iterable[Expression]) -> Expression:
    flat = tuple(part for item in items for part in items_of(item))
    return flat[0] if len(flat) == 1 else Sequence(flat)


def choice(items: Iterable[Expression], weights: Iterable[float] | None = None) -> Expression:
    kept = tuple(items)
    return kept[0] if len(kept) == 1 else Alternatives(kept, tuple(weights or [1.0] * len(kept)))


def optional(item: Expression) -> Expression:
    return item if item == NULL or isinstance(item, Option) else Option(item)


def rebuilt(pattern: Expression, rewrite: Callable[[Expression], Expression | None]) -> Expression | None:
    """Rewrite each direct part of `pattern`. Paths through a part that gives None are dropped."""
    match pattern:
        case Word() | Reference():
            return pattern
        case Sequence(items):
            parts = [part for part in map(rewrite, items) if part is not None]
            return sequence(parts) if len(parts) == len(items) else None
        case Alternatives():
            kept = [(part, weight) for item, weight in choices_of(pattern) if (part := rewrite(item))]
            return choice(*zip(*kept, strict=True)) if kept else None
        case Option(item):
            return optional(rewrite(item) or NULL)
    if part := rewrite(pattern.item):
        return replace(pattern, item=part)
    return NULL if isinstance(pattern, Repeat) and not pattern.at_least_once else None


def phrases(pattern: Expression, rules: Mapping[str, Expression], place: str) -> list[str]:
    """Every text of a small pattern."""

    def listed(part: Expression) -> list[str]:
        match part:
            case Word(text):
                return [text]
            case Reference(rule):
                return listed(rules[rule])
            case Sequence(items):
                texts = [""]
                for endings in map(listed, items):
                    check_phrase_count(len(texts) * len(endings), place)
                    texts = [text + ending for text in texts for ending in endings]
                return texts
            case Alternatives(items):
                texts = []
                for item in items:
                    texts += listed(item)
                    check_phrase_count(len(texts), place)
                return texts
            case Option(item):
                return ["", *listed(item)]
        raise SluError(f"{place}: a value cannot hold a repetition, a list or another slot")

    return list(dict.fromkeys(" ".join(text.split()) for text in listed(pattern)))


def without_rules(expression: Expression, rules: Container[str]) -> Expression | None:
    if isinstance(expression, Reference):
        return None if expression.rule in rules else expression
    return rebuilt(expression, lambda part: without_rules(part, rules))
