"""Limits on templates. They are well above real use, and make a refusal quick."""

import unicodedata
from itertools import accumulate
from pathlib import Path

from slu._errors import SluError
from slu._files import read_text

MAX_BYTES = 5_000_000
"""The size of one file."""

MAX_YAML_ITEMS = 500_000
"""The items of one YAML file, with every alias written out."""

MAX_BRACKETS = 20
"""Levels of brackets in one template, and of indentation in YAML."""

MAX_LEVELS = 100
"""Levels of groups and rules together. Factoring adds some, and a grammar has its own limit."""

MAX_TEMPLATE_CHARACTERS = 100_000

MAX_PERMUTED = 5
"""Parts of `(a;b;c)`. Five have 120 orders."""

MAX_PHRASES = 50_000
"""The most forms of a value that is whatever was said, such as Rhasspy's `(1..2000 grams){amount}`."""

MAX_REWRITING_STEPS = 100_000
"""The most work spent on one sentence that sets its slots many times, to keep only their last values."""

MAX_PIECES = 10_000
"""The most pieces of a word like `light[s]`, or of all the orders of `(a;b)`."""


def source_text(path: Path) -> str:
    if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
        raise SluError(f"{path}: has {size:,} bytes; the limit for a template file is {MAX_BYTES:,}")
    return unicodedata.normalize("NFC", read_text(path))  # Some editors save an accent apart from its letter.


def check_phrase_count(count: int, place: str, most: int = MAX_PHRASES) -> None:
    if count > most:
        raise SluError(f"{place}: one word or value here has more than {most:,} forms; split it up")


def check_template_size(text: str, place: str) -> None:
    if len(text) > MAX_TEMPLATE_CHARACTERS:
        raise SluError(f"{place}: a template may have {MAX_TEMPLATE_CHARACTERS:,} characters; use a list")
    if max(accumulate((mark in "([") - (mark in ")]") for mark in text), default=0) > MAX_BRACKETS:
        raise SluError(f"{place}: brackets nest more than {MAX_BRACKETS} deep")
