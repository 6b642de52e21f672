"""Values and figures as the page writes them."""

import unicodedata

from slu._corpus.cells import value_of
from slu._meaning import Value, value_key


def label(value: Value) -> str:
    """Text as it is, unless it could be taken for another value: "12" is not 12, nor "on " on."""
    if not isinstance(value, str):
        return value_key(value)
    shown = "".join(ascii(character)[1:-1] if _is_unseen(character) else character for character in value)
    plain = shown == value == " ".join(value.split()) and value not in ("", "null")
    return value if plain and isinstance(value_of(value), str) else f'"{shown}"'


def isolated(text: str) -> str:
    """What `<bdi>` does, for a diagram: Hebrew or Arabic keeps its punctuation, and its place in the line."""
    return text if text.isascii() else f"\u2068{text}\u2069"


def _is_unseen(character: str) -> bool:
    joiner = character in "\u200c\u200d"  # part of Persian spelling, and of emoji
    return unicodedata.category(character) in ("Cc", "Cf", "Cs") and not joiner


def percent(share: float | None, digits: int = 0) -> str:
    if share is None:
        return "n/a"
    rounded = f"{share:.{digits}%}"
    return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded) if 0 < share < 1 else rounded


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
