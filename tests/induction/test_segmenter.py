import random
from collections import Counter
from itertools import accumulate, pairwise
from math import log2

import numpy as np
import pytest

from slu._learn.induction.segmenter import DescriptionLength, segment, to_stream


def invented_language(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghijklmnopqrst", k=rng.randint(2, 6))) for _ in range(40)]
    return [rng.choices(words, k=rng.randint(1, 6)) for _ in range(500)]


@pytest.mark.parametrize("seed", range(3))
def test_finds_the_words_of_an_invented_language(seed):
    utterances = invented_language(seed)
    found = segment(["".join(words) for words in utterances])
    gold = {(line, at) for line, words in enumerate(utterances) for at in accumulate(map(len, words[:-1]))}
    cuts = {(line, at) for line, positions in enumerate(found) for at in positions}
    assert 2 * len(gold & cuts) / (len(gold) + len(cuts)) > 0.9


def test_the_names_of_symbols_do_not_matter():
    texts = ["".join(words) for words in invented_language(0)]
    assert segment([[-ord(letter) for letter in text] for text in texts]) == segment(texts)


@pytest.mark.parametrize("seed", range(60))
def test_tiny_and_empty_utterances_get_only_inner_boundaries(seed):
    rng = random.Random(seed)
    texts = [
        "".join(rng.choices("ab"[: 1 + seed % 2], k=rng.randint(0, 6))) for _ in range(rng.randint(0, 4))
    ]
    for text, cuts in zip(texts, segment(texts), strict=True):
        assert list(cuts) == sorted(set(cuts) & set(range(1, len(text))))


@pytest.mark.parametrize("seed", range(10))
def test_description_length_agrees_with_counting_strings(seed):
    def bits(counts):
        return -sum(count * log2(count / counts.total()) for count in counts.values())

    rng = random.Random(seed)
    text = "".join(rng.choices("abc", k=300))
    stream = to_stream([text], 1)
    cuts = np.array([rng.random() < 0.4 for _ in stream.edges]) | stream.edges
    words = Counter(text[start:end] for start, end in pairwise(np.flatnonzero(cuts)))
    expected = bits(words) + bits(Counter("#".join(words) + "#")) + (len(words) - 1) / 2 * log2(words.total())
    assert DescriptionLength(stream)(cuts) == pytest.approx(expected)
