"""A beam search through Whisper's tokens, in which every hypothesis begins a sentence of the grammar."""

import heapq
import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from slu._decode.words.matching import Matcher, Progress
from slu._decode.words.parsing import Parse, parses_of
from slu._decode.words.spelling import NUMERAL, key_of
from slu._decode.words.whisper import Encoded, Output, Whisper, log_softmax
from slu._types import Floats

_WORST_GAP = -12.0
"""A token is not tried if its log probability is this far under that of Whisper's own choice."""
_ALL_GAPS, _GAP_A_WORD = 13.0, 1.0
"""Nor is it if the gaps then add up to more than the first, and the second for each word so far."""
_AFTER_END_GAP = -6.0  # Where Whisper would rather stop, it can only make up what follows.
_FREE_GAP = -2.5  # Punctuation and free text are only what Whisper would write of its own accord.
_FREE_WIDTH = 2  # The most hypotheses inside one wildcard.
_CLOSED: frozenset[object] = frozenset()
_NARROW, _WIDE = (7.0, 5), (14.0, 12)  # The beam in nats, and the most hypotheses in it.
_MOST_TRIED = 2000
_UNCHECKED = 3  # So many of the likeliest tokens may start a numeral or a character that proves wrong later.


class Choice(NamedTuple):
    """One token of a hypothesis."""

    token: int
    log_probability: float
    gap: float
    """Its log probability less that of the likeliest token, so 0 if Whisper would have chosen it too."""
    rival: int
    """That likeliest token."""
    attention: Floats
    """[alignment head, frame]."""


@dataclass(frozen=True)
class Hypothesis:
    language: str
    """Whisper's code for it."""
    matcher: Matcher
    progress: Progress
    score: float
    """The log probability of its text."""
    choices: tuple[Choice, ...] = ()
    row: int = 0
    """Which row of the decoder's last output it continues."""
    parses: Sequence[Parse] = ()
    """Once it has ended."""


class WordSearch:
    """Threads may share one."""

    def __init__(self, whisper: Whisper, matchers: Mapping[str, Matcher]) -> None:
        """There is a matcher for each language, by Whisper's code for it."""
        self._whisper, self._matchers = whisper, matchers
        self._initial = cache(self._initial_of)

    def __call__(self, encoded: Encoded, wide: bool = False) -> list[Hypothesis]:
        """The finished hypotheses, the best first. A `wide` search keeps one whose first words fit badly."""
        whisper, (beam, width) = self._whisper, _WIDE if wide else _NARROW
        output, priors, _ = whisper.begin(encoded, list(self._matchers))
        live = [
            Hypothesis(code, self._matchers[code], self._matchers[code].begin(), prior, row=row)
            for row, (code, prior) in enumerate(priors.items())
        ]
        finished: list[Hypothesis] = []
        seen: dict[object, float] = {}
        for _ in range(whisper.most_tokens(encoded)):
            live = self._advanced(live, output, finished, seen, beam, width)
            if not live:
                break
            tokens, rows = [[each.choices[-1].token] for each in live], [each.row for each in live]
            output = whisper.step(encoded, tokens, output.cache[rows])
            live = [replace(each, row=row) for row, each in enumerate(live)]
        return sorted(finished, key=lambda each: each.parses[0].cost - each.score)

    def _advanced(
        self,
        live: Sequence[Hypothesis],
        output: Output,
        finished: list[Hypothesis],
        seen: dict[object, float],
        beam: float,
        width: int,
    ) -> list[Hypothesis]:
        """The best hypotheses that are one token longer. Those that end here are added to `finished`.

        `seen` has the best score of each text so far, so that case and spacing do not fill the beam.
        """
        floor = max((each.score - each.parses[0].cost for each in finished), default=-math.inf) - beam
        kept: dict[object, Hypothesis] = {}
        places = Counter[object]()
        ranked = heapq.merge(*(self._options(each, output) for each in live), key=lambda option: -option[0])
        for score, rank, parent, choice in ranked:
            if score < floor or places[_CLOSED] == width:
                break
            if choice.token == self._whisper.end:
                if parses := parses_of(parent.matcher, parent.progress):
                    finished.append(
                        replace(parent, score=score, choices=(*parent.choices, choice), parses=parses)
                    )
                    floor = max(floor, score - parses[0].cost - beam)
                continue
            progress = parent.matcher.extend(parent.progress, self._whisper.tokens[choice.token])
            if not progress.items or (rank >= _UNCHECKED and not _may_go_on(parent.matcher, progress)):
                continue
            if progress.wildcards and choice.gap < _FREE_GAP:
                continue
            key = _text_key(parent.matcher, progress)
            if key in kept:
                kept[key] = replace(kept[key], score=float(np.logaddexp(kept[key].score, score)))
            elif score > seen.get(key, -math.inf) and not (
                progress.wildcards and places[progress.wildcards] == _FREE_WIDTH
            ):
                places[progress.wildcards] += 1
                seen[key] = score
                kept[key] = replace(parent, progress=progress, score=score, choices=(*parent.choices, choice))
        # Free text and an unfinished number may lead nowhere, so they push nothing out of the beam.
        checked = (each for each in kept.values() if not (each.progress.waiting or each.progress.wildcards))
        best = max((each.score for each in checked), default=-math.inf)
        return [each for each in kept.values() if each.score > best - beam]

    def _options(self, parent: Hypothesis, output: Output) -> Iterator[tuple[float, int, Hypothesis, Choice]]:
        """The tokens whose first letter fits, the likeliest first, each after its score and its rank."""
        log_probabilities = log_softmax(output.logits[parent.row, : self._whisper.end + 1])
        rival = int(log_probabilities.argmax())
        top = float(log_probabilities[rival])
        gaps = log_probabilities - top
        gaps[self._whisper.suppressed] = -np.inf
        allowance = max(
            _GAP_A_WORD * sum(map(len, item.commands)) - item.cost for item in parent.progress.items
        )
        left = _ALL_GAPS + allowance + sum(each.gap for each in parent.choices)
        tokens = np.flatnonzero(
            gaps > max(_AFTER_END_GAP if rival == self._whisper.end else _WORST_GAP, -left)
        )
        tokens = tokens[np.argsort(-gaps[tokens])[:_MOST_TRIED]]
        letters = parent.matcher.next_letters(parent.progress)
        for rank, (token, gap) in enumerate(zip(tokens.tolist(), gaps[tokens].tolist(), strict=True)):
            initial = self._initial(token)
            if initial is None or (gap > _FREE_GAP if not initial else letters is None or initial in letters):
                choice = Choice(token, top + gap, gap, rival, output.attention[parent.row])
                yield parent.score + top + gap, rank, parent, choice

    def _initial_of(self, token: int) -> str | None:
        """The first letter of its key, or nothing for punctuation. None if only the matcher can tell."""
        if token == self._whisper.end:
            return None
        text = self._whisper.tokens[token].decode(errors="replace")
        first = _spoken(text)[:1]
        return first and (key_of(first)[:1] or None if first.isalpha() else None)


def _spoken(text: str) -> str:
    """Without spaces and punctuation."""
    return "".join(each for each in text if unicodedata.category(each)[0] in "LMNS" or each in "%&")


def _may_go_on(matcher: Matcher, progress: Progress) -> bool:
    """Whether what is waiting is a number that fits, or begins a letter that does."""
    if not progress.waiting:
        return True
    if progress.waiting[-1] < 0x80:
        return bool(matcher.extend(progress, b"\n").items)
    letters = matcher.next_letters(replace(progress, waiting=b""))
    return letters is None or any(letter.encode().startswith(progress.waiting) for letter in letters)


def _text_key(matcher: Matcher, progress: Progress) -> object:
    numerals = tuple(NUMERAL.findall(progress.text))
    return matcher, _spoken(progress.text).casefold(), numerals, progress.waiting, progress.text[-1].isalnum()
