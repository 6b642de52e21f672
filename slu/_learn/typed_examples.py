"""Learn from typed examples."""

from collections.abc import Sequence

from slu._example import Example
from slu._grammar.names import tokenise
from slu._language.codes import ENGLISH
from slu._learn.induced import Induced
from slu._learn.induction.alignment import Alignment, LexicalEntry
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.learner import Learner
from slu._learn.induction.matchers.words import WordMatcher
from slu._learn.induction.settings import LearnerSettings
from slu._learn.induction.typed import align_typed
from slu._learn.induction.typed.choosing import likeliest_meanings
from slu._learn.induction.word_patterns import whole_patterns

_MOST_SEARCHED = 4000
_MOST_SEEDED = 300
"""The thesis's learner reads ambiguous examples better, but is slow with more examples or values."""


def learn_words(examples: Sequence[Example], settings: LearnerSettings, language: str = ENGLISH) -> Induced:
    sentences = [tokenise(example.text or "") for example in examples]
    contexts = Contexts([example.meanings for example in examples])
    if contexts.ambiguous and len(examples) <= _MOST_SEARCHED and len(contexts.utterances_of) <= _MOST_SEEDED:
        matcher = WordMatcher(sentences)
        learner = Learner(matcher, contexts, settings)
        learner.run()
        alignments, vocabulary = whole_patterns(learner), matcher.vocabulary
    else:
        meanings = (
            likeliest_meanings(sentences, contexts.meanings) if contexts.ambiguous else contexts.meanings
        )
        alignments, vocabulary = align_typed(sentences, meanings, language)
    spellings = {entry: tuple(vocabulary[word] for word in entry.form) for entry in _entries(alignments)}
    return Induced(examples, alignments, spellings, {}, lambda _, token: (token.start, token.end))


def _entries(alignments: Sequence[Alignment]) -> list[LexicalEntry]:
    return list(dict.fromkeys(token.entry for alignment in alignments for token in alignment.tokens))
