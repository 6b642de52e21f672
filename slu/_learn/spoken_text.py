"""What a model learned from text needs in order to parse speech (thesis, section 5.4.7), and to refuse."""

from collections.abc import Sequence
from dataclasses import replace

from slu._grammar.names import tokenise
from slu._grammar.walking import grammar_words
from slu._language.harmless import articles, harmless_phrases
from slu._language.pronunciation import pronounce
from slu._language.trigram import write_trigram
from slu._language.wording import is_commentary
from slu._model.parts import ModelParts


def with_speech_support(parts: ModelParts, texts: Sequence[str], refusals: Sequence[str] = ()) -> ModelParts:
    """Pronounce each word that lacks an entry, add a trigram of the sentences, and store the refusals.

    `texts` are the typed commands, and `refusals` the sentences typed as no command. A refusal that `parts`
    already holds stays, unless it is now taught as a command.
    """
    commands = [words for words in map(tokenise, texts) if words]
    new_refusals = [words for words in map(tokenise, refusals) if words]
    taught = set(commands)
    kept = [words for words in map(tokenise, parts.refusals) if words and words not in taught]
    refused = list(dict.fromkeys([*kept, *new_refusals]))

    if commands:
        is_loose = parts.settings.loose_wording or is_commentary(parts.alignments)
        settings = replace(parts.settings, loose_wording=is_loose)
        parts = replace(parts, settings=settings, trigram=write_trigram([*commands, *new_refusals]))

    missing = grammar_words(parts.grammar).union(*commands, *refused) - parts.lexicon.keys()
    pronounced = {word: pronounce(word, parts.settings.language) for word in sorted(missing)}
    guessed = parts.stand_ins | {word for word, entry in pronounced.items() if entry.guessed}
    return replace(
        parts,
        lexicon={**parts.lexicon, **{word: entry.phones for word, entry in pronounced.items()}},
        summary=parts.summary | {"guessed_pronunciations": sorted(guessed)},
        refusals=tuple(map(" ".join, refused)),
        stand_ins=guessed,
    )


def with_harmless_sounds(parts: ModelParts, new_languages: Sequence[str] = ()) -> ModelParts:
    """Pronounce words such as "please", so that parsing need not. Articles would fit any stray syllable."""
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
