"""Take an intent, a value or a speaker out of a model."""

from collections.abc import Callable, Set
from dataclasses import replace

from slu._acoustics.statistics import WordSums
from slu._corpus.checks import check_meaning
from slu._errors import SluError
from slu._grammar.forgotten import Forgotten
from slu._grammar.merging import merge_grammars
from slu._grammar.pruning import without_intent, without_value
from slu._grammar.walking import grammar_words
from slu._learn.summary import summarise
from slu._meaning import Meaning, Value, value_key
from slu._model.parts import Acoustics, Format1Acoustics, ModelParts


def forget(
    parts: ModelParts, intent: str | None, value: tuple[str, Value] | None, speaker: str | None
) -> ModelParts:
    if intent is None and value is None and speaker is None:
        raise SluError("say what to forget: an intent, a value or a speaker")
    if parts.settings.learner != "alignment":
        raise SluError(
            "an online learner made this model, so it cannot forget; edit its grammar.jsgf instead"
        )
    words = grammar_words(parts.grammar)
    if isinstance(parts.acoustics, Acoustics) and (intent is not None or value is not None):
        parts = replace(parts, forgotten=_remembered(parts))
    if intent is not None:
        parts = replace(parts, grammar=without_intent(parts.grammar, intent))
        parts = _without_meanings(parts, lambda meaning: meaning.intent == intent)
    if value is not None:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise SluError(f"the value to forget must be a pair of a slot and its value, not {value!r}")
        check_meaning(Meaning("forget", {value[0]: value[1]}))
        slot, key = value[0], value_key(value[1])
        parts = replace(parts, grammar=without_value(parts.grammar, *value))
        parts = _without_meanings(
            parts, lambda each: slot in each.slots and value_key(each.slots[slot]) == key
        )
    if speaker is not None:
        parts = _without_speaker(parts, speaker)
    parts = _without_words(parts, words - grammar_words(parts.grammar))
    return replace(parts, summary=summarise(parts, None))


def _remembered(parts: ModelParts) -> Forgotten:
    """All that the model can say now, or could before it last forgot."""
    earlier = parts.forgotten
    grammar = merge_grammars(parts.grammar, earlier.grammar) if earlier else parts.grammar
    lexicon = {**(earlier.lexicon if earlier else {}), **parts.lexicon}
    return Forgotten(grammar, {word: lexicon[word] for word in sorted(grammar_words(grammar))})


def _without_meanings(parts: ModelParts, is_gone: Callable[[Meaning], bool]) -> ModelParts:
    """Drop the examples of these meanings too, so that an update does not learn them again."""
    kept = [
        replace(record, example=replace(record.example, meanings=meanings))
        for record in parts.alignments
        if not (record.meaning and is_gone(record.meaning))
        for meanings in [tuple(each for each in record.example.meanings if not is_gone(each))]
        if meanings or not record.example.meanings
    ]
    return replace(parts, alignments=kept)


def _without_sums(parts: ModelParts, is_gone: Callable[[WordSums], bool]) -> ModelParts:
    if not isinstance(parts.acoustics, Acoustics):
        return parts
    kept = [row for row in parts.acoustics.statistics if not is_gone(row)]
    return replace(parts, acoustics=replace(parts.acoustics, statistics=kept))


def _without_speaker(parts: ModelParts, speaker: str) -> ModelParts:
    """Drop the speaker's examples and statistics. The commands that they taught stay for others to use."""
    known = {record.example.speaker for record in parts.alignments} - {None}
    if speaker not in known:
        listed = ", ".join(sorted(map(repr, known))) or "none"
        raise SluError(f"there is no speaker {speaker!r}; the model's speakers are {listed}")
    if isinstance(parts.acoustics, Format1Acoustics):
        raise SluError(
            "this model is in format 1, whose network cannot forget a voice; learn it again without them"
        )
    kept = [record for record in parts.alignments if record.example.speaker != speaker]
    return _without_sums(replace(parts, alignments=kept), lambda row: row.speaker == speaker)


def _without_words(parts: ModelParts, gone: Set[str]) -> ModelParts:
    """Drop the pronunciations of words that are gone, unless a refusal or the trigram still has them."""
    gone -= {word for text in (*parts.refusals, parts.trigram or "") for word in text.split()}
    lexicon = {word: phones for word, phones in parts.lexicon.items() if word not in gone}
    rivals = parts.forgotten.lexicon.values() if parts.forgotten else ()
    sounds = {phones for pronunciations in (*lexicon.values(), *rivals) for phones in pronunciations}
    parts = replace(parts, lexicon=lexicon, stand_ins=parts.stand_ins - gone)
    return _without_sums(parts, lambda row: row.word.phones not in sounds)
