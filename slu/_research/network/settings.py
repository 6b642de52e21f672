"""The network's parameters, and switches for each departure from the thesis."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """The four thresholds are the thesis's. The departures were designed on the RoboCup corpus."""

    learning_rate: float = 0.03
    """Eta of equation 3.8. The thesis has 0.01."""
    word_entropy: float = 0.74
    """A unit's meaning is learned below this share of the maximum entropy (equation 3.19)..."""
    word_rating: float = 0.04
    """...and above this weight (definition 8)."""
    path_entropy: float = 0.44
    path_rating: float = 0.02
    fast_mapping: bool = True
    """Equations 3.12 and 3.13."""
    syntactic: bool = True
    """Step 3 of algorithm 1."""
    verb_general: bool = True
    """Step 3 of algorithm 2."""

    silent_pairs: bool = False
    """Departure when off. Equation 3.8 also links two neurons that were recalled but absent.
    That feeds on itself, and after some thousands of examples every weight is 1."""
    least_evidence: float | None = 2.0
    """Departure: log odds that a name must earn by predicting its value. With None, no name is dropped."""
    slots_by_role: bool = True
    """Departure: a value's best name joins its slot's set without a minimal pair: long sentences have few."""
    proven_sets: bool = True
    """Departure: a set takes in a unit only at a place where it has filled a slot. Footnote 5 leaves this
    unchecked, so that a set of players takes in whatever else "scores"."""
    verb_islands: bool = True
    """Departure: verb-specific paths stay beside the general ones and are read first, so that a verb can
    keep an exception: "kicks" means a kick, yet "X kicks to Y" a pass."""
    constants: bool = True
    """Departure: a path may fix a slot that no set fills, or fill two slots from one set."""
    careful_merging: bool = True
    """Departure: words do not become interchangeable if they are all that tells two meanings apart."""
    cue_weight: float = 0.3
    """Departure: how far the cues in a path's words raise its rating for an intent."""
    bystanders: bool = True
    """Departure: a path with more fillers than any frame has slots may leave some of them out."""
    least_support: float = 0.3
    """Departure: a path is used only if this share of its contexts held its meaning."""
    least_coverage: float = 0.5
    """Departure: with no path of its own, a sentence takes one that matches this share of its words."""


THESIS = NetworkSettings(
    learning_rate=0.01,
    word_entropy=0.74,
    word_rating=0.04,
    path_entropy=0.44,
    path_rating=0.02,
    verb_general=False,
    silent_pairs=True,
    least_evidence=None,
    slots_by_role=False,
    proven_sets=False,
    verb_islands=False,
    constants=False,
    careful_merging=False,
    cue_weight=0.0,
    bystanders=False,
    least_support=0.0,
    least_coverage=1.0,
)
"""Chapter 3 as published, with the parameters of section 3.4.2."""
