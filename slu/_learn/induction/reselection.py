"""The top-down step's lexicon, for strings of phones: forms from the aligned sequences (section 5.3.4).

Cut by fit alone, names lose the "pink" that they share to short carriers, since either explains it as well.
Here fit only proposes. Equation 5.13 chooses, and "seven" is no better a name for pink7 than for purple7.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from slu._learn.induction.alignment import Alignment, Entry, Form, Morphemes, Window
from slu._learn.induction.association import separate
from slu._learn.induction.matchers.spoken import SpokenMatcher, spread
from slu._learn.induction.neighbours import Neighbours

_RIVALS_JUDGED = 300
_MARGIN = 3
"""Phones beside a token that its form may come to cover."""
_SETTLED = 0.95
"""An association that leaves nothing to gain. Similarity would go on to grow a form over the sentence."""


def reselected(matcher: SpokenMatcher, morphemes: Morphemes, alignments: Sequence[Alignment]) -> Morphemes:
    """Each form as it is, fitted to its tokens, or fitted to what the carriers leave of them."""
    tokens, neighbours = _tokens(matcher, alignments), Neighbours(alignments)

    def best(entry: Entry) -> Entry:
        own = tokens.get(entry)
        rivals = [token for other, its in tokens.items() if other.owner != entry.owner for token in its]
        if not own or not rivals:
            return entry
        carriers = neighbours.carriers(str(entry.owner))
        cut, grown = matcher.refine(entry.form, own, lambda _: carriers), matcher.refine(entry.form, own)
        forms = dict.fromkeys([cut, entry.form, grown])
        return entry._replace(form=_best_aligned(matcher, list(forms), own, rivals))

    return {
        referent: {best(entry): weight for entry, weight in entries.items()}
        for referent, entries in morphemes.items()
    }


def _tokens(matcher: SpokenMatcher, alignments: Sequence[Alignment]) -> dict[Entry, list[Window]]:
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
