"""Factoring the phrases heard at one site into a short expression that also allows their recombinations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import heappop, heappush
from typing import TypeAlias

from slu._grammar.tree import NULL, Expression, Repeat, Word
from slu._learn.induction.generalise.rulebook import Rulebook, in_order, spoken
from slu._learn.induction.generalise.shapes import tally
from slu._learn.induction.generalise.vocabularies import Words

Phrases: TypeAlias = Mapping[Words, float]
Sides: TypeAlias = dict[tuple[Words, Words], float]
"""Phrases as the words before and after their pivot."""

GRID_SHARE = 0.6
"""With over this share of (start, end) pairs heard, all are allowed. Unrelated phrases give half."""
MANY_PHRASES = 12
"""Fewer than this are always listed."""
UNHEARD_PHRASES = 0.3
UNHEARD_WORDS = 0.05
"""Good-Turing chances of something new. If phrases keep being new while their words are not, as with
carriers clustered from sound, a list would never be complete, and a loop over the words takes its place."""


def factor(phrases: Phrases, name: str, book: Rulebook) -> Expression:
    """An expression for at least `phrases`, which is empty only if one of them is."""
    words = tally((word, count) for phrase, count in phrases.items() for word in phrase)
    said = [count for phrase, count in phrases.items() if phrase]
    if (
        len(said) >= MANY_PHRASES
        and _unheard(said) > UNHEARD_PHRASES
        and _unheard(list(words.values())) < UNHEARD_WORDS
    ):
        word = book.shorten(f"{name}_word", book.choice(name, ((Word(word), n) for word, n in words.items())))
        return Repeat(word, at_least_once=() not in phrases)
    return _around_pivots(phrases, name, book)


def _unheard(counts: list[float]) -> float:
    return sum(count for count in counts if count <= 1) / sum(counts)


def _around_pivots(phrases: Phrases, name: str, book: Rulebook) -> Expression:
    """Group phrases by their most widely shared word, and let what precedes it combine with what follows."""
    branches: list[tuple[Expression, float]] = [(NULL, phrases[()])] if () in phrases else []
    said = {phrase: count for phrase, count in phrases.items() if phrase}
    for at in (-1, 1):
        if said and (halves := _grid(said, at)) is not None:
            starts, ends = _side(halves[0], f"{name}_start", book), _side(halves[1], f"{name}_end", book)
            return book.choice(name, [(in_order([starts, ends]), sum(said.values())), *branches])

    for pivot, group in _pivot_groups(said):
        for sides in _safe_to_cross(group):
            lefts = _side(tally((left, count) for (left, _), count in sides.items()), f"before_{pivot}", book)
            rights = _side(
                tally((right, count) for (_, right), count in sides.items()), f"after_{pivot}", book
            )
            branches.append((in_order([lefts, Word(pivot), rights]), sum(sides.values())))
    return book.choice(name, branches)


def _pivot_groups(phrases: Phrases) -> Iterator[tuple[str, Sides]]:
    """A greedy cover: each time, the word in most of the remaining phrases, and those phrases cut at it."""
    holders = defaultdict(list)
    for phrase in phrases:
        for word in dict.fromkeys(phrase):
            holders[word].append(phrase)
    remaining = dict(phrases)
    queue = sorted((-len(held), order, word) for order, (word, held) in enumerate(holders.items()))
    while remaining:
        priority, order, word = heappop(queue)
        held = [phrase for phrase in holders[word] if phrase in remaining]
        if len(held) < -priority:
            heappush(queue, (-len(held), order, word))
            continue
        places = {phrase: phrase.index(word) for phrase in held}
        yield word, {(phrase[:at], phrase[at + 1 :]): remaining.pop(phrase) for phrase, at in places.items()}


def _grid(phrases: Phrases, at: int) -> tuple[Phrases, Phrases] | None:
    """The starts and ends of phrases cut at `at`, if most of their combinations were heard."""
    if min(map(len, phrases)) < 2:
        return None
    starts = tally((phrase[:at], count) for phrase, count in phrases.items())
    ends = tally((phrase[at:], count) for phrase, count in phrases.items())
    is_grid = len(starts) > 1 and len(ends) > 1 and len(phrases) > GRID_SHARE * len(starts) * len(ends)
    return (starts, ends) if is_grid else None


def _side(phrases: Phrases, name: str, book: Rulebook) -> Expression:
    if len(phrases) == 1:
        return spoken(next(iter(phrases)))
    return book.shorten(name, _around_pivots(phrases, name, book))


def _safe_to_cross(group: Sides) -> list[Sides]:
    """Split a group where crossing its sides would lose a word that all have, or leave the pivot bare.

    "turn on the light" and "turn the light on" must not give "turn the light".
    """
    first_left, first_right = next(iter(group))
    everywhere = [
        word for word in first_left + first_right if all(word in left + right for left, right in group)
    ]
    bare = ((), ()) not in group and all(any(not sides[side] for sides in group) for side in (0, 1))
    parts: dict[object, Sides] = defaultdict(dict)
    for (left, right), count in group.items():
        parts[tuple(word in left for word in everywhere), bare and not left][left, right] = count
    return list(parts.values())
