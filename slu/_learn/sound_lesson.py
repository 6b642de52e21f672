"""Induce morphemes and constructions from sound."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from slu._decode.adapted import Vocabulary
from slu._grammar.meanings import forms_of
from slu._learn.induction.alignment import Entry, Form, Referent, Window
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.dictionary_words import dictionary_words
from slu._learn.induction.estimation import dependable
from slu._learn.induction.export import Wording, frames_with_slots, name_entries
from slu._learn.induction.learner import Learner
from slu._learn.induction.matchers.sound import SoundMatcher
from slu._learn.induction.settings import LearnerSettings
from slu._learn.lesson import Lesson
from slu._learn.recordings import Recording
from slu._phones import PHONE_INDEX

_SPOTTED = 0.75
"""What each phone of a known form earns where it is really said: under half of the usual."""
_MOST_PRONUNCIATIONS = 4


def matcher_of(recordings: Sequence[Recording]) -> SoundMatcher:
    return SoundMatcher([each.heard for each in recordings], [each.hearing.phones for each in recordings])


def learn_sounds(
    recordings: Sequence[Recording], settings: LearnerSettings, known: Vocabulary | None, *, english: bool
) -> Lesson:
    matcher, examples = matcher_of(recordings), [recording.example for recording in recordings]
    contexts = Contexts([example.meanings for example in examples])
    given = _given_forms(matcher, contexts, known) if known else {}
    learner = Learner(matcher, contexts, settings, {referent: list(own) for referent, own in given.items()})
    learner.run()
    alignments = [replace(a, trusted=True) for a in dependable(learner.alignments) if a.tokens]
    tokens: defaultdict[Entry, list[Window]] = defaultdict(list)
    for alignment in alignments:
        for token in alignment.tokens:
            tokens[token.entry].append(Window(alignment.utterance, token.start, token.end))
    worded = {Entry(referent, form): words for referent, own in given.items() for form, words in own.items()}
    unworded = {entry: own for entry, own in tokens.items() if entry not in worded}
    named = {**(dictionary_words(matcher, unworded) if english else {}), **worded}
    wordings = {entry: named.get(entry) for entry in sorted(tokens, key=lambda entry: -len(tokens[entry]))}
    spellings, lexicon = name_entries(wordings, known.lexicon if known else {}, frames_with_slots(alignments))
    return Lesson(examples, alignments, spellings, lexicon, lambda _, token: (token.start, token.end))


def _given_forms(
    matcher: SoundMatcher, contexts: Contexts, known: Vocabulary
) -> dict[Referent, Mapping[Form, Wording]]:
    """The known forms that are heard here. Failing those, a single clip cannot show where its value is."""
    forms: defaultdict[Referent, dict[Form, Wording]] = defaultdict(dict)
    for (_, referent), wordings in forms_of(known.graph).items():
        for words in wordings if referent in contexts.utterances_of else ():
            forms[referent].update(_pronounced(words, known))
    given: dict[Referent, Mapping[Form, Wording]] = {}
    for referent, utterances in contexts.utterances_of.items():
        own = forms[referent]
        windows = [Window(utterance, 0, matcher.heard[utterance].length) for utterance in utterances]
        if own and np.median((matcher.spot(list(own), windows).T / list(map(len, own))).max(1)) >= _SPOTTED:
            given[referent] = own
        elif len(utterances) == 1:
            given[referent] = {}
    return given


def _pronounced(words: Sequence[str], known: Vocabulary) -> Iterator[tuple[Form, Wording]]:
    for choice in islice(product(*(known.lexicon[word] for word in words)), _MOST_PRONUNCIATIONS):
        form = tuple(PHONE_INDEX[phone] for phones in choice for phone in phones)
        yield form, list(zip(words, choice, strict=True))
