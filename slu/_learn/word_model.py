"""Giving a model its word model, and measuring on the user's own takes how far to trust it."""

import logging
import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from slu._alignment_record import AlignmentRecord
from slu._audio.audio import AudioError, load_audio
from slu._decode.words.confidence import is_read_as
from slu._decode.words.conversion import fetch_word_model
from slu._grammar.wildcards import ANY_TEXT
from slu._model.decoders import Decoders
from slu._model.parts import ModelParts
from slu._progress import track

DEFAULT_WORD_MODEL = "whisper-base"
NO_WORD_MODEL = "none"
_MOST_TAKES = 24  # That one learning or update gives to the word model.

_log = logging.getLogger("slu")


def with_word_model(parts: ModelParts, name_or_folder: str | os.PathLike[str]) -> ModelParts:
    """In place of any that it had. What was measured of that one is forgotten."""
    name = os.fspath(name_or_folder)
    weights = None if name == NO_WORD_MODEL else fetch_word_model(name)
    settings = replace(parts.settings, word_model=name, readable_words=None, misread_words=None)
    return replace(parts, word_model=weights, settings=settings)


def with_measured_trust(parts: ModelParts) -> ModelParts:
    """Try the word model on takes of the recorded words that it has not been tried on, the newest first.

    A model whose words were all recorded never consults it, so nothing is measured for that.
    """
    if parts.word_model is None:
        if ANY_TEXT in parts.lexicon:
            _log.warning("free text is understood in speech only with a word model; give --word-model")
        return parts
    if not any(record.example.audio for record in parts.alignments):
        return parts  # There is no take to try, and building a large home's graph takes seconds.
    decoders = Decoders(parts)
    trust = decoders.trust
    if trust.is_needless(trust.words):
        return parts
    untried = set(trust.recorded - trust.readable - trust.misread)
    takes = []
    for record in reversed(parts.alignments) if untried else ():
        if record.example.audio is not None and record.meaning and untried & _words(record):
            takes.append(record)
            untried -= _words(record)
    votes = Counter[str]()
    for record in track(takes[:_MOST_TAKES], "Trying the word model", min(len(takes), _MOST_TAKES)):
        with suppress(AudioError):  # An update needs no earlier audio. Without it, the phone search decides.
            example = record.example
            heard = decoders.words.hear(load_audio(example.audio or "", example.start, example.end))
            votes.update(
                dict.fromkeys(
                    _words(record), 1 if record.meaning and is_read_as(heard or (), record.meaning) else -1
                )
            )
    readable = trust.readable | {word for word, vote in votes.items() if vote > 0}
    misread = trust.misread.union(votes) - readable
    settings = replace(
        parts.settings,
        readable_words=tuple(sorted(readable)) or None,
        misread_words=tuple(sorted(misread)) or None,
    )
    return replace(parts, settings=settings)


def _words(record: AlignmentRecord) -> set[str]:
    return {word for span in record.spans for word in span.words.split()}
