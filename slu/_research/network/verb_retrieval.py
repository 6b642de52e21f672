"""What a sentence means by its verb and a verb-general path (section 4.3.4)."""

from collections.abc import Iterator
from dataclasses import replace

from slu._research.network.layers import Layers
from slu._research.network.rating import Construction, construction_of, learned_construction
from slu._research.network.sets import Form
from slu._research.network.verbs import ACTION, with_verb, with_word_open


def general_construction(layers: Layers, general: Form, *, learned: bool = False) -> Construction | None:
    """The best meaning of a path with VE by equation 3.21, if its predicate is the verb's."""
    if general not in layers.verbs.general.paths:
        return None
    found = (learned_construction if learned else construction_of)(layers.general_view(), general)
    if found is None or found.intent != ACTION or found.constants:
        return None
    return found if found.support >= layers.settings.least_support else None


def slots_taken_by(layers: Layers, verb: str) -> tuple[str, ...] | None:
    """The slots of the frame that A_Verb gives `verb`, even if its meaning is unknown."""
    general = layers.verbs.frames.associated(verb)
    found = general_construction(layers, general) if general else None
    return found.frame[1:] if found else None


def construction_by_verb(layers: Layers, form: Form) -> Construction | None:
    """The best reading of `form` as a general path with one of its words for the verb."""
    readings = [
        reading
        for verb, general in with_word_open(form)
        if (found := general_construction(layers, general)) and (reading := _with_verb(layers, found, verb))
    ]
    return max(readings, key=lambda reading: reading.rating, default=None)


def verb_constructions(layers: Layers) -> Iterator[Construction]:
    """Each general path with each verb that it serves."""
    layer = layers.verbs
    known = [found for general in layer.general.paths if (found := general_construction(layers, general))]
    for verb in dict.fromkeys([*layer.members, *layer.frames.forms]):
        yield from (reading for found in known if (reading := _with_verb(layers, found, verb)))


def _with_verb(layers: Layers, general: Construction, verb: str) -> Construction | None:
    """A verb takes the general paths that A_Verb has heard it in. A member of VE takes untried ones too."""
    form, is_member = with_verb(general.form, verb), verb in layers.verbs.members
    usage, own = layers.verbs.frames.weight(verb, general.form), layers.paths.paths.get(form)
    is_allowed = (usage and not own.is_exception) if own else (usage or is_member)
    intent = layers.intent_named_by(verb) if is_allowed and verb not in layers.sets.set_of else None
    if intent is None:
        return None
    # Its place alone does not make a word a verb: some context must have shown the intent with these slots.
    if not is_member and (intent, *general.frame[1:]) not in layers.paths.network.meanings:
        return None
    return replace(general, form=form, intent=intent, rating=general.rating + usage, count=1)
