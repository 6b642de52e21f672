"""The few words of each language that `slu` takes from Unicode's Common Locale Data Repository (CLDR).

`python scripts make-language-table` writes the table. It holds 170 kB of the repository's 30 MB.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

TABLE_FILE = Path(__file__).with_name("cldr.json")


@dataclass(frozen=True)
class Language:
    """For many rare languages, CLDR has only the English name."""

    english_name: str = ""
    own_name: str = ""
    conjunction: str = ""
    """The word for "and"."""
    days: Sequence[str] = ()
    months: Sequence[str] = ()
    units: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ways of saying some symbols, such as "percent_sign", after a number."""


@cache
def languages() -> dict[str, Language]:
    """By codes such as "de" and "de_CH". A code with a region has only its names."""
    return {code: Language(**words) for code, words in json.loads(TABLE_FILE.read_bytes()).items()}


def words_of(code: str) -> Language:
    """A code that CLDR does not know gets a language with no words."""
    return languages().get(code, Language())
