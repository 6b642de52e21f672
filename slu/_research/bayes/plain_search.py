"""The search for mini-lexica as the paper describes it, in which only the posterior judges a proposal."""

from collections.abc import Container, Iterator, Sequence
from random import Random

from slu._research.bayes.lexicon import LinkLexicon
from slu._research.bayes.likelihood import MiniLexicon
from slu._research.bayes.order import Event
from slu._research.referents import Referent, Words

Links = Container[tuple[str, Referent]]

_RECALLED = 0.8
"""Were a stored link always recalled, "to" could stand for GIVE for good, and "gives" never be tried."""
_FROM_MEMORY = 0.5
"""The chance that a referent draws among its recalled words, and not among all of the utterance's."""


def recall_plainly(words: Words, lexicon: LinkLexicon, random: Random) -> Links:
    """Most of the words' stored links, the weak as readily as the strong."""
    stored = [(word, referent) for word in dict.fromkeys(words) for referent in lexicon.referents(word)]
    return {link for link in stored if random.random() < _RECALLED}


def propose_plainly(
    words: Words, events: Sequence[Event], recalled: Links, draws: int, random: Random
) -> Iterator[MiniLexicon]:
    """Semi-stochastic draws from the paper's two sources: the situation, and the stored links that fit it.

    Every event is tried alike, and no link's strength counts. The paper refers to an earlier one for the
    details, so the way of drawing is ours. A draw names each referent of its event with a word of its own,
    because on one situation no link can repay the prior, and the empty mini-lexicon would always win.
    """
    for event in events:
        for _ in range(draws):
            yield _draw(words, event, recalled, random)


def _draw(words: Words, event: Event, recalled: Links, random: Random) -> MiniLexicon:
    free = list(dict.fromkeys(words))
    links: list[tuple[str, Referent]] = []
    for referent in sorted(dict.fromkeys(event.values()), key=lambda _: random.random())[: len(free)]:
        stored = [word for word in free if (word, referent) in recalled]
        choices = stored if stored and random.random() < _FROM_MEMORY else free
        word = choices[int(random.random() * len(choices))]
        free.remove(word)
        links.append((word, referent))
    return tuple(sorted(links))
