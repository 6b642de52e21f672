"""Propose forms for the takes that a grammar cannot explain. The learning loop decides which of them stay.

A new value in a known construction is found by its place. All else goes through the thesis's Algorithm 3.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from slu._acoustics.scoring import ANY_WORD
from slu._decode.adapted import SearchGrammar
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.meanings import forms_of, restrict_to_meaning
from slu._grammar.merging import extend_slot, slots_of
from slu._grammar.rewriting import Weighted, in_order, one_of
from slu._grammar.tree import Grammar, Tagged, ValueTag, Word
from slu._language.codes import ENGLISH, base_language
from slu._learn.induced import with_words
from slu._learn.induction.alignment import Form, LexicalEntry, Referent, Window
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.dictionary_words import dictionary_words
from slu._learn.induction.estimation import dependable
from slu._learn.induction.learner import Learner
from slu._learn.induction.matchers.sound import SoundMatcher
from slu._learn.induction.patterns import Pattern, Wording, name_entries, predicates_with_slots, to_pattern
from slu._learn.induction.settings import LearnerSettings
from slu._learn.induction.shared_edges import without_shared_edges
from slu._learn.sound.alignment import AlignedWord
from slu._learn.sound.takes import Take
from slu._meaning import Meaning, Value, value_key
from slu._model.parts import ModelParts
from slu._phones import PHONE_INDEX

_SPOTTED = 0.75
"""What each phone of a known form must earn to count as said. It is under half of what it usually earns."""
_MOST_PRONUNCIATIONS = 4
_FEWEST_PHONES = 2  # in a new value

_Filling = tuple[str, str]
"""A slot and a `value_key`."""


class Proposal(NamedTuple):
    """How one take might be worded, with the pronunciations of those words."""

    pattern: Pattern
    lexicon: Lexicon


def induce(
    takes: Sequence[Take], settings: LearnerSettings, known: SearchGrammar | None
) -> dict[Take, Proposal]:
    """Segment, seed, and align bottom-up and top-down. A take that fits no candidate gets no proposal."""
    matcher, contexts = _matcher(takes), Contexts([take.example.meanings for take in takes])
    given = _given_forms(matcher, contexts, known) if known else {}
    learner = Learner(matcher, contexts, settings, {referent: list(own) for referent, own in given.items()})
    learner.run()
    alignments = [alignment for alignment in dependable(learner.alignments) if alignment.tokens]
    alignments = without_shared_edges(matcher, alignments, keep=given)
    tokens: defaultdict[LexicalEntry, list[Window]] = defaultdict(list)
    for alignment in alignments:
        for token in alignment.tokens:
            tokens[token.entry].append(Window(alignment.utterance, token.start, token.end))
    worded = {
        LexicalEntry(referent, form): words for referent, own in given.items() for form, words in own.items()
    }
    named = _named(matcher, {e: own for e, own in tokens.items() if e not in worded}, settings) | worded
    wordings = {entry: named[entry] for entry in sorted(tokens, key=lambda entry: -len(tokens[entry]))}
    spellings, lexicon = name_entries(
        wordings, known.lexicon if known else {}, predicates_with_slots(alignments)
    )
    return {
        takes[alignment.utterance]: Proposal(
            to_pattern(alignment, spellings),
            {word: lexicon[word] for token in alignment.tokens for word in spellings[token.entry]},
        )
        for alignment in alignments
    }


def with_new_values(
    parts: ModelParts,
    graph: Graph,
    takes: Sequence[Take],
    settings: LearnerSettings,
    align: Callable[[ModelParts], Mapping[Take, Sequence[AlignedWord]]],
) -> ModelParts:
    """The model with a form for each new value that stands in a known construction. One take is enough.

    `align` gives the words of the takes that a model explains. It is given one with a blank for each value.
    """
    offered = dict.fromkeys(meaning for take in takes for meaning in take.example.meanings)
    values = _new_values(parts.grammar, graph, [m for m in offered if not restrict_to_meaning(graph, m)])
    if not values:
        return parts
    blanks = {f"?{number}": filling for number, filling in enumerate(values)}
    grammar = _extended(parts.grammar, [(each, values[each], [blank]) for blank, each in blanks.items()])
    lexicon = {**parts.lexicon, **dict.fromkeys(blanks, (ANY_WORD,))}
    aligned, matcher = align(replace(parts, grammar=grammar, lexicon=lexicon)), _matcher(takes)
    found: defaultdict[_Filling, list[Window]] = defaultdict(list)
    for number, take in enumerate(takes):
        for word in aligned.get(take, ()):
            window = Window(
                number, *np.searchsorted(take.speech, [word.frames[0], word.frames[-1] + 1]).tolist()
            )
            if word.name in blanks and len(matcher.units(window)) >= _FEWEST_PHONES:
                found[blanks[word.name]].append(window)
    tokens = {filling: _entry(matcher, filling[1], windows) for filling, windows in found.items()}
    spellings, words = name_entries(_named(matcher, dict(tokens.values()), settings), parts.lexicon)
    learned = [(filling, values[filling], spellings[entry]) for filling, (entry, _) in tokens.items()]
    return replace(parts, grammar=_extended(parts.grammar, learned), lexicon=with_words(parts.lexicon, words))


def _matcher(takes: Sequence[Take]) -> SoundMatcher:
    return SoundMatcher([take.heard for take in takes], [take.frames.phones[take.speech] for take in takes])


def _named(
    matcher: SoundMatcher, tokens: Mapping[LexicalEntry, Sequence[Window]], settings: LearnerSettings
) -> dict[LexicalEntry, Wording | None]:
    is_english = base_language(settings.language) == ENGLISH
    return dictionary_words(matcher, tokens) if is_english else dict.fromkeys(tokens)


def _given_forms(
    matcher: SoundMatcher, contexts: Contexts, known: SearchGrammar
) -> dict[Referent, Mapping[Form, Wording]]:
    """The known forms that are heard here. Without one, a single take cannot show where its value is."""
    forms: defaultdict[Referent, dict[Form, Wording]] = defaultdict(dict)
    for (_, referent), wordings in forms_of(known.graph).items():
        for words in wordings if referent in contexts.utterances_of else ():
            forms[referent].update(_pronounced(words, known.lexicon))
    given: dict[Referent, Mapping[Form, Wording]] = {}
    for referent, utterances in contexts.utterances_of.items():
        own = forms[referent]
        windows = [Window(utterance, 0, matcher.heard[utterance].length) for utterance in utterances]
        if own and np.median((matcher.spot(list(own), windows).T / list(map(len, own))).max(1)) >= _SPOTTED:
            given[referent] = own
        elif len(utterances) == 1:
            given[referent] = {}
    return given


def _pronounced(words: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[Form, Wording]]:
    for choice in islice(product(*(lexicon[word] for word in words)), _MOST_PRONUNCIATIONS):
        form = tuple(PHONE_INDEX[phone] for phones in choice for phone in phones)
        yield form, list(zip(words, choice, strict=True))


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


def _entry(
    matcher: SoundMatcher, referent: str, windows: Sequence[Window]
) -> tuple[LexicalEntry, list[Window]]:
    """The form that fits all the windows, and its span in each window that is long enough for it."""
    heard = [matcher.units(window) for window in windows]
    form = matcher.refine(heard[int(matcher.spot(heard, windows).clip(0).sum(1).argmax())], windows)
    spans = (matcher.locate(form, window) for window in windows)
    return LexicalEntry(referent, form), [s for s in spans if s.end - s.start >= len(matcher.spell(form))]
