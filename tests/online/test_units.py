from random import Random

import numpy as np
import pytest

from slu._phones import PHONES, similarity_matrix
from slu._research.unit_matches import GAP_COST, span_similarities
from slu._research.units import find_units

WORDS = [
    tuple(word.split())
    for word in ("P ER P AH L T EH N", "P ER P AH L T UW", "K IH K S", "SH UW T S", "JH AE M D")
]
NEAR = {
    "P": "B",
    "T": "D",
    "K": "G",
    "S": "Z",
    "IH": "IY",
    "EH": "AE",
    "AE": "EH",
    "UW": "UH",
    "N": "M",
    "M": "N",
}


def sentences(count):
    random = Random(0)
    return [random.sample(WORDS, 3) for _ in range(count)]


def test_words_that_recur_exactly_stay_apart_however_alike():
    said = sentences(150)
    found, _ = find_units([sum(words, ()) for words in said], {})
    units = {tuple(unit for unit, _, _ in one): tuple(words) for one, words in zip(found, said, strict=True)}
    assert len(units) == len(set(map(tuple, said)))


def test_misheard_words_are_mostly_found_again():
    random, said = Random(1), sentences(150)
    strings = [
        tuple(NEAR.get(p, p) if random.random() < 0.3 else p for p in sum(words, ())) for words in said
    ]
    found, lexicon = find_units(strings, {})
    for units, string in zip(found, strings, strict=True):
        edges = [edge for _, start, end in units for edge in (start, end)]
        assert edges == sorted(edges) and set(edges) <= set(range(len(string) + 1))
    covered = sum(end - start for units in found for _, start, end in units)
    assert covered > 0.8 * sum(map(len, strings))
    assert {word for units in found for word, _, _ in units} == set(lexicon)


def test_a_lone_new_string_is_heard_in_known_words():
    known = {"purple": (("P", "ER", "P", "AH", "L"),), "kicks": (("K", "IH", "K", "S"),)}
    found, lexicon = find_units([("B", "ER", "P", "AH", "L", "K", "IH", "K", "Z"), ()], known)
    assert found == [[("purple", 0, 5), ("kicks", 5, 9)], []]
    assert lexicon == known


def test_span_similarities_agree_with_plain_recursion():
    def best(form, span):
        if not form or not span:
            return -GAP_COST * len(form + span)
        paired = similarity_matrix()[form[0], span[0]] + best(form[1:], span[1:])
        return max(paired, best(form[1:], span) - GAP_COST, best(form, span[1:]) - GAP_COST)

    random = np.random.default_rng(0)
    forms, heard = random.integers(0, len(PHONES), (3, 3)), random.integers(0, len(PHONES), 7)
    heard[2:5] = forms[0]
    for (extra, form, start), found in np.ndenumerate(span_similarities(forms, heard, 5)):
        span = heard[start : start + extra + 1].tolist()
        assert found == pytest.approx(best(forms[form].tolist(), span) if len(span) > extra else -np.inf)
