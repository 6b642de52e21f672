"""Transcripts of the spoken test comments under each of the language models of section 5.4.7."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from chapter5.adios.distillation import induce_adios
from chapter5.corpus import Fold, normalised, spoken_words
from chapter5.speech import Take
from chapter5.workbench import Workbench
from slu import Example, Model
from slu._decode.sphinx import Speech, SphinxDecoder
from slu._decode.sphinx_search import SphinxSearch, grammar_search, trigram_search
from slu._grammar import tree
from slu._grammar.compiler import compile_grammar
from slu._grammar.walking import grammar_words
from slu._language.pronunciation import pronounce
from slu._language.trigram import write_trigram
from slu._types import Samples


def normalised_model(bench: Workbench, fold: Fold) -> Model:
    return bench.model("normalised", fold, lambda: normalised(fold.training(bench.corpus)))


def training_sentences(bench: Workbench, fold: Fold) -> list[tuple[str, ...]]:
    return [spoken_words(example.text or "") for example in fold.training(bench.corpus)]


def transcripts(bench: Workbench, fold: Fold, voice: Take, language_model: str) -> list[list[str]]:
    """The words heard in each test comment: none if a grammar judged it out of grammar."""
    recogniser = cache(lambda: _recogniser(bench, fold, language_model))

    def hear(samples: Samples, _: Example) -> list[str]:
        return recogniser()(samples)

    return bench.listen(f"{language_model}-{fold.name}", bench.spoken_test(fold, voice), hear)


def without_weights(grammar: tree.Grammar) -> tree.Grammar:
    def levelled(expression: tree.Expression) -> tree.Expression:
        match expression:
            case tree.Alternatives(items):
                return tree.Alternatives(tuple(map(levelled, items)), (1.0,) * len(items))
            case tree.Sequence(items):
                return tree.Sequence(tuple(map(levelled, items)))
            case tree.Option(item) | tree.Repeat(item) | tree.Tagged(item):
                return replace(expression, item=levelled(item))
        return expression

    return tree.Grammar({name: levelled(body) for name, body in grammar.rules.items()}, grammar.root)


def trigram_recogniser(sentences: Sequence[tuple[str, ...]]) -> Callable[[Samples], list[str]]:
    lexicon = {word: pronounce(word).phones for words in sentences for word in words}
    search = trigram_search(write_trigram(sentences), lexicon)
    return lambda samples: [unit.word for unit in Speech(samples).segments(search) if unit.word]


def _recogniser(bench: Workbench, fold: Fold, language_model: str) -> Callable[[Samples], list[str]]:
    sentences = training_sentences(bench, fold)
    if language_model == "trigram":
        return trigram_recogniser(sentences)
    if language_model == "adios":
        grammar = induce_adios(sentences)
    else:
        grammar = normalised_model(bench, fold)._parts.grammar
        grammar = without_weights(grammar) if language_model == "unweighted" else grammar
    lexicon = {word: pronounce(word).phones for word in grammar_words(grammar)}
    return _GrammarRecogniser(grammar_search(compile_grammar(grammar), lexicon))


@dataclass(frozen=True)
class _GrammarRecogniser:
    """Needs no tags in its grammar, so that ADIOS's is judged just as the semantic ones are."""

    search: SphinxSearch

    def __call__(self, samples: Samples) -> list[str]:
        speech = Speech(samples)
        units = speech.segments(self.search)
        return (
            [unit.word for unit in units if unit.word] if speech.fit(units) >= SphinxDecoder.threshold else []
        )
