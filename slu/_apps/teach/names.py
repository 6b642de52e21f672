"""The names that people type, and how they are shown in messages."""

import unicodedata
from typing import Any

from slu._errors import SluError
from slu._grammar.commands import (
    FreeText,
)
from slu._grammar.numbers import NumberRange

LONGEST_NAME = 200


def clean_name(typed: str, kind: str = "a name") -> str:
    """One spelling, whichever keyboard it came from."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name:
        raise SluError(f"{kind} cannot be empty")
    if len(name) > LONGEST_NAME:
        raise SluError(f"{kind} may have {LONGEST_NAME} characters, and this has {len(name):,}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise SluError(f"{kind} cannot hold control characters")
    return name


def quoted(name: object) -> str:
    """Isolated, so that a right-to-left name does not reorder the sentence around it."""
    return f"“\u2068{name}\u2069”"


def choice_title(choice: Any) -> str:
    if isinstance(choice, NumberRange):
        return f"the range {choice.low} to {choice.high}"
    return "free text" if isinstance(choice, FreeText) else quoted(choice)
