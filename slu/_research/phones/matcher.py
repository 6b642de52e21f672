"""Phone strings match by articulatory similarity (appendix A)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slu._language.confusions import Confusions, phone_chances, usual_confusions
from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Morphemes, Window
from slu._learn.induction.association import separate
from slu._learn.induction.matchers.base import Tuning, UnitString
from slu._learn.induction.matchers.spoken import SpokenMatcher, spread
from slu._learn.induction.selection import Neighbours
from slu._phones import PHONE_INDEX
from slu._types import Floats, Ints, Phones

_RIVALS_JUDGED = 300
_MARGIN = 3
"""Phones beside a token that its form may come to cover."""
_SETTLED = 0.95
"""An association that leaves nothing to gain. Similarity would go on to grow a form over the sentence."""


class PhoneStringMatcher(SpokenMatcher):
    """Departs from Algorithm 4 in one price for any added or dropped phone, and in learning its prices."""

    tuning = Tuning(
        stay=usual_confusions().insertion,
        skip=usual_confusions().deletion,
        seed_lengths=range(2, 14),
        sample=400,
        length_preference=1.0,
        reach=2,
        lexical_rounds=3,
        regret_limit=15.0,
    )
    phone_cost = 0.5
    description_cost = 1.0
    carrier_cost = 2.0
    misfit = 0.0

    def __init__(self, strings: Sequence[Phones]) -> None:
        super().__init__(
            [
                UnitString(tuple(PHONE_INDEX[p] for p in phones), tuple(range(len(phones))), len(phones))
                for phones in strings
            ]
        )
        self._chance = phone_chances(heard.units for heard in self.heard)
        self._use(usual_confusions())

    def _use(self, confusions: Confusions) -> None:
        self.confusions = confusions
        self.tuning = replace(self.tuning, stay=confusions.insertion, skip=confusions.deletion)
        self._scores = [np.ascontiguousarray(confusions.scores.T[list(heard.units)]) for heard in self.heard]

    def adapt(self, alignments: Sequence[Alignment]) -> None:
        """Carriers do not count, since one stands for several phrasings."""
        tokens = Counter(
            (token.entry.form, self.units(Window(alignment.utterance, token.start, token.end)))
            for alignment in alignments
            for token in alignment.morphemes
        )
        self._use(self.confusions.recounted(tokens, self._chance))

    def reselect(self, morphemes: Morphemes, alignments: Sequence[Alignment]) -> Morphemes:
        """The top-down step's lexicon (section 5.3.4). Misheard phones are too weak to seed from again.

        Each form may stay, be fitted to its tokens, or be fitted to what the carriers leave of them. Equation
        5.13 chooses among the three. Fit alone would give the "pink" of pink7 and pink8 to a short carrier.
        """
        tokens, neighbours = _tokens(self, alignments), Neighbours(alignments)

        def best(entry: LexicalEntry) -> LexicalEntry:
            own = tokens.get(entry)
            rivals = [token for other, its in tokens.items() if other.owner != entry.owner for token in its]
            if not own or not rivals:
                return entry
            carriers = neighbours.carriers(str(entry.owner))
            cut, grown = self.refine(entry.form, own, lambda _: carriers), self.refine(entry.form, own)
            forms = dict.fromkeys([cut, entry.form, grown])
            return entry._replace(form=_best_aligned(self, list(forms), own, rivals))

        return {
            referent: {best(entry): weight for entry, weight in entries.items()}
            for referent, entries in morphemes.items()
        }

    def spell(self, form: Form) -> Ints:
        return np.array(form, np.int32)

    def scores(self, utterance: int) -> Floats:
        scores: Floats = self._scores[utterance]
        return scores


def _tokens(matcher: SpokenMatcher, alignments: Sequence[Alignment]) -> dict[LexicalEntry, list[Window]]:
    """Where each morpheme was heard, with a margin that stops at the next morpheme."""
    tokens = defaultdict(list)
    for alignment in alignments:
        gaps = [gap for _, gap, _ in alignment.gaps(matcher.heard[alignment.utterance].length)]
        for token, before, after in zip(alignment.morphemes, gaps, gaps[1:], strict=False):
            start, end = max(token.start - _MARGIN, before.start), min(token.end + _MARGIN, after.end)
            tokens[token.entry].append(Window(alignment.utterance, start, end))
    return tokens


def _best_aligned(
    matcher: SpokenMatcher, forms: Sequence[Form], own: Sequence[Window], rivals: Sequence[Window]
) -> Form:
    """Equation 5.13, summed over the referent's `own` tokens. But the first settled form wins outright."""
    judged = spread(rivals, _RIVALS_JUDGED)
    fits = matcher.spot(forms, [*own, *judged])
    is_own = np.arange(fits.shape[1]) < len(own)
    weights = np.where(is_own, 1, len(rivals) / len(judged)).astype(np.float32)
    associations = [separate(row, is_own, weights, np.zeros_like(weights)).association for row in fits]
    if settled := [form for form, strength in zip(forms, associations, strict=True) if strength >= _SETTLED]:
        return settled[0]
    similarities = fits[:, is_own].clip(min=0)
    relative = similarities / similarities.max(0).clip(min=np.finfo(np.float32).tiny)
    return forms[int(np.argmax(relative.sum(1) * associations))]
