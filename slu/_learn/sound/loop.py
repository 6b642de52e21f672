"""The one learning loop for recordings. An update is the same loop, started from the model so far.

    propose forms -> generalise -> align -> drop forms -> re-estimate
                          ^______________________________________|

It has one objective: the score that the decoder gives each take under states that were learned without the
take, less the description length of the forms. At the end, every take is decoded as a user's clip would be.
One that is not understood adds what it needs, or is reported with the reason.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from slu._acoustics.statistics import WordKey
from slu._alignment_record import AlignmentRecord
from slu._decode.decoder import THRESHOLD
from slu._errors import SluError
from slu._grammar.corrections import corrected_graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.meanings import restrict_to_meaning
from slu._grammar.paths import has_sentence
from slu._learn.holding_out import estimate as estimate_accuracy
from slu._learn.induced import fit_of, with_patterns, with_words
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.settings import LearnerSettings
from slu._learn.sound.alignment import AlignedWord, Aligner, ForcedAlignment, Outcome, estimate
from slu._learn.sound.corrections import (
    acoustics_of,
    with_remedies,
    with_statistics,
    without_rows,
)
from slu._learn.sound.proposals import Proposal, induce, with_new_values
from slu._learn.sound.spelling import spelt_as_said
from slu._learn.sound.takes import Take, by_speaker, folds_of
from slu._meaning import Meaning, value_key
from slu._model.decoders import Decoders
from slu._model.parts import Acoustics, ModelParts
from slu._progress import track
from slu._types import Phones

_ROUNDS = 4
_MOST_REGRET = 15.0
"""A candidate that trails the best path of the whole grammar by more than this was not what was said."""
_MOST_MISFIT = 2.8
"""A take that loses more than this in an average frame is in other words, however strong its accent."""
_PHONE_COST, _FORM_PHONES = 8.0, 2
"""A form's description length: the cost of each phone, and the phones that any form costs besides."""
_REFIT_GAIN, _FIRST_FIT_GAIN = 1.5, 6.0
"""What a frame of a dropped form is expected to win back once its new word has learned from it.

A typed word that has no recordings yet has more to gain."""
_SAFELY_RIGHT, _SAFELY_REFUSED = 0.7, 0.1
"""A take needs these confidences, and not just the threshold, because the next one will differ a little."""
_MOST_REMEDIES = 4
_FEWEST_ESTIMATED = 10

_NO_WORDS: Lexicon = {}

_Outcomes = Mapping[Take, Outcome]


class Learned(NamedTuple):
    parts: ModelParts
    records: list[AlignmentRecord]
    held_out: dict[str, Any] | None
    """The estimate of accuracy."""


def learn_takes(
    start: ModelParts,
    takes: Sequence[Take],
    settings: LearnerSettings,
    complete: Callable[[ModelParts], ModelParts],
    *,
    is_update: bool,
) -> Learned:
    """`complete` puts the templates into a grammar that has grown, and pronounces its typed words."""
    spoken = [take for take in takes if not take.is_blank]
    blank = [_blank_record(take) for take in takes if take.is_blank]
    if not spoken and start.grammar.rules:
        return Learned(start, blank, None)
    digests = {take.digest for take in spoken}
    start = without_rows(start, lambda row: row.take in digests)
    if not acoustics_of(start).statistics:  # Otherwise its own weights suit the words that it has recorded.
        start = replace(start, acoustics=Acoustics.of(acoustics_of(start).base))
    learned = _Loop(start, spoken, settings, complete, is_update).run()
    return learned._replace(records=[*learned.records, *blank])


class _Loop:
    def __init__(
        self,
        start: ModelParts,
        takes: Sequence[Take],
        settings: LearnerSettings,
        complete: Callable[[ModelParts], ModelParts],
        is_update: bool,
    ) -> None:
        self._start, self._takes, self._settings, self._complete = start, takes, settings, complete
        self._is_update = is_update
        self._commands = [take for take in takes if take.example.meanings]
        self._folds = folds_of(takes, settings.seed)
        self._labels_are_sure = is_update or not Contexts([t.example.meanings for t in takes]).ambiguous
        self._proposals: dict[Take, Proposal] = {}

    def run(self) -> Learned:
        self._propose()
        earlier = statistics = acoustics_of(self._start).statistics
        for done in track(range(_ROUNDS), "Learning the voices", _ROUNDS):
            parts = with_statistics(self._generalised(), statistics)
            aligner = self._aligner(parts, self._folds if done else {})
            outcomes = {take: aligner(take) for take in self._takes}
            # The first round has no states of these voices, so it is in no position to doubt a label.
            doubted = self._contradicted(outcomes) if done else set()
            self._proposals = {take: own for take, own in self._proposals.items() if take not in doubted}
            trusted = {
                take: outcome.forced
                for take, outcome in outcomes.items()
                if outcome.forced and self._is_trusted(take, outcome.forced, is_first=not done)
            }
            # The last round changes no form, so that its states belong to the grammar that is kept.
            if 0 < done < _ROUNDS - 1:
                if self._renames_the_forgotten(outcomes):
                    self._start = replace(self._start, forgotten=None)
                if done == _ROUNDS - 2:
                    trusted = self._without_needless_forms(aligner, trusted)
                self._reword(trusted)
            statistics = [*earlier, *estimate({take: own.words for take, own in trusted.items()}, earlier)]
        sure = [
            take
            for take in self._takes
            if not take.example.meanings or (take.label and self._labels_are_sure)
        ]
        parts, final = self._insist(
            with_statistics(parts, statistics), {take: outcomes[take] for take in sure if take not in doubted}
        )
        records = [
            self._record(take, outcomes[take], final.get(take), trusted.get(take)) for take in self._takes
        ]
        return Learned(parts, records, self._accuracy(outcomes))

    def _propose(self) -> None:
        """For the takes that the starting grammar cannot explain, even with a new value in it."""

        def explained(parts: ModelParts) -> dict[Take, Sequence[AlignedWord]]:
            aligner = self._aligner(parts, {})
            found = ((take, aligner(take).forced) for take in self._commands)
            return {take: own.words for take, own in found if own and own.misfit <= _MOST_MISFIT}

        left, known = self._commands, None
        if left and self._start.grammar.rules:
            graph = Decoders(self._start).graph
            self._start = with_new_values(self._start, graph, left, self._settings, explained)
            said, known = explained(self._start), Decoders(self._start).vocabulary
            left = [take for take in left if take not in said]
        self._proposals = induce(left, self._settings, known) if left else {}
        if self._proposals and (weights := self._start.word_model):
            self._proposals = spelt_as_said(
                self._proposals, weights, self._settings.language, self._start.lexicon
            )

    def _generalised(self) -> ModelParts:
        lexicon = reduce(with_words, (proposal.lexicon for proposal in self._proposals.values()), _NO_WORDS)
        patterns = [proposal.pattern for proposal in self._proposals.values()]
        offered = [meaning for take in self._commands for meaning in take.example.meanings]
        parts = self._complete(with_patterns(self._start, patterns, offered, lexicon))
        if not parts.grammar.rules:
            raise SluError("no speech was heard in the recordings, so there is nothing to learn")
        return parts

    def _new_forms(self) -> list[Phones]:
        known = {phones for pronunciations in self._start.lexicon.values() for phones in pronunciations}
        proposed = (own for proposal in self._proposals.values() for own in proposal.lexicon.values())
        return list(dict.fromkeys(phones for own in proposed for phones in own if phones not in known))

    def _aligner(self, parts: ModelParts, folds: Mapping[Take, int]) -> Aligner:
        return Aligner(Decoders(parts).vocabulary, acoustics_of(parts), folds, self._new_forms())

    def _is_trusted(self, take: Take, forced: ForcedAlignment, *, is_first: bool) -> bool:
        """A form that only this take has is at a disadvantage, since the held-out states lack its frames."""
        is_own_wording = take in self._proposals and (
            is_first or (self._labels_are_sure and bool(forced.pattern))
        )
        return is_own_wording or forced.regret <= _MOST_REGRET

    def _renames_the_forgotten(self, outcomes: _Outcomes) -> bool:
        """Whether a take gives a new meaning to a forgotten sentence, which must then stop being its rival.

        The take either sounds like that sentence, or was aligned with its very words.
        """
        if not self._start.forgotten:
            return False
        before, kept = corrected_graph(self._start.forgotten.grammar), Decoders(self._start).graph

        def has_its_words(forced: ForcedAlignment) -> bool:
            words = [word.name for word in forced.words]
            is_new = not (restrict_to_meaning(before, forced.meaning) or has_sentence(kept, words))
            return is_new and has_sentence(before, words)

        return any(
            (own.words and not own.reading) or (own.forced and has_its_words(own.forced))
            for take, own in outcomes.items()
            if take.label
        )

    def _contradicted(self, outcomes: _Outcomes) -> set[Take]:
        """The takes that plainly say another command, where other takes show how their own is said.

        An update believes a label all the same, since that is how a user corrects the model.
        """
        trusted = {
            t: own.forced for t, own in outcomes.items() if own.forced and own.forced.regret <= _MOST_REGRET
        }
        shown = {part for forced in trusted.values() for part in _parts_of(forced.meaning)}
        return {
            take
            for take, outcome in outcomes.items()
            if take not in trusted
            and outcome.heard
            and not self._is_update
            and any(shown.issuperset(_parts_of(meaning)) for meaning in take.example.meanings)
        }

    def _without_needless_forms(
        self, aligner: Aligner, trusted: Mapping[Take, ForcedAlignment]
    ) -> dict[Take, ForcedAlignment]:
        """Align the takes without each form that earns less than it costs. The rarest are tried first.

        A slur or an accent is proposed as a form of its own. Such a form takes frames from the word that it
        belongs to, and is one more thing that untaught speech can sound like.
        """
        aligned = dict(trusted)
        users: defaultdict[WordKey, dict[Take, None]] = defaultdict(dict)

        def adopt(alignments: Mapping[Take, ForcedAlignment]) -> None:
            aligned.update(alignments)
            for take, forced in alignments.items():
                for word in forced.words:
                    users[word.key][take] = None

        adopt(trusted)
        dropped, new, recorded = set[WordKey](), set(self._new_forms()), {form.phones for form in users}
        for form in sorted((form for form in users if form.phones in new), key=lambda form: len(users[form])):
            budget, others = _PHONE_COST * (len(form.phones) + _FORM_PHONES), {}
            for take in users[form]:
                other = aligner(take, {*dropped, form}).forced
                if not (other and other.pattern):
                    break
                before = {word.key.phones for word in aligned[take].words}
                budget += other.score - aligned[take].score
                budget += sum(
                    len(word.frames) * (_REFIT_GAIN if word.key.phones in recorded else _FIRST_FIT_GAIN)
                    for word in other.words
                    if word.key.phones not in before
                )
                if budget < 0:
                    break
                others[take] = other
            else:
                dropped.add(form)
                adopt(others)
        return aligned

    def _reword(self, trusted: Mapping[Take, ForcedAlignment]) -> None:
        """A take now proposes the words that it was aligned with. So a form that no take chooses is gone.

        A take that is not trusted proposes nothing, unless it alone shows some part of its meaning.
        """
        shown = {part for forced in trusted.values() for part in _parts_of(forced.meaning)}
        for take in self._proposals.keys() - trusted.keys():
            if all(shown.issuperset(_parts_of(meaning)) for meaning in take.example.meanings):
                del self._proposals[take]
        for take, forced in trusted.items():
            if forced.pattern and (take in self._proposals or not self._start.grammar.rules):
                words = ({word.name: (word.key.phones,)} for word in forced.words)
                self._proposals[take] = Proposal(forced.pattern, reduce(with_words, words, _NO_WORDS))

    def _insist(self, parts: ModelParts, held_out: _Outcomes) -> tuple[ModelParts, _Outcomes]:
        """Make the model read these takes as they are labelled. Each time that one fails, it may add more."""
        failures = Counter[Take]()
        # A take that is safely right without its own frames is right with them.
        unsure = [
            take for take, own in held_out.items() if not (take.label and _is_right(take, own, _SAFELY_RIGHT))
        ]
        outcomes: _Outcomes = {**held_out, **self._decoded(parts, unsure)}
        for turn in range(_MOST_REMEDIES):
            least = THRESHOLD if turn else _SAFELY_RIGHT
            failed = {take: own for take, own in outcomes.items() if not _is_right(take, own, least)}
            if not failed:
                break
            parts = with_remedies(parts, failed, failures, {take.digest for take in self._takes})
            failures.update(failed.keys())
            outcomes = self._decoded(parts, list(held_out))
        return parts, outcomes

    def _decoded(self, parts: ModelParts, takes: Sequence[Take]) -> _Outcomes:
        aligner = self._aligner(parts, {})
        return {take: aligner(take) for take in track(takes, "Checking", len(takes))}

    def _record(
        self, take: Take, held_out: Outcome, final: Outcome | None, trusted: ForcedAlignment | None
    ) -> AlignmentRecord:
        heard, context = (final or held_out).heard, take.example.meanings
        forced = final.forced if final and heard in context and not trusted else trusted
        if heard in (context or [None]) or (trusted and not final):
            problem = None
        elif final:
            problem = f"it is still heard as {heard}" if heard else "it is still not understood"
        elif take.label:
            problem = f"it sounds like {heard}" if heard else "it does not sound like its label"
        else:
            problem = None  # Such a context often lacks what was said.
        return AlignmentRecord(
            take.example,
            forced.meaning if forced else None,
            forced.spans if forced else (),
            fit_of(held_out.forced.regret if held_out.forced else math.inf),
            None if self._is_update else held_out.heard,
            problem,
            take.digest,
            forced.pause if forced else None,
        )

    def _accuracy(self, outcomes: _Outcomes) -> dict[str, Any] | None:
        """By cross-validation. It flatters a little, since the forms were proposed from every take."""
        if len(self._commands) < _FEWEST_ESTIMATED:
            return None
        examples, heard = [take.example for take in outcomes], [own.heard for own in outcomes.values()]
        figures = estimate_accuracy(examples, heard, new_speakers=by_speaker(examples))
        return figures and figures | {"cross_validated": True}


def _blank_record(take: Take) -> AlignmentRecord:
    problem = "it holds no speech" if take.example.meanings else None
    return AlignmentRecord(take.example, meaning=None, spans=(), fit=0.0, problem=problem, take=take.digest)


def _is_right(take: Take, outcome: Outcome, least: float) -> bool:
    if take.label:
        return outcome.reading == take.label and outcome.confidence >= least
    return outcome.confidence <= _SAFELY_REFUSED


def _parts_of(meaning: Meaning) -> Iterable[tuple[str, str]]:
    return [("intent", meaning.intent), *(("value", value_key(value)) for value in meaning.slots.values())]
