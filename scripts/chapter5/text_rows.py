"""Sections 5.4.2 and 5.4.3: written text, clean and with simulated recognition errors."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketsphinx import Config, LogMath, NGramModel

from chapter5.corpus import Fold, spoken_words
from chapter5.recognisers import training_sentences, transcripts
from chapter5.speech import SAME_VOICE, UNHEARD_VOICE
from chapter5.word_errors import ErrorChannel, Tokens, error_rate, errors
from chapter5.workbench import Figures, Row, Workbench, figures_of
from slu import Example, Model, Result
from slu._decode.text.parser import DEFAULT_STRATEGY, STRATEGIES, TextParser
from slu._grammar.compiler import compile_grammar
from slu._language.trigram import write_trigram
from slu._language.wording import Wording

_LABELS = {
    "complete": "Complete",
    "edit": "Edit distance 1",
    "partial": "Partial",
    "both": "Both",
}
_THESIS_CLEAN = (83.5, 86.8, 86.5, 89.1)
_THESIS_BY_RATE = {5: (69.3, 71.8, 63.0, 68.5), 10: (57.1, 61.3, 51.6, 58.0), 15: (48.2, 49.1, 41.9, 45.2)}
_OBSERVED_COMMENTS = 75
"""Recognised in each voice, to see what errors there are to simulate."""


def rows() -> Iterator[Row]:
    for (strategy, label), f1 in zip(_LABELS.items(), _THESIS_CLEAN, strict=True):
        yield Row(f"text/{strategy}", label, {"f1": f1}, partial(_clean, strategy))
    yield Row("text/default", "slu's default", {}, partial(_clean, "default"))
    for percent, scores in _THESIS_BY_RATE.items():
        for (strategy, label), f1 in zip(_LABELS.items(), scores, strict=True):
            measure = partial(_corrupted, percent, strategy)
            yield Row(f"errors/{percent}/{strategy}", f"{percent}%, {label.lower()}", {"f1": f1}, measure)
        measure = partial(_corrupted, percent, "default")
        yield Row(f"errors/{percent}/default", f"{percent}%, slu's default", {}, measure)


def written_model(bench: Workbench, fold: Fold) -> Model:
    return bench.model("written", fold, lambda: fold.training(bench.corpus))


def _clean(strategy: str, bench: Workbench, fold: Fold) -> Figures:
    return _parse_all(written_model(bench, fold), strategy, fold.test(bench.corpus))


def _corrupted(percent: int, strategy: str, bench: Workbench, fold: Fold) -> Figures:
    channel = _channel(bench, fold)

    def corrupt(examples: Sequence[Example], seed: str) -> list[Example]:
        rng = random.Random(f"{seed} {percent} {fold.number}")
        texts = (channel.corrupt(spoken_words(each.text or ""), percent / 100, rng) for each in examples)
        return [replace(each, text=" ".join(words)) for each, words in zip(examples, texts, strict=True)]

    def training() -> list[Example]:
        return [example for example in corrupt(fold.training(bench.corpus), "training") if example.text]

    clean = fold.test(bench.corpus)
    test = corrupt(clean, "test")
    pairs = ((spoken_words(a.text or ""), (b.text or "").split()) for a, b in zip(clean, test, strict=True))
    model = bench.model(f"errors{percent}", fold, training)
    return _parse_all(model, strategy, test) | {"word errors": error_rate(pairs)}


def _channel(bench: Workbench, fold: Fold) -> ErrorChannel:
    observed = replace(fold, sample=_OBSERVED_COMMENTS)
    made = [
        error
        for voice in (SAME_VOICE, UNHEARD_VOICE)
        for said, heard in zip(
            observed.test(bench.corpus), transcripts(bench, observed, voice, "trigram"), strict=True
        )
        for error in errors(spoken_words(said.text or ""), heard)
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, "trigram.arpa")
        path.write_text(write_trigram(training_sentences(bench, fold)), encoding="utf-8")
        trigram = NGramModel(Config(), LogMath(), str(path))

    def plausibility(words: Tokens) -> float:
        backwards = ["</s>", *reversed(words), "<s>"]
        return float(sum(trigram.prob(backwards[at : at + 3]) for at in range(len(words) + 1)))

    return ErrorChannel(made, plausibility)


def _parse_all(model: Model, strategy: str, test: Sequence[Example]) -> Figures:
    graph = compile_grammar(model._parts.grammar)
    parser = TextParser(graph, STRATEGIES.get(strategy, DEFAULT_STRATEGY), Wording(loose=True))
    readings = map(cache(parser.parse), (example.text or "" for example in test))
    return figures_of(
        test, [each if (each.confidence or 0) >= parser.threshold else Result() for each in readings]
    )
