"""The parameters of M-WO and M-B."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BayesSettings:
    """The four Greek ones are the paper's. The rest belong to the search and to conflict resolution."""

    word_order: bool = True
    """M-WO, or else M-B."""
    gamma: float = 0.9
    """The chance that a word refers to something."""
    alpha: float = 10.0
    """The prior's cost for each link, in nats."""
    kappa: float = 0.1
    """How much less readily a word in the lexicon is used without referring."""
    beta: float = 1.0
    """The Dirichlet prior on role transitions."""

    proposals: int = 6
    """Mini-lexica drawn for each event in the context."""
    guided: bool = True
    """Departure: the links' strengths choose the events to try and steer the guesses, before any scoring."""
    doubt: float = 4.0
    """Imagined situations that speak against every link, so that one lucky sighting leaves it weak."""
    sure_strength: float = 0.7
    """A link this strong is always proposed; a weaker one gives way to new guesses in proportion."""
    support_range: float = 0.3
    """An event is tried if the strengths of its recalled links sum to within this of the best event's."""
    synonym_range: float = 0.25
    """A link stays while it has this share of the strength of its referent's best link."""
    homonym_range: float = 0.6
    """Departure: the same for its word's best link. Narrower, as a homonym confuses every parse."""
    least_presence: float = 0.6
    """Departure: a link goes when its referent was there for less than this share of its word's uses..."""
    lenience: float = 2.0
    """...counting this many imagined ones in its favour."""

    def __post_init__(self) -> None:
        for name in "gamma", "kappa", "beta", "proposals", "sure_strength":
            if not getattr(self, name) > 0:
                raise ValueError(f"the setting {name} must be above 0, not {getattr(self, name)}")
        for name in "doubt", "support_range":
            if not getattr(self, name) >= 0:
                raise ValueError(f"the setting {name} must be 0 or more, not {getattr(self, name)}")
        if self.gamma >= 1:
            raise ValueError(f"the setting gamma must be below 1, not {self.gamma}")


PAPER = BayesSettings(guided=False, proposals=20, homonym_range=0.0, least_presence=0.0)
"""The algorithm as published: only the posterior judges a proposal, and only a referent's links compete.

The paper gives no number of draws and no range for synonyms. The narrower that range, the more words the
counts of co-occurrence learn by themselves, whatever is proposed.
"""
