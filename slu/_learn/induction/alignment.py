"""The things that the learner aligns, and an alignment of them."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from slu._meaning import Meaning

Form: TypeAlias = tuple[int, ...]
"""Words or phones, by number."""

Referent: TypeAlias = str
"""A value's `value_key`. It has the same forms in every slot."""

Slots: TypeAlias = tuple[str, ...]
"""The slots that one span fills. Empty for a carrier, and for the utterance's edge as a neighbour."""


class Predicate(NamedTuple):
    """What a pattern as a whole expresses: an intent, and the slots that it sets without a word."""

    intent: str
    constants: tuple[tuple[str, Referent], ...] = ()


class LexicalEntry(NamedTuple):
    """A morpheme if a referent owns the form, a carrier if a predicate does.

    Predicates never share a carrier: "turn on" and "turn off" sound alike enough to be merged otherwise.
    """

    owner: Referent | Predicate
    form: Form


class Role(NamedTuple):
    slots: Slots
    referent: Referent


class Window(NamedTuple):
    """A stretch of an utterance, in its matcher's positions."""

    utterance: int
    start: int
    end: int


@dataclass(frozen=True)
class Candidate:
    """A meaning, divided into what must be found in the utterance and what the pattern implies."""

    meaning: Meaning
    predicate: Predicate
    roles: tuple[Role, ...]


class Token(NamedTuple):
    entry: LexicalEntry
    slots: Slots
    start: int
    end: int


@dataclass(frozen=True)
class Alignment:
    """Definition 12: an utterance cut into spans that express one candidate."""

    utterance: int
    candidate: Candidate
    tokens: tuple[Token, ...]
    score: float
    share: float = 1.0
    """Candidates that tie for an utterance divide it among them."""
    regret: float = 0.0
    """How much better the utterance is explained by entries in any order than by this candidate."""
    trusted: bool = True
    """False while the candidate seems not to be what was said."""

    @property
    def morphemes(self) -> tuple[Token, ...]:
        return tuple(token for token in self.tokens if token.slots)

    def gaps(self, length: int) -> list[tuple[Slots, Window, Slots]]:
        """The stretches before, between and after the morphemes, each between its neighbours' slots."""
        morphemes = self.morphemes
        lefts = [((), 0), *((token.slots, token.end) for token in morphemes)]
        rights = [*((token.slots, token.start) for token in morphemes), ((), length)]
        return [
            (left, Window(self.utterance, start, end), right)
            for (left, start), (right, end) in zip(lefts, rights, strict=True)
        ]


Morphemes: TypeAlias = dict[Referent, dict[LexicalEntry, float]]
"""The lexicon: each referent's entries, with their log weights."""
