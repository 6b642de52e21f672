"""From a sentence to its meaning and back (section 3.3.6)."""

from collections.abc import Iterable, Sequence

from slu._meaning import Meaning
from slu._research.learner import Reading
from slu._research.network.layers import Layers
from slu._research.network.rating import Construction, construction_of
from slu._research.network.sets import Form, filler_count, fills_slot, form_of, is_optional
from slu._research.network.verb_retrieval import construction_by_verb, verb_constructions
from slu._research.referents import NO_FRAME, Referent, Words, frame_of, slot_referents, value_of
from slu._result import Span


def constructions(layers: Layers) -> list[Construction]:
    """Every path that has a meaning, the most used first."""
    specific = {form: found for form in layers.paths.paths if (found := _usable(layers, form))}
    general = [found for found in verb_constructions(layers) if found.form not in specific]
    return sorted([*specific.values(), *general], key=lambda construction: -construction.count)


def _usable(layers: Layers, form: Form) -> Construction | None:
    found = construction_of(layers, form)
    return found if found and found.support >= layers.settings.least_support else None


def parse(layers: Layers, words: Words) -> Reading | None:
    tokens = layers.sets.preprocess(words)
    form = form_of(tokens)
    construction = (
        _usable(layers, form) or construction_by_verb(layers, form) or _longest_within(layers, form)
    )
    if construction is None:
        return None
    filled = [construction.slots.get(at, ()) for at, node in enumerate(construction.form) if fills_slot(node)]
    spans = tuple(
        Span(slot, value_of(referent), tokens[position].start, tokens[position].end)
        for (position, referent), slots in zip(layers.fillers(words, tokens).items(), filled, strict=True)
        for slot in slots
    )
    values = {span.slot: span.value for span in spans}
    values |= {slot: value_of(referent) for slot, referent in construction.constants.items()}
    coverage = len(construction.form) / len(form)
    return Reading(Meaning(construction.intent, values), spans, construction.share * coverage)


def _longest_within(layers: Layers, form: Form) -> Construction | None:
    """The longest path that is `form` with some words left out, none of them a filler."""
    if layers.paths.network.associated(form) == NO_FRAME:
        return None
    shortest, fillers = layers.settings.least_coverage * len(form), filler_count(form)
    within = [
        found
        for other in layers.paths.paths
        if shortest <= len(other) < len(form)
        and _is_subsequence(other, form)
        and filler_count(other) == fillers
        and (found := _usable(layers, other))
    ]
    return max(within, key=lambda found: (len(found.form), found.rating), default=None)


def _is_subsequence(short: Form, long: Form) -> bool:
    remaining = iter(long)
    return all(node in remaining for node in short)


def produce(layers: Layers, known: Iterable[Construction], meaning: Meaning) -> Words | None:
    """The first construction that can express `meaning`, with each value's strongest name."""
    held, frame = slot_referents(meaning), frame_of(meaning)
    for construction in known:
        if construction.frame == frame and construction.constants.items() <= held.items():
            units = [_say(layers, construction, position, held) for position in range(len(construction.form))]
            if all(units):
                return tuple(" ".join(units).split(" "))
    return None


def _say(layers: Layers, construction: Construction, position: int, held: dict[str, Referent]) -> str:
    """The unit for one node, or "" if the node cannot express its slots."""
    node = construction.form[position]
    if isinstance(node, str):
        return node
    members: Sequence[str] = layers.sets.members(node)
    if is_optional(node):
        path = layers.paths.paths.get(construction.form)
        return path.wording[position] if path else members[0]
    if position not in construction.slots:
        return ""  # A bystander would say more than was meant.
    referent, *others = {held[slot] for slot in construction.slots[position]}
    names = [] if others else [unit for unit in members if layers.words.value(unit) == referent]
    return max(names, key=lambda unit: layers.words.network.weight(unit, referent), default="")
