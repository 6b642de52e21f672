"""Learn a new value from where it stands in a known construction. One recording is enough."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from slu._acoustics.scoring import ANY_WORD
from slu._grammar.graph import Graph
from slu._grammar.meanings import forms_of, restrict_to_meaning
from slu._grammar.merging import extend_slot, slots_of
from slu._grammar.rewriting import Weighted, in_order, one_of
from slu._grammar.tree import Grammar, Tagged, ValueTag, Word
from slu._learn.adaptation import Aligned
from slu._learn.induction.alignment import Entry, Window
from slu._learn.induction.dictionary_words import dictionary_words
from slu._learn.induction.export import name_entries
from slu._learn.induction.matchers.sound import SoundMatcher
from slu._learn.lesson import with_words
from slu._learn.recordings import Recording
from slu._learn.sound_lesson import matcher_of
from slu._meaning import Meaning, Value, value_key
from slu._model.parts import ModelParts

_Filling = tuple[str, str]
"""A slot and a `value_key`."""
_SHORTEST = 2
"""Phones."""


def with_new_values(
    parts: ModelParts,
    graph: Graph,
    recordings: Sequence[Recording],
    align: Callable[[ModelParts], Sequence[Aligned]],
    *,
    english: bool,
) -> ModelParts:
    """`align` aligns the recordings on a model's grammar. Here that has a blank for each new value."""
    offered = dict.fromkeys(meaning for recording in recordings for meaning in recording.example.meanings)
    values = _new_values(parts.grammar, graph, [m for m in offered if not restrict_to_meaning(graph, m)])
    if not values:
        return parts
    blanks = {f"?{number}": filling for number, filling in zip(count(), values)}
    grammar = _extended(
        parts.grammar, [(filling, values[filling], [blank]) for blank, filling in blanks.items()]
    )
    aligned = align(
        replace(parts, grammar=grammar, lexicon={**parts.lexicon, **dict.fromkeys(blanks, (ANY_WORD,))})
    )
    matcher = matcher_of(recordings)
    found: defaultdict[_Filling, list[Window]] = defaultdict(list)
    for number, each in enumerate(aligned):
        for move, start, end in each.path.words if each.path and each.is_said else ():
            window = Window(number, max(start, 0), end)
            if move.arc.word in blanks and len(matcher.units(window)) >= _SHORTEST:
                found[blanks[move.arc.word]].append(window)
    tokens = {filling: _entry(matcher, filling[1], windows) for filling, windows in found.items()}
    spans = dict(tokens.values())
    wordings = dictionary_words(matcher, spans) if english else dict.fromkeys(spans)
    spellings, words = name_entries(wordings, parts.lexicon)
    learned = [(filling, values[filling], spellings[entry]) for filling, (entry, _) in tokens.items()]
    return replace(parts, grammar=_extended(parts.grammar, learned), lexicon=with_words(parts.lexicon, words))


def _new_values(grammar: Grammar, graph: Graph, meanings: Sequence[Meaning]) -> dict[_Filling, Value]:
    slots, known = slots_of(grammar), forms_of(graph, 1) if meanings else {}
    return {
        (slot, value_key(value)): value
        for meaning in meanings
        for slot, value in meaning.slots.items()
        if slot in slots and (slot, value_key(value)) not in known
    }


def _extended(grammar: Grammar, forms: Sequence[tuple[_Filling, Value, Sequence[str]]]) -> Grammar:
    for slot in dict.fromkeys(slot for (slot, _), _, _ in forms):
        own: Weighted = [
            (Tagged(in_order(list(map(Word, words))), (ValueTag(value),)), 1.0)
            for filling, value, words in forms
            if filling[0] == slot
        ]
        grammar = extend_slot(grammar, slot, one_of(own))
    return grammar


def _entry(matcher: SoundMatcher, referent: str, windows: Sequence[Window]) -> tuple[Entry, list[Window]]:
    """The form that fits all the windows, and its span in each that can hold it."""
    heard = [matcher.units(window) for window in windows]
    form = matcher.refine(heard[int(matcher.spot(heard, windows).clip(0).sum(1).argmax())], windows)
    spans = (matcher.locate(form, window) for window in windows)
    return Entry(referent, form), [
        span for span in spans if span.end - span.start >= len(matcher.spell(form))
    ]
