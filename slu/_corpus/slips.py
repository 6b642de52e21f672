"""Warning of likely slips in a table. Nothing is repaired, because any spelling could be meant."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from slu._meaning import Meaning, value_key

FEWEST_TO_SUSPECT = 20
"""A column that never repeats in this many rows is hardly a slot."""

MISSING_MARKS = frozenset(map(value_key, ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "None")))
"""What R, pandas and databases write for an empty cell."""

_UNSEEN = re.compile(r'\\u0000|[\u200b\ufeff]|\.0$|\.(?="$)')
_FORMATTED_NUMBER = re.compile(
    r"""
    "-?( [1-9]\d{0,2} ([.,\s']\d{3})+ ([.,]\d+)?  # 1,200 or 1 200,5
       | \d+ ,\d+                                # a decimal comma between commas
       | \d+ ([.,]\d+)? E[-+]\d+                 # a spreadsheet's scientific format
       | [^\D0-9]+                               # digits of another script
       )"
    """,
    re.VERBOSE,
)
_STRAY_NUMBER = re.compile(r'\d|^"-?inf"$', re.IGNORECASE)

_log = logging.getLogger("slu")


def warn_of_slips(name: str, meanings: Sequence[Meaning]) -> None:
    _warn_of_twins(name, "intents", [value_key(meaning.intent) for meaning in meanings])
    columns = defaultdict(list)
    for meaning in meanings:
        for slot, value in meaning.slots.items():
            columns[slot].append(value_key(value))
    for slot, values in columns.items():
        _warn_of_twins(name, f"values of {slot!r}", values)
        if marks := MISSING_MARKS.intersection(values):
            _log.warning(
                "%s: %s counts as a value of %r; if it means none, leave it out", name, min(marks), slot
            )
        if formatted := _number_as_text(values):
            _log.warning(
                "%s: %s counts as text in %r; if it is a number, write it like 1200 or 2.5",
                name,
                formatted,
                slot,
            )
        if len(set(values)) == len(values) >= FEWEST_TO_SUSPECT:
            _log.warning(
                "%s: no value of the slot %r occurs twice; if it is no slot, put # before its heading",
                name,
                slot,
            )


def _number_as_text(values: Sequence[str]) -> str | None:
    """A number in a spreadsheet's format, or the only text with digits in a column of numbers."""
    texts = {value for value in values if value.startswith('"')}
    is_stray = len(texts) == 1 and any(re.match(r"-?[0-9]", value) for value in values)
    suspect = _STRAY_NUMBER.search if is_stray else _FORMATTED_NUMBER.fullmatch
    return min(filter(suspect, texts), default=None)


def likeness(spelling: str) -> str:
    """A key that is equal for JSON values which a person would take for one, such as 40, 40.0 and "40"."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", spelling)).casefold().strip('"')


def _warn_of_twins(name: str, what: str, spellings: Sequence[str]) -> None:
    first: dict[str, str] = {}
    for spelling in dict.fromkeys(spellings):
        twin = first.setdefault(likeness(spelling), spelling)
        if twin != spelling:
            _log.warning("%s: %s and %s count as two %s", name, twin, spelling, what)
            return
