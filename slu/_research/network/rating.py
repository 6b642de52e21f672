"""Which semantic frame a path means, and how surely (section 3.3.4)."""

from dataclasses import dataclass, replace

from slu._research.network.layers import Layers
from slu._research.network.paths import Path, SlotMapping
from slu._research.network.sets import Form, filler_count, fills_slot
from slu._research.network.words import units_of
from slu._research.referents import NO_FRAME, Frame, Referent, Words

CONSTANT_SHARE = 0.5
"""A slot is a constant of a path only if one value held it more often than all others together."""


@dataclass(frozen=True)
class Construction:
    """A form paired with a meaning."""

    form: Form
    intent: str
    slots: dict[int, tuple[str, ...]]
    """The slots that the set at each position fills."""
    constants: dict[str, Referent]
    rating: float
    count: float
    share: float = 1.0
    """Its part of the ratings of all frames that the path could mean."""
    is_tied: bool = False
    """Whether another frame is rated as highly."""
    support: float = 1.0
    """The share of the path's contexts that held this meaning."""

    @property
    def frame(self) -> Frame:
        filled = [slot for slots in self.slots.values() for slot in slots]
        return (self.intent, *sorted([*filled, *self.constants]))


def construction_of(layers: Layers, form: Form) -> Construction | None:
    """The best-rated meaning of a path, or None if it has none."""
    path = layers.paths.paths.get(form)
    if path is None:
        return None
    rated = [found for frame in path.mappings if (found := _rate(layers, form, path, frame))]
    best = max(rated, key=lambda construction: construction.rating, default=None)
    nothing = layers.paths.network.weight(form, NO_FRAME)
    if best is None or best.rating <= nothing:
        return None
    ratings = [construction.rating for construction in rated]
    return replace(best, share=best.rating / (nothing + sum(ratings)), is_tied=ratings.count(best.rating) > 1)


def learned_construction(layers: Layers, form: Form) -> Construction | None:
    """Definition 8, for a path."""
    paths = layers.paths.network
    if form not in paths or paths.relative_entropy(form) >= layers.settings.path_entropy:
        return None
    best = construction_of(layers, form)
    return best if best and not best.is_tied and best.rating > layers.settings.path_rating else None


def _rate(layers: Layers, form: Form, path: Path, frame: Frame) -> Construction | None:
    """Equations 3.20 and 3.21. None where the thesis rates zero: the sets and the slots do not pair up."""
    mapping, settings = path.mappings[frame], layers.settings
    rating = layers.paths.network.weight(form, frame)
    slots: dict[int, tuple[str, ...]] = {}
    open_slots = list(frame[1:])
    for position, node in enumerate(form):
        if fills_slot(node):
            slot = mapping.network.associated(position)
            if slot is None and settings.bystanders:
                continue
            if slot not in open_slots:
                return None
            open_slots.remove(slot)
            slots[position] = (slot,)
            rating += mapping.network.weight(position, slot)
    if len(slots) < filler_count(form) and len(slots) < _most_slots(layers):
        return None  # Some larger frame might account for the filler that is left over.
    constants: dict[str, Referent] = {}
    for slot in open_slots:
        if not settings.constants:
            return None
        if (position_too := _shared_position(mapping, slots, slot)) is not None:
            slots[position_too] += (slot,)
        elif constant := _constant(layers, form, path, mapping, slot):
            constants[slot] = constant
        else:
            return None
    if settings.cue_weight:
        rating *= 1 + settings.cue_weight * layers.cues.support(_carriers(form, path), frame[0])
    return Construction(
        form, frame[0], slots, constants, rating, path.count, support=mapping.fits / path.count
    )


def _most_slots(layers: Layers) -> int:
    return max(map(len, layers.paths.network.meanings)) - 1


def _shared_position(mapping: SlotMapping, slots: dict[int, tuple[str, ...]], slot: str) -> int | None:
    """A position whose value has always been in `slot` as well as in its own."""
    weight = mapping.network.weight
    return next((at for at, own in slots.items() if weight(at, slot) >= weight(at, own[0])), None)


def _constant(layers: Layers, form: Form, path: Path, mapping: SlotMapping, slot: str) -> Referent | None:
    """The value that `slot` usually holds, if the path's own words point to it: else it is chance."""
    values = mapping.unspoken.get(slot)
    if not values:
        return None
    referent, count = values.most_common(1)[0]
    if count <= CONSTANT_SHARE * values.total():
        return None
    return (
        referent
        if any(layers.words.is_best_name(unit, referent) for unit in units_of(_carriers(form, path)))
        else None
    )


def _carriers(form: Form, path: Path) -> Words:
    return tuple(unit for node, unit in zip(form, path.wording, strict=True) if not fills_slot(node))
