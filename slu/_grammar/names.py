"""Turning any text into words and rule names that are safe in a grammar and a lexicon."""

import re
import unicodedata
from functools import cache

SYMBOL_SUFFIX = "_symbol"
"""Tells a picture whose name is one word, such as that of a door, from the word itself."""

_TEMPERATURE = re.compile(r"° ?([cf])\b")
_SCALES = {"c": "\u2103", "f": "\u2109"}
_SPOKEN_PUNCTUATION = "%#&@"
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
"""Written without spaces, so each letter is a word and the learner finds the longer units."""

# Matched against a text's character classes (see `_class_of`), since `re` knows neither marks nor scripts.
_TOKEN = re.compile(r"s|um*|(?:(?<![a0m])-(?=0))?[a0](?:[a0m]|'(?=[a0])|(?<=0)\.(?=0))*")
_INNER_PUNCTUATION = str.maketrans({"\u2019": "'", "\u2212": "-", ".": "_", ",": "_"})

_RESERVED_RULE_NAME = re.compile(r"null|void|sil|s|g\d{5,}")
"""JSGF's special rules, and names that PocketSphinx uses itself."""


@cache
def _class_of(character: str) -> str:
    """Letter `a`, unspaced letter `u`, mark `m`, digit `0`, symbol `s`, inner punctuation, or a space."""
    for members, name in (("_", "a"), ("'\u2019", "'"), (".,", "."), ("-\u2212", "-")):
        if character in members:
            return name
    category = unicodedata.category(character)
    if category[0] == "L":
        return "u" if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS) else "a"
    if category in ("Sm", "Sc", "So") or character in _SPOKEN_PUNCTUATION:
        return "s"
    return {"M": "m", "N": "0"}.get(category[0], " ")


def is_unspaced(character: str) -> bool:
    """Whether it is a letter of a script that has no spaces between its words."""
    return _class_of(character) == "u"


def _name_of(symbol: str) -> str:
    name = re.sub(r"\W", "_", unicodedata.name(symbol, "unnamed").lower())
    return name + SYMBOL_SUFFIX if "_" not in name and unicodedata.category(symbol) == "So" else name


def tokenise(text: str) -> tuple[str, ...]:
    """Case-folded words. Punctuation goes, `2.5` becomes `2_5`, and a symbol becomes its Unicode name."""
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    text = _TEMPERATURE.sub(lambda found: _SCALES[found[1]], text)
    classes = "".join(map(_class_of, text))
    return tuple(
        _name_of(text[match.start()])
        if match[0] == "s"
        else text[match.start() : match.end()].translate(_INNER_PUNCTUATION)
        for match in _TOKEN.finditer(classes)
    )


def safe_rule_name(text: str) -> str:
    """A readable rule name for `text`. Different texts may give the same name."""
    name = re.sub(r"\W", "", "_".join(tokenise(text))) or "rule"
    return f"{name}_" if _RESERVED_RULE_NAME.fullmatch(name) else name
