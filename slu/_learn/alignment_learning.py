"""A model from the alignment learner, new or grown. Each kind of example has its own matcher."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from threadpoolctl import threadpool_limits

from slu._acoustics.base import Base
from slu._alignment_record import AlignmentRecord
from slu._audio.audio import load_audio
from slu._errors import SluError
from slu._example import Example
from slu._grammar.lexicon import Lexicon
from slu._grammar.tree import Grammar
from slu._learn.holding_out import estimate, hold_out
from slu._learn.induced import Induced, with_induced
from slu._learn.induction.settings import LearnerSettings
from slu._learn.languages import with_languages
from slu._learn.spoken_text import with_harmless_sounds, with_speech_support
from slu._learn.summary import summarise
from slu._learn.typed_corrections import TypedCorrections
from slu._learn.typed_examples import learn_words
from slu._learn.typed_values import with_sayings
from slu._model.model import Model
from slu._model.parts import Acoustics, ModelParts, Settings
from slu._result import Result
from slu._templates.applying import apply_templates
from slu._templates.library import Templates
from slu._types import SAMPLE_RATE

_RECALLED = 2000
"""New typed examples are aligned among this many earlier ones, which show where the values end."""
NO_TEMPLATES = Templates()

PhoneLearner: TypeAlias = Callable[[Sequence[Example], Lexicon], Induced]
"""Learns from examples by their phones alone, given the words that are known already."""


def blank_parts(settings: LearnerSettings, match: str = "sound", base: Base | None = None) -> ModelParts:
    """A model that knows nothing yet."""
    described = Settings(match=match, language=settings.language, seed=settings.seed, effort=settings.effort)
    return ModelParts(Grammar({}, ""), {}, described, acoustics=Acoustics.of(base) if base else None)


def learn_by_alignment(
    earlier: ModelParts,
    examples: Sequence[Example],
    settings: LearnerSettings,
    templates: Templates = NO_TEMPLATES,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    learn_phones: PhoneLearner | None = None,
) -> ModelParts:
    """Audio is matched by its sound if `earlier` has acoustics. Otherwise it goes to `learn_phones`."""
    corrections = TypedCorrections(earlier, examples)
    earlier = corrections.earlier
    spoken = [example for example in examples if example.audio is not None and earlier.acoustics]
    symbolic = [example for example in examples if example.audio is None or not earlier.acoustics]

    def completed(parts: ModelParts) -> ModelParts:
        """Errors in the templates are passed over here, since the recordings may supply what is missing."""
        with suppress(SluError):
            parts = _with_templates(parts, templates, quiet=True)
        return _pronounced(parts)

    # The matrices here are too small to gain from BLAS's threads, and results would vary with their number.
    with threadpool_limits(1, "blas"):
        parts, records = _with_symbols(earlier, symbolic, learn_phones, settings, corrections.record_of)
        if spoken and isinstance(earlier.acoustics, Acoustics):
            from slu._learn.sound.loop import learn_takes
            from slu._learn.sound.takes import hear_takes

            takes = hear_takes(spoken, earlier.acoustics.base, settings, jobs, scheduler)
            sound = learn_takes(
                completed(parts), takes, settings, completed, is_update=bool(earlier.grammar.rules)
            )
            parts, records, held_out = sound.parts, [*records, *sound.records], sound.held_out
        elif settings.estimate_accuracy and not (earlier.grammar.rules or templates):
            held_out = _estimate_symbolic(earlier, symbolic, learn_phones, settings)
        else:
            held_out = None
    parts = _pronounced(corrections.applied(_with_templates(parts, templates)))
    if not parts.grammar.rules:
        raise SluError("no example could be aligned with its meaning, so there is nothing to learn")
    parts = replace(parts, alignments=_joined(earlier.alignments, records, examples))
    return replace(parts, summary=summarise(parts, None if earlier.grammar.rules else held_out))


def _joined(
    earlier: Sequence[AlignmentRecord], records: Sequence[AlignmentRecord], examples: Sequence[Example]
) -> tuple[AlignmentRecord, ...]:
    """The new records follow in the order of their examples. A recording keeps only its latest record."""
    places = {id(example): place for place, example in enumerate(examples)}
    takes = {record.take for record in records} - {None}
    kept = (record for record in earlier if record.take not in takes)
    return (*kept, *sorted(records, key=lambda record: places[id(record.example)]))


def _with_templates(parts: ModelParts, templates: Templates, *, quiet: bool = False) -> ModelParts:
    if not (parts.grammar.rules or templates):
        return parts
    so_far = parts.grammar if parts.grammar.rules else None
    grammar, stored = apply_templates(so_far, templates, parts.templates, quiet=quiet)
    skip_words = [*parts.skip_words, *(word for source in templates.sources for word in source.skip_words)]
    parts = replace(parts, grammar=grammar, templates=stored, skip_words=tuple(dict.fromkeys(skip_words)))
    return with_languages(parts, templates) if templates else parts


def _pronounced(parts: ModelParts) -> ModelParts:
    parts = with_speech_support(parts, [])
    return with_harmless_sounds(parts) if parts.acoustics else parts


def _with_symbols(
    earlier: ModelParts,
    examples: Sequence[Example],
    learn_phones: PhoneLearner | None,
    settings: LearnerSettings,
    correction_of: Callable[[Example], AlignmentRecord | None] = lambda _: None,
) -> tuple[ModelParts, list[AlignmentRecord]]:
    """Learn from the examples that are text, and from those that are strings of phones."""
    parts, records = earlier, list[AlignmentRecord]()
    if typed := [example for example in examples if example.text is not None]:
        corrected = [record for record in map(correction_of, typed) if record]
        parts, records = _with_words(parts, [each for each in typed if not correction_of(each)], settings)
        records += corrected
        parts = replace(parts, alignments=(*earlier.alignments, *records))
        known = (record.example for record in parts.alignments)
        commands = [each.text for each in known if each.text and each.meanings]
        parts = with_speech_support(parts, commands, [each.text or "" for each in typed if not each.meanings])
    if learn_phones and (others := [example for example in examples if example.text is None]):
        induced = learn_phones(others, parts.lexicon)
        parts, records = with_induced(parts, induced), records + induced.records()
    return parts, records


def _with_words(
    earlier: ModelParts, typed: Sequence[Example], settings: LearnerSettings
) -> tuple[ModelParts, list[AlignmentRecord]]:
    if not typed:
        return earlier, []
    # A meaning without spans is a correction's, whose words are no evidence of its values.
    cut_up = (record.example for record in earlier.alignments if record.spans or not record.meaning)
    recalled = [example for example in cut_up if example.text is not None][-_RECALLED:]
    induced = learn_words([*typed, *recalled], settings, settings.language)
    induced = replace(
        induced, examples=typed, alignments=[a for a in induced.alignments if a.utterance < len(typed)]
    )
    parts, records = with_induced(earlier, induced), induced.records()
    if parts.grammar.rules:
        grammar = with_sayings(parts.grammar, earlier.alignments, records, settings.language)
        parts = replace(parts, grammar=grammar)
    return parts, records


def _estimate_symbolic(
    blank: ModelParts,
    examples: Sequence[Example],
    learn_phones: PhoneLearner | None,
    settings: LearnerSettings,
) -> dict[str, Any] | None:
    """Learn once more without some examples, and parse those."""
    held = hold_out(examples, settings.seed)
    if not held:
        return None
    kept = sorted(set(range(len(examples))).difference(held))
    parts, _ = _with_symbols(blank, [examples[number] for number in kept], learn_phones, settings)
    if not parts.grammar.rules:
        return None
    model = Model(parts)
    results = [_parsed(model, examples[number]) for number in held]
    speakers = {None, *(examples[number].speaker for number in kept)}
    is_new = speakers.isdisjoint(examples[number].speaker for number in held)
    return estimate([examples[n] for n in held], [result.meaning for result in results], new_speakers=is_new)


def _parsed(model: Model, example: Example) -> Result:
    if example.audio is not None:
        return model.parse(load_audio(example.audio, example.start, example.end), SAMPLE_RATE)
    return model.parse_phones(example.phones) if example.phones else model.parse_text(example.text or "")
