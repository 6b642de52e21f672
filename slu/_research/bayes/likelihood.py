"""The chance of an utterance given an event and a mini-lexicon: equations 2 to 12."""

import math
from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import TypeAlias

from slu._research.bayes.order import START, Event, Role
from slu._research.bayes.settings import BayesSettings
from slu._research.referents import Referent, Words

MiniLexicon: TypeAlias = Sequence[tuple[str, Referent]]
Transition: TypeAlias = Callable[[Role, Role], float]
"""The chance of the second role after the first. M-B's is always 1 (equations 11 and 12)."""


def log_likelihood(
    words: Words,
    event: Event,
    links: MiniLexicon,
    known: Container[str],
    transition: Transition,
    settings: BayesSettings,
) -> float:
    """Equations 3 to 7, summed over every choice of referential words. `known` has the full lexicon's words.

    Only the last referential word affects the next, so the 2^n choices fold into one forward pass.
    `mass[role]` is the chance of the words so far, times equation 6's weight on that role for the last
    referential one, as a share of that chance alone, whose logarithm is `log_total`.
    """
    names = Counter(referent for _, referent in links)
    shares: dict[str, dict[Role, float]] = {}  # P_R(word | the role's referent) / |I|
    for word, referent in links:
        shares.setdefault(word, {}).update(
            (role, 1 / (names[referent] * len(event))) for role in event if event[role] == referent
        )

    mass, log_total = {START: 1.0}, 0.0
    for word in words:
        idle = (1 - settings.gamma) * (settings.kappa if word in shares or word in known else 1.0)
        log_total += math.log(idle)
        if not shares.get(word):
            continue
        referring = settings.gamma * sum(
            share * weight * transition(before, role)
            for role, share in shares[word].items()
            for before, weight in mass.items()
        )
        growth = 1 + referring / idle
        for role, share in shares[word].items():
            mass[role] = mass.get(role, 0.0) + share * referring / idle
        mass = {role: weight / growth for role, weight in mass.items()}
        log_total += math.log(growth)
    return log_total
