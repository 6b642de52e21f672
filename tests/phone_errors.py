"""Phone strings with simulated recognition errors, in which every word's place is known."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate

import numpy as np
from chapter5.corpus import spoken_words
from chapter5.segmentation import Places

from slu import Example
from slu._language.pronunciation import pronounce
from slu._phones import PHONE_INDEX, PHONES, similarity_matrix

_SUBSTITUTED, _DROPPED, _ADDED = 0.65, 0.2, 0.15
"""Shares of the errors."""


def with_phone_errors(
    examples: Sequence[Example], rate: float, rng: random.Random
) -> tuple[list[Example], list[Places]]:
    """Written examples as phones, of which `rate` go wrong. A substitute is likelier the more it is alike."""
    misheard, places = [], []
    for example in examples:
        phones: list[str] = []
        own: Places = []
        for word in spoken_words(example.text or ""):
            start = len(phones)
            phones += (heard for phone in pronounce(word).phones[0] for heard in _heard(phone, rate, rng))
            own.append((word, start, len(phones)))
        misheard.append(replace(example, text=None, phones=" ".join(phones)))
        places.append(own)
    return misheard, places


def _heard(phone: str, rate: float, rng: random.Random) -> list[str]:
    if rng.random() >= rate:
        return [phone]
    (other,) = rng.choices(PHONES, cum_weights=_likeness(phone))
    return rng.choices([[other], [], [phone, other]], [_SUBSTITUTED, _DROPPED, _ADDED])[0]


@cache
def _likeness(phone: str) -> list[float]:
    weights = np.exp(similarity_matrix()[PHONE_INDEX[phone]])
    weights[PHONE_INDEX[phone]] = 0
    return list(accumulate(weights.tolist()))
