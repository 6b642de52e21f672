"""The ways of saying a symbol, which `tokenise` writes as its Unicode name."""

import unicodedata

from slu._grammar.names import SYMBOL_SUFFIX
from slu._language.cldr import words_of
from slu._language.codes import ENGLISH, base_language

UNSAID = ""
"""Units and pictures are often left out: "set it to twenty", "turn on the tree"."""

SCALES = ("degree_celsius", "degree_fahrenheit")

_ENGLISH = {
    "ampersand": ("and",),
    "commercial_at": ("at",),
    "degree_celsius": ("degrees celsius", "degrees", "celsius", "degrees c", "degree celsius", UNSAID),
    "degree_fahrenheit": ("degrees fahrenheit", "degrees", "fahrenheit", "degrees f", UNSAID),
    "degree_sign": ("degrees", "degree", UNSAID),
    "division_sign": ("divided by", "over"),
    "dollar_sign": ("dollars", "dollar", UNSAID),
    "equals_sign": ("equals",),
    "euro_sign": ("euros", "euro", UNSAID),
    "multiplication_sign": ("times", "by"),
    "number_sign": ("number", "hash", UNSAID),
    "percent_sign": ("percent", UNSAID),
    "plus_sign": ("plus",),
    "pound_sign": ("pounds", "pound", UNSAID),
}


def say_symbol(token: str, language: str) -> tuple[str, ...]:
    """Usual first. Nothing if the token is no symbol."""
    if token in _ENGLISH:
        return _ENGLISH[token] if base_language(language) == ENGLISH else _translated(token, language)
    name = token.removesuffix(SYMBOL_SUFFIX).replace("_", " ")
    return (name, UNSAID) if "_" in token and (_is_picture(name) or _is_picture(f"{name} symbol")) else ()


def _is_picture(name: str) -> bool:
    try:
        return unicodedata.category(unicodedata.lookup(name)[0]) == "So"
    except KeyError:
        return False


def _translated(token: str, language: str) -> tuple[str, ...]:
    """CLDR's words for units and for "and". The English ones stand in for the rest."""
    words = words_of(base_language(language))
    if token == "ampersand":
        return (words.conjunction or "and",)
    return (*words.units[token], UNSAID) if token in words.units else _ENGLISH[token]
