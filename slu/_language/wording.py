"""What a model knows of how its commands are worded, beyond its grammar."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from slu._alignment_record import AlignmentRecord
from slu._language.codes import ENGLISH

SKETCHING_LEARNERS = ("word-order", "bayes")
"""They learn words and their order, not whole sentences, so their grammars lack even some taught ones."""
_FEWEST_COMMENTS = 100
_AMBIGUOUS_SHARE = 0.5
_NEW_WORDINGS = 0.1
"""The Good-Turing chance that the next sentence is worded like none before, from which wording is loose."""


@dataclass(frozen=True)
class Wording:
    language: str = ENGLISH
    skip_words: tuple[str, ...] = ()
    """Phrases that its templates declare harmless."""
    refusals: tuple[str, ...] = ()
    """Sentences that were taught as no command."""
    loose: bool = False
    """Whether even a right sentence is expected to have words that the grammar lacks."""
    overlapping: bool = False
    """Whether its grammar gives some sentences two meanings on purpose, as templates do."""
    corrected: frozenset[str] = frozenset()
    """Sentences of the grammar that have their meaning only when whole."""


def is_commentary(records: Sequence[AlignmentRecord]) -> bool:
    """Whether the typed examples remark freely on events, so that untaught words are to be expected.

    Nobody vouched for what the words of an ambiguous example mean, and here they keep being new.
    """
    typed = [record for record in records if record.example.text is not None and record.meaning is not None]
    ambiguous = sum(len(record.example.meanings) > 1 for record in typed)
    if len(typed) < _FEWEST_COMMENTS or ambiguous < _AMBIGUOUS_SHARE * len(typed):
        return False
    wordings = Counter(tuple(span.slot or span.words for span in record.spans) for record in typed)
    return sum(count == 1 for count in wordings.values()) >= _NEW_WORDINGS * len(typed)
