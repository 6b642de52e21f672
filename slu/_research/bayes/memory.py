"""All that M-WO and M-B keep between situations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, TypeAlias

from slu._research.bayes.lexicon import LinkLexicon
from slu._research.bayes.order import Role, WordOrder
from slu._research.bayes.settings import BayesSettings
from slu._research.learner import read_counts, read_settings
from slu._research.referents import Frame, Referent

Gap: TypeAlias = tuple[str, Role, Role]
"""An intent, and the roles on either side. `START` stands for both ends of the utterance."""

MOST_CARRIERS = 20
"""For each gap, so that memory does not grow with the number of situations."""


@dataclass
class Memory:
    """The paper's lexicon and word order, and three tallies that only parsing without a scene needs."""

    settings: BayesSettings
    lexicon: LinkLexicon
    order: WordOrder
    frames: Counter[Frame] = field(default_factory=Counter)
    """Of the events taken to be meant."""
    holders: dict[Role, Counter[Referent]] = field(default_factory=dict)
    """What held each role in those events."""
    carriers: dict[Gap, Counter[str]] = field(default_factory=dict)
    """The commonest phrases that referred to nothing, the empty one included. Only the grammar uses them."""

    def count_carrier(self, gap: Gap, words: Sequence[str]) -> None:
        phrases = self.carriers.setdefault(gap, Counter())
        phrase = " ".join(words)
        if phrase not in phrases and len(phrases) >= MOST_CARRIERS:
            del phrases[min(phrases, key=phrases.__getitem__)]
        phrases[phrase] += 1

    def transition(self, before: Role, after: Role) -> float:
        return self.order.chance(before, after) if self.settings.word_order else 1.0

    def to_json(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "links": self.lexicon.to_json(),
            "order": self.order.counts,
            "frames": list(self.frames.items()),
            "holders": self.holders,
            "carriers": list(self.carriers.items()),
        }

    @classmethod
    def empty(cls, settings: BayesSettings) -> "Memory":
        return cls(settings, LinkLexicon(settings), WordOrder(settings.beta))

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Memory":
        settings = read_settings(BayesSettings, state["settings"])
        return cls(
            settings,
            LinkLexicon.from_json(settings, state["links"]),
            WordOrder(settings.beta, {role: read_counts(counts) for role, counts in state["order"].items()}),
            read_counts((tuple(frame), count) for frame, count in state["frames"]),
            {role: read_counts(counts) for role, counts in state["holders"].items()},
            {tuple(gap): read_counts(phrases) for gap, phrases in state["carriers"]},
        )
