"""Slot-driven generalisation: units whose exchange changes a slot's value become one set (definition 6)."""

from collections.abc import Iterator, Sequence

from slu._meaning import Meaning
from slu._research.network.layers import Layers, unit_at
from slu._research.network.rating import construction_of
from slu._research.network.sets import Form, Node, fills_slot, form_of, is_optional
from slu._research.network.verbs import with_action
from slu._research.network.words import Unit, units_of
from slu._research.referents import Frame, Referent, Words, frame_of, slot_referents


def release_misplaced(layers: Layers, words: Words) -> None:
    """Free fillers that turn out to name nothing, and optional words that turn out to be names."""
    for unit in units_of(words):
        number = layers.sets.set_of.get(unit, 0)
        if fills_slot(number):
            misplaced = layers.words.evidence.is_disproved(unit) and len(layers.sets.members(number)) > 1
        else:
            misplaced = is_optional(number) and layers.words.learned_value(unit) is not None
        if misplaced:
            layers.release(unit)


def generalise_slots(layers: Layers, words: Words, meanings: Sequence[Meaning]) -> None:
    """Merge the sentence with every path that differs from it in one filler."""
    while elements := _mergeable_elements(layers, words, meanings):
        _merge(layers, elements)


def group_by_role(layers: Layers, roles: dict[Frame, int], words: Words, meanings: Sequence[Meaning]) -> None:
    """Put each value's best name in one set with the other fillers of its slot.

    `roles` holds the set that has filled each slot of each intent.
    """
    for _, _, element, referent in _fillers(layers, words):
        held = [
            (meaning.intent, slot)
            for meaning in meanings
            for slot, holder in slot_referents(meaning).items()
            if holder == referent
        ]
        if not held or (isinstance(element, str) and not layers.words.is_best_name(element, referent)):
            continue
        elements = [element, *(roles[role] for role in held if role in roles)]
        if isinstance(element, str) or len({layers.sets.number(one) for one in elements}) > 1:
            _merge(layers, elements)
        roles.update(dict.fromkeys(held, layers.sets.number(element)))


def _merge(layers: Layers, elements: list[Node]) -> None:
    """Sets that have a referent in common are merged too (definition 5)."""
    named = {layers.words.value(element) for element in elements if isinstance(element, str)}
    members = [unit for unit, number in layers.sets.set_of.items() if fills_slot(number)]
    sharing = [unit for unit, referent in layers.words.values(members).items() if referent in named]
    layers.merge([*elements, *(layers.sets.set_of[unit] for unit in sharing)], filling=True)


def _fillers(layers: Layers, words: Words) -> list[tuple[int, int, Node, Referent]]:
    """Stretches of the sentence's form that name a value: start, end, the set or unit, and the value."""
    tokens = layers.sets.preprocess(words)
    found: list[tuple[int, int, Node, Referent]] = []
    start = 0
    while start < len(tokens):
        node = tokens[start].node
        width = 1
        if fills_slot(node):
            found.append((start, start + 1, node, layers.words.value(unit_at(words, tokens[start]))))
        else:
            for width in (2, 1):
                nodes = form_of(tokens[start : start + width])
                if len(nodes) == width and (named := _named(layers, nodes)):
                    found.append((start, start + width, *named))
                    break
        start += width
    return found


def _named(layers: Layers, nodes: Form) -> tuple[Unit, Referent] | None:
    """The unit that these nodes spell, if they are words and it has a value as its learned meaning."""
    spelled = [node for node in nodes if isinstance(node, str)]
    unit = " ".join(spelled)
    referent = layers.words.learned_value(unit) if len(spelled) == len(nodes) else None
    return (unit, referent) if referent else None


def _mergeable_elements(layers: Layers, words: Words, meanings: Sequence[Meaning]) -> list[Node]:
    """The two elements in which the sentence and some slot-driven mergeable path differ, if there is one."""
    readings = list(_readings(layers, form_of(layers.sets.preprocess(words)), meanings))
    for start, end, element, referent in _fillers(layers, words):
        for view, form, context in readings:
            frames = {frame_of(one) for one in context if referent in slot_referents(one).values()}
            if frames and (rival := _rival(view, form, start, end, frames)):
                return [element, rival]
    return []


def _readings(
    layers: Layers, form: Form, meanings: Sequence[Meaning]
) -> Iterator[tuple[Layers, Form, Sequence[Meaning]]]:
    """The example beside the verb-specific paths, and beside the general ones where those replace them."""
    yield layers, form, meanings
    if not layers.settings.verb_islands:
        for verb, general in layers.verbs.opened(form):
            yield layers.general_view(), general, with_action(meanings, layers.intent_named_by(verb))


def _rival(layers: Layers, form: Form, start: int, end: int, frames: set[Frame]) -> Node | None:
    """The filler that a path with one of `frames` has in place of `form[start:end]`."""
    for other, nodes in layers.paths.variants(form, start, end, widest=2):
        if len(nodes) == 1 and fills_slot(nodes[0]):
            rival = nodes[0]
        elif named := _named(layers, nodes):
            rival = named[0]
        else:
            continue
        construction = construction_of(layers, other)
        frame = construction.frame if construction else layers.paths.network.associated(other)
        needs_proof = layers.settings.proven_sets and fills_slot(rival)
        if frame in frames and (not needs_proof or _has_filled_a_slot(layers, other, frame, start)):
            return rival
    return None


def _has_filled_a_slot(layers: Layers, form: Form, frame: Frame, position: int) -> bool:
    mapping = layers.paths.paths[form].mappings.get(frame)
    return mapping is not None and mapping.network.associated(position) is not None
