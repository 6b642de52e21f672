"""Sections 5.4.4 to 5.4.6: phones without word boundaries, converted from text or recognised in speech."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from chapter5.corpus import Fold, spoken_words
from chapter5.segmentation import heard_places, well_cut_share
from chapter5.speech import SAME_VOICE, Take
from chapter5.word_errors import error_rate
from chapter5.workbench import Figures, Row, Workbench, figures_of
from slu import Example, Meaning, Model, Result
from slu._acoustics.first_pass import hear_phones
from slu._language.pronunciation import pronounce
from slu._learn.induction.settings import LearnerSettings
from slu._types import Samples

_DEFAULTS = LearnerSettings()
_ALL = 1_000_000
_THESIS_BY_VARIANTS = {1: 48.4, 10: 58.9, 20: 62.1, 30: 62.8, _ALL: 64.2}
_THESIS_BY_STEP = {"bottom-up": {"f1": 58.0}, "top-down": {"f1": 64.2, "well cut": 54.9}}


def rows() -> Iterator[Row]:
    yield Row("phones/converted", "Converted from text", {"f1": 82.8}, _converted)
    yield Row("phones/converted-rote", "Converted, rote baseline", {"f1": 18.9}, _converted_rote)
    thesis = {"f1": 64.2, "phone errors": 34.2}
    yield Row("phones/recognised", "Recognised in speech", thesis, _recognised)
    yield Row("phones/recognised-rote", "Recognised, rote baseline", {"f1": 0.3}, _recognised_rote)
    for name, rounds in ("bottom-up", 0), ("top-down", _DEFAULTS.top_down_rounds):
        yield Row(f"rounds/{name}", name.capitalize(), _THESIS_BY_STEP[name], partial(_rounds, rounds))
    for kept in sorted({_DEFAULTS.variants, *_THESIS_BY_VARIANTS}):
        label = "all" if kept == _ALL else str(kept)
        thesis = {"f1": _THESIS_BY_VARIANTS[kept]} if kept in _THESIS_BY_VARIANTS else {}
        yield Row(f"variants/{label}", label, thesis, partial(_variants, kept))


def _converted(bench: Workbench, fold: Fold) -> Figures:
    model = bench.model("converted", fold, lambda: _from_text(fold.training(bench.corpus)))
    return _parse_all(model, _from_text(fold.test(bench.corpus)))


def _converted_rote(bench: Workbench, fold: Fold) -> Figures:
    return rote(_from_text(fold.training(bench.corpus)), _from_text(fold.test(bench.corpus)))


def by_recognised_phones(voice: Take, bench: Workbench, fold: Fold) -> Figures:
    return _parse_all(_recognised_model(bench, fold), _from_speech(bench, bench.spoken_test(fold, voice)))


def _recognised(bench: Workbench, fold: Fold) -> Figures:
    heard = _from_speech(bench, bench.spoken_test(fold, SAME_VOICE))
    said = _from_text(fold.test(bench.corpus))
    pairs = (((a.phones or "").split(), (b.phones or "").split()) for a, b in zip(said, heard, strict=True))
    return _parse_all(_recognised_model(bench, fold), heard) | {"phone errors": error_rate(pairs)}


def _recognised_rote(bench: Workbench, fold: Fold) -> Figures:
    return rote(
        _from_speech(bench, bench.spoken_training(fold)),
        _from_speech(bench, bench.spoken_test(fold, SAME_VOICE)),
    )


def _rounds(rounds: int, bench: Workbench, fold: Fold) -> Figures:
    model = _recognised_model(bench, fold, rounds=rounds)
    places = heard_places(bench, fold, _first_pass(bench, bench.spoken_training(fold)))
    figures = _parse_all(model, _from_speech(bench, bench.spoken_test(fold, SAME_VOICE)))
    return figures | {"well cut": well_cut_share(model, places)}


def _variants(kept: int, bench: Workbench, fold: Fold) -> Figures:
    model = _recognised_model(bench, fold, variants=kept)
    return _parse_all(model, _from_speech(bench, bench.spoken_test(fold, SAME_VOICE)))


def _recognised_model(
    bench: Workbench,
    fold: Fold,
    *,
    rounds: int = _DEFAULTS.top_down_rounds,
    variants: int = _DEFAULTS.variants,
) -> Model:
    """The learner ranks variants only once it has finished, so one run serves for any number of them."""

    def training() -> list[Example]:
        return _from_speech(bench, bench.spoken_training(fold))

    parts = bench.model(f"recognised{rounds}", fold, training, top_down_rounds=rounds, variants=_ALL)._parts
    return Model(replace(parts, lexicon={word: forms[:variants] for word, forms in parts.lexicon.items()}))


def rote(training: Sequence[Example], test: Sequence[Example]) -> Figures:
    """A string met in training gets one of the meanings met with it, at random; any other gets none."""
    met: dict[str | None, list[Meaning]] = defaultdict(list)
    for example in training:
        met[example.phones] += example.meanings
    rng = random.Random(0)
    guesses = (rng.choice(met[example.phones]) if met[example.phones] else None for example in test)
    results = [
        Result(understood=True, intent=m.intent, slots=dict(m.slots)) if m else Result() for m in guesses
    ]
    return figures_of(test, results)


def _parse_all(model: Model, test: Sequence[Example]) -> Figures:
    parse = cache(model.parse_phones)
    return figures_of(test, [parse(example.phones or "") for example in test])


def _from_text(examples: Sequence[Example]) -> list[Example]:
    def phones(text: str) -> str:
        return " ".join(phone for word in spoken_words(text) for phone in pronounce(word).phones[0])

    return [replace(example, text=None, phones=phones(example.text or "")) for example in examples]


def _from_speech(bench: Workbench, examples: Sequence[Example]) -> list[Example]:
    strings = (" ".join(phone for phone, _ in heard) for heard in _first_pass(bench, examples))
    return [replace(each, audio=None, phones=phones) for each, phones in zip(examples, strings, strict=True)]


def _first_pass(bench: Workbench, examples: Sequence[Example]) -> list[Any]:
    def hear(samples: Samples, _: Example) -> list[tuple[str, float]]:
        return [(heard.phone, (heard.start + heard.end) / 2) for heard in hear_phones(samples)]

    return bench.listen("phones", examples, hear)
