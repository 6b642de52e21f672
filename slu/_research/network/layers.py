"""The network's knowledge, which the learning steps change and retrieval reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from slu._research.network.cues import Cues
from slu._research.network.paths import PathLayer
from slu._research.network.sets import ElementSets, Node, Token, fills_slot
from slu._research.network.settings import NetworkSettings
from slu._research.network.verbs import VerbLayer
from slu._research.network.words import Unit, WordLayer
from slu._research.referents import Referent, Words, intent_of


def unit_at(words: Words, token: Token) -> Unit:
    return " ".join(words[token.start : token.end])


@dataclass
class Layers:
    settings: NetworkSettings
    words: WordLayer
    sets: ElementSets = field(default_factory=ElementSets)
    paths: PathLayer = field(default_factory=PathLayer)
    verbs: VerbLayer = field(default_factory=VerbLayer)
    cues: Cues = field(default_factory=Cues)
    uses: Counter[Unit] = field(default_factory=Counter)
    """How often each element of a set was heard, for a grammar's weights."""

    def merge(self, elements: Sequence[Node], *, filling: bool) -> None:
        """Definition 5: once the elements in which they differ are one set, mergeable paths are equal."""
        joined = self.sets.joined(elements, filling=filling)
        changed: set[Node] = {old for old, new in joined.merged_into.items() if old != new}
        changed.update(element.split(" ")[0] for element in elements if isinstance(element, str))
        self._adopt(joined, changed)

    def release(self, unit: Unit) -> None:
        """Take a unit out of its set. The paths that it helped to make stay as they are."""
        number = self.sets.set_of[unit]
        self._adopt(self.sets.without(unit), {number})

    def _adopt(self, sets: ElementSets, changed: set[Node]) -> None:
        self.sets = sets
        self.paths.rewrite(sets, changed)
        self.verbs.rewrite(sets, changed)

    def general_view(self) -> "Layers":
        """With the verb-general paths in place of the specific ones, as both kinds are rated alike.

        Only the verb says which intent such a path means, so its other words are no cues.
        """
        return replace(self, paths=self.verbs.general, settings=replace(self.settings, cue_weight=0.0))

    def intent_named_by(self, verb: str) -> str | None:
        """A verb's meaning in the word layer. Fast mapping leans a new word towards intents that it has
        never been heard with, and those do not count."""
        referent = self.words.named_intent(verb)
        intent = intent_of(referent) if referent else None
        return intent if intent and self.cues.beside[intent][verb] else None

    def fillers(self, words: Words, tokens: Sequence[Token]) -> dict[int, Referent]:
        """The value expressed at each position that holds a slot-filling set."""
        return {
            position: self.words.value(unit_at(words, token))
            for position, token in enumerate(tokens)
            if fills_slot(token.node)
        }
