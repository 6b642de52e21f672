"""Step 2 of Algorithm 3: find each referent of a candidate once, in any order (section 5.3.2)."""

import numpy as np

from slu._learn.induction.alignment import Candidate, Entry, Morphemes, Referent, Role, Token
from slu._learn.induction.kernels import NEVER, POSSIBLE, place_once, span_ends
from slu._learn.induction.matchers.base import Matcher
from slu._types import Floats, Ints

_PLACED_TOGETHER = 8
"""Placement is exact for this many referents. More go in groups, the clearest first, in linear time."""


class Spotter:
    """Where in one utterance each referent might be."""

    def __init__(self, matcher: Matcher, morphemes: Morphemes, utterance: int, scores: Floats) -> None:
        self._matcher, self._morphemes, self._utterance, self._scores = matcher, morphemes, utterance, scores
        self._found: dict[Referent, tuple[Floats, Ints, list[Entry]] | None] = {}

    def spans(self, referent: Referent) -> tuple[Floats, Ints, list[Entry]] | None:
        """By last position, the best span's score, start and entry. None if the referent is nowhere."""
        if referent not in self._found:
            self._found[referent] = self._search(referent)
        return self._found[referent]

    def _search(self, referent: Referent) -> tuple[Floats, Ints, list[Entry]] | None:
        matcher, weights = self._matcher, self._morphemes.get(referent, {})
        entries = [entry for entry in weights if matcher.may_hold(self._utterance, entry.form)]
        if not entries or not len(self._scores):
            return None
        moves = matcher.tuning.stay, matcher.tuning.skip
        found = [span_ends(self._scores, matcher.spell(entry.form), *moves) for entry in entries]
        ending = np.array(
            [scores + weights[entry] for entry, (scores, _) in zip(entries, found, strict=True)]
        )
        if ending.max() < POSSIBLE:
            return None
        best, positions = ending.argmax(0), np.arange(len(self._scores))
        starts = np.array([starts for _, starts in found])
        return ending[best, positions], starts[best, positions], [entries[row] for row in best.tolist()]

    def place(self, candidate: Candidate) -> tuple[float, tuple[Token, ...]] | None:
        """Equation 5.14: the best total score of the referents, and their tokens in spoken order."""
        spans: dict[Role, tuple[Floats, Ints, list[Entry]]] = {}
        for role in candidate.roles:
            found = self.spans(role.referent)
            if found is None:
                return None
            spans[role] = found
        roles = sorted(spans, key=lambda role: -spans[role][0].max())
        total = 0.0
        tokens: list[Token] = []
        for first in range(0, len(roles), _PLACED_TOGETHER):
            group = roles[first : first + _PLACED_TOGETHER]
            ending, starts = (
                np.array([spans[role][0] for role in group]),
                np.array([spans[role][1] for role in group]),
            )
            for token in tokens:
                ending[(starts < token.end) & (np.arange(ending.shape[1]) >= token.start)] = NEVER
            lasts = place_once(ending, starts).tolist()
            if lasts[0] < 0:
                return None
            for row, (role, last) in enumerate(zip(group, lasts, strict=True)):
                total += float(ending[row, last])
                tokens.append(Token(spans[role][2][last], role.slots, int(starts[row, last]), last + 1))
        return total, tuple(sorted(tokens, key=lambda token: token.start))
