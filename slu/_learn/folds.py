"""Divide recordings into folds, so that each can be heard with states that were learned without it."""

import random
from collections.abc import Sequence

from slu._example import Example

FOLDS = 5
_FEWEST_SPEAKERS = 3


def by_speaker(examples: Sequence[Example]) -> bool:
    """Whether whole speakers can be left out: all are known, and most intents have several."""
    speakers: dict[str, set[str | None]] = {}
    for example in examples:
        for meaning in example.meanings:
            speakers.setdefault(meaning.intent, set()).add(example.speaker)
    shared = sum(None not in own and len(own) >= _FEWEST_SPEAKERS for own in speakers.values())
    return 2 * shared > len(speakers)


def folds_of(examples: Sequence[Example], seed: int) -> list[int]:
    """Takes of one meaning go to different folds, unless whole speakers do."""
    order = list(range(len(examples)))
    random.Random(seed).shuffle(order)
    if by_speaker(examples):
        turns = {
            speaker: turn for turn, speaker in enumerate(dict.fromkeys(examples[n].speaker for n in order))
        }
        return [turns[example.speaker] % FOLDS for example in examples]
    first = {
        context: place for place, context in enumerate(dict.fromkeys(examples[n].meanings for n in order))
    }
    order.sort(key=lambda number: first[examples[number].meanings])
    folds = {number: turn % FOLDS for turn, number in enumerate(order)}
    return [folds[number] for number in range(len(examples))]
