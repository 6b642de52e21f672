"""Which of a context's meanings a sentence has, by the chance of each word given a value or an intent.

This is Brown and others' translation model 1 (1993), with the choice of meaning as one more hidden variable.
"""

from collections.abc import Sequence

import numpy as np

from slu._meaning import Meaning, value_key

_ROUNDS = 8
_NEARLY = 0.5
"""A meaning stays if it is at least this likely against the best, as one with swapped roles is."""
_TINY = 1e-12


def likeliest_meanings(
    sentences: Sequence[Sequence[str]], contexts: Sequence[Sequence[Meaning]]
) -> list[list[Meaning]]:
    candidates = [(number, meaning) for number, context in enumerate(contexts) for meaning in context]
    owners = np.array([number for number, _ in candidates])
    links = _Links([(sentences[number], meaning) for number, meaning in candidates])
    chances = np.ones(len(links.sources))
    for _ in range(_ROUNDS):
        by_link = chances[links.pair_of_link]
        by_word = np.bincount(links.word_of_link, by_link) + _TINY
        scores = np.bincount(links.candidate_of_word, np.log(by_word), len(candidates)) - links.dilution
        best = np.full(len(contexts), -np.inf)
        np.maximum.at(best, owners, scores)
        odds = np.exp(scores - best[owners])
        shares = odds / np.bincount(owners, odds)[owners]
        credit = (shares[links.candidate_of_word] / by_word)[links.word_of_link] * by_link
        counts = np.bincount(links.pair_of_link, credit)
        # One unseen word for each source, or a value that was offered once would explain any sentence.
        chances = counts / (np.bincount(links.sources, counts)[links.sources] + 1)
    kept: list[list[Meaning]] = [[] for _ in contexts]
    for (number, meaning), against_best in zip(candidates, odds, strict=True):
        if against_best >= _NEARLY:
            kept[number].append(meaning)
    return kept


class _Links:
    """One for each word of a candidate's sentence and each source that might have given it."""

    def __init__(self, candidates: Sequence[tuple[Sequence[str], Meaning]]) -> None:
        pairs: dict[tuple[str, str], int] = {}
        pair_of_link, sources_of_word, dilution = [], [], []
        for words, meaning in candidates:
            sources = ["", f"intent {meaning.intent}", *map(value_key, meaning.slots.values())]
            pair_of_link += [pairs.setdefault((each, word), len(pairs)) for word in words for each in sources]
            sources_of_word += [len(sources)] * len(words)
            dilution.append(len(words) * np.log(len(sources)))
        self.pair_of_link = np.array(pair_of_link, np.intp)
        self.word_of_link = np.repeat(np.arange(len(sources_of_word)), sources_of_word)
        self.candidate_of_word = np.repeat(
            np.arange(len(candidates)), [len(words) for words, _ in candidates]
        )
        self.dilution = np.array(dilution)
        """By candidate: a word comes from any of its sources at even chances."""
        numbers: dict[str, int] = {}
        self.sources = np.array([numbers.setdefault(source, len(numbers)) for source, _ in pairs], np.intp)
        """By pair of a source and a word."""
