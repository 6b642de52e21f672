"""What the two matchers of speech share: forms are phones, and no two tokens are quite alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from typing import TypeVar

import numpy as np

from slu._learn.induction import kernels
from slu._learn.induction.alignment import Form, Window
from slu._learn.induction.matchers.base import Matcher, UnitString
from slu._learn.induction.routes import Link, Network
from slu._learn.induction.segmenter import segment
from slu._phones import PHONES
from slu._types import Floats

Item = TypeVar("Item")

_LONGEST_CARRIER = 14
"""A gap with more phones is cut at the segmenter's boundaries, since its parts recur more often."""
_PIECES_JUDGED = 400
_CARRIERS_PROPOSED = 120
_TOKENS_PROPOSING = 6
_TOKENS_JUDGED = 24
_MOST_EDITS = 6
_TOKEN = 1.0
"""A penalty for each entry, so that a long one beats two short ones."""
_VOWELS = frozenset(number for number, phone in enumerate(PHONES) if phone[0] in "AEIOU")
"""A carrier needs a vowel. A lone consonant is only the edge of the word beside it."""


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of the items, evenly spaced."""
    return [items[place * len(items) // most] for place in range(most)] if len(items) > most else list(items)


class SpokenMatcher(Matcher):
    phone_cost: float
    """What each phone of a form must earn in every token."""
    description_cost: float
    """What each phone of a form must earn over all its tokens together."""
    carrier_cost: float
    """What each phone of a new carrier must earn over all the gaps, as its description length."""
    misfit: float
    """The most that one token counts against a form."""

    def __init__(self, heard: Sequence[UnitString]) -> None:
        boundaries = segment([utterance.units for utterance in heard])
        self.heard = [
            replace(utterance, boundaries=frozenset(cuts))
            for utterance, cuts in zip(heard, boundaries, strict=True)
        ]

    def refine(
        self, form: Form, windows: Sequence[Window], others: Callable[[int], Sequence[Link]] | None = None
    ) -> Form:
        """Climb by edits to the form that most shortens the windows' description.

        To grow over a sound, or to keep it, a form must explain it better than an utterance's `others` do.
        """
        windows = spread(windows, _TOKENS_JUDGED)
        scores, bounds = self.stack(windows)
        if others:
            scores -= np.concatenate([self._earnings(others(each.utterance), each) for each in windows])[
                :, None
            ]
        moves = self.tuning.stay, self.tuning.skip
        cost = self.phone_cost + self.description_cost / len(windows)

        @cache
        def worth(form: Form) -> float:
            fits = kernels.spot(scores, bounds, self.spell(form), *moves)
            return float(np.maximum(fits, self.misfit).mean()) - cost * len(form)

        for _ in range(_MOST_EDITS):
            best = max((form, *self._edits(form, spread(windows, _TOKENS_PROPOSING))), key=worth)
            if best == form:
                break
            form = best
        return form

    def _earnings(self, links: Sequence[Link], window: Window) -> Floats:
        """[position]: what these entries alone would earn in the window."""
        earnings = np.zeros(self.heard[window.utterance].length, np.float32)
        weights = {link.entry: link.weight - self.phone_cost * len(link.entry.form) for link in links}
        network = Network(self, [Link(entry, weight - _TOKEN) for entry, weight in weights.items()])
        route = network.search(self.scores(window.utterance)) if links else None
        for entry, _, start, end in route.tokens if route else ():
            if start < window.end and end > window.start:
                fit = self.spot([entry.form], [Window(window.utterance, start, end)]).item()
                earnings[start:end] = max(fit + weights[entry], 0) / (end - start)
        return earnings[window.start : window.end]

    def locate(self, form: Form, window: Window) -> Window:
        """The form's best span in the window; all of it if the form does not fit."""
        scores = self.scores(window.utterance)[window.start : window.end]
        ending, starts = kernels.span_ends(scores, self.spell(form), self.tuning.stay, self.tuning.skip)
        if ending.max(initial=kernels.NEVER) < kernels.POSSIBLE:
            return window
        last = int(ending.argmax())
        return Window(window.utterance, window.start + int(starts[last]), window.start + last + 1)

    def _edits(self, form: Form, windows: Sequence[Window]) -> Iterator[Form]:
        """The form less a phone or an edge, and changed in one place towards how each token was heard."""
        for at in range(len(form) if len(form) > 1 else 0):
            yield from filter(None, (form[:at] + form[at + 1 :], form[:at], form[at:]))
        for window in windows:
            span = self.locate(form, window)
            before, heard = self.units(window._replace(end=span.start)), self.units(span)
            after = self.units(window._replace(start=span.end))
            yield heard or form
            yield from (before[at:] + form for at in range(len(before)))
            yield from (form + after[: at + 1] for at in range(len(after)))
            for _, start, end, first, last in SequenceMatcher(None, form, heard).get_opcodes():
                yield form[:start] + heard[first:last] + form[end:] or form

    def carriers(self, gaps: Sequence[Window], known: Sequence[Form]) -> list[Form]:
        """Keep adding the form that most improves the fit of the gaps' pieces, while it pays its cost."""
        pieces = spread([piece for gap in gaps for piece in self._pieces(gap)], _PIECES_JUDGED)
        if not pieces:
            return []
        forms = list(
            dict.fromkeys([*known, *(self.units(piece) for piece in spread(pieces, _CARRIERS_PROPOSED))])
        )
        forms = [form for form in forms if not _VOWELS.isdisjoint(form)]
        if not forms:
            return []
        lengths = np.array([len(form) for form in forms])
        fits = self.spot(forms, pieces) - self.phone_cost * lengths[:, None]
        chosen: list[int] = []
        covered = np.zeros(len(pieces), np.float32)
        while True:
            gains = np.maximum(fits - covered, 0).sum(1) - self.carrier_cost * (lengths + 2)
            best = int(gains.argmax())
            if gains[best] <= 0 and (chosen or len(pieces) < len(gaps) / 8):
                break
            chosen.append(best)
            covered = np.maximum(covered, fits[best])
        polished = []
        for row in chosen:
            own = [piece for piece, fit, top in zip(pieces, fits[row], covered, strict=True) if fit >= top]
            polished.append(self.refine(forms[row], own) if own else forms[row])
        return [form for form in dict.fromkeys(polished) if not _VOWELS.isdisjoint(form)]

    def _pieces(self, gap: Window) -> list[Window]:
        heard = self.heard[gap.utterance]
        inside = heard.between(gap.start, gap.end)
        if len(inside) <= _LONGEST_CARRIER:
            return [gap] if inside else []
        middle = (inside.start + inside.stop) / 2
        cut = min(inside[3:-2], key=lambda unit: (unit not in heard.boundaries, abs(unit - middle)))
        position = (heard.positions[cut - 1] + heard.positions[cut] + 1) // 2
        return self._pieces(gap._replace(end=position)) + self._pieces(gap._replace(start=position))
