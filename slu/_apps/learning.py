"""`slu.learn`, `Model.update` and `Model.forget`: check the arguments, and choose a learner."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from slu._acoustics.encoder_weights import REPOSITORIES
from slu._corpus.checks import check_examples
from slu._errors import SluError
from slu._example import Example
from slu._language.codes import ENGLISH, check_language
from slu._learn.alignment_learning import blank_parts, learn_by_alignment
from slu._learn.base_choice import NO_ENCODER, choose_base
from slu._learn.forgetting import forget
from slu._learn.induction.settings import LearnerSettings
from slu._learn.pronunciations import with_sphinx_pronunciations
from slu._learn.seed import checked_seed
from slu._learn.word_model import DEFAULT_WORD_MODEL, NO_WORD_MODEL, with_measured_trust, with_word_model
from slu._model.model import Model
from slu._model.parts import Acoustics, Format1Acoustics, ModelParts
from slu._templates.library import Templates
from slu._templates.reading import read_templates

__all__ = ["LEARNERS", "MATCHERS", "forget", "learn", "update"]

_TemplateFiles: TypeAlias = Iterable[str | os.PathLike[str]] | Templates

MATCHERS = ("sound", "phones")
LEARNERS = ("alignment", "network", "word-order", "bayes")
_EFFORTS = (0.1, 10)


def learn(
    examples: Iterable[Example] = (),
    *,
    templates: _TemplateFiles = (),
    language: str | None = None,
    match: str = "sound",
    learner: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    word_model: str | os.PathLike[str] | None = None,
    seed: int = 0,
    effort: float = 1.0,
    jobs: int | None = None,
    scheduler: str | None = None,
    passes: int | None = None,
    resume: Model | None = None,
) -> Model:
    """Make a model from examples, from templates, or from both.

    Args:
        examples: Utterances with their meanings, as `read_examples` gives them.
        templates: The paths of files with typed sentences and lists.
        language: The language of typed words and numbers, such as "de". The default is a template's, or "en".
        match: "sound" learns from the sound itself, and "phones" only from PocketSphinx's phones.
        learner: "alignment" by default. The online learners are "network", "word-order" and "bayes".
        encoder: "whisper-tiny", which is fetched once, a folder that holds it, or "none".
        word_model: "whisper-tiny", "whisper-base", "whisper-small", a folder that holds one, or "none".
            The default is "whisper-base", or "none" if `encoder` is a folder or "none".
        seed: The same examples and seed give the same model.
        effort: Scales the noisy copies of each recording, from 0.1 to 10. Less is quicker.
        jobs: The number of worker processes. The default is one for each core.
        scheduler: The address of a Dask cluster that hears the recordings.
        passes: How many times an online learner sees the examples.
        resume: A model that an online learner made, to go on from.
    """
    learner = learner or (resume._parts.settings.learner if resume else "alignment")
    for name, given, known in ("matcher", match, MATCHERS), ("learner", learner, LEARNERS):
        if given not in known:
            raise SluError(f"unknown {name} {given!r}; the {name}s are {', '.join(known)}")
    seed = checked_seed(seed)
    if not _EFFORTS[0] <= effort <= _EFFORTS[1]:
        raise SluError(f"the effort must be from {_EFFORTS[0]} to {_EFFORTS[1]}, not {effort}")
    listed, typed = _checked(examples, templates, language)
    if not (typed or (listed and resume) or any(example.meanings for example in listed)):
        raise SluError("no example has a meaning, so there is nothing to learn")
    if {encoder, word_model} - {None, NO_ENCODER} and (learner != "alignment" or match != "sound"):
        raise SluError("an encoder or a word model cannot be used with an online learner or --match phones")
    if learner != "alignment":
        if match != "sound" or effort != 1 or typed or language:
            raise SluError("only the alignment learner takes match, effort, language or templates")
        from slu._research.online_learning import learn_online

        earlier = resume._parts if resume else None
        parts = learn_online(listed, learner, passes=passes, resume=earlier, seed=seed, jobs=jobs)
        return resume._changed(parts, listed) if resume else Model(parts)
    if passes is not None or resume is not None:
        raise SluError(
            f"only the online learners take passes or resume: {', '.join(LEARNERS[1:])}; "
            "`slu update` adds to any other model"
        )

    settings = LearnerSettings(seed=seed, effort=effort, language=typed.language or ENGLISH)
    recorded = any(example.audio is not None for example in listed)
    if not recorded and any(example.phones is not None for example in listed):
        match = "phones"
    name, base = choose_base(encoder, recorded=recorded) if match == "sound" else (NO_ENCODER, None)
    blank = blank_parts(settings, match, base)
    blank = replace(blank, settings=replace(blank.settings, encoder=name))
    if recorded and match == "phones":  # An estimate would have to choose every pronunciation a second time.
        blank = replace(blank, settings=replace(blank.settings, sphinx_lexicon=True))
        settings = replace(settings, estimate_accuracy=False)
    may_download = match == "sound" and encoder in (None, *REPOSITORIES)
    blank = with_word_model(blank, word_model or (DEFAULT_WORD_MODEL if may_download else NO_WORD_MODEL))
    parts = _grown(blank, listed, settings, typed, jobs, scheduler)
    return Model(with_measured_trust(parts))


def update(
    model: Model,
    examples: Iterable[Example] = (),
    *,
    templates: _TemplateFiles = (),
    word_model: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Model:
    parts, described = model._parts, model._parts.settings
    if described.learner != "alignment":
        raise SluError("an online learner made this model; add to it with `slu learn --resume` (resume=)")
    if isinstance(parts.acoustics, Format1Acoustics):
        raise SluError(
            "this model is in format 1, whose network cannot be added to. While its recordings are in place, "
            "`slu learn MODEL/alignments.jsonl -o NEW` makes one that can be updated"
        )
    listed, typed = _checked(examples, templates, described.language, may_be_empty=word_model is not None)
    if parts.acoustics is None and described.match != "phones":
        recorded = any(example.audio is not None for example in listed)
        name, base = choose_base(NO_ENCODER if described.encoder == NO_ENCODER else None, recorded=recorded)
        acoustics = Acoustics.of(base) if base else None
        parts = replace(parts, acoustics=acoustics, settings=replace(described, encoder=name))
    if word_model is not None:
        parts = with_word_model(parts, word_model)
    settings = LearnerSettings(seed=described.seed, effort=described.effort, language=described.language)
    if listed or typed:
        parts = _grown(parts, listed, settings, typed, jobs, scheduler)
    return model._changed(with_measured_trust(parts), listed)


def _grown(
    parts: ModelParts,
    examples: list[Example],
    settings: LearnerSettings,
    templates: Templates,
    jobs: int | None,
    scheduler: str | None,
) -> ModelParts:
    """The phones-only matcher is imported only if some example needs it."""
    for home in (source for source in templates.sources if source.is_import):
        thresholds = dict(home.min_confidence) or None
        parts = replace(parts, settings=replace(parts.settings, imported_confidence=thresholds))
    if any(each.phones is not None or (each.audio and not parts.acoustics) for each in examples):
        from slu._research.phones.learning import learn_with_phones

        grown = learn_with_phones(parts, examples, settings, templates, jobs=jobs, scheduler=scheduler)
    else:
        grown = learn_by_alignment(parts, examples, settings, templates, jobs=jobs, scheduler=scheduler)
    # Words that were learned through the encoder suit PocketSphinx as they are.
    if parts.settings.sphinx_lexicon or (parts.acoustics and parts.settings.encoder == NO_ENCODER):
        return with_sphinx_pronunciations(grown, parts, examples)
    return grown


def _checked(
    examples: Iterable[Example], templates: _TemplateFiles, language: str | None, may_be_empty: bool = False
) -> tuple[list[Example], Templates]:
    if isinstance(examples, str | os.PathLike):
        raise SluError("learning takes examples; read them from a file or folder with slu.read_examples")
    if not isinstance(templates, Templates):
        is_single = isinstance(templates, str | os.PathLike | Mapping) or not isinstance(templates, Iterable)
        paths: list[Any] = [templates] if is_single else list(templates)
        if others := [path for path in paths if not isinstance(path, str | os.PathLike)]:
            raise SluError(f"templates are given as the paths of files, not as {type(others[0]).__name__}")
        templates = read_templates(paths, language)
    for code in filter(None, [templates.language, *templates.languages]):
        check_language(code)
    listed = list(examples)
    if listed or not (templates or may_be_empty):
        check_examples(listed)
    return listed, templates
