"""Pronouncing each word of a model with several languages by the rules of its own."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from slu._errors import SluError
from slu._grammar.walking import grammar_words
from slu._language.codes import base_language
from slu._language.pronunciation import pronounce
from slu._learn.spoken_text import with_harmless_sounds
from slu._model.parts import ModelParts
from slu._templates.applying import apply_templates
from slu._templates.library import Templates
from slu._templates.library_file import read_stored
from slu._types import Phones


def with_languages(parts: ModelParts, added: Templates) -> ModelParts:
    """Note the languages of the model's templates, and pronounce the words of theirs that are new."""
    own = base_language(parts.settings.language)
    if not parts.settings.other_languages and all(base_language(each) == own for each in added.languages):
        return parts
    library = read_stored(parts.templates).templates
    others = tuple(language for language in library.languages if base_language(language) != own)
    sounds: dict[str, dict[Phones, None]] = defaultdict(dict)
    guessed = set()
    for language in library.languages:
        for word in sorted(_words_in(library, language) - parts.lexicon.keys()):
            entry = pronounce(word, language)
            sounds[word] |= dict.fromkeys(entry.phones)
            guessed |= {word} if entry.guessed else set()
    new = [language for language in others if language not in parts.settings.languages]
    parts = replace(
        parts,
        settings=replace(parts.settings, other_languages=others or None),
        lexicon={**parts.lexicon, **{word: tuple(phones) for word, phones in sounds.items()}},
        stand_ins=parts.stand_ins | guessed,
    )
    return with_harmless_sounds(parts, new) if parts.acoustics else parts


def _words_in(library: Templates, language: str) -> set[str]:
    """Those of the sentences in this language, with the lists that they use."""
    sources = (
        each if library.language_of(each) == language else replace(each, blocks=())
        for each in library.sources
    )
    with suppress(SluError):  # The language has only lists.
        return set(
            grammar_words(apply_templates(None, replace(library, sources=tuple(sources)), quiet=True)[0])
        )
    return set()
