"""Step 1 of Algorithm 3: the initial lexicon (section 5.3.1).

The thesis takes the n-grams with the best association as they are. Here they are only proposals: the matcher
looks for each in a sample of utterances, and the one that best separates the referent's from the rest wins.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter
from statistics import median

import numpy as np
from numpy.typing import NDArray

from slu._learn.induction.alignment import Form, Referent, Window
from slu._learn.induction.association import Separation, association, separate
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.kernels import NEVER
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.matchers.spoken import spread
from slu._types import Floats

_PROPOSALS = 30
_MOST_FORMS = 6
_LEADING = 8
_OPEN_WEIGHT = 0.5
_UNSPOKEN_LIFT = 0.25
"""A referent whose forms beat chance by less than this share of the typical margin is never said."""
_UNSPOKEN_EXAMPLES = 10
_WEAK = 0.6
_MOST_EXPECTED = 0.55
"""The cap on a value's expected share, so that one with few rivals in its slot can still stand out."""
_FURTHER_LIFT = 0.8
"""A further form must nearly always come with its referent."""
_FURTHER_ASSOCIATION = 0.3
"""If contexts are certain, a further form must also account for this much of what the others missed."""
_INCUMBENT = 0.03
"""A form keeps its place unless another's association is higher by this."""


@dataclass(frozen=True)
class Seed:
    forms: tuple[Form, ...]
    association: float
    """The association of all the forms together."""
    chance: float
    """The association of a form that is heard everywhere."""
    hits: int
    windows: tuple[tuple[Window, ...], ...] = ()
    """For each form, the free stretches in which it was heard with the referent on offer."""

    @property
    def lift(self) -> float:
        """How far the association is from chance towards 1."""
        return (self.association - self.chance) / (1 - self.chance) if self.chance < 1 else 0.0


class _Sample:
    """Utterances with and without a referent, less the stretches that other referents have taken."""

    def __init__(
        self,
        matcher: Matcher,
        contexts: Contexts,
        referent: Referent,
        taken: Mapping[int, list[Window]],
    ) -> None:
        self._matcher = matcher
        holding = set(contexts.utterances_of[referent])
        holders = sorted(holding)
        others = [utterance for utterance in range(len(contexts.meanings)) if utterance not in holding]
        positives = spread(holders, matcher.tuning.sample // 4)
        negatives = spread(others, matcher.tuning.sample - len(positives))
        self.present = np.arange(len(positives) + len(negatives)) < len(positives)
        self.weights = np.where(
            self.present, len(holders) / len(positives), len(others) / max(len(negatives), 1)
        ).astype(np.float32)
        # Exact matchers tell a value from the words beside it without help.
        self._rivalled = np.isin(
            positives + negatives, [] if matcher.tuning.exact else contexts.with_slots_of(referent)
        )
        self._windows: list[Window] = []
        self._owners: list[int] = []
        for row, utterance in enumerate(positives + negatives):
            edges = [0, *(edge for span in taken.get(utterance, ()) for edge in span[1:])]
            edges.append(matcher.heard[utterance].length)
            free = [Window(utterance, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
            free = [window for window in free if window.end > window.start] or free[:1]
            self._windows += free
            self._owners += [row] * len(free)

    @cached_property
    def _ngrams(self) -> list[tuple[Form, ...]]:
        """[utterance]: the forms that it proposes."""
        rows = groupby(zip(self._owners, self._windows, strict=True), itemgetter(0))
        own = (chain.from_iterable(self._matcher.ngrams(window) for _, window in row) for _, row in rows)
        return [tuple(dict.fromkeys(ngrams)) for ngrams in own]

    @cached_property
    def _frequency(self) -> Counter[Form]:
        return Counter(chain.from_iterable(self._ngrams))

    def propose(self, wanted: Sequence[bool]) -> list[Form]:
        together = Counter(
            ngram for ngrams, want in zip(self._ngrams, wanted, strict=True) if want for ngram in ngrams
        )
        preference = self._matcher.tuning.length_preference
        ranks = {
            ngram: association(count, self._frequency[ngram], 1) * len(ngram) ** preference
            for ngram, count in together.items()
        }
        # Short forms lose that ranking to every string that contains them, so they get places of their own.
        ranked = sorted(ranks, key=ranks.__getitem__, reverse=True)
        short = [ngram for ngram in ranked if len(ngram) <= 3][: _PROPOSALS // 3]
        return list(dict.fromkeys(ranked[:_PROPOSALS] + short))

    def spot(self, forms: Sequence[Form]) -> Floats:
        """[form, utterance]."""
        found = np.full((len(self.present), len(forms)), NEVER, np.float32)
        np.maximum.at(found, self._owners, self._matcher.spot(forms, self._windows).T)
        return found.T

    def best_windows(self, form: Form, rows: NDArray[np.bool_]) -> tuple[Window, ...]:
        """In each of these utterances, the stretch that holds the form's best span."""
        places = np.flatnonzero(rows[self._owners])
        scores = self._matcher.spot([form], [self._windows[place] for place in places])[0]
        best = {self._owners[place]: self._windows[place] for place in places[np.argsort(scores)]}
        return tuple(sorted(best.values()))

    def separations(self, spotted: Floats, wanted: NDArray[np.bool_]) -> list[Separation]:
        share = self.weights[wanted].sum() / max(self.weights[self._rivalled].sum(), 1)
        expected = self._rivalled * np.float32(min(share, _MOST_EXPECTED))
        return [separate(scores, wanted, self.weights, expected) for scores in spotted]


def seed(
    matcher: Matcher,
    contexts: Contexts,
    referent: Referent,
    known: Sequence[Form] = (),
    taken: dict[int, list[Window]] | None = None,
) -> Seed:
    """The referent's best form. Given the stretches `taken` by stronger referents, its further forms too."""
    holders = contexts.utterances_of[referent]
    sample = _Sample(matcher, contexts, referent, taken or {})
    chance = len(holders) / len(contexts.meanings)
    weights = sample.weights
    wanted = sample.present.copy()
    heard = np.zeros_like(wanted)
    chosen: list[Form] = []
    windows = []
    while wanted.any() and len(chosen) < (1 if taken is None else _MOST_FORMS):
        forms = list(dict.fromkeys([*known, *sample.propose(wanted.tolist())]))
        if not forms:
            break
        spotted = sample.spot(forms)
        separations = sample.separations(spotted, wanted)
        merits = [
            separation.association
            + matcher.plausibility(form, referent, scores, wanted.astype(np.float32))
            + _INCUMBENT * (form in known and not matcher.tuning.exact)
            if not chosen or _is_further_form(separation, contexts, chance)
            else 0.0
            for form, scores, separation in zip(forms, spotted, separations, strict=True)
        ]
        best = int(np.argmax(merits))
        if taken and not chosen and not matcher.tuning.exact:
            best = _clearest_in_the_open(_Sample(matcher, contexts, referent, {}), forms, merits)
        if not merits[best] or not separations[best].hits:
            break
        chosen.append(forms[best])
        heard |= spotted[best] >= separations[best].threshold
        windows.append(sample.best_windows(forms[best], wanted & heard))
        wanted &= ~heard
    together = float(weights[heard & sample.present].sum())
    joint = association(together, float(weights[heard].sum()), len(holders))
    return Seed(tuple(chosen), joint, chance, int((heard & sample.present).sum()), tuple(windows))


def _clearest_in_the_open(whole: _Sample, forms: Sequence[Form], merits: Sequence[float]) -> int:
    """Judge the best forms on whole utterances too. With "open" taken, "blinds" would seem to mean closed."""
    leading = sorted(range(len(forms)), key=merits.__getitem__, reverse=True)[:_LEADING]
    separations = whole.separations(whole.spot([forms[place] for place in leading]), whole.present)
    totals = [merits[n] + _OPEN_WEIGHT * s.association for n, s in zip(leading, separations, strict=True)]
    return leading[int(np.argmax(totals))]


def _is_further_form(separation: Separation, contexts: Contexts, chance: float) -> bool:
    lift = (separation.precision - chance) / max(1 - chance, 1e-6)
    if contexts.ambiguous:  # Such contexts often lack the right meaning, and hold many that were never said.
        return lift >= 0.6 and separation.hits >= 5 and separation.association >= _FURTHER_ASSOCIATION / 3
    return lift >= _FURTHER_LIFT and separation.hits >= 2 and separation.association >= _FURTHER_ASSOCIATION


def is_accidental(referent: Referent, seeds: dict[Referent, Seed]) -> bool:
    """Whether a weak seed only repeats a stronger referent's form, or rests on a single coincidence."""
    own = seeds[referent]
    stronger = [
        form for rival in seeds.values() if rival.association > own.association for form in rival.forms
    ]
    inner = {form[start:end] for form in own.forms for end in range(len(form) + 1) for start in range(end)}
    return own.association < _WEAK and (own.hits < 2 or not inner.isdisjoint(stronger))


def unspoken_referents(seeds: dict[Referent, Seed], contexts: Contexts) -> list[Referent]:
    """The referents that have no words of their own, so that patterns must set them."""
    lifts = {referent: found.lift for referent, found in seeds.items() if found.chance < 1}
    faint = _UNSPOKEN_LIFT * median(lifts.values()) if lifts else 0.0

    def is_unspoken(referent: Referent) -> bool:
        if referent not in lifts:  # It is in every context, so nothing can single out its words.
            return True
        frequent = len(contexts.utterances_of[referent]) >= _UNSPOKEN_EXAMPLES
        return not contexts.ambiguous and (
            not seeds[referent].forms or (frequent and lifts[referent] < faint)
        )

    return list(filter(is_unspoken, seeds))
