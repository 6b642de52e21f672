"""What else could explain the sound around a value: the carriers, and the utterance's other values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log

from slu._learn.induction.alignment import Alignment, Entry, Referent, Slots
from slu._learn.induction.routes import Link

_ANYWHERE = 0.1
"""The chance of a carrier beside a slot where it was never heard."""
_HEAD_START = 0.8
"""For each phone of a usual carrier. A form is fitted to these very tokens, and would win a fair contest."""


class Neighbours:
    def __init__(self, alignments: Sequence[Alignment]) -> None:
        self._alignments = {alignment.utterance: alignment for alignment in alignments}
        self._tokens: defaultdict[Slots, Counter[object]] = defaultdict(Counter)
        self._beside: defaultdict[Entry, Counter[tuple[Slots, object]]] = defaultdict(Counter)
        self._uses = Counter(token.entry for each in alignments for token in each.tokens if not token.slots)
        for tokens in (alignment.tokens for alignment in alignments):
            for place, token in enumerate(tokens):
                if token.slots:
                    self._tokens[token.slots][token.entry.owner] += 1
                    for other in tokens[max(place - 1, 0) : place + 2]:
                        if not other.slots:
                            self._beside[other.entry][token.slots, token.entry.owner] += 1

    def carriers(self, referent: Referent) -> list[Link]:
        """Those that are mostly heard away from the referent, weighted by their chance beside its rivals."""
        slots = {slots for slots, tokens in self._tokens.items() if referent in tokens}
        rivals = sum(self._tokens[each].total() - self._tokens[each][referent] for each in slots)
        links = []
        for carrier, uses in self._uses.items():
            beside = [
                (owner == referent, n) for (at, owner), n in self._beside[carrier].items() if at in slots
            ]
            own, others = (sum(n for is_own, n in beside if is_own == side) for side in (True, False))
            if uses - own >= max(2, own / 2):
                chance = min(2 * (others + 2 * _ANYWHERE) / (rivals + 2), 1)
                links.append(Link(carrier, log(chance) + _HEAD_START * chance * len(carrier.form)))
        return links

    def values(self, referent: Referent, utterance: int) -> list[Link]:
        morphemes = self._alignments[utterance].morphemes if utterance in self._alignments else ()
        return [Link(token.entry, 0.0) for token in morphemes if token.entry.owner != referent]
