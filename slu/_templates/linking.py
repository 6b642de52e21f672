"""Linking templates to what was learned from examples, so that each can use the other's values.

A learned vocabulary only refers to the templates' lists. So when a list loses a value, as when a lamp is
renamed, the learned sentences lose it too.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from slu._grammar.rewriting import Weighted
from slu._grammar.tree import Expression, Reference
from slu._grammar.vocabularies import Vocabulary, with_edges
from slu._templates.resolved import Group, Resolved

_LEAST_FORMS_OF_A_RANGE = 10
"""The learned forms of a range's numbers together weigh 1, as do all its other numbers together."""


def links(
    learned: list[Vocabulary], resolved: Resolved, names: Mapping[str, str]
) -> Iterator[tuple[str, Weighted]]:
    """The alternatives to add to each rule. `names` has the grammar's name for each key."""
    forms = [form for vocabulary in learned for form in _learned_forms(vocabulary, resolved)]
    counts = Counter(group.key for group, _ in forms)
    for group, form in forms:
        weight = 1 / max(counts[group.key], _LEAST_FORMS_OF_A_RANGE) if group.numbers else 1.0
        yield names[group.key], [(form, weight)]
    for vocabulary in learned:
        for group in _extensions(vocabulary, resolved):
            reference = with_edges(Reference(names[group.key]), *vocabulary.edges)
            yield str(vocabulary.rule), [(reference, group.weight)]


def _learned_forms(vocabulary: Vocabulary, resolved: Resolved) -> Iterator[tuple[Group, Expression]]:
    """Give each learned way of saying a value with the group that it joins, so that templates accept it."""
    for slot in sorted(vocabulary.slots):
        fillers = resolved.fillers.get(slot, {}).values()
        unlisted = [resolved.recorded[slot]] if slot in resolved.recorded else []
        for value, form in vocabulary.listed():
            for group in [group for group in fillers if group.holds(value)] or unlisted:
                yield group, form


def _extensions(vocabulary: Vocabulary, resolved: Resolved) -> list[Group]:
    """The lists whose values may also be said in the learned sentences.

    If a list has contexts, only the kinds that were taught count, so that a lamp's words open no lock.
    """
    values, found = [value for value, _ in vocabulary.listed()], []
    for slot in sorted(vocabulary.slots):
        named = resolved.lists.get(slot, [])
        related = {group.key: group for group in named} | resolved.fillers.get(slot, {})
        alike = [group for group in related.values() if any(map(group.holds, values))]
        found += alike + [group for group in named if not group.context and not (alike and group.numbers)]
    return list({group.key: group for group in found}.values())
