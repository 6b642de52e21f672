"""The network as a grammar: a rule for each set of elements, an alternative for each construction."""

from collections.abc import Sequence as SequenceOf
from typing import TypeAlias

from slu._grammar.tree import Expression, Grammar, Reference, Sequence, Tagged, Word
from slu._research.network.layers import Layers
from slu._research.network.rating import Construction
from slu._research.rules import Rules, Weighted, constant, filling, morpheme, one_of, spelled

_Items: TypeAlias = tuple[Expression, ...]


def network_grammar(layers: Layers, constructions: SequenceOf[Construction]) -> Grammar | None:
    rules = Rules()
    sets: dict[tuple[int, bool], Reference] = {}
    by_intent: dict[str, list[tuple[_Items, float]]] = {}
    for construction in constructions:
        items: list[Expression] = []
        for position, node in enumerate(construction.form):
            if isinstance(node, str):
                items.append(Word(node))
                continue
            slots = construction.slots.get(position, ())
            key = node, bool(slots)
            if key not in sets:
                name = slots[0] if slots else f"like {layers.sets.members(node)[0]}"
                sets[key] = rules.add(name, _elements(layers, node, tagged=bool(slots)))
            items.append(filling(sets[key], slots) if slots else sets[key])
        items += [constant(slot, referent) for slot, referent in construction.constants.items()]
        by_intent.setdefault(construction.intent, []).append((tuple(items), construction.count))
    return rules.grammar({intent: _factored(found) for intent, found in by_intent.items()})


def _factored(constructions: list[tuple[_Items, float]]) -> Weighted:
    """Those that begin and end with the same slots share them: each copy of a set slows every search."""
    groups: dict[tuple[_Items, _Items], Weighted] = {}
    for items, count in constructions:
        start = int(len(items) > 1 and isinstance(items[0], Tagged))
        end = len(items) - (len(items) > start + 1 and isinstance(items[-1], Tagged))
        groups.setdefault((items[:start], items[end:]), []).append((_in_order(items[start:end]), count))
    return [
        (_in_order((*first, one_of(middles), *last)), sum(count for _, count in middles))
        for (first, last), middles in groups.items()
    ]


def _in_order(items: _Items) -> Expression:
    flat = tuple(part for item in items for part in (item.items if isinstance(item, Sequence) else [item]))
    return flat[0] if len(flat) == 1 else Sequence(flat)


def _elements(layers: Layers, number: int, *, tagged: bool) -> Expression:
    """Each element is weighted by its uses since it joined, and one for the use that made it join."""
    return one_of(
        [
            (morpheme(unit, layers.words.value(unit)) if tagged else spelled(unit), layers.uses[unit] + 1)
            for unit in layers.sets.members(number)
        ]
    )
