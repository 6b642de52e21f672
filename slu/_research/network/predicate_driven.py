"""Predicate-driven generalisation: step 3 of algorithm 2, and its part in step 2."""

from collections.abc import Iterator, Mapping, Sequence

from slu._meaning import Meaning
from slu._research.network.layers import Layers
from slu._research.network.rating import Construction, learned_construction
from slu._research.network.sets import Form
from slu._research.network.verb_retrieval import general_construction
from slu._research.network.verbs import ACTION, with_action, with_word_open
from slu._research.referents import Referent, Words, frame_of, intent_referent


def train_paths(
    layers: Layers, form: Form, wording: Words, fillers: Mapping[int, Referent], meanings: Sequence[Meaning]
) -> None:
    """Update A_S&F and the mappings, for the sentence's own path and those with VE for its verb."""
    settings, taken = layers.settings, list(_general_paths(layers, form))
    for verb, general in taken:
        context = with_action(meanings, layers.intent_named_by(verb))
        layers.verbs.general.observe(general, wording, fillers, context, settings)
    if settings.verb_islands or not taken:
        layers.paths.observe(form, wording, fillers, meanings, settings)


def _general_paths(layers: Layers, form: Form) -> Iterator[tuple[str, Form]]:
    """In the thesis VE replaces its members everywhere. Beside islands, only a merge makes a general path."""
    for verb, general in layers.verbs.opened(form):
        if general in layers.verbs.general.paths or not layers.settings.verb_islands:
            yield verb, general


def generalise_predicates(layers: Layers, form: Form) -> None:
    """Merge a path with all that are predicate-driven mergeable with it (definition 9)."""
    construction = learned_construction(layers, form)
    if construction is None or construction.constants or not construction.slots:
        return
    for verb, general in with_word_open(form):
        if not _is_predicate(layers, verb, construction):
            continue
        if general in layers.verbs.general.paths:
            found = general_construction(layers, general, learned=True)
            if found and found.slots == construction.slots and verb not in layers.verbs.members:
                _merge(layers, [verb], general)
        elif rivals := list(_rivals(layers, construction, form.index(verb))):
            _merge(layers, [*rivals, verb], general)


def _is_predicate(layers: Layers, word: str, construction: Construction) -> bool:
    return layers.words.learned(word) == intent_referent(construction.intent)


def _rivals(layers: Layers, construction: Construction, position: int) -> Iterator[str]:
    """The verbs of the paths that differ only at `position`, and have the same mapping."""
    for other, (rival,) in layers.paths.variants(construction.form, position, position + 1):
        found = learned_construction(layers, other)
        if (
            found
            and isinstance(rival, str)
            and (found.slots, found.constants) == (construction.slots, {})
            and _is_predicate(layers, rival, found)
        ):
            yield rival


def _merge(layers: Layers, verbs: list[str], merged: Form) -> None:
    """Definition 5: `verbs` join VE, and each general path gains the weights of those it now subsumes."""
    specific, layer = layers.paths, layers.verbs
    subsumed = {form: set(_general_paths(layers, form)) for form in specific.paths}
    layer.members |= dict.fromkeys(verbs)
    for form, earlier in subsumed.items():
        taken = dict.fromkeys(_general_paths(layers, form))
        taken |= dict.fromkeys(pair for pair in layer.opened(form) if pair[1] == merged)
        for verb, general in taken:
            if (verb, general) not in earlier:
                layer.general.absorb(general, specific, form, renamed=(layers.intent_named_by(verb), ACTION))
        if taken and not layers.settings.verb_islands:
            specific.remove(form)


def note_verbs(layers: Layers, form: Form, meanings: Sequence[Meaning]) -> None:
    """Update A_Verb: any word in the verb's place of a learned general path is taken for a verb."""
    for verb, general in with_word_open(form):
        if general not in layers.verbs.general.paths:
            continue
        found = general_construction(layers, general, learned=True)
        if found is not None:
            layers.verbs.frames.update([verb], [general], layers.settings)
        intent = layers.intent_named_by(verb)
        if intent is not None and layers.settings.verb_islands:
            context = set(map(frame_of, with_action(meanings, intent)))
            layers.paths.paths[form].is_exception |= found is None or found.frame not in context
