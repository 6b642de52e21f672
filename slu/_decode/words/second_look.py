"""Further evidence about a text that Whisper would not have written of its own accord.

Whisper may only prefer another spelling or a commoner phrase, or it may have heard other words. Three
questions tell these apart. What would it write with no sound? What does it write once it has been shown the
text? And do the phones side with the text, or with Whisper's own?
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from slu._acoustics.base import Base
from slu._acoustics.scoring import Scorer, StateTable
from slu._decode.search import Search
from slu._decode.words.search import Hypothesis
from slu._decode.words.transcripts import free_text
from slu._decode.words.whisper import Encoded, Whisper
from slu._grammar.graph import Arc, Graph
from slu._grammar.names import tokenise
from slu._language.pronunciation import pronounce
from slu._language.spoken_forms import spoken_forms
from slu._types import Samples

_DOUBT, _HOPELESS = -0.5, -11.0  # Only a text whose worst gap lies between these is looked at again.
_MOST_SAYINGS = 3  # A number can be read aloud in several ways.


class Findings(NamedTuple):
    prior_leads: Sequence[float]
    """[token]: how much likelier it is than Whisper's own choice by the text alone. If it lost in spite of a
    lead, the sound spoke against it."""
    prompted: Sequence[float]
    """[token]: its log probability once Whisper has been shown the text."""
    phone_lead: float
    """How much better the phones fit this text than the one that Whisper writes freely."""
    free_cost: float
    """Minus the log probability of that free text."""


class SecondLook:
    """For the texts of one utterance."""

    def __init__(self, whisper: Whisper, base: Base | None, speech: Samples, encoded: Encoded) -> None:
        self._whisper, self._base, self._speech, self._encoded = whisper, base, speech, encoded
        self._free_text = cache(lambda language: free_text(whisper, encoded, [language]))

    def __call__(self, hypothesis: Hypothesis, may_win: bool) -> Findings:
        """If the text needs no second look, or is not worth one, its findings come from its gaps alone."""
        tokens, _, gaps, rivals, _ = zip(*hypothesis.choices, strict=True)
        leads, doubted = np.zeros(len(tokens)), np.array(gaps) < _DOUBT
        if not doubted.any() or min(gaps) < _HOPELESS or not may_win:
            own_cost = sum(each.gap - each.log_probability for each in hypothesis.choices)
            return Findings(leads.tolist(), (gaps * doubted).tolist(), 0.0, own_cost)
        language, count = hypothesis.language, int(np.flatnonzero(doubted)[-1]) + 1
        leads[:count] = self._whisper.prior_leads(language, tokens[:count], rivals[:count])
        free = self._free_text(language)
        return Findings(
            (leads * doubted).tolist(),
            self._whisper.prompted(self._encoded, language, tokens),
            self._phone_lead(self._whisper.text_of(tokens[:-1]), free.text, hypothesis.matcher.language),
            free.cost,
        )

    def _phone_lead(self, text: str, other: str, language: str) -> float:
        """By the base alone, because a recorded word would fit the user's voice better whatever was said."""
        if self._base is None or tokenise(text) == tokenise(other):
            return 0.0
        table = StateTable.of(())
        searches = [_searches(each, language, table) for each in (text, other)]
        scored = Scorer(self._base, table, ())(self._base.hear(self._speech))
        fits = [[path.score for search in own for path in search(scored, wide=True)] for own in searches]
        return max(fits[0]) - max(fits[1]) if all(fits) else 0.0


def _searches(text: str, language: str, table: StateTable) -> list[Search]:
    """One for each way of reading the text aloud."""
    sayings = (tokenise(" ".join(form)) for form in spoken_forms(text, language)[:_MOST_SAYINGS])
    return [
        Search(
            Graph(
                tuple(Arc(at, at + 1, word) for at, word in enumerate(words)), len(words) + 1, 0, len(words)
            ),
            {word: pronounce(word, language).phones for word in words},
            table,
        )
        for words in sayings
        if words
    ]
