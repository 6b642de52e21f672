"""Turn each context's meanings into the candidates that the aligner tries."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from slu._learn.induction.alignment import Candidate, Predicate, Referent, Role
from slu._meaning import Meaning, value_key

_TIED_SHARE = 0.9
"""Two slots that agree this often may be filled by one span, as in `defense(pink3, pink3)`."""


class Contexts:
    """The meanings that each utterance might have."""

    def __init__(self, meanings: Sequence[Sequence[Meaning]]) -> None:
        self.meanings = [tuple(dict.fromkeys(context)) for context in meanings]
        self.ambiguous = sum(len(context) > 1 for context in self.meanings) > 0.1 * len(self.meanings)
        self.utterances_of: dict[Referent, list[int]] = {}
        for utterance, context in enumerate(self.meanings):
            for referent in dict.fromkeys(
                value_key(value) for meaning in context for value in meaning.slots.values()
            ):
                self.utterances_of.setdefault(referent, []).append(utterance)
        self._offered = [{(m.intent, slot) for m in context for slot in m.slots} for context in self.meanings]
        self._places: dict[Referent, set[tuple[str, str]]] = {}
        for meaning in dict.fromkeys(meaning for context in self.meanings for meaning in context):
            for slot, value in meaning.slots.items():
                self._places.setdefault(value_key(value), set()).add((meaning.intent, slot))
        self.offers = Counter(
            intent for context in self.meanings for intent in {meaning.intent for meaning in context}
        )
        self._tied = _tied_slots([meaning for context in self.meanings for meaning in context])
        self._slot_rank = {
            slot: rank
            for rank, slot in enumerate(
                dict.fromkeys(
                    slot for context in self.meanings for meaning in context for slot in meaning.slots
                )
            )
        }

    def with_slots_of(self, referent: Referent) -> list[int]:
        """The utterances whose context has a slot that the referent is known to fill."""
        places = self._places[referent]
        return [
            utterance for utterance, offered in enumerate(self._offered) if not places.isdisjoint(offered)
        ]

    def candidates(self, utterance: int, unspoken: Collection[Referent]) -> list[Candidate]:
        """Each meaning with a span for every slot, and with one span for tied slots."""
        found = (
            self.candidate(meaning, unspoken, tie=tie)
            for meaning in self.meanings[utterance]
            for tie in (False, True)
        )
        return list(dict.fromkeys(found))

    def candidate(self, meaning: Meaning, unspoken: Collection[Referent], *, tie: bool = False) -> Candidate:
        """The meaning with its `unspoken` referents as constants."""
        roles: list[Role] = []
        constants = []
        for slot, value in meaning.slots.items():
            referent = value_key(value)
            twins = [
                place
                for place, role in enumerate(roles)
                if tie
                and role.referent == referent
                and (meaning.intent, frozenset((role.slots[0], slot))) in self._tied
            ]
            if referent in unspoken:
                constants.append((slot, referent))
            elif twins:
                slots = sorted((*roles[twins[0]].slots, slot), key=self._slot_rank.__getitem__)
                roles[twins[0]] = Role(tuple(slots), referent)
            else:
                roles.append(Role((slot,), referent))
        constants.sort(key=lambda constant: self._slot_rank[constant[0]])
        return Candidate(meaning, Predicate(meaning.intent, tuple(constants)), tuple(roles))


def _tied_slots(meanings: Sequence[Meaning]) -> set[tuple[str, frozenset[str]]]:
    together: Counter[tuple[str, frozenset[str]]] = Counter()
    equal: Counter[tuple[str, frozenset[str]]] = Counter()
    for meaning in meanings:
        keys = {slot: value_key(value) for slot, value in meaning.slots.items()}
        for first, second in combinations(keys, 2):
            pair = meaning.intent, frozenset((first, second))
            together[pair] += 1
            equal[pair] += keys[first] == keys[second]
    return {pair for pair, count in together.items() if equal[pair] >= _TIED_SHARE * count}
