"""Words match by equality (section 5.4.2)."""

import json
from collections import Counter
from collections.abc import Sequence

import numpy as np

from slu._grammar.names import tokenise
from slu._learn.induction.alignment import Form, Referent, Window
from slu._learn.induction.kernels import NEVER
from slu._learn.induction.matchers.base import Matcher, Tuning, UnitString
from slu._types import Floats, Ints

_EXPLAINED = 2.0
"""The bonus for each word explained: a word that no entry covers is rarer than its frequency says."""
_EDGE = -1
"""Stands between windows, and equals no word."""


class WordMatcher(Matcher):
    """A word scores its surprise, so that explaining a rare word counts for more."""

    tuning = Tuning(
        stay=NEVER,
        skip=NEVER,
        seed_lengths=range(1, 6),
        sample=800,
        length_preference=0.0,
        reach=0,
        lexical_rounds=1,
        regret_limit=np.inf,
    )

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        counts = Counter(word for sentence in sentences for word in sentence)
        self.vocabulary = list(counts)
        self._numbers = {word: number for number, word in enumerate(counts)}
        self._counts = np.array(list(counts.values()), np.float32)
        self._surprise = _EXPLAINED - np.log(self._counts / self._counts.sum())
        self.heard = [
            UnitString(
                tuple(self._numbers[word] for word in sentence), tuple(range(len(sentence))), len(sentence)
            )
            for sentence in sentences
        ]
        self._word_sets = [frozenset(heard.units) for heard in self.heard]
        self._spelled: dict[Form, Ints] = {}

    def spell(self, form: Form) -> Ints:
        if form not in self._spelled:
            self._spelled[form] = np.array(form, np.int32)
        return self._spelled[form]

    def units(self, window: Window) -> Form:
        return self.heard[window.utterance].units[window.start : window.end]

    def scores(self, utterance: int) -> Floats:
        units = self.spell(self.heard[utterance].units)
        scores = np.full((len(units), len(self.vocabulary)), NEVER, np.float32)
        scores[np.arange(len(units)), units] = self._surprise[units]
        return scores

    def spot(self, forms: Sequence[Form], windows: Sequence[Window]) -> Floats:
        found = np.full((len(forms), len(windows)), NEVER, np.float32)
        pieces = [self.heard[utterance].units[start:end] for utterance, start, end in windows]
        lengths = np.array([len(piece) + 1 for piece in pieces], np.int32)
        words = np.array([word for piece in pieces for word in (*piece, _EDGE)], np.int32)
        columns = np.repeat(np.arange(len(windows)), lengths)
        for row, form in enumerate(forms):
            places = np.flatnonzero(words == form[0])
            for word in form[1:]:
                places = places[words[places + 1] == word] + 1
            found[row, columns[places]] = 1.0
        return found

    def may_hold(self, utterance: int, form: Form) -> bool:
        return self._word_sets[utterance].issuperset(form)

    def possible_carriers(self, utterance: int) -> Sequence[Form]:
        return [(word,) for word in dict.fromkeys(self.heard[utterance].units)]

    def plausibility(self, form: Form, referent: Referent, spotted: Floats, present: Floats) -> float:
        """Prefer the value's own spelling, then words that occur nowhere else, then more of them."""
        spelled = tuple(self.vocabulary[word] for word in form) == tokenise(str(json.loads(referent)))
        exclusive = float(((spotted > 0).sum() / self._counts[list(form)]).min())
        return 0.02 * spelled + 0.01 * exclusive + 0.0001 * len(form)

    def carriers(self, gaps: Sequence[Window], known: Sequence[Form]) -> list[Form]:
        return list(dict.fromkeys((word,) for gap in gaps for word in self.units(gap)))
