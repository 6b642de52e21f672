"""Syntactic generalisation: words whose exchange changes nothing become one set (definition 7)."""

from slu._research.network.layers import Layers
from slu._research.network.rating import Construction, construction_of, learned_construction
from slu._research.network.sets import Form, Node, fills_slot, form_of


def generalise_syntax(layers: Layers, form: Form) -> None:
    """Merge a path with those of the same meaning that differ from it in one word, until none is left."""
    while elements := _mergeable_elements(layers, form):
        layers.merge(elements, filling=False)
        form = form_of(layers.sets.preprocess(form))


def _mergeable_elements(layers: Layers, form: Form) -> list[Node]:
    construction = learned_construction(layers, form)
    if construction is None:
        return []
    for position, node in enumerate(form):
        if not _may_be_optional(layers, node):
            continue
        for other, (rival,) in layers.paths.variants(form, position, position + 1):
            if not _may_be_optional(layers, rival):
                continue
            found = construction_of(layers, other)
            if found is None or found.is_tied or _sense(found) != _sense(construction):
                continue
            if not (layers.settings.careful_merging and _would_confuse(layers, [node, rival])):
                return [node, rival]
    return []


def _may_be_optional(layers: Layers, node: Node) -> bool:
    """A value's name never is: sets of the two kinds cannot be merged later."""
    return not fills_slot(node) if isinstance(node, int) else layers.words.learned_value(node) is None


def _sense(construction: Construction) -> object:
    return construction.intent, construction.slots, construction.constants


def _would_confuse(layers: Layers, elements: list[Node]) -> bool:
    """Whether making `elements` one set would merge paths that mean different things."""
    merged: dict[Form, list[Form]] = {}
    for form in layers.paths.paths:
        if any(element in form for element in elements):
            merged.setdefault(tuple(elements[0] if node in elements else node for node in form), []).append(
                form
            )
    for forms in merged.values():
        if len(forms) > 1:
            senses = [_sense(found) for form in forms if (found := construction_of(layers, form))]
            if any(sense != senses[0] for sense in senses):
                return True
    return False
