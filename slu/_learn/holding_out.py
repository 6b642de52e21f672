"""Set examples aside to estimate accuracy on, and make the estimate."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

from slu._example import Example
from slu._meaning import Meaning, value_key

_SHARE = 0.15
_MOST = 200
_FEWEST_SPEAKERS = 3
_LEFT_BEHIND = 2
"""Every intent and value keeps this many examples, and more than half of its own, to be learned from."""


def _names(example: Example) -> set[tuple[str, ...]]:
    return {
        name
        for meaning in example.meanings
        for name in [(meaning.intent,), *((meaning.intent, slot) for slot in meaning.slots)]
        + [("", "", value_key(value)) for value in meaning.slots.values()]
    } or {()}


def _by_speaker(examples: Sequence[Example]) -> bool:
    speakers = {example.speaker for example in examples}
    return None not in speakers and len(speakers) >= _FEWEST_SPEAKERS


def hold_out(examples: Sequence[Example], seed: int) -> list[int]:
    """Choose the examples to set aside. They are whole speakers, if all are known and some can be spared."""
    by_speaker: dict[object, list[int]] = {}
    for number, example in enumerate(examples):
        by_speaker.setdefault(example.speaker, []).append(number)
    speakers = _choose(examples, list(by_speaker.values()), seed) if _by_speaker(examples) else []
    return speakers or _choose(examples, [[number] for number in range(len(examples))], seed)


def _choose(examples: Sequence[Example], groups: list[list[int]], seed: int) -> list[int]:
    random.Random(seed).shuffle(groups)
    totals = Counter(name for example in examples for name in _names(example))
    left = totals.copy()
    wanted = min(_SHARE * len(examples), _MOST)
    held: list[int] = []
    for group in groups:
        if len(held) + len(group) / 2 > wanted and held:
            break
        taken = Counter(name for number in group for name in _names(examples[number]))
        if all(
            left[name] - count >= max(_LEFT_BEHIND, (totals[name] + 1) / 2) for name, count in taken.items()
        ):
            left -= taken
            held += group
    return sorted(held)


def estimate(
    held: Sequence[Example], heard: Sequence[Meaning | None], *, new_speakers: bool
) -> dict[str, Any] | None:
    """The share of held-out commands whose parse is in their context, with its 95% Wilson interval."""
    outcomes = [meaning in each.meanings for each, meaning in zip(held, heard, strict=True) if each.meanings]
    if not outcomes:
        return None
    count, share, spread = len(outcomes), sum(outcomes) / len(outcomes), 1.96**2 / len(outcomes)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return {
        "examples": count,
        "exact": round(share, 4),
        "interval": [round((share + spread / 2 + side * margin) / (1 + spread), 4) for side in (-1, 1)],
        "new_speakers": new_speakers,
        "ambiguous": any(len(set(example.meanings)) > 1 for example in held),
    }
