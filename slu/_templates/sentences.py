"""A meaning's written sentence, which Home Assistant understands as that meaning."""

import re
from functools import lru_cache

from slu._meaning import Meaning
from slu._templates.library_file import read_stored
from slu._templates.resolving import resolve
from slu._templates.sentence_reading import SentenceReader
from slu._templates.sentence_writing import SentenceWriter, written


def sentence_for(meaning: Meaning, templates: str | None) -> str:
    """From the model's templates, preferring a sentence that has no other meaning in them.

    Where none fits, it is the intent's name with the slots' values.
    """
    if templates is not None:
        writer, reader = _tools(templates)
        if sentences := writer.sentences(meaning):
            return (
                next(filter(reader.is_unambiguous, sentences), None)
                or next(filter(reader.is_unambiguous, writer.sentences(meaning, in_full=True)), None)
                or sentences[0]
            )
    return _from_name(meaning)


@lru_cache(maxsize=2)
def _tools(text: str) -> tuple[SentenceWriter, SentenceReader]:
    templates = read_stored(text).templates
    resolved = resolve(templates, recorded_slots=None)
    return SentenceWriter(resolved, templates.language or "en"), SentenceReader(resolved)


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
