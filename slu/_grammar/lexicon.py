"""Pronunciations in PocketSphinx's dictionary format: reading, writing, and editing in place."""

import re
from collections.abc import Collection, Mapping
from typing import TypeAlias

from slu._errors import SluError
from slu._phones import PHONES
from slu._types import Phones

Lexicon: TypeAlias = Mapping[str, tuple[Phones, ...]]
"""Each word's pronunciations, the usual one first."""

MAX_PHONES = 500
"""In one pronunciation: about 40 s of speech."""

_COMMENT_MARKS = ("##", ";;")
_STAND_IN_MARK = "## stand-in: "
_VARIANT = re.compile(r"(.+)\(\d+\)")


def entry_name(word: str, variant: int) -> str:
    """`word`, `word(2)`, `word(3)`...: the name of a pronunciation, counted from 0."""
    return f"{word}({variant + 1})" if variant else word


def write_lexicon(lexicon: Lexicon, stand_ins: Collection[str] = ()) -> str:
    """The dictionary's text, with a comment above each word in `stand_ins`, whose sound is a guess."""
    lines = []
    for word in sorted(lexicon):
        if word in stand_ins:
            lines.append(_STAND_IN_MARK + word)
        for variant, phones in enumerate(lexicon[word]):
            lines.append(f"{entry_name(word, variant)} {' '.join(phones)}")
    return "".join(f"{line}\n" for line in lines)


def read_lexicon(text: str, name: str) -> Lexicon:
    """Read a dictionary, refusing each kind of line that PocketSphinx would skip."""
    lexicon: dict[str, tuple[Phones, ...]] = {}
    first_lines: dict[str, int] = {}
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), start=1):
        if (word := word_on(line)) is None:
            continue
        entry, *phones = line.split()
        problem = _problem_with_phones(entry, phones)
        if problem and any(field.startswith(("#", ";", "//")) for field in line.split()):
            problem += ". A comment needs a line of its own that starts with ## or ;;"
        if entry in first_lines:
            problem = (
                f"{entry!r} is already on line {first_lines[entry]}; "
                f"write another pronunciation as {entry_name(word, len(lexicon[word]))}"
            )
        elif entry != word and word not in lexicon:
            problem = f"{entry!r} must come after a line for {word!r}"
        if problem:
            raise SluError(f"{name}:{number}: {problem}")
        first_lines[entry] = number
        lexicon[word] = (*lexicon.get(word, ()), tuple(phones))
    return lexicon


def word_on(line: str) -> str | None:
    """The word that a line pronounces. None for a comment or an empty line."""
    if not line.strip() or line.lstrip().startswith(_COMMENT_MARKS):
        return None
    entry = line.split()[0]
    return variant[1] if (variant := _VARIANT.fullmatch(entry)) else entry


def read_stand_ins(text: str) -> frozenset[str]:
    """The words that `write_lexicon` marked."""
    marks = (line for line in text.split("\n") if line.startswith(_STAND_IN_MARK))
    return frozenset(line.removeprefix(_STAND_IN_MARK).strip() for line in marks)


def _problem_with_phones(entry: str, phones: list[str]) -> str | None:
    if not phones:
        return f"{entry!r} has no phones; write them after it, as in: cat K AE T"
    if len(phones) > MAX_PHONES:
        return f"{entry!r} has {len(phones)} phones; the limit is {MAX_PHONES}"
    for phone in phones:
        if phone not in PHONES:
            plain = phone.upper().rstrip("012")
            advice = f"write {plain}" if plain in PHONES else f"the phones are {' '.join(PHONES)}"
            return f"unknown phone {phone!r} in {entry!r}; {advice}"
    return None


def edit_lexicon(text: str, lexicon: Lexicon, stand_ins: Collection[str] = ()) -> str:
    """Sound `text`, changed to hold `lexicon`. Every comment stays, and a sorted file stays sorted."""
    old = read_lexicon(text, "lexicon.dict")
    new_words = sorted(lexicon.keys() - old.keys(), reverse=True)
    pieces: list[str] = []
    comments: list[str] = []
    seen: set[str] = set()

    def entries(word: str) -> str:
        return write_lexicon({word: lexicon[word]}, stand_ins)

    for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n") if text else ():
        if (word := word_on(line)) is None:
            comments += [] if read_stand_ins(line) else [f"{line}\n"]
            continue
        if not seen:  # What stands at the top is about the whole file.
            pieces, comments = comments, []
        while new_words and new_words[-1] < word:
            pieces.append(entries(new_words.pop()))
        pieces += comments
        comments.clear()
        if lexicon.get(word) == old[word]:
            mark = "" if word in seen else write_lexicon({word: ()}, stand_ins)
            pieces.append(f"{mark}{line}\n")
        elif word in lexicon and word not in seen:
            pieces.append(entries(word))
        seen.add(word)
    return "".join([*pieces, *comments, *map(entries, reversed(new_words))])
