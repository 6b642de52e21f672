"""The network as a picture, laid out like the thesis's figure 6 in chapter 3."""

from collections.abc import Sequence

from slu._research import dot
from slu._research.network.layers import Layers
from slu._research.network.rating import Construction
from slu._research.network.sets import Form, Node, fills_slot
from slu._research.network.verb_retrieval import general_construction
from slu._research.network.verbs import VERB

MOST_PATHS = 40
MOST_ELEMENTS = 30
"""More than these cannot be read on one page."""


def draw_network(layers: Layers, constructions: Sequence[Construction]) -> str:
    """The first constructions with their frames and mappings, their sets, and the verb-general paths."""
    shown = [found for found in constructions if found.form in layers.paths.paths][:MOST_PATHS]
    general = [found for form in layers.verbs.general.paths if (found := general_construction(layers, form))]
    shown += general[:MOST_PATHS]
    forms = [found.form for found in shown]
    numbers = dict.fromkeys(node for form in forms for node in form if isinstance(node, int))
    sets = [dot.node(_name(number), _set_label(layers, number), shape="note") for number in numbers]
    paths = [dot.node(repr(form), " ".join(map(_name, form)), shape="box") for form in forms]
    edges = [
        dot.edge(_name(node), repr(form), color="gray", arrowhead="none")
        for form in forms
        for node in dict.fromkeys(form)
        if not isinstance(node, str) or node == VERB
    ]
    if general:
        words = "".join(f"\n{verb}" for verb in list(layers.verbs.members)[:MOST_ELEMENTS])
        sets.append(dot.node(_name(VERB), _name(VERB) + words, shape="note"))

    frames: dict[str, str] = {}
    for found in shown:
        name = f"frame {found.frame!r}"
        frames[name] = f"{found.intent or 'ACTION'}({', '.join(found.frame[1:])})"
        fixed = [f"{slot} = {dot.referent_label(referent)}" for slot, referent in found.constants.items()]
        label = ", ".join([*_mapping(found.form, found.slots), *fixed])
        edges.append(dot.edge(repr(found.form), name, label=f"{label}  {found.rating:.2f}", fontsize="10"))
    return dot.digraph(
        [
            *dot.cluster("sets of elements", sets),
            *dot.cluster("paths", paths),
            *dot.cluster("semantic frames", [dot.node(name, label) for name, label in frames.items()]),
            *edges,
        ]
    )


def _name(node: Node) -> str:
    if isinstance(node, str):
        return node if node != VERB else "VE"
    return f"SE{node}" if fills_slot(node) else f"SL{-node}"


def _mapping(form: Form, slots: dict[int, tuple[str, ...]]) -> list[str]:
    return [f"{_name(form[position])} → {' and '.join(filled)}" for position, filled in slots.items()]


def _set_label(layers: Layers, number: int) -> str:
    lines = [_name(number)]
    for unit in layers.sets.members(number)[:MOST_ELEMENTS]:
        if fills_slot(number):
            referent = layers.words.value(unit)
            unit = (
                f"{unit} → {dot.referent_label(referent)}  {layers.words.network.weight(unit, referent):.2f}"
            )
        lines.append(unit)
    return "\n".join(lines)
