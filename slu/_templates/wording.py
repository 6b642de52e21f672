"""Turning patterns, whose pieces may join into one word, into expressions over whole words.

For example, `light[s]` must become `light | lights`. Each part is spelled out after the unfinished word that
precedes it, and gives one expression for each word that it may leave unfinished.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from slu._grammar.names import tokenise
from slu._grammar.rewriting import choices_of
from slu._grammar.tree import NULL, Alternatives, Expression, Option, Reference, Sequence, Word
from slu._templates.limits import MAX_PIECES, check_phrase_count
from slu._templates.patterns import choice, optional, sequence

_Spelled = dict[str, Expression]
"""An expression for each unfinished word that may follow it."""
_LONGEST_PIECE = 200


class Speller:
    def __init__(self, rules: Mapping[str, Expression]) -> None:
        """A reference to anything but `rules` stands for whole words."""
        self._rules = rules
        self._beginnings: dict[str, tuple[bool, bool]] = {}
        self._place, self._pieces = "", 0

    def spell(self, pattern: Expression, place: str) -> Expression:
        self._place, self._pieces = place, 0
        return self._whole(pattern)

    def _whole(self, pattern: Expression) -> Expression:
        return self._spelled(pattern, "", False)[""]

    def _spelled(self, pattern: Expression, piece: str, may_go_on: bool) -> _Spelled:
        """`may_go_on` says whether what follows the pattern can continue a word."""
        if piece:
            self._pieces += 1 + len(piece) // _LONGEST_PIECE
            check_phrase_count(self._pieces // 10, self._place, MAX_PIECES)
        match pattern:
            case Word(text):
                finished, rest = _cut(piece + text) if may_go_on else (piece + text, "")
                return {rest: _words(finished)}
            case Sequence(items):
                return self._in_turn(items, piece, may_go_on)
            case Option(item):
                return self._either([(item, 1.0), (NULL, 1.0)], piece, may_go_on)
            case Alternatives():
                return self._either(choices_of(pattern), piece, may_go_on)
            case Reference(rule) if rule in self._rules and (piece or may_go_on):
                return self._spelled(self._rules[rule], piece, may_go_on)
            case Reference():
                return {"": sequence([_words(piece), pattern])}
        return {"": sequence([_words(piece), replace(pattern, item=self._whole(pattern.item))])}

    def _in_turn(self, items: tuple[Expression, ...], piece: str, may_go_on: bool) -> _Spelled:
        if not items:
            return {piece: NULL} if may_go_on else {"": _words(piece)}
        goes_on = [may_go_on]
        for item in reversed(items[1:]):
            joins, may_be_empty = self._beginning(item)
            goes_on.append(joins or (may_be_empty and goes_on[-1]))
        settled: list[Expression] = []
        spelled: _Spelled = {piece: NULL}
        for item, after in zip(items, reversed(goes_on), strict=True):
            ways: dict[str, list[Expression]] = {}
            for left, before in spelled.items():
                for rest, words in self._spelled(item, left, after).items():
                    ways.setdefault(rest, []).append(sequence([before, words]))
            spelled = {rest: _any_of(dict.fromkeys(found, 1.0)) for rest, found in ways.items()}
            if len(spelled) == 1:
                settled += spelled.values()
                spelled = dict.fromkeys(spelled, NULL)
        return {rest: sequence([*settled, words]) for rest, words in spelled.items()}

    def _either(self, items: list[tuple[Expression, float]], piece: str, may_go_on: bool) -> _Spelled:
        ways: dict[str, dict[Expression, float]] = {}
        for item, weight in items:
            for rest, words in self._spelled(item, piece, may_go_on).items() if weight else ():
                ways.setdefault(rest, {}).setdefault(words, weight)
        return {rest: _any_of(found) for rest, found in ways.items()}

    def _beginning(self, pattern: Expression) -> tuple[bool, bool]:
        """Whether it can continue a word, and whether it can be no text at all."""
        match pattern:
            case Word(text):
                return bool(text) and _joins(text[0]), not text
            case Sequence(items):
                joins = False
                for item in items:
                    starts, may_be_empty = self._beginning(item)
                    joins |= starts
                    if not may_be_empty:
                        return joins, False
                return joins, True
            case Option(item):
                return self._beginning(item)[0], True
            case Alternatives(items):
                found = list(map(self._beginning, items))
                return any(joins for joins, _ in found), any(may_be_empty for _, may_be_empty in found)
            case Reference(rule) if rule in self._rules:
                if rule not in self._beginnings:
                    self._beginnings[rule] = False, False
                    self._beginnings[rule] = self._beginning(self._rules[rule])
                return self._beginnings[rule]
        return False, False


@lru_cache(maxsize=4096)
def _joins(character: str) -> bool:
    """Whether a letter can be part of a longer word. In a script without spaces, each letter is a word."""
    return len(tokenise(f"1{character}1")) == 1


def _cut(text: str) -> tuple[str, str]:
    end = len(text)
    while end and _joins(text[end - 1]):
        end -= 1
    return text[:end], text[end:]


def _words(text: str) -> Expression:
    return sequence(map(Word, tokenise(text)))


def _any_of(weights: Mapping[Expression, float]) -> Expression:
    said = {words: weight for words, weight in weights.items() if words != NULL}
    if len(set(weights.values())) > 1:
        return choice(weights, weights.values())
    return (optional(choice(said)) if NULL in weights else choice(said)) if said else NULL
