"""Speech in, meanings out: the default learner, and the language models of section 5.4.7."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from chapter5.corpus import Fold, normalised, spoken_words
from chapter5.phone_rows import by_recognised_phones
from chapter5.recognisers import normalised_model, transcripts, trigram_recogniser
from chapter5.speech import IN_NOISE, SAME_VOICE, TRAINING, UNHEARD_VOICE, Take, spoken
from chapter5.text_rows import written_model
from chapter5.word_errors import error_rate
from chapter5.workbench import Figures, Row, Workbench, figures_of
from slu import Example, Model, Result
from slu._types import SAMPLE_RATE, Samples

# Tables 5.8 and 5.9: F1 and word error rate. Each language model is tried in turn until one hears words.
_LANGUAGE_MODELS = {
    ("trigram",): ("Trigram", 78.4, 7.1),
    ("unweighted",): ("Unweighted grammar", 82.2, 15.6),
    ("unweighted", "trigram"): ("Unweighted grammar, then trigram", 82.4, 12.6),
    ("weighted",): ("Weighted grammar", 84.2, 17.2),
    ("weighted", "trigram"): ("Weighted grammar, then trigram", 84.5, 10.9),
    ("adios",): ("ADIOS grammar", 70.9, 19.0),
    ("adios", "trigram"): ("ADIOS grammar, then trigram", 71.3, 14.0),
}
_NOISE_LEVELS = (30, 28, 25)  # In dB under the speech.
_HELD_OUT = 17  # Comments of each training part, on which a level of noise is tried.


def rows() -> Iterator[Row]:
    for name, voice in ("training", SAME_VOICE), ("unheard", UNHEARD_VOICE):
        for path, (label, measure) in {
            "phones": ("Phones only", by_recognised_phones),
            "default": ("Default learner", _by_sound),
            "word-model": ("Word model", _by_word_model),
        }.items():
            yield Row(f"paths/{path}/{name}", f"{label}, {name} voice", {}, partial(measure, voice))
    for level in _NOISE_LEVELS:
        yield Row(f"noise/{level}", f"{level} dB", {}, partial(_trigram_in_noise, level))
    yield Row("models/text", "No speech: the normalised text", {"f1": 87.3}, _reference)
    for table, voice in ("models", SAME_VOICE), ("models-unheard", UNHEARD_VOICE), ("models-noise", IN_NOISE):
        for chain, (label, f1, word_errors) in _LANGUAGE_MODELS.items():
            thesis = {} if voice == UNHEARD_VOICE else {"f1": f1, "word errors": word_errors}
            yield Row(f"{table}/{'+'.join(chain)}", label, thesis, partial(_by_words, voice, chain))
        yield Row(f"{table}/pocketsphinx", "`slu learn --encoder none`", {}, partial(_by_pocketsphinx, voice))
        yield Row(f"{table}/word-model", "`slu learn` (word model)", {}, partial(_by_word_model, voice))


def _by_sound(voice: Take, bench: Workbench, fold: Fold) -> Figures:
    model = bench.default_model("sound", fold, lambda: bench.spoken_training(fold))
    return _parse_speech(model, "sound", voice, bench, fold)


def _by_word_model(voice: Take, bench: Workbench, fold: Fold) -> Figures:
    model = bench.default_model("word-model", fold, lambda: fold.training(bench.corpus))
    return _parse_speech(model, "word-model", voice, bench, fold)


def _by_pocketsphinx(voice: Take, bench: Workbench, fold: Fold) -> Figures:
    return _parse_speech(written_model(bench, fold), "pocketsphinx", voice, bench, fold)


def _trigram_in_noise(level: int, bench: Workbench, fold: Fold) -> Figures:
    """Word errors on some training comments, which the trigram is made without. No test clip is heard."""
    held_out = replace(fold, lessons=_HELD_OUT).training(bench.corpus)
    others = [example for example in fold.training(bench.corpus) if example not in held_out]
    recognise = trigram_recogniser([spoken_words(example.text or "") for example in others])
    clips = spoken(held_out, replace(TRAINING, noise_db=level), bench.cache)
    heard = bench.listen(f"held-out-{fold.name}", clips, lambda samples, _: recognise(samples))
    said = (spoken_words(example.text or "") for example in held_out)
    return {"word errors": error_rate(zip(said, heard, strict=True)), "tested": len(held_out)}


def _parse_speech(model: Model, name: str, voice: Take, bench: Workbench, fold: Fold) -> Figures:
    def parse(samples: Samples, _: Example) -> dict[str, object]:
        result = model.parse(samples, SAMPLE_RATE)
        return {"understood": result.understood, "intent": result.intent, "slots": result.slots}

    test = bench.spoken_test(fold, voice)
    return figures_of(test, [Result(**fields) for fields in bench.listen(f"{name}-{fold.name}", test, parse)])


def _reference(bench: Workbench, fold: Fold) -> Figures:
    model, test = normalised_model(bench, fold), normalised(fold.test(bench.corpus))
    return figures_of(test, [model.parse_text(example.text or "") for example in test])


def _by_words(voice: Take, chain: tuple[str, ...], bench: Workbench, fold: Fold) -> Figures:
    test, parse = fold.test(bench.corpus), cache(normalised_model(bench, fold).parse_text)
    attempts = list(zip(*(transcripts(bench, fold, voice, name) for name in chain), strict=True))
    heard: list[list[str]] = [next(filter(None, each), []) for each in attempts]
    said = (spoken_words(example.text or "") for example in test)
    figures = figures_of(test, [parse(" ".join(words)) for words in heard])
    figures["word errors"] = error_rate(zip(said, heard, strict=True))
    if chain[0] != "trigram":
        figures["out of grammar"] = sum(not each[0] for each in attempts) / len(test)
    return figures
