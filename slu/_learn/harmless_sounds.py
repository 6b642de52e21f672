"""Pronounce the words that may stand around a spoken command, so that parsing need not."""

from dataclasses import replace

from slu._grammar.names import tokenise
from slu._language.harmless import articles, harmless_phrases
from slu._language.pronunciation import pronounce
from slu._model.parts import ModelParts


def with_harmless_sounds(parts: ModelParts) -> ModelParts:
    """Entries that are there stay as they are. Articles are left out: they would fit any stray syllable."""
    language, present = parts.settings.language, parts.harmless or {}
    usual = (
        sorted(set(harmless_phrases(language)).difference(articles(language)))
        if parts.harmless is None
        else ()
    )
    lexicon = {
        "_".join(words): (tuple(phone for word in words for phone in pronounce(word, language).phones[0]),)
        for words in map(tokenise, (*usual, *parts.skip_words))
        if words and "_".join(words) not in present
    }
    return replace(parts, harmless={**present, **lexicon})
