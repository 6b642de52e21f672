"""Examples of every kind as the words that an online learner observes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from slu._audio.audio import load_audio
from slu._example import Example
from slu._grammar.lexicon import Lexicon
from slu._grammar.names import tokenise
from slu._grammar.tree import Alternatives, Grammar, IntentTag, Repeat, Tagged, Word
from slu._grammar.walking import grammar_words
from slu._model.model import Model
from slu._model.parts import ModelParts
from slu._progress import track
from slu._research.phones.learning import phone_strings
from slu._research.referents import Words
from slu._research.units import find_units
from slu._types import SAMPLE_RATE
from slu._workers.mapping import map_in_order

Places = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Heard:
    words: Words
    places: Places = ()
    """Of each word, where known: seconds in audio, positions in text and phones."""


def read_words(text: str) -> Heard:
    words = tokenise(text)
    return Heard(words, tuple((at, at + 1) for at in range(len(words))))


def hear_segments(
    examples: Sequence[Example], known: Lexicon, jobs: int | None
) -> tuple[list[Heard], Lexicon]:
    """Audio and phone examples in the segmenter's units, and `known` with the new units added."""
    timed = phone_strings(examples, jobs)
    strings = [tuple(heard.phone for heard in string) for string in timed]
    places = [[(heard.start, heard.end) for heard in string] for string in timed]
    sentences, lexicon = find_units(strings, known)
    heard = [
        Heard(tuple(word for word, _, _ in units), tuple((at[a][0], at[b - 1][1]) for _, a, b in units))
        for units, at in zip(sentences, places, strict=True)
    ]
    return heard, lexicon


def vocabulary_of(parts: ModelParts) -> list[str]:
    """The words to listen for: those of the model whose lexicon was first borrowed."""
    return [
        word
        for word in parts.settings.vocabulary or sorted(grammar_words(parts.grammar))
        if word in parts.lexicon
    ]


def hear_words(examples: Sequence[Example], parts: ModelParts, jobs: int | None) -> list[Heard]:
    """Audio and phone examples in the words of a model's lexicon, in any order: its grammar is not used."""
    words = tuple(map(Word, vocabulary_of(parts)))
    loop = Tagged(Repeat(Alternatives(words, (1.0,) * len(words)), at_least_once=True), (IntentTag("words"),))
    grammar = Grammar({"words": loop}, "words")
    model = Model(ModelParts(grammar, parts.lexicon, parts.settings, acoustics=parts.acoustics))
    located = [replace(e, audio=Path(e.audio).absolute()) if e.audio else e for e in examples]
    return list(track(map_in_order(_WordLoop(model), located, jobs=jobs), "Hearing words", len(examples)))


@dataclass(frozen=True)
class _WordLoop:
    model: Model

    def __call__(self, example: Example) -> Heard:
        if example.audio is None:
            result = self.model.parse_phones(example.phones or "", min_confidence=0)
        else:
            samples = load_audio(example.audio, example.start, example.end)
            result = self.model.parse(samples, SAMPLE_RATE, min_confidence=0)
        return Heard(tuple((result.text or "").split()))
