"""Where a grammar's words stand in a text, when both are read aloud.

Words are compared by the letters of their spoken forms, whatever the spaces. So "25" holds the words
"twenty" and "five", and "wifi" holds "wi" and "fi", as "wi fi" holds "wifi".

A reading pays for each word of the text that it passes over. Its confidence is 1 / (1 + cost), so a cost
above 1 refuses it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from slu._decode.text.search import Match, Skip
from slu._grammar.names import tokenise
from slu._language.codes import ENGLISH, base_language
from slu._language.harmless import articles, harmless_phrases, may_cancel
from slu._language.spoken_forms import letters_of, pieces_of, spoken_keys
from slu._language.wording import Wording

UNSAID_COST = 0.05
"""Of a unit or picture that the text leaves out."""
_RESPELLING_COST = 1e-6
"""Only prefers "Lamp 2" to "Lamp two", where both are values and the first was typed."""
_INFLECTION_COST = 0.25
"""Of "lights" for "light", or the reverse."""
_SHORTEST_STEM = 4

HARMLESS_COST = 0.05
MISSING_COST = 1.5
"""For a word of the construction that the text lacks: it may be the one that mattered."""
_UNEXPLAINED_COST = 2.0
_REMARK_COST = 0.25
"""The same in commentary, which is full of words that change nothing."""
_UNUSED_VALUE_COST = 2.0
"""On top, for a word that names a value: the speaker probably meant more than was read."""
CANCELLING_COST = 20.0


class _Place(NamedTuple):
    """After `offset` letters of one saying of a piece. With no letters, it is before all its sayings."""

    piece: int
    saying: int = 0
    offset: int = 0


@dataclass(frozen=True)
class TextLattice:
    matches: list[dict[str, list[Match]]]
    """At the last position, which is the text's end, only words that go unsaid match."""
    bounds: list[int]
    """The position before each token, and the last."""
    inside_numerals: frozenset[int]
    """The positions at which a value must not start or end."""


class WordFinder:
    def __init__(self, words: Iterable[str], language: str) -> None:
        self._language = language
        self._words: dict[str, list[str]] = defaultdict(list)
        for word in sorted(words):
            for key in spoken_keys(word, language):
                self._words[key].append(word)
        self._unsaid = self._words.pop("", [])
        self._keys = sorted(self._words)

    def words_for(self, key: str) -> Sequence[str]:
        return self._words.get(key, ())

    def lattice(self, tokens: Sequence[str]) -> TextLattice:
        sayings: list[list[str]] = []
        numerals, starts = set(), [0]
        for token in tokens:
            for piece in pieces_of(token, self._language, casual=False):
                if letters := [key for key in dict.fromkeys(map(letters_of, piece.sayings)) if key]:
                    numerals |= {len(sayings)} if piece.is_numeral else set()
                    sayings.append(letters)
            starts.append(len(sayings))

        found: dict[_Place, list[tuple[str, _Place]]] = {}
        waiting = [_Place(piece) for piece in range(len(sayings) + 1)]
        while waiting:
            if (place := waiting.pop()) not in found:
                found[place] = list(self._read_from(place, sayings))
                waiting += (end for _, end in found[place])
        positions = {place: position for position, place in enumerate(sorted(found))}
        token_at = {_Place(piece): token for token, piece in enumerate(starts)}

        matches: list[dict[str, list[Match]]] = []
        for place, position in positions.items():
            here = defaultdict(list, {word: [Match(position, UNSAID_COST, 1.0)] for word in self._unsaid})
            for word, end in dict.fromkeys(found[place]):
                typed = tokens[token_at[place] : token_at[end]] if {place, end} <= token_at.keys() else ()
                here[word].append(
                    Match(positions[end], _RESPELLING_COST * (tokenise(word) != tuple(typed)), 1.0)
                )
            matches.append(here)
        bounds = [positions[_Place(piece)] for piece in starts]
        for token, (before, after) in zip(tokens, pairwise(bounds), strict=True):
            for word in self._inflections(token):
                matches[before][word].append(Match(after, _INFLECTION_COST, 1.0, is_near=True))
        inside = (
            position for place, position in positions.items() if place.offset and place.piece in numerals
        )
        return TextLattice(matches, bounds, frozenset(inside))

    def _inflections(self, token: str) -> Sequence[str]:
        stem = token.removesuffix("s")
        if base_language(self._language) != ENGLISH or len(stem) < _SHORTEST_STEM:
            return ()
        return self.words_for(f"{stem}s" if stem == token else stem)

    def _read_from(self, place: _Place, sayings: list[list[str]]) -> Iterator[tuple[str, _Place]]:
        """The words that begin at `place`, each with where it ends."""
        waiting, seen = [(place, "")], set()
        while waiting:
            (piece, chosen, offset), before = waiting.pop()
            for saying in [chosen] if offset else range(len(sayings[piece]) if piece < len(sayings) else 0):
                letters = sayings[piece][saying]
                for end in range(offset + 1, len(letters) + 1):
                    key = before + letters[offset:end]
                    at = bisect_left(self._keys, key)
                    if at == len(self._keys) or not self._keys[at].startswith(key):
                        break
                    reached = _Place(piece + 1) if end == len(letters) else _Place(piece, saying, end)
                    yield from ((word, reached) for word in self.words_for(key))
                    if not reached.offset and (reached, key) not in seen:
                        seen.add((reached, key))
                        waiting.append((reached, key))


class SkipCosts:
    def __init__(self, wording: Wording, value_words: Collection[str]) -> None:
        phrases = (*harmless_phrases(wording.language), *wording.skip_words)
        self._harmless = {_letters(words) for words in map(tokenise, phrases) if words}
        self._longest = max(map(len, self._harmless), default=0)
        self._articles = {_letters([word]) for word in articles(wording.language)}
        self._language = wording.language
        self._unexplained = _REMARK_COST if wording.loose else _UNEXPLAINED_COST
        self._value_words = frozenset(value_words)

    def is_harmless(self, word: str) -> bool:
        return _letters([word]) in self._harmless

    def skips(self, tokens: Sequence[str], lattice: TextLattice) -> dict[int, list[Skip]]:
        letters, bounds = _letters(tokens), lattice.bounds
        skips: dict[int, list[Skip]] = defaultdict(list)
        for start, token in enumerate(tokens):
            position = bounds[start]
            for end in range(start + 1, min(start + self._longest, len(tokens)) + 1):
                # At the very end, "a" is more likely part of a name.
                is_stranded = end == len(tokens) and letters[start:end] in self._articles
                if letters[start:end] in self._harmless and not is_stranded:
                    skips[position].append(Skip(bounds[end], HARMLESS_COST, is_edit=False))
            names_value = any(
                word in self._value_words and match.end >= bounds[start + 1]
                for word, matches in lattice.matches[position].items()
                for match in matches
            )
            cost = CANCELLING_COST if may_cancel(token, start, self._language) else self._unexplained
            skips[position].append(Skip(bounds[start + 1], cost + _UNUSED_VALUE_COST * names_value))
        return {**skips, bounds[-1]: [Skip(len(lattice.matches), 0.0, is_edit=False)]}


def _letters(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(letters_of, words))
