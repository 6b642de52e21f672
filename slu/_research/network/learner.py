"""Algorithms 1 and 2 of the thesis."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from slu._grammar.tree import Grammar
from slu._meaning import Meaning
from slu._research.learner import Reading, read_counts, read_settings
from slu._research.network import retrieval
from slu._research.network.associations import Associations
from slu._research.network.cues import Cues
from slu._research.network.drawing import draw_network
from slu._research.network.evidence import Evidence
from slu._research.network.export import network_grammar
from slu._research.network.layers import Layers, unit_at
from slu._research.network.paths import PathLayer
from slu._research.network.predicate_driven import generalise_predicates, note_verbs, train_paths
from slu._research.network.sets import ElementSets, form_of
from slu._research.network.settings import NetworkSettings
from slu._research.network.slot_driven import generalise_slots, group_by_role, release_misplaced
from slu._research.network.syntactic import generalise_syntax
from slu._research.network.verbs import VerbLayer
from slu._research.network.words import WordLayer
from slu._research.referents import Frame, Words


class ConstructionNetwork:
    """Learns words, then patterns with slots, then patterns that hold for any verb."""

    def __init__(self, settings: NetworkSettings | None = None) -> None:
        self.settings = settings or NetworkSettings()
        self.layers = Layers(self.settings, WordLayer(self.settings))
        self._roles: dict[Frame, int] = {}

    def observe(self, words: Words, meanings: Sequence[Meaning]) -> None:
        if not words:
            return
        layers, settings = self.layers, self.settings
        layers.words.observe(words, meanings)
        layers.cues.observe(words, (meaning.intent for meaning in meanings))

        if settings.least_evidence is not None:
            release_misplaced(layers, words)
        generalise_slots(layers, words, meanings)
        if settings.slots_by_role:
            group_by_role(layers, self._roles, words, meanings)
        tokens = layers.sets.preprocess(words)
        wording = tuple(unit_at(words, token) for token in tokens)
        layers.uses.update(unit for unit in wording if unit in layers.sets.set_of)
        fillers = layers.fillers(words, tokens)
        train_paths(layers, form_of(tokens), wording, fillers, meanings)

        if settings.syntactic:
            generalise_syntax(layers, form_of(tokens))
        if settings.verb_general:
            form = form_of(layers.sets.preprocess(form_of(tokens)))
            generalise_predicates(layers, form)
            note_verbs(layers, form, meanings)

    def parse(self, words: Words) -> Reading | None:
        return retrieval.parse(self.layers, words)

    def produce(self, meaning: Meaning) -> Words | None:
        return retrieval.produce(self.layers, retrieval.constructions(self.layers), meaning)

    def grammar(self) -> Grammar | None:
        return network_grammar(self.layers, retrieval.constructions(self.layers))

    def draw(self) -> str:
        return draw_network(self.layers, retrieval.constructions(self.layers))

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "words": self.layers.words.network.to_json(),
            "evidence": self.layers.words.evidence.to_json(),
            "sets": self.layers.sets.to_json(),
            "cues": self.layers.cues.to_json(),
            "uses": self.layers.uses,
            "roles": list(self._roles.items()),
            "paths": self.layers.paths.to_json(),
            "verbs": self.layers.verbs.to_json(),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "ConstructionNetwork":
        network = cls(read_settings(NetworkSettings, state["settings"]))
        network.layers.words.network = Associations.from_json(state["words"])
        network.layers.words.evidence = Evidence.from_json(state["evidence"])
        network.layers.sets = ElementSets.from_json(state["sets"])
        network.layers.paths = PathLayer.from_json(state["paths"])
        network.layers.verbs = VerbLayer.from_json(state["verbs"])
        network.layers.cues = Cues.from_json(state["cues"])
        network.layers.uses = read_counts(state["uses"])
        network._roles = {tuple(role): number for role, number in state["roles"]}
        if not set(network._roles.values()) <= set(network.layers.sets.merged_into):
            raise ValueError("a slot is filled from an unknown set")
        return network
