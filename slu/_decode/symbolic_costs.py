"""What it costs a reading to pass over words of the text.

A reading's confidence is 1 / (1 + cost), so any cost above 1 rejects it. What missing words cost is first
divided by how much did match; with loose wording, all the cost is.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from slu._decode.symbolic import Skip
from slu._decode.symbolic_lattice import TextLattice
from slu._grammar.names import tokenise
from slu._language.harmless import articles, harmless_phrases, may_cancel
from slu._language.spoken_forms import letters_of
from slu._language.wording import Wording

HARMLESS_COST = 0.05
MISSING_COST = 1.5
"""For a word of the construction that the text lacks: it may be the one that mattered."""
_UNEXPLAINED_COST = 2.0
_REMARK_COST = 0.25
"""The same in commentary, which is full of words that change nothing."""
_UNUSED_VALUE_COST = 2.0
"""On top, for a word that names a value: the speaker probably meant more than was read."""
CANCELLING_COST = 20.0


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
