"""Where strings of phones sound like given forms, by the similarity of the thesis's appendix A."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slu._phones import MATCH_REWARD, PHONE_INDEX, similarity_matrix
from slu._types import Floats, Ints, Phones

SHORTEST = 3
"""Phones in a form. Shorter ones turn up by chance."""
GAP_COST = 2.0
"""For a phone that was added or dropped: as much as two articulatory features."""
_LEAST_FIT = 0.5
"""Of a token, as a share of the similarity of equal strings."""
_TOKEN_COST = 0.4
"""In phones that fit perfectly, so that one long word beats its halves."""
_CELLS = 4_000_000
"""Similarities held at once."""


class Token(NamedTuple):
    string: int
    start: int
    end: int


def find_matches(
    strings: Sequence[Phones], stretches: Sequence[Token], forms: Sequence[Phones]
) -> dict[Phones, list[tuple[float, Token]]]:
    """Where in the stretches each form fits well enough, and what that gains, the best first."""
    places = [(stretch, at) for stretch in stretches for at in range(stretch.start, stretch.end)]
    heard = _numbers(tuple(strings[stretch.string][at] for stretch, at in places))
    room = np.array([stretch.end - at for stretch, at in places])
    matches: dict[Phones, list[tuple[float, Token]]] = {}
    for length in sorted({len(form) for form in forms if len(form) >= SHORTEST and places}):
        alike = [form for form in forms if len(form) == length]
        spans = np.arange(1, length + 3)[:, None, None]
        size = max(_CELLS // (len(spans) * len(heard)), 1)
        for group in (alike[at : at + size] for at in range(0, len(alike), size)):
            similarity = span_similarities(np.stack([_numbers(form) for form in group]), heard, len(spans))
            gains = (
                similarity / (MATCH_REWARD * np.maximum(spans, length)) - _LEAST_FIT
            ) * length - _TOKEN_COST
            for extra, number, place in np.argwhere((gains > 0) & (spans <= room)).tolist():
                stretch, start = places[place]
                token = Token(stretch.string, start, start + extra + 1)
                matches.setdefault(group[number], []).append((float(gains[extra, number, place]), token))
    return {form: sorted(hits, reverse=True) for form, hits in matches.items()}


def span_similarities(forms: Ints, heard: Ints, longest: int) -> Floats:
    """The best alignment of each of `forms`, [form, phone], with every span of `heard`.

    Returns [length - 1, form, start], at minus infinity where a span passes the end.
    """
    count, length = forms.shape
    scores = similarity_matrix()[:, heard]
    result = np.full((longest, count, len(heard)), -np.inf, np.float32)
    # Row i holds the similarity of a form's first i phones to the span so far, [form, start].
    rows = [np.full((count, len(heard)), -GAP_COST * i, np.float32) for i in range(length + 1)]
    for offset in range(min(longest, len(heard))):
        earlier = [row[:, : len(heard) - offset] for row in rows]
        rows = [earlier[0] - GAP_COST]
        for i in range(length):
            paired = earlier[i] + scores[forms[:, i], offset:]
            rows.append(np.maximum(paired, np.maximum(earlier[i + 1], rows[i]) - GAP_COST))
        result[offset, :, : len(heard) - offset] = rows[-1]
    return result


def _numbers(phones: Phones) -> Ints:
    return np.array([PHONE_INDEX[phone] for phone in phones], np.int32)
