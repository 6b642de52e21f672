"""What learning reports about itself."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.meanings import best_words, forms_of
from slu._grammar.paths import intents_of
from slu._language.homophones import sound_alike
from slu._meaning import Meaning, Value, value_key
from slu._model.decoders import Decoders
from slu._model.parts import ModelParts

ENOUGH_TOKENS = 5
"""Most errors involve a value or an intent that was heard less often than this."""
ENOUGH_TYPED = 2
_ALIKE = 0.8
_MOST_COMPARED = 300
_FORMS_COMPARED = 4


def summarise(parts: ModelParts, held_out: dict[str, Any] | None = None) -> dict[str, Any]:
    records, decoders = parts.alignments, Decoders(parts)
    forms = forms_of(decoders.graph, _FORMS_COMPARED)
    chosen = [record.meaning for record in records if record.meaning is not None]
    offered = [meaning for record in records for meaning in record.example.meanings]
    intents = Counter(meaning.intent for meaning in chosen)
    tokens = Counter(value_key(value) for meaning in chosen for value in meaning.slots.values())
    homes: dict[str, tuple[str, Value]] = {}
    for meaning in offered:
        for slot, value in meaning.slots.items():
            homes.setdefault(value_key(value), (slot, value))
    enough = ENOUGH_TYPED if all(record.example.text is not None for record in records) else ENOUGH_TOKENS
    if parts.templates:
        enough = 1  # A typed word needs no examples, so only those that could not be learned are named.
    return {
        "examples": len(records),
        "explained": len(chosen),
        "non_commands": sum(not record.example.meanings for record in records),
        "intents": dict(intents) | dict.fromkeys(sorted(intents_of(decoders.graph) - intents.keys()), 0),
        "slots": list(
            dict.fromkeys([*(slot for meaning in chosen for slot in meaning.slots), *decoders.slots])
        ),
        "values": len({*tokens, *(key for _, key in forms)}),
        "scarce_intents": [
            {"intent": intent, "count": intents[intent]}
            for intent in dict.fromkeys(meaning.intent for meaning in offered)
            if intents[intent] < min(enough, 3)
        ],
        "scarce_values": [
            {"slot": slot, "value": value, "count": tokens[key]}
            for key, (slot, value) in homes.items()
            if tokens[key] < enough
        ],
        "unexplained": [
            record.example.source or f"example {number}"
            for number, record in enumerate(records, 1)
            if record.example.meanings and record.meaning is None
        ],
        "problems": [
            {"source": record.example.source or f"example {number}", "problem": record.problem}
            for number, record in enumerate(records, 1)
            if record.problem
        ],
        "sound_alike": _sound_alike(parts, decoders.graph, forms),
        "guessed_pronunciations": sorted(parts.stand_ins),
        "held_out": held_out,
    }


def _sound_alike(
    parts: ModelParts, graph: Graph, forms: Mapping[tuple[str, str], Sequence[Sequence[str]]]
) -> list[list[str]]:
    """Pairs of values of one slot, and of commands without slots, that a listener could confuse."""
    rivals: defaultdict[str | None, dict[str, Sequence[Sequence[str]]]] = defaultdict(dict)
    for (slot, key), wordings in forms.items():
        rivals[slot][str(json.loads(key))] = wordings
    for intent in sorted(intents_of(graph))[:_MOST_COMPARED]:
        if words := best_words(graph, Meaning(intent)):
            rivals[None][intent] = [words]
    is_heard = any(record.example.text is None for record in parts.alignments)
    pairs: dict[tuple[str, str], None] = {}
    for group in rivals.values():
        pairs |= {
            pair: None
            for names in sound_alike(group, parts.lexicon)
            for pair in combinations(sorted(names), 2)
        }
        if is_heard and len(group) <= _MOST_COMPARED:
            pairs |= dict.fromkeys(_nearly_alike(group, parts.lexicon))
    return [list(pair) for pair in pairs]


def _nearly_alike(
    group: Mapping[str, Sequence[Sequence[str]]], lexicon: Lexicon
) -> Iterator[tuple[str, str]]:
    """Phones that were heard are not exact, so these need only nearly agree."""
    sounds = {
        name: [p for word in own[0] for p in lexicon.get(word, ((),))[0]] for name, own in group.items()
    }
    for first, second in combinations(sorted(sounds), 2):
        if sounds[first] and SequenceMatcher(None, sounds[first], sounds[second]).ratio() >= _ALIKE:
            yield first, second
