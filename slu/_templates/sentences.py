"""Choosing the written sentence that Home Assistant gets for a spoken command."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from slu._meaning import Meaning
from slu._templates.hassil_matching import HassilMatcher, Match
from slu._templates.library_file import read_stored
from slu._templates.resolving import resolve
from slu._templates.sentence_writing import SentenceWriter, Wording, written

Matcher: TypeAlias = Callable[[str], Match | None]

_MOST_QUESTIONS = 8
"""The most sentences that a home is asked about for one command. The user is waiting meanwhile."""


def sentence_for(meaning: Meaning, templates: str | None, said: str = "", home: Matcher | None = None) -> str:
    """What was `said`, if the home understands that, or else another of the templates' sentences.

    `home` asks the running Home Assistant. Without it, what the import found out decides. A meaning that no
    template has is written as its intent's name, with the slots' values.
    """
    if templates is None:
        return _from_name(meaning)
    writer, matcher = _tools(templates)
    heard = writer.as_said(meaning, said) if said else []
    if home:
        for text in dict.fromkeys(wording.text for wording in heard):
            if (match := home(text)) and (match.is_custom or match.intent == meaning.intent):
                return text
    elif trusted := [wording for wording in heard if wording.template.accepted == "any"]:
        return trusted[0].text
    others = _other_sentences(writer, meaning, heard, every_wording=home is not None)
    harmless = []
    for text in islice(others, _MOST_QUESTIONS) if home else others:
        if (match := (home or matcher.match)(text)) is None:
            harmless.append(text)
        elif match.agrees_with(meaning):
            return text
    if home and others:
        # A sentence of ours that the home takes for another command must not be sent.
        return next(iter([*(wording.text for wording in heard), *harmless]), "")
    return others[0] if others else _from_name(meaning)


def rehearse(templates: str | None) -> None:
    """Read the templates now, because for a large home that is too slow to leave to the first command."""
    if templates is not None:
        _tools(templates)[1].match("ready")


def _other_sentences(
    writer: SentenceWriter, meaning: Meaning, heard: list[Wording], every_wording: bool
) -> list[str]:
    """The template that was said comes first. The fullest wordings come last, to settle an ambiguity."""
    spoken = [wording.template for wording in heard]
    shortest = sorted(
        writer.wordings(meaning),
        key=lambda each: (each.template.accepted == "none", each.template not in spoken),
    )
    known = [each for each in shortest if every_wording or each.template.accepted != "none"] or shortest
    fullest = writer.wordings(meaning, in_full=True)
    known += (each for each in fullest if every_wording or each.template.accepted == "any")
    return list(dict.fromkeys(wording.text for wording in known))


@lru_cache(maxsize=2)
def _tools(text: str) -> tuple[SentenceWriter, HassilMatcher]:
    templates = read_stored(text).templates
    return SentenceWriter(resolve(templates, recorded_slots=None)), HassilMatcher(templates)


def _from_name(meaning: Meaning) -> str:
    """A value goes where the name has `{slot}`, or else at the end, unless the name says it already."""
    name = sentence = re.sub(r"_(?![^{}]*\})", " ", meaning.intent)
    for slot, value in meaning.slots.items():
        text = "" if value is None else written(value)
        if f"{{{slot}}}" in meaning.intent:
            sentence = sentence.replace(f"{{{slot}}}", text)
        elif f" {text.casefold()} " not in f" {name.casefold()} ":
            sentence += f" {text}"
    return " ".join(sentence.split())
