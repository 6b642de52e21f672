"""Verb-general paths, and the frames in which each verb occurs (sections 4.2 and 4.3.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from slu._meaning import Meaning
from slu._research.network.associations import Associations
from slu._research.network.paths import PathLayer
from slu._research.network.sets import ElementSets, Form, Node

VERB = ""
"""Stands in a form for VE, the set of predicate-filling elements. No word is empty."""
ACTION = ""
"""Stands in a frame for whatever the verb means. No intent is empty."""


@dataclass
class VerbLayer:
    """There is one set VE. The thesis starts several, and unites any that share a verb or a pattern."""

    general: PathLayer = field(default_factory=PathLayer)
    """The paths with VE, weighted and trained like all others."""
    members: dict[str, None] = field(default_factory=dict)
    """Of VE, in the order found."""
    frames: Associations[str, Form] = field(default_factory=Associations)
    """A_Verb: from any word heard in a verb's place to the general paths that it was heard in."""

    def opened(self, form: Form) -> Iterator[tuple[str, Form]]:
        """`form` with each of its members of VE in turn replaced by the set."""
        return ((verb, general) for verb, general in with_word_open(form) if verb in self.members)

    def rewrite(self, sets: ElementSets, changed: set[Node]) -> None:
        for old, new in self.general.rewrite(sets, changed).items():
            self.frames.merge_meaning(old, new)

    def to_json(self) -> dict[str, Any]:
        return {
            "general": self.general.to_json(),
            "members": list(self.members),
            "frames": self.frames.to_json(),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "VerbLayer":
        return cls(
            PathLayer.from_json(state["general"]),
            dict.fromkeys(state["members"]),
            Associations.from_json(state["frames"]),
        )


def with_word_open(form: Form) -> Iterator[tuple[str, Form]]:
    """Each word of `form`, and the general path in which it would be the verb."""
    for position, node in enumerate(form):
        if isinstance(node, str):
            yield node, (*form[:position], VERB, *form[position + 1 :])


def with_verb(general: Form, verb: str) -> Form:
    return tuple(verb if node == VERB else node for node in general)


def with_action(meanings: Sequence[Meaning], intent: str | None) -> list[Meaning]:
    """A context as a general path sees it. Other intents stay, as rivals that hold whatever the verb."""
    return [Meaning(ACTION, meaning.slots) if meaning.intent == intent else meaning for meaning in meanings]
