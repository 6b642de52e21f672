"""Pronounce the words that may stand around a spoken command, so that parsing need not."""

from collections.abc import Sequence
from dataclasses import replace

from slu._grammar.names import tokenise
from slu._language.harmless import articles, harmless_phrases
from slu._language.pronunciation import pronounce
from slu._model.parts import ModelParts


def with_harmless_sounds(parts: ModelParts, new_languages: Sequence[str] = ()) -> ModelParts:
    """Entries that are there stay as they are. Articles are left out: they would fit any stray syllable."""
    own, harmless = parts.settings.language, dict(parts.harmless or {})
    phrases = [
        (phrase, language)
        for language in [*([own] if parts.harmless is None else []), *new_languages]
        for phrase in sorted(set(harmless_phrases(language)).difference(articles(language)))
    ]
    for phrase, language in [*phrases, *((phrase, own) for phrase in parts.skip_words)]:
        if (words := tokenise(phrase)) and "_".join(words) not in harmless:
            phones = (phone for word in words for phone in pronounce(word, language).phones[0])
            harmless["_".join(words)] = (tuple(phones),)
    return replace(parts, harmless=harmless)
