"""Give a phrasing to the rarer of two meanings that always come with it.

A bad pass is always logged beside a turnover. Sound cannot decide between such companions, and the commoner
one, having more carriers, wins every utterance. The association of carrier and intent does decide.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from slu._learn.induction.alignment import Alignment, Candidate, LexicalEntry, Predicate, Referent, Slots
from slu._learn.induction.association import association
from slu._learn.induction.candidates import Contexts

_FEWEST_USES = 4
_ALWAYS = 0.85
"""The share of a carrier's utterances whose context must hold the companion."""

_Reading = tuple[Predicate, tuple[Slots, ...]]
"""A predicate, and the slots of its morphemes in spoken order."""


def reframed(
    alignments: Sequence[Alignment], contexts: Contexts, unspoken: Collection[Referent]
) -> list[Alignment]:
    """Each alignment as it is, or with the companion that most of its carriers' sound belongs to."""
    companions = [_companions(alignment, contexts, unspoken) for alignment in alignments]
    uses: Counter[LexicalEntry] = Counter()
    together: defaultdict[LexicalEntry, Counter[_Reading]] = defaultdict(Counter)
    for alignment, offered in zip(alignments, companions, strict=True):
        for carrier in {token.entry for token in alignment.tokens if alignment.trusted and not token.slots}:
            uses[carrier] += 1
            together[carrier].update(offered.keys())

    def belongs(carrier: LexicalEntry, own: Predicate, reading: _Reading) -> bool:
        used, shared = uses[carrier], together[carrier][reading]
        if used < _FEWEST_USES or shared < _ALWAYS * used:
            return False
        theirs = association(shared, used, contexts.offers[reading[0].intent])
        return theirs > association(used, used, contexts.offers[own.intent])

    def settled(alignment: Alignment, offered: dict[_Reading, Candidate]) -> Alignment:
        carriers = [token for token in alignment.tokens if not token.slots]
        for reading, candidate in offered.items():
            own = alignment.candidate.predicate
            votes = ((t.end - t.start) * (1 if belongs(t.entry, own, reading) else -1) for t in carriers)
            if sum(votes) > 0:
                return _read_as(alignment, candidate)
        return alignment

    return list(map(settled, alignments, companions))


def _companions(
    alignment: Alignment, contexts: Contexts, unspoken: Collection[Referent]
) -> dict[_Reading, Candidate]:
    """The candidates of other intents that name the very same values."""
    said = [str(token.entry.owner) for token in alignment.morphemes]
    found = {}
    for candidate in contexts.candidates(alignment.utterance, unspoken):
        slots = {role.referent: role.slots for role in candidate.roles}
        is_other = candidate.predicate.intent != alignment.candidate.predicate.intent
        if is_other and len(slots) == len(candidate.roles) and sorted(slots) == sorted(said):
            found[candidate.predicate, tuple(slots[referent] for referent in said)] = candidate
    return found


def _read_as(alignment: Alignment, candidate: Candidate) -> Alignment:
    slots = {role.referent: role.slots for role in candidate.roles}
    tokens = (
        token._replace(slots=slots[str(token.entry.owner)])
        if token.slots
        else token._replace(entry=LexicalEntry(candidate.predicate, token.entry.form))
        for token in alignment.tokens
    )
    return replace(alignment, candidate=candidate, tokens=tuple(tokens))
