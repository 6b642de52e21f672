"""Pronounce the words that may stand around a spoken command, so that parsing need not."""

from dataclasses import replace

from slu._grammar.lexicon import write_lexicon
from slu._grammar.names import tokenise
from slu._language.harmless import articles, harmless_phrases
from slu._language.pronunciation import pronounce
from slu._language.wording import Wording
from slu._model.parts import HARMLESS_FILE, ModelParts


def with_harmless_sounds(parts: ModelParts) -> ModelParts:
    """Entries that are there stay as they are. Articles are left out: they would fit any stray syllable."""
    wording, text = Wording.of(parts.settings, parts.attachments), parts.attachments.get(HARMLESS_FILE)
    usual = (
        set(harmless_phrases(wording.language)).difference(articles(wording.language)) if text is None else ()
    )
    present = set((text or "").split())
    lexicon = {
        "_".join(words): (
            tuple(phone for word in words for phone in pronounce(word, wording.language).phones[0]),
        )
        for words in map(tokenise, (*usual, *wording.skip_words))
        if words and "_".join(words) not in present
    }
    lines = [*(text or "").splitlines(), *write_lexicon(lexicon).splitlines(), ""]
    return replace(parts, attachments=parts.attachments | {HARMLESS_FILE: "\n".join(lines)})
