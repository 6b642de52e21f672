"""Section 5.4.5's measure: how often the learner cuts a player's name where it was said."""

import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from chapter5.corpus import Fold, spoken_words
from chapter5.workbench import Workbench
from slu import Example, Model
from slu._decode.sphinx import Speech
from slu._decode.sphinx_search import grammar_search
from slu._grammar.graph import Arc, Graph
from slu._language.pronunciation import pronounce
from slu._types import Samples

_COMMENTS = 100
_SLACK = 1
"""Phones at either end, as in the thesis."""


Places: TypeAlias = list[tuple[str, int, int]]
"""A comment's words, each with its first and past-the-last phone."""


def well_cut_share(model: Model, places: Mapping[int, Places]) -> float:
    """Over the training comments in `places`. A span counts if its player is said as colour and number."""
    verdicts = []
    for number, words in places.items():
        for span in model._parts.alignments[number].spans:
            said = _sayings(spoken_words(str(span.value)), words) if span.slot else []
            if said:
                verdicts.append(any(max(abs(span.start - a), abs(span.end - b)) <= _SLACK for a, b in said))
    return sum(verdicts) / max(len(verdicts), 1)


def _sayings(name: Sequence[str], words: Places) -> list[tuple[int, int]]:
    return [
        (start, end)
        for (colour, start, _), (number, _, end) in pairwise(words)
        if (colour, number.removesuffix("'s")) == tuple(name)
    ]


def heard_places(bench: Workbench, fold: Fold, phones: Sequence[Sequence[Any]]) -> dict[int, Places]:
    """For a sample of the training comments, whose first-pass (phone, middle in seconds) are `phones`.

    Where each word was said comes from aligning the comment's words with its audio.
    """
    written, spoken = fold.training(bench.corpus), bench.spoken_training(fold)
    sentences = {
        each.audio: spoken_words(text.text or "") for each, text in zip(spoken, written, strict=True)
    }
    chosen = random.Random(0).sample(range(len(spoken)), min(_COMMENTS, len(spoken)))

    def align(samples: Samples, example: Example) -> list[tuple[str, float, float]]:
        return _word_times(samples, sentences[example.audio])

    def before(number: int, time: float) -> int:
        return sum(middle < time for _, middle in phones[number])

    timed = bench.listen("words", [spoken[number] for number in chosen], align)
    return {
        number: [(word, before(number, start), before(number, end)) for word, start, end in words]
        for number, words in zip(chosen, timed, strict=True)
    }


def _word_times(samples: Samples, words: Sequence[str]) -> list[tuple[str, float, float]]:
    chain = Graph(
        tuple(Arc(at, at + 1, word) for at, word in enumerate(words)), len(words) + 1, 0, len(words)
    )
    speech = Speech(samples)
    units = speech.segments(grammar_search(chain, {word: pronounce(word).phones for word in words}))
    return [(unit.word, speech.seconds(unit.start), speech.seconds(unit.end)) for unit in units if unit.word]
