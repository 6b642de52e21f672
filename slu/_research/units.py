"""Words for an online learner, from phones: the segmenter's chunks, mended where phones were misheard.

A chunk that recurs exactly is a word. Where half of the phones are wrong few do, and the segmenter cuts
nearly everywhere. There the words are runs of chunks that recur approximately. No meaning is consulted.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from slu._grammar.lexicon import Lexicon
from slu._learn.induction.segmenter import segment
from slu._research.unit_matches import SHORTEST, Token, find_matches
from slu._types import Phones

_LEAST_TOKENS = 3
_LONGEST = 8
"""Phones in a run of chunks."""
_MOST_RUNS = 1000


def find_units(strings: Sequence[Phones], known: Lexicon) -> tuple[list[list[tuple[str, int, int]]], Lexicon]:
    """Each string as words with the positions of their phones, and `known` with the new words added."""

    def phones_of(token: Token) -> Phones:
        return strings[token.string][token.start : token.end]

    word_of = {phones: word for word, pronunciations in known.items() for phones in pronunciations}
    chunks = [
        Token(number, start, end)
        for number, inner in enumerate(segment(strings))
        for start, end in pairwise([0, *inner, len(strings[number])])
        if start < end
    ]
    counts = Counter(map(phones_of, chunks))

    def recurs(chunk: Token) -> bool:
        return counts[phones_of(chunk)] >= _LEAST_TOKENS or phones_of(chunk) in word_of

    found: dict[Token, Phones] = {}
    stretches, runs = [], Counter[Phones]()
    for (_, is_word), group in groupby(
        chunks, lambda c: (c.string, c.end - c.start >= SHORTEST and recurs(c))
    ):
        neighbours = list(group)
        if is_word or (len(neighbours) == 1 and recurs(neighbours[0])):
            found |= {chunk: phones_of(chunk) for chunk in neighbours}
        else:
            stretches.append(neighbours[0]._replace(end=neighbours[-1].end))
            runs.update(map(phones_of, _runs(neighbours)))

    recurring = [run for run, count in runs.most_common(_MOST_RUNS) if count > 1]
    found |= _cover(strings, stretches, [*word_of, *found.values()], recurring)

    lexicon = dict(known)
    sentences: list[list[tuple[str, int, int]]] = [[] for _ in strings]
    for token, phones in sorted(found.items()):
        word = word_of.get(phones) or "_".join(phones).lower()
        lexicon.setdefault(word, (phones,))
        sentences[token.string].append((word, token.start, token.end))
    return sentences, lexicon


def _runs(chunks: Sequence[Token]) -> Iterator[Token]:
    for at, first in enumerate(chunks):
        for last in chunks[at : at + _LONGEST]:
            if SHORTEST <= last.end - first.start <= _LONGEST:
                yield first._replace(end=last.end)


def _cover(
    strings: Sequence[Phones], stretches: Sequence[Token], words: Sequence[Phones], runs: Sequence[Phones]
) -> dict[Token, Phones]:
    """Take the form whose tokens gain most in what is still free, again and again.

    One of the `runs` must have several tokens to become a word. A form's gain can only fall, so it is
    worked out afresh only when the form comes to the top of the queue.
    """
    needed = dict.fromkeys(runs, _LEAST_TOKENS) | dict.fromkeys(words, 1)
    matches = find_matches(strings, stretches, list(needed))
    taken: set[tuple[int, int]] = set()
    found: dict[Token, Phones] = {}
    queue = sorted((-sum(gain for gain, _ in hits), form) for form, hits in matches.items())
    while queue:
        _, form = heapq.heappop(queue)
        total, tokens, wanted = 0.0, [], set[tuple[int, int]]()
        for gain, token in matches[form]:
            places = [(token.string, at) for at in range(token.start, token.end)]
            if taken.isdisjoint(places) and wanted.isdisjoint(places):
                total += gain
                tokens.append(token)
                wanted.update(places)
        if len(tokens) < needed[form]:
            continue
        if queue and -total > queue[0][0]:
            heapq.heappush(queue, (-total, form))
        else:
            taken |= wanted
            found |= dict.fromkeys(tokens, form)
    return found
