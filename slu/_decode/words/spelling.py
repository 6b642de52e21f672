"""Comparing what Whisper writes with the grammar's words, whatever their case, accents and spaces.

Both sides are reduced to keys: the plain letters of the words as they are read aloud. So "50%" and
"fifty percent" have a key in common, and so do "Wi-Fi" and "wifi".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from slu._grammar.lexicon import Lexicon
from slu._grammar.names import is_unspaced, tokenise
from slu._language.codes import ENGLISH, base_language
from slu._language.harmless import articles
from slu._language.pronunciation import pronounce, words_that_sound_like
from slu._language.spoken_forms import letters_of, spoken_keys
from slu._types import Phones

if TYPE_CHECKING:
    from opencc import OpenCC

SPACE, STOP = " ", "."
"""The keys of what separates words, and of the punctuation that may separate commands."""
NUMERAL = re.compile(r"(?:(?<=\s)-)?[$€£]?\d+(?:[.,:]\d+)*(?:(?:st|nd|rd|th)\b)?|° ?[CF]\b")
UNFINISHED = re.compile(r"(?:(?<=\s)-)?[$€£]?\d+(?:[.,:]\d+)*[.,:]?\Z|(?:(?<=\s)-|[$€£]|° ?)\Z")
"""The end of a text that the next token may turn into another numeral."""

_LENIENCE = 1.5  # The cost, in nats, of each departure from the grammar's own words.
_STOPS = ".,;!?。、，！？،؟।"  # noqa: RUF001
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
"""Accents, and the vowel marks of Hebrew and Arabic. Writers often leave them out."""
_SAME_LETTERS = {ord("ة"): "ه", ord("ى"): "ي", ord("ی"): "ي", ord("ک"): "ك"}  # noqa: RUF001
_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


class Spelling:
    """The keys of a grammar's words in one language."""

    def __init__(self, lexicon: Lexicon, language: str) -> None:
        self._lexicon, self._language = lexicon, language
        self._is_english = base_language(language) == ENGLISH
        self.keys = cache(self._keys)

    def _keys(self, word: str) -> Mapping[str, float]:
        """Each with its cost. The empty key means that the word may go unsaid."""
        keys = {"": _LENIENCE} if word in articles(self._language) else {}
        if self._is_english:
            if len(word) > 3 and word.endswith("s"):
                keys[key_of(word[:-1])] = _LENIENCE
            for phones in self._lexicon.get(word, ()):
                # Only the words around them tell "to" from "two", and Whisper has seen those.
                cost = _LENIENCE if phones in _digit_sounds() else 0.0
                keys |= dict.fromkeys(map(key_of, self._homophones.get(phones, ())), cost)
        return keys | dict.fromkeys(map(key_of, spoken_keys(word, self._language)), 0.0)

    @cached_property
    def _homophones(self) -> Mapping[Phones, list[str]]:
        found = defaultdict(list)
        for word, phones in words_that_sound_like({each for own in self._lexicon.values() for each in own}):
            found[phones].append(word)
        return found


@lru_cache(maxsize=1 << 16)
def readings_of(piece: str, language: str) -> Mapping[str, float]:
    """The keys of one character or one `NUMERAL` that Whisper wrote, each with its cost."""
    if piece == "\N{REPLACEMENT CHARACTER}":
        return {}
    if piece in _STOPS:
        return {STOP: 0.0}
    if piece.isalpha() or piece in "'\u2019" or unicodedata.category(piece[0])[0] == "M":
        return {SPACE + key_of(piece) + SPACE if is_unspaced(piece) else key_of(piece): 0.0}
    if not tokenise(piece):
        return {SPACE: 0.0}
    said = re.sub(r"^([$€£])(.+)", r"\2 \1", piece)
    digits = spoken_keys(" ".join(said), language) if said.isdigit() else ()
    costs = dict.fromkeys(digits, _LENIENCE) | dict.fromkeys(spoken_keys(said, language), 0.0)
    # Read as "one", "1.00" would be a way for Whisper to write "100" where the grammar stops at 90.
    whole = re.fullmatch(r"(\d+)[.,:]0+", said)
    barred = spoken_keys(whole[1], language) if whole else ()
    return {SPACE + key_of(key) + SPACE: cost for key, cost in costs.items() if key not in barred}


def key_of(letters: str) -> str:
    return "".join(map(_plain, letters))


@cache
def _plain(letter: str) -> str:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", letter))
    plain = letters_of(unicodedata.normalize("NFC", bare)).translate(_SAME_LETTERS | _HIRAGANA)
    # Whisper writes Chinese now in simplified characters, and now in traditional ones.
    return str(_simplifier().convert(plain)) if unicodedata.name(letter, "").startswith("CJK") else plain


@cache
def _simplifier() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _digit_sounds() -> frozenset[Phones]:
    return frozenset(phones for digit in "123456789" for phones in pronounce(digit).phones)
