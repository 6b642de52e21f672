"""Give the learner's forms the names of words, and write each alignment in those words, as a pattern."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TypeAlias

from slu._grammar.lexicon import Lexicon
from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Predicate, Referent
from slu._meaning import Value
from slu._phones import DESCRIPTION, PHONES
from slu._types import Phones


@dataclass(frozen=True)
class Carrier:
    """Words that fill no slot. Two carriers are never neighbours."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class Morpheme:
    """Words that express `value`, in one slot or several at once."""

    slots: tuple[str, ...]
    value: Value
    words: tuple[str, ...]


Part: TypeAlias = Carrier | Morpheme


@dataclass(frozen=True)
class Pattern:
    """One utterance's parts in spoken order."""

    intent: str
    parts: tuple[Part, ...]
    constants: tuple[tuple[str, Value], ...] = ()
    """Slots that the pattern as a whole sets, with no words of their own."""
    count: float = 1.0


Spellings: TypeAlias = Mapping[LexicalEntry, tuple[str, ...]]
Wording: TypeAlias = Sequence[tuple[str, Phones]]
"""Dictionary words, each as it was pronounced."""

_LONGEST_NAME = 40


def phones_of(form: Form) -> Phones:
    return tuple(PHONES[unit] for unit in form)


def plain_spelling(form: Form) -> str:
    return "".join(DESCRIPTION["respelling"].get(phone, phone.lower()) for phone in phones_of(form))[
        :_LONGEST_NAME
    ]


def name_entries(
    wordings: Mapping[LexicalEntry, Wording | None], known: Lexicon, sharing: Collection[Predicate] = ()
) -> tuple[Spellings, dict[str, tuple[Phones, ...]]]:
    """Each entry's words, and their pronunciations. An entry with no wording is one plainly spelt word.

    A word is numbered if it would make two values or two commands read the same, or if it is spelt like a
    `known` one by chance. Earlier entries choose first.
    The predicates in `sharing` may have the same carriers.
    """
    lexicon: dict[str, tuple[Phones, ...]] = {}
    spellings: dict[LexicalEntry, tuple[str, ...]] = {}
    owners: dict[tuple[str, ...], Referent | Predicate] = {}
    for entry, wording in wordings.items():
        *leading, (stem, phones) = wording or [(plain_spelling(entry.form), phones_of(entry.form))]
        for last in chain([stem], (f"{stem}_{number}" for number in count(2))):
            words = (*(word for word, _ in leading), last)
            fits = (wording and last == stem) or phones in lexicon.get(last, known.get(last, [phones]))
            if fits and (entry.owner in sharing or owners.setdefault(words, entry.owner) == entry.owner):
                break
        spellings[entry] = words
        for word, said in *leading, (last, phones):
            lexicon[word] = tuple(dict.fromkeys([*lexicon.get(word, ()), said]))
    return spellings, lexicon


def predicates_with_slots(alignments: Sequence[Alignment]) -> set[Predicate]:
    return {alignment.candidate.predicate for alignment in alignments if alignment.morphemes}


def to_pattern(alignment: Alignment, spellings: Spellings) -> Pattern:
    parts: list[Part] = []
    for token in alignment.tokens:
        words = spellings[token.entry]
        if isinstance(token.entry.owner, str):
            parts.append(Morpheme(token.slots, json.loads(token.entry.owner), words))
        elif parts and isinstance(parts[-1], Carrier):
            parts[-1] = Carrier(parts[-1].words + words)
        else:
            parts.append(Carrier(words))
    predicate = alignment.candidate.predicate
    constants = tuple((slot, json.loads(referent)) for slot, referent in predicate.constants)
    return Pattern(predicate.intent, tuple(parts), constants, alignment.share)
