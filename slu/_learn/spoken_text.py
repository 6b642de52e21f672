"""What a model learned from text needs in order to parse speech (thesis, section 5.4.7), and to refuse."""

from collections.abc import Sequence
from dataclasses import replace

from slu._grammar.names import tokenise
from slu._grammar.walking import grammar_words
from slu._language.pronunciation import pronounce
from slu._language.trigram import TRIGRAM_FILE, write_trigram
from slu._language.wording import LOOSE_SETTING, REFUSALS_FILE, Wording, is_commentary
from slu._model.parts import ModelParts


def with_speech_support(parts: ModelParts, texts: Sequence[str], refusals: Sequence[str] = ()) -> ModelParts:
    """Pronounce each word that lacks an entry, add a trigram of the sentences, and store the refusals.

    `texts` are the typed commands, and `refusals` the sentences typed as no command. A refusal that `parts`
    already holds stays, unless it is now taught as a command.
    """
    wording = Wording.of(parts.settings, parts.attachments)
    commands = [words for words in map(tokenise, texts) if words]
    new_refusals = [words for words in map(tokenise, refusals) if words]
    taught = set(commands)
    kept = [words for words in map(tokenise, wording.refusals) if words and words not in taught]
    refused = list(dict.fromkeys([*kept, *new_refusals]))

    attachments = {name: text for name, text in parts.attachments.items() if name != REFUSALS_FILE}
    if refused:
        attachments[REFUSALS_FILE] = "".join(f"{' '.join(words)}\n" for words in refused)
    settings = dict(parts.settings)
    if commands:
        settings[LOOSE_SETTING] = wording.loose or is_commentary(parts.alignments)
        attachments[TRIGRAM_FILE] = write_trigram([*commands, *new_refusals])

    missing = grammar_words(parts.grammar).union(*commands, *refused) - parts.lexicon.keys()
    pronounced = {word: pronounce(word, wording.language) for word in sorted(missing)}
    guessed = parts.stand_ins | {word for word, entry in pronounced.items() if entry.guessed}
    return replace(
        parts,
        lexicon={**parts.lexicon, **{word: entry.phones for word, entry in pronounced.items()}},
        settings=settings,
        summary=parts.summary | {"guessed_pronunciations": sorted(guessed)},
        attachments=attachments,
        stand_ins=guessed,
    )
