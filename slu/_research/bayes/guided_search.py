"""The default search for mini-lexica, which is ours. The links' strengths do most of its choosing.

It copes with contexts of several unrelated events, which the paper's data lack. The posterior is left only
to order new words, so the paper's figures are reproduced with `plain_search` instead.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeAlias

from slu._research.bayes.lexicon import LinkLexicon
from slu._research.bayes.likelihood import MiniLexicon
from slu._research.bayes.order import Event
from slu._research.referents import Referent, Words

Recalled: TypeAlias = dict[tuple[str, Referent], float]
"""Links, with their strengths."""

_LEAST_NOVELTY = 0.01
"""Even a word that is surely taken can be guessed for something else, or no homonym would be learned."""


def recall(words: Words, lexicon: LinkLexicon, random: Random) -> Recalled:
    """The words' stored links, each with a chance that grows with its strength; the strongest first."""
    recalled = {
        (word, referent): strength
        for word in dict.fromkeys(words)
        for referent, strength in lexicon.referents(word).items()
        if random.random() * lexicon.settings.sure_strength < strength
    }
    return dict(sorted(recalled.items(), key=lambda link: -link[1]))


def propose(
    words: Words, events: Sequence[Event], recalled: Recalled, lexicon: LinkLexicon, random: Random
) -> Iterator[MiniLexicon]:
    """Mini-lexica that give each referent of one event a word of its own, as far as the words go.

    Only the events that the recalled links support best are tried. Their other referents get random words,
    by preference those that have no meaning yet. Every proposal covers a whole event because, on one
    situation, no link can repay the prior: the best mini-lexicon would always be the empty one.
    """
    settings = lexicon.settings
    named = [_match(event, recalled) for event in events]
    supports = [sum(recalled[word, referent] for referent, word in names.items()) for names in named]
    novelties = {word: _novelty(word, lexicon) for word in words}
    for event, names, support in zip(events, named, supports, strict=True):
        if support < max(supports) - settings.support_range:
            continue
        unnamed = {referent: 1.0 for referent in event.values() if referent not in names}
        free = {word: novelty for word, novelty in novelties.items() if word not in names.values()}
        for _ in range(settings.proposals if unnamed and free else 1):
            guessed = zip(_shuffled(unnamed, random), _shuffled(free, random), strict=False)
            yield tuple(sorted((word, referent) for referent, word in [*names.items(), *guessed]))


def _match(event: Event, recalled: Recalled) -> dict[Referent, str]:
    names: dict[Referent, str] = {}
    for word, referent in recalled:
        if referent in event.values() and referent not in names and word not in names.values():
            names[referent] = word
    return names


def _novelty(word: str, lexicon: LinkLexicon) -> float:
    best = max(lexicon.referents(word).values(), default=0.0)
    return max(1 - best / lexicon.settings.sure_strength, _LEAST_NOVELTY)


def _shuffled(weights: dict[str, float], random: Random) -> list[str]:
    """A weighted draw without replacement, by Efraimidis and Spirakis's keys.

    Only `random()` is promised to give the same numbers in every Python, which resuming relies on.
    """
    return sorted(weights, key=lambda item: -(random.random() ** (1 / weights[item])))
