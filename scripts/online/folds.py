"""RoboCup's four folds: learn from three parts, measure on the fourth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import slu
from slu._grammar.names import tokenise
from slu._research.learner import Learner

Scores = tuple[float, float, float]
"""Precision, recall and F1."""


@dataclass(frozen=True)
class Fold:
    train: list[slu.Example]
    held_out: list[slu.Example]
    """The fourth part with its ambiguous contexts, for choosing parameters."""
    gold: list[slu.Example]


def read_folds(folder: Path) -> list[Fold]:
    parts = {number: slu.read_examples(folder / f"part{number}.jsonl") for number in (1, 2, 3, 4)}
    return [
        Fold(
            [example for other, part in parts.items() if other != number for example in part],
            parts[number],
            slu.read_examples(folder / f"part{number}-gold.jsonl"),
        )
        for number in parts
    ]


def teach(learner: Learner, examples: Sequence[slu.Example]) -> Learner:
    for example in examples:
        learner.observe(tokenise(example.text or ""), example.meanings)
    return learner


def scores_of(parses: Sequence[slu.Meaning | None], examples: Sequence[slu.Example]) -> Scores:
    """A parse is right if it is among the example's meanings, of which a gold example has one."""
    right = sum(parse in example.meanings for parse, example in zip(parses, examples, strict=True))
    understood = sum(parse is not None for parse in parses)
    return right / max(understood, 1), right / len(examples), 2 * right / (understood + len(examples))


def measure(learner: Learner, examples: Sequence[slu.Example]) -> Scores:
    readings = (learner.parse(tokenise(example.text or "")) for example in examples)
    return scores_of([reading.meaning if reading else None for reading in readings], examples)


def cross_validate(
    folds: Sequence[Fold], make: Callable[[], Learner], passes: int, *, on_gold: bool = True
) -> list[Scores]:
    return [
        measure(teach(make(), fold.train * passes), fold.gold if on_gold else fold.held_out) for fold in folds
    ]


def in_steps(examples: Sequence[slu.Example], step: int) -> Iterator[Sequence[slu.Example]]:
    return (examples[start : start + step] for start in range(0, len(examples) - step + 1, step))
