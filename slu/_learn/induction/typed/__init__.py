"""Algorithm 3 for typed sentences whose meaning is given, in time that grows in step with them.

Words are equal or not, so nothing is sampled or scored: n-grams are counted once a round, and each value
takes the words that go with it. The clearest go first, and what they take no longer counts for the others.
"""

from collections.abc import Sequence

from slu._learn.induction.alignment import Alignment
from slu._learn.induction.typed.associating import claim_by_association
from slu._learn.induction.typed.sentences import Corpus
from slu._learn.induction.typed.spelled import claim_by_spelling
from slu._learn.induction.typed.verdicts import alignments_of
from slu._meaning import Meaning


def align_typed(
    sentences: Sequence[Sequence[str]], contexts: Sequence[Sequence[Meaning]], language: str
) -> tuple[list[Alignment], list[str]]:
    """The alignments, and the words that their forms' numbers stand for."""
    corpus = Corpus(sentences, contexts)
    claim_by_spelling(corpus, language)
    claim_by_association(corpus)
    return alignments_of(corpus), corpus.vocabulary
