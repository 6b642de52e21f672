"""Language codes, which every library spells in its own way."""

import re
from collections.abc import Iterable

from slu._errors import SluError
from slu._language.cldr import languages

ENGLISH = "en"

_CODE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")


def check_language(language: str) -> None:
    """A slip would otherwise pass for a language without a dictionary, and every word would be guessed."""
    if _CODE.fullmatch(_plain(language)) and base_language(language) in languages():
        return
    meant = [code for code, each in languages().items() if each.english_name.lower() == language.lower()]
    advice = f"write {meant[0]}" if meant else "give a code such as de or pt-BR, or und if it has none"
    raise SluError(f"unknown language {language!r}; {advice}")


def base_language(language: str) -> str:
    """`de` for `de-CH`, `de_ch` and `DE`."""
    return _plain(language).partition("-")[0]


def closest_language(language: str, known: Iterable[str]) -> str | None:
    """The one of `known` that is `language`, else its base, else another of its regions."""
    base = base_language(language)
    related = sorted(code for code in known if base_language(code) == base)
    return min(related, key=lambda code: (_plain(code) != _plain(language), code != base), default=None)


def _plain(language: str) -> str:
    return language.lower().replace("_", "-")
