"""From aligned patterns to a grammar that also covers combinations never heard.

Chapter 5 of the thesis keeps a flat list of patterns, which cannot cover many optional slots. Here they
are merged, as its chapter 3 merges paths. Every tie goes to what appeared first, so names decide nothing.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from slu._errors import SluError
from slu._grammar.tree import NULL, Expression, Grammar, IntentTag, Reference, SlotTag, Tagged, ValueTag
from slu._grammar.walking import walk
from slu._learn.induction.generalise.construction import ConstructionWriter
from slu._learn.induction.generalise.families import Family, find_families
from slu._learn.induction.generalise.rulebook import Rulebook, in_order, spoken
from slu._learn.induction.generalise.shapes import group_shapes, tally, total
from slu._learn.induction.generalise.vocabularies import ValueSet, share_vocabularies
from slu._learn.induction.patterns import Pattern
from slu._meaning import Meaning, Value

ROOT = "utterance"


def write_grammar(senses: Mapping[Meaning, Sequence[Family]]) -> Grammar:
    """The root chooses a construction, which sets the intent and any constants."""
    book = Rulebook(ROOT)
    used = {sense: dict.fromkeys(_vocabularies(families)) for sense, families in senses.items()}
    users = tally((vocabulary, 1) for vocabularies in used.values() for vocabulary in vocabularies)
    values = {vocabulary: _value_rule(vocabulary, book) for vocabulary in users}

    constructions: list[tuple[Expression, float]] = []
    for sense, families in senses.items():
        constants = [Tagged(NULL, (ValueTag(value), SlotTag(slot))) for slot, value in sense.slots.items()]
        for family in sorted(families, key=lambda family: -total(family.shapes)):
            contested = all(users[role.vocabulary] > 1 for role in family.anchors) and len(senses) > 1
            body = ConstructionWriter(family, sense.intent, values, book).write(contested=contested)
            rule = book.define(sense.intent, in_order([body, *constants]))
            constructions.append((Tagged(rule, (IntentTag(sense.intent),)), total(family.shapes)))
    book.rules[ROOT] = book.choice(ROOT, constructions)
    return Grammar(_in_reading_order(book.rules, list(values.values())), ROOT)


def _vocabularies(families: Sequence[Family]) -> Iterator[ValueSet]:
    for family in families:
        for shape in family.shapes:
            yield from (role.vocabulary for role in (*shape.roles, *dict(shape.nested)))


def _value_rule(vocabulary: ValueSet, book: Rulebook) -> Reference:
    slots = vocabulary.slots
    name = "_or_".join(slots) if len(slots) <= 2 else f"{slots[0]}_etc"
    values: list[tuple[Expression, float]] = []
    for key, forms in vocabulary.forms.items():
        said = book.choice(f"{name}_form", ((spoken(words), count) for words, count in forms.items()))
        values.append((Tagged(said, (ValueTag(vocabulary.values[key]),)), sum(forms.values())))
    return book.define(name, book.choice(name, values))


def _in_reading_order(rules: Mapping[str, Expression], values: Sequence[Reference]) -> dict[str, Expression]:
    """The rules in use, each followed by its parts, and the values last."""
    ordered: dict[str, Expression] = {}
    last = {reference.rule for reference in values}
    pending = [*(reference.rule for reference in reversed(values)), ROOT]
    while pending:
        name = pending.pop()
        if name not in ordered:
            ordered[name] = rules[name]
            parts = [part.rule for part in walk(rules[name]) if isinstance(part, Reference)]
            pending += [part for part in reversed(parts) if part not in last]
    return ordered


def generalise(
    patterns: Sequence[Pattern], vocabulary: Mapping[tuple[str, str], Collection[Value]] | None = None
) -> Grammar:
    """Merge `patterns` into weighted constructions.

    `vocabulary` lists the values that contexts gave each (intent, slot), aligned or not. It helps to
    judge which slots draw on the same values.
    """
    spoken = [pattern for pattern in patterns if pattern.count > 0 and pattern.parts]
    if not spoken:
        raise SluError("no example could be aligned with a meaning, so there is no grammar to write")
    vocabularies = share_vocabularies(spoken, vocabulary or {})
    groups = group_shapes(spoken, vocabularies)
    return write_grammar({sense: find_families(shapes) for sense, shapes in groups.items()})
