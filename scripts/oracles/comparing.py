"""The meanings that a grammar gives a sentence, in a form that another program's can be compared with."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from slu import SluError
from slu._decode.reading import read_path
from slu._grammar.compiler import compile_grammar
from slu._grammar.graph import Arc, Graph, Step
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._grammar.numbers import number_words
from slu._templates.applying import apply_templates
from slu._templates.reading import read_templates

Oracle = Callable[[str], set[str]]
"""From a sentence to each of its meanings, as `described` writes them."""

SAMPLES = 8
"""How many sentences each side draws from one grammar. Each is also tried with a word changed."""


def described(intent: str, slots: Mapping[str, object]) -> str:
    """As JSON, which tells 3 from "3" and from 3.0."""
    return json.dumps([intent, slots], sort_keys=True)


class Learned:
    """The grammar of some template files, after it was written out and read again."""

    def __init__(self, folder: Path) -> None:
        self._leaving: dict[int, list[Arc]] = defaultdict(list)
        self._graph: Graph | None = None
        try:
            grammar, _ = apply_templates(None, read_templates([folder]), quiet=True)
        except SluError as error:
            if "no sentence to learn" not in str(error):
                raise
            return
        self._graph = compile_grammar(read_jsgf(write_jsgf(grammar), "grammar.jsgf"))
        for arc in self._graph.arcs:
            self._leaving[arc.source].append(arc)

    def sample(self, chance: random.Random) -> str:
        words: list[str] = []
        node = self._graph.start if self._graph else 0
        while self._graph and node != self._graph.final:
            arc = chance.choice(self._leaving[node])
            words, node = [*words, *_spoken(arc)], arc.target
        return " ".join(words)

    def meanings(self, sentence: str) -> set[str]:
        results = (read_path(steps, 1.0) for steps in self._paths(sentence.split()))
        return {described(str(result.intent), result.slots) for result in results}

    def _paths(self, words: list[str]) -> Iterator[list[Step]]:
        waiting: list[tuple[int, int, list[Step]]] = [(self._graph.start, 0, [])] if self._graph else []
        while self._graph and waiting:
            node, at, steps = waiting.pop()
            if node == self._graph.final and at == len(words):
                yield steps
            for arc in self._leaving[node]:
                if words[at : (end := at + len(_spoken(arc)))] == _spoken(arc):
                    waiting.append((arc.target, end, [*steps, Step(arc, at, end)]))


def _spoken(arc: Arc) -> list[str]:
    """A numeral in the grammar is pronounced as its words."""
    if arc.word and re.fullmatch(r"\d+", arc.word):
        return list(number_words(int(arc.word))[0])
    return [arc.word] if arc.word else []


def disagreements(
    learned: Learned,
    oracle: Oracle,
    sentences: Iterable[str],
    chance: random.Random,
    skipping: re.Pattern[str],
) -> tuple[int, list[str]]:
    """How many sentences the oracle understood, and those whose meanings differ.

    The `sentences` that the oracle drew are joined by some of our own, and by near misses of both.
    """
    drawn = [
        " ".join(text.split()) for text in (*sentences, *(learned.sample(chance) for _ in range(SAMPLES)))
    ]
    vocabulary = sorted({word for text in drawn for word in text.split()})
    for words in [text.split() for text in drawn if text]:
        at = chance.randrange(len(words))
        words[at : at + chance.randint(0, 1)] = chance.choices(vocabulary, k=chance.randint(0, 1))
        drawn.append(" ".join(words))
    theirs = {text: oracle(text) for text in drawn if text and not skipping.search(text)}
    wrong = [
        f"{text!r}: ours {sorted(ours)}, theirs {sorted(expected)}"
        for text, expected in theirs.items()
        if (ours := learned.meanings(text)) != expected
    ]
    return sum(map(bool, theirs.values())), wrong
