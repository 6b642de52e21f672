"""Letter-to-sound rules, for English words that the dictionary lacks.

A rule gives the phones of one letter in one context. The longest context that has a rule counts, as in an
IGTree. `python scripts make-letter-rules` learns the rules from PocketSphinx's dictionary.
"""

import gzip
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from slu._phones import PHONES
from slu._types import Phones

RULES_FILE = Path(__file__).with_name("letter-rules.txt.gz")
"""Each line holds a context, a space, and the letter's phones. A silent letter has none."""

_EDGE = "####"
_VOWELS = frozenset(phone for phone in PHONES if phone[0] in "AEIOU")


def guess_phones(letters: str, rules: Mapping[str, str] | None = None) -> Phones:
    """How the `letters`, from a to z, might be read. The result may be empty."""
    rules = _rules() if rules is None else rules
    phones: Phones = ()
    for place in reversed(range(len(letters))):
        context = context_of(letters, place, phones)
        while context and context not in rules:
            context = context[:-1]
        phones = (*rules.get(context, "").split(), *phones)
    return phones


def context_of(letters: str, place: int, later: Phones) -> str:
    """The letter at `place` and its neighbours, the most telling first.

    Words are read from the end, so the `later` phones are known. Their vowels hint at where the stress falls.
    """
    padded = f"{_EDGE}{letters}{_EDGE}"
    left, right = padded[place : place + 4][::-1], padded[place + 5 : place + 9]
    vowels = [phone for phone in later if phone in _VOWELS]
    rhythm = "0" if not vowels else "1" if vowels[0] in ("AH", "ER", "IH", "IY", "OW") else "2"
    return (
        letters[place]
        + right[0]
        + left[0]
        + right[1]
        + rhythm
        + left[1]
        + right[2]
        + left[2]
        + right[3]
        + left[3]
    )


@cache
def _rules() -> dict[str, str]:
    lines = gzip.decompress(RULES_FILE.read_bytes()).decode().splitlines()
    return dict(line.split(" ", 1) for line in lines)
