"""Algorithm 3 of the thesis, for any matcher: select forms, align, estimate, and again."""

from collections.abc import Mapping, Sequence

from slu._learn.induction.aligner import Aligner, with_trust
from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Morphemes, Referent
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.companions import reframed
from slu._learn.induction.estimation import dependable, find_carriers, used_carriers, weigh_morphemes
from slu._learn.induction.matchers.base import Matcher
from slu._learn.induction.seeding import Seed, is_accidental, unspoken_referents
from slu._learn.induction.selection import Selection
from slu._learn.induction.settings import LearnerSettings
from slu._learn.induction.syntax import Syntax
from slu._progress import track

_RISE = 0.002
"""The cumulative score must rise by this share for another top-down round to follow."""
_RESELECTED = 2
"""Top-down rounds in which spoken forms may still change. Later ones settle the carriers around them."""


class Learner:
    """The forms of some referents may be `given`. A referent that is given no form is never said."""

    def __init__(
        self,
        matcher: Matcher,
        contexts: Contexts,
        settings: LearnerSettings,
        given: Mapping[Referent, Sequence[Form]] | None = None,
    ) -> None:
        self.matcher, self.contexts, self._settings = matcher, contexts, settings
        self._given = {
            referent: Seed(tuple(forms), 1.0, 0.0 if forms else 1.0, len(contexts.meanings))
            for referent, forms in (given or {}).items()
        }
        self.morphemes: Morphemes = {}
        self.carriers: list[LexicalEntry] = []
        self.unspoken: list[Referent] = []
        self.alignments: list[Alignment] = []
        self.syntax: Syntax | None = None
        self._seeds: dict[Referent, Seed] = {}

    @property
    def score(self) -> float:
        return sum(alignment.score * alignment.share for alignment in self.alignments)

    def run(self) -> None:
        exact, rounds = self.matcher.tuning.exact, self.matcher.tuning.lexical_rounds
        most = self._settings.top_down_rounds
        # Order comes before carriers, which would otherwise take the place of short words not yet learned.
        for done in track(range(1 + rounds), "Learning the lexicon", 1 + rounds):
            if done and most and not exact:
                self._count(dependable(self.alignments))
            self._select()
            self._align()
        if not most:
            self.carriers, self.alignments = find_carriers(self.matcher, self.alignments, ())
        for done in track(range(most), "Aligning top-down", most):
            before = self.score
            self._estimate()
            if selecting := done < _RESELECTED and not exact:
                self._reselect()
            self._align()
            if not selecting and done > 0 and self.score <= before + _RISE * abs(before):
                break

    def _select(self) -> None:
        """Step 1, and the lexical part of step 3."""
        selection = Selection(self.matcher, self.contexts, self._seeds, self.alignments, self.syntax)
        again, before = bool(self._seeds), self._seeds
        self._seeds = {
            referent: self._given.get(referent)
            or selection.select(referent, before[referent].forms if again else ())
            for referent in self.contexts.utterances_of
        }
        self.unspoken = unspoken_referents(self._seeds, self.contexts) if again else []
        # A rare value that was never said must not be found in every utterance that offers it.
        doubting = again and self.contexts.ambiguous and self.matcher.tuning.exact
        self.morphemes = {
            referent: {}
            if doubting and is_accidental(referent, self._seeds)
            else {LexicalEntry(referent, form): 0.0 for form in found.forms}
            for referent, found in self._seeds.items()
            if referent not in self.unspoken
        }

    def _reselect(self) -> None:
        reselected = self.matcher.reselect(self.morphemes, dependable(self.alignments))
        if reselected is None:
            self._select()
        else:
            self.morphemes = reselected

    def _align(self) -> None:
        """Steps 2 and 4."""
        aligner = Aligner(
            self.matcher, self.contexts, self.morphemes, self.unspoken, self.syntax, self.carriers
        )
        found = [
            alignment
            for utterance in range(len(self.contexts.meanings))
            for alignment in aligner.align(utterance)
        ]
        # Until carriers explain the rest of the speech, regret only ranks the alignments.
        share_kept = (0.85 if self.syntax else 0.7) if self.contexts.ambiguous else 0.95
        self.alignments = with_trust(found, self.matcher.tuning.regret_limit, share_kept)

    def _estimate(self) -> None:
        """Step 3."""
        alignments = dependable(self.alignments)
        if self.carriers and self.contexts.ambiguous and not self.matcher.tuning.exact:
            alignments = reframed(alignments, self.contexts, self.unspoken)
        self.carriers, alignments = find_carriers(self.matcher, alignments, self.carriers)
        self._count(alignments)
        filled = {alignment.utterance: alignment for alignment in alignments}
        self.alignments = [filled.get(alignment.utterance, alignment) for alignment in self.alignments]

    def _count(self, alignments: list[Alignment]) -> None:
        self.morphemes = weigh_morphemes(alignments, self.morphemes)
        self.carriers = used_carriers(alignments)
        self.syntax = Syntax(alignments, self.contexts, self.matcher)
        self.matcher.adapt(alignments)
