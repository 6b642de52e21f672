"""A model from an online learner, which it carries along so that learning can go on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, SupportsIndex

from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._errors import SluError
from slu._example import Example
from slu._grammar.tree import Grammar
from slu._language.wording import SKETCHING_LEARNERS
from slu._learn.spoken_text import with_speech_support
from slu._learn.summary import summarise
from slu._model.parts import ModelParts
from slu._model.storage import LEARNER_FILE
from slu._progress import track
from slu._research.learner import Learner
from slu._research.online_hearing import Heard, hear_segments, hear_words, read_words, vocabulary_of
from slu._research.state import DEFAULT_PASSES, new_learner, read_state, write_state

NO_MODEL = ModelParts(Grammar({}, ""), {})


def learn_online(
    examples: Sequence[Example],
    learner: str,
    *,
    passes: int | None = None,
    resume: ModelParts | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> ModelParts:
    """Show `examples` in order, `passes` times, to a new learner or to the one in `resume`."""
    if passes is not None and (not isinstance(passes, SupportsIndex) or passes < 1):
        raise SluError(f"passes must be a whole number, at least 1, not {passes!r}")
    student = _student(examples, learner, resume, seed)
    heard, earlier = hear(examples, resume or NO_MODEL, jobs)
    if earlier.learner_state is None:  # A resumed learner keeps its own seed.
        earlier = replace(earlier, settings=replace(earlier.settings, seed=seed))
    return teach(learner, student, examples, heard, earlier, int(passes or DEFAULT_PASSES[learner]))


def teach(
    name: str,
    student: Learner,
    examples: Sequence[Example],
    heard: Sequence[Heard],
    earlier: ModelParts,
    passes: int,
) -> ModelParts:
    lessons = list(zip(examples, heard, strict=True))
    for example, utterance in track(lessons * passes, "Observing", len(lessons) * passes):
        student.observe(utterance.words, example.meanings)

    kept = read_again(student, earlier.alignments) if earlier.learner_state else ()
    records = (*kept, *(_record(student, example, utterance) for example, utterance in lessons))
    settings = replace(earlier.settings, passes=passes)
    return export(name, student, replace(earlier, settings=settings, alignments=records))


def read_again(learner: Learner, records: Sequence[AlignmentRecord]) -> tuple[AlignmentRecord, ...]:
    """Earlier text examples as `learner` reads them now. A clip's words are not kept, so its record stays."""
    return tuple(
        record
        if record.example.text is None
        else _record(learner, record.example, read_words(record.example.text))
        for record in records
    )


def export(name: str, learner: Learner, base: ModelParts) -> ModelParts:
    """What `learner` knows, with the lexicon, acoustics and alignments of `base`."""
    grammar = learner.grammar()
    if grammar is None:
        raise SluError(
            f"the {name} learner cannot parse anything yet; it needs more examples, or more passes"
        )
    texts = [record.example.text for record in base.alignments if record.example.text is not None]
    settings = replace(base.settings, learner=name)
    if base.learner_state is None and (name in SKETCHING_LEARNERS or settings.units == "segmenter"):
        settings = replace(settings, loose_wording=True)
    parts = ModelParts(
        grammar,
        base.lexicon,
        settings=settings,
        alignments=base.alignments,
        acoustics=base.acoustics,
        learner_state=write_state(name, learner),
        learner_drawing=learner.draw(),
        stand_ins=base.stand_ins,
    )
    parts = with_speech_support(parts, texts)
    return replace(parts, summary=summarise(parts))


def _student(examples: Sequence[Example], name: str, resume: ModelParts | None, seed: int) -> Learner:
    if resume is not None and resume.learner_state is not None:
        saved_name, learner = read_state(resume.learner_state, f"the model's {LEARNER_FILE}")
        if saved_name != name:
            raise SluError(f"the model was learned by the {saved_name} learner, so {name} cannot resume it")
        return learner
    if resume is not None and all(example.text is not None for example in examples):
        raise SluError("the model holds no online learner to resume; learn a new model without resuming")
    return new_learner(name, seed)


def hear(
    examples: Sequence[Example], earlier: ModelParts, jobs: int | None
) -> tuple[list[Heard], ModelParts]:
    """Each example's words, and `earlier` with the units that they are in."""
    spoken = [example for example in examples if example.text is None]
    heard: list[Heard] = []
    if spoken and (earlier is NO_MODEL or earlier.settings.units == "segmenter"):
        heard, lexicon = hear_segments(spoken, earlier.lexicon, jobs)
        settings = replace(earlier.settings, units="segmenter", match="phones")
        earlier = replace(earlier, lexicon=lexicon, settings=settings)
    elif spoken:
        heard = hear_words(spoken, earlier, jobs)
        settings = replace(earlier.settings, units="lexicon", vocabulary=tuple(vocabulary_of(earlier)))
        earlier = replace(earlier, settings=settings)
    remaining = iter(heard)
    return [next(remaining) if e.text is None else read_words(e.text) for e in examples], earlier


def _record(learner: Learner, example: Example, heard: Heard) -> AlignmentRecord:
    """An online learner keeps no alignments, so the record is how it reads the example at the end."""
    reading = learner.parse(heard.words)
    if reading is None or reading.meaning not in example.meanings:
        return AlignmentRecord(example, None, (), 0.0)
    spans: list[AlignedSpan] = []

    def add(start: int, end: int, **filled: Any) -> None:
        if start < end and heard.places:
            words = " ".join(heard.words[start:end])
            spans.append(AlignedSpan(words, heard.places[start][0], heard.places[end - 1][1], **filled))

    done = 0
    for span in reading.spans:
        add(done, int(span.start))
        done = int(span.end)
        add(int(span.start), done, slot=span.slot, value=span.value)
    add(done, len(heard.words))
    return AlignmentRecord(example, reading.meaning, tuple(spans), reading.confidence)
