"""Grow a model by recordings.

The grammar so far explains what it can; the thesis's learner induces the rest. Then the states are estimated
on the whole grammar, and last the confidence is calibrated.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slu._acoustics.states import FRAME_STEP
from slu._acoustics.statistics import Statistics, added
from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._decode.adapted import AdaptedDecoder
from slu._decode.confidence import judge
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import frames_of, phrases_of
from slu._errors import SluError
from slu._language.codes import ENGLISH, base_language
from slu._learn.adaptation import Adaptation, Aligned
from slu._learn.calibrating import calibrate
from slu._learn.corrections import (
    accents_of,
    with_accents,
    with_whole_utterances,
    without_accents,
    without_overruled_refusals,
)
from slu._learn.folds import by_speaker
from slu._learn.holding_out import estimate
from slu._learn.induction.settings import LearnerSettings
from slu._learn.lesson import Lesson, fit_of, with_lessons
from slu._learn.new_values import with_new_values
from slu._learn.pruning import without_mislabelled, without_needless_forms
from slu._learn.recordings import Recording
from slu._learn.sound_lesson import learn_sounds
from slu._learn.trials import make_trials
from slu._meaning import Meaning
from slu._model.decoders import Decoders
from slu._model.parts import Acoustics, ModelParts
from slu._result import Result

_SAFELY_RIGHT, _SAFELY_REFUSED = 0.7, 0.1
"""The confidences past which a recording needs no correction: its next take may differ a little."""
_FEWEST_ESTIMATED = 10


@dataclass(frozen=True)
class SoundLearned:
    parts: ModelParts
    records: list[AlignmentRecord]
    held_out: dict[str, Any] | None


def learn_recordings(
    acoustics: Acoustics,
    earlier: ModelParts,
    parts: ModelParts,
    recordings: Sequence[Recording],
    settings: LearnerSettings,
    completed: Callable[[ModelParts], ModelParts],
) -> SoundLearned:
    """`parts` is the `earlier` model with what else is new.

    `completed` puts the templates into a grammar that has grown, and pronounces its new words.
    """
    usable = [each for each in recordings if not each.is_blank]
    blank = [Lesson.unexplained(each.example) for each in recordings if each.is_blank]
    if not usable and parts.grammar.rules:
        return SoundLearned(parts, blank, None)
    learning = _SoundLearning(acoustics, earlier, usable, settings, completed)
    learned = learning.run(parts, correcting=bool(earlier.grammar.rules))
    return replace(learned, records=[*learned.records, *blank])


class _SoundLearning:
    def __init__(
        self,
        acoustics: Acoustics,
        earlier: ModelParts,
        recordings: Sequence[Recording],
        settings: LearnerSettings,
        completed: Callable[[ModelParts], ModelParts],
    ) -> None:
        self._recordings, self._settings, self._completed = recordings, settings, completed
        self._base, self._statistics = acoustics.base, acoustics.statistics
        self._calibration = acoustics.calibration
        self._earlier_clips = sum(record.example.audio is not None for record in earlier.alignments)
        self._english = base_language(settings.language) == ENGLISH

    def run(self, parts: ModelParts, *, correcting: bool) -> SoundLearned:
        """When `correcting`, a recording that fits another meaning better is believed all the same."""
        parts, lesson = self._with_known_words(parts)
        grown = self._grown(parts, lesson)
        adaptation = self._adaptation(grown, self._recordings)
        aligned = adaptation.train()
        if lesson and (pruned := self._pruned(lesson, aligned, correcting)):
            grown = self._grown(parts, pruned)
            adaptation = self._adaptation(grown, self._recordings)
            adaptation.estimate(aligned)
            aligned = adaptation.align(rivals=1)
        trials = make_trials(adaptation.search, aligned, self._settings.seed)
        self._calibration = calibrate(trials, self._calibration, self._earlier_clips)
        believed = [each.trusted or (correcting and _is_certain(each)) for each in aligned]
        sums = added([self._statistics, *(each.statistics for each in aligned if each.trusted)])
        grown, statistics = self._corrected(grown, sums, aligned, correcting)
        acoustics = Acoustics(self._base, statistics, self._calibration)
        heard = list(map(self._heard, aligned))
        records = list(map(_record, aligned, believed, [None] * len(heard) if correcting else heard))
        return SoundLearned(replace(grown, acoustics=acoustics), records, self._estimate(heard))

    def _adaptation(self, parts: ModelParts, recordings: Sequence[Recording]) -> Adaptation:
        vocabulary = Decoders(parts).vocabulary
        return Adaptation(vocabulary, self._base, self._statistics, recordings, self._settings.seed)

    def _with_known_words(self, parts: ModelParts) -> tuple[ModelParts, Lesson | None]:
        """The model with new values in its own constructions, and a lesson from what it cannot explain."""
        left, known = [each for each in self._recordings if each.example.meanings], None

        def align(model: ModelParts) -> list[Aligned]:
            return self._adaptation(model, left).align()

        if left and parts.grammar.rules:
            parts = with_new_values(parts, Decoders(parts).graph, left, align, english=self._english)
            left, known = (
                [each.recording for each in align(parts) if not each.is_said],
                Decoders(parts).vocabulary,
            )
        return parts, learn_sounds(left, self._settings, known, english=self._english) if left else None

    def _grown(self, parts: ModelParts, lesson: Lesson | None) -> ModelParts:
        grown = self._completed(with_lessons(parts, [lesson] if lesson else []))
        if not grown.grammar.rules:
            raise SluError("no speech was heard in the recordings, so there is nothing to learn")
        return grown

    def _pruned(self, lesson: Lesson, aligned: Sequence[Aligned], correcting: bool) -> Lesson | None:
        kept = lesson if correcting else without_mislabelled(lesson, aligned, self._calibration)
        kept = without_needless_forms(kept, aligned, self._calibration)
        return kept if len(kept.alignments) < len(lesson.alignments) else None

    def _corrected(
        self, parts: ModelParts, statistics: Statistics, aligned: Sequence[Aligned], correcting: bool
    ) -> tuple[ModelParts, Statistics]:
        """First by accents, which help wherever their words are said, and failing that by rote."""
        commands = [each for each in aligned if correcting and _is_correction(each.recording)]
        others = [each.recording for each in aligned if not each.recording.example.meanings]
        parts = without_overruled_refusals(parts, commands)

        def confidences(recordings: Sequence[Recording]) -> Iterator[float]:
            """In the meaning of a command, and in any meaning for what is none."""
            decoder = AdaptedDecoder(Decoders(parts).vocabulary, self._base, statistics, self._calibration)
            for recording in recordings:
                reading, meanings = decoder.read(recording.hearing)[0], recording.example.meanings
                yield (reading.confidence or 0.0) * (not meanings or reading.meaning in meanings)

        taught = [each.recording for each in commands]
        misheard = [each for each, c in zip(commands, confidences(taught), strict=False) if c < _SAFELY_RIGHT]
        statistics = with_accents(statistics, misheard, parts.lexicon)
        doubted = [*(each.recording for each in misheard), *others]
        wrong = [each for each, c in zip(doubted, confidences(doubted), strict=False) if _is_wrong(each, c)]
        parts, statistics = with_whole_utterances(parts, statistics, wrong, self._base)
        # An earlier correction may fit a recording too well for that. The later lesson holds.
        misled = [
            each for each in aligned if any(each.recording is one for one in wrong) and accents_of(each)
        ]
        for each, confidence in zip(misled, confidences([each.recording for each in misled]), strict=False):
            if _is_wrong(each.recording, confidence):
                statistics = without_accents(statistics, accents_of(each))
        return parts, statistics

    def _heard(self, each: Aligned) -> Meaning | None:
        reading = judge(each.free, 0, each.scorer, self._calibration) if each.free else Result()
        return reading.meaning if (reading.confidence or 0.0) >= THRESHOLD else None

    def _estimate(self, heard: Sequence[Meaning | None]) -> dict[str, Any] | None:
        """By cross-validation. It flatters a little, since the grammar has seen every recording."""
        examples = [recording.example for recording in self._recordings]
        commands = [example.meanings for example in examples if example.meanings]
        if len(commands) < _FEWEST_ESTIMATED:
            return None
        figures = estimate(examples, heard, new_speakers=by_speaker(examples))
        return figures and figures | {"cross_validated": True}


def _is_certain(each: Aligned) -> bool:
    return each.path is not None and _is_correction(each.recording)


def _is_correction(recording: Recording) -> bool:
    """One with no speech is none: it would teach that a quiet room says the command."""
    return len(set(recording.example.meanings)) == 1 and bool(recording.heard.units)


def _is_wrong(recording: Recording, confidence: float) -> bool:
    return confidence < THRESHOLD if recording.example.meanings else confidence > _SAFELY_REFUSED


def _record(each: Aligned, is_believed: bool, heard: Meaning | None) -> AlignmentRecord:
    example, path, meaning = each.recording.example, each.path, each.meaning
    if path is None or meaning is None or not is_believed:
        return AlignmentRecord(example, None, (), fit_of(each.regret), heard)
    spans = []
    for slots, places in phrases_of(path):
        words = " ".join(path.stretches[place].move.arc.word or "" for place in places)
        first, last = frames_of(path, places)[[0, -1]].tolist()
        start, end = (round(each.recording.offset + at * FRAME_STEP, 3) for at in (first, last + 1))
        spans += [
            AlignedSpan(words, start, end, slot, meaning.slots.get(slot or "")) for slot in slots or [None]
        ]
    return AlignmentRecord(example, meaning, tuple(spans), fit_of(each.regret), heard)
