"""How a typed word sounds: from the stock dictionary where possible, else by a guess."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from anyascii import anyascii
from pocketsphinx import get_model_path

from slu._grammar.lexicon import MAX_PHONES, entry_name
from slu._language.codes import ENGLISH, base_language
from slu._language.guessing import guess_phones
from slu._language.latin import read_as_latin
from slu._language.spoken_forms import Words, spoken_forms
from slu._language.symbols import say_symbol
from slu._types import Phones

STAND_IN: Phones = ("AH",)
"""For a word with nothing to read aloud. PocketSphinx refuses a grammar unless every word has phones."""

_DICTIONARY = "en-us/cmudict-en-us.dict"
_MAX_PRONUNCIATIONS = 8
_LONGEST_INITIALISM = 4
"""An unknown word this short may well be read letter by letter, as `usb` is."""
_HISSING = ("S", "Z", "SH", "ZH", "CH", "JH")
_VOICELESS = ("P", "T", "K", "F", "TH")


@dataclass(frozen=True)
class Pronounced:
    phones: tuple[Phones, ...]
    """At least one pronunciation, the usual one first."""
    guessed: bool
    """Whether any part was missing from the dictionary, so that a person should check it."""


@lru_cache(maxsize=1 << 16)
def pronounce(word: str, language: str = ENGLISH) -> Pronounced:
    """Pronounce any grammar word. Whatever is not English is guessed, in the nearest English phones."""
    if base_language(language) != ENGLISH:
        forms = spoken_forms(word[:MAX_PHONES], language)
        guesses = (sum((read_as_latin(part.lower(), language) for part in form), ()) for form in forms)
        return _pronounced(guesses, guessed=True)
    if word == "s":  # Tokenised text often splits off the possessive.
        return Pronounced((("Z",), ("S",), *_look_up(word)), guessed=False)
    if not say_symbol(word, language) and (known := _look_up(word.lower())):
        is_initialism = word.isupper() and word.isalpha() and len(word) <= _LONGEST_INITIALISM
        return _pronounced([*known, _letter_by_letter(word.lower()) if is_initialism else ()], guessed=False)
    spelling = word.replace("\u2019", "'").lower()[:MAX_PHONES]
    stem = spelling.removesuffix("'s")
    forms = spoken_forms(stem)
    readings = [_read(form) for form in forms]
    # Every way of saying the word comes before any way's second pronunciation.
    ranked = itertools.chain.from_iterable(itertools.zip_longest(*(reading.phones for reading in readings)))
    return _pronounced(
        (phones if stem == spelling else _possessive(phones) for phones in ranked if phones),
        guessed=not "".join(forms[0]).isascii() or any(reading.guessed for reading in readings),
    )


def words_that_sound_like(sounds: Iterable[Phones]) -> Iterator[tuple[str, Phones]]:
    """The English words of the dictionary that have one of these pronunciations, each with it."""
    wanted = {" ".join(phones): phones for phones in sounds}
    for entry, phones in _dictionary().items():
        if phones in wanted:
            yield entry.partition("(")[0].replace(".", ""), wanted[phones]


def _pronounced(options: Iterable[Phones], *, guessed: bool) -> Pronounced:
    usable = tuple(dict.fromkeys(phones[:MAX_PHONES] for phones in options if phones))
    return Pronounced(usable[:_MAX_PRONUNCIATIONS] or (STAND_IN,), guessed or not usable)


def _read(form: Words) -> Pronounced:
    """Other scripts are romanised and read as English."""
    words = re.findall("[a-z]+(?:'[a-z]+)*", anyascii(" ".join(form)).lower())
    parts = [_look_up(word) or _guesses(word) for word in words]
    choices = itertools.islice(itertools.product(*parts), _MAX_PRONUNCIATIONS)
    phones = tuple(tuple(itertools.chain.from_iterable(choice)) for choice in choices)
    return Pronounced(phones, guessed=not all(map(_look_up, words)))


def _letter_by_letter(letters: str) -> Phones:
    return tuple(phone for letter in letters for phone in _look_up(f"{letter}.")[0])


def _guesses(word: str) -> tuple[Phones, ...]:
    letters = word.replace("'", "")
    as_word = guess_phones(letters)
    if len(letters) > _LONGEST_INITIALISM and as_word:
        return (as_word,)
    spelled = _letter_by_letter(letters)
    return (as_word, spelled) if as_word and re.search("[aeiouy]", letters) else (spelled,)


def _possessive(phones: Phones) -> Phones:
    if phones[-1] in _HISSING:
        return (*phones, "IH", "Z")
    return (*phones, "S" if phones[-1] in _VOICELESS else "Z")


def _look_up(word: str) -> tuple[Phones, ...]:
    entries = (_dictionary().get(entry_name(word, variant)) for variant in itertools.count())
    return tuple(tuple(entry.split()) for entry in itertools.takewhile(bool, entries) if entry)


@cache
def _dictionary() -> dict[str, str]:
    lines = Path(get_model_path(_DICTIONARY)).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)
