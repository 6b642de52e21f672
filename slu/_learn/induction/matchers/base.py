"""What Algorithm 3 needs of an utterance: to propose forms, and to score one against a span."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from slu._learn.induction import kernels
from slu._learn.induction.alignment import Alignment, Form, Morphemes, Referent, Token, Window
from slu._types import Floats, Ints

_WINDOWS_KEPT = 8192


@dataclass(frozen=True)
class UnitString:
    """An utterance as a string of words or first-pass phones."""

    units: Form
    positions: tuple[int, ...]
    """The middle of each unit, in the matcher's positions."""
    length: int
    """The number of positions."""
    boundaries: frozenset[int] = frozenset()
    """The units before which the segmenter cuts."""

    def between(self, start: int, end: int) -> range:
        return range(bisect_left(self.positions, start), bisect_left(self.positions, end))


@dataclass(frozen=True)
class Tuning:
    """A matcher's constants. Scores are log ratios on the scale of a grammar's weights."""

    stay: float
    skip: float
    seed_lengths: range
    sample: int
    """Utterances that a proposed form is judged on."""
    length_preference: float
    """Longer n-grams recur less by chance, so proposals rank by association times length to this power."""
    reach: int
    """How many positions a form may grow by in one round."""
    lexical_rounds: int
    """Rounds in which forms are selected again before there are carriers."""
    regret_limit: float
    """A candidate that falls further than this behind a free choice of entries was not what was said."""

    @property
    def exact(self) -> bool:
        """Whether a form is simply there or not, so that there is no misfit to regret."""
        return self.stay == self.skip == kernels.NEVER


class Matcher(ABC):
    tuning: Tuning
    heard: list[UnitString]

    @cached_property
    def ngrams(self) -> Callable[[Window], tuple[Form, ...]]:
        """The forms that a window proposes. Every referent asks, so they are kept."""

        def find(window: Window) -> tuple[Form, ...]:
            units, lengths = self.units(window), self.tuning.seed_lengths
            return tuple(
                units[at : at + length] for length in lengths for at in range(len(units) - length + 1)
            )

        return lru_cache(_WINDOWS_KEPT)(find)

    @abstractmethod
    def spell(self, form: Form) -> Ints:
        """The columns of `scores` that a form passes through."""

    @abstractmethod
    def scores(self, utterance: int) -> Floats:
        """[position, state], against the background."""

    @abstractmethod
    def carriers(self, gaps: Sequence[Window], known: Sequence[Form]) -> list[Form]:
        """Forms that cover what recurs in one predicate's gaps."""

    def adapt(self, alignments: Sequence[Alignment]) -> None:  # noqa: B027
        """Learn from the alignments how forms are misheard, if the matcher can."""

    def reselect(self, morphemes: Morphemes, alignments: Sequence[Alignment]) -> Morphemes | None:
        """Better forms for a top-down round, or None to have them selected as in the bottom-up step."""
        return None

    def may_hold(self, utterance: int, form: Form) -> bool:
        """False if it is cheap to tell that the form is not in the utterance."""
        return True

    def possible_carriers(self, utterance: int) -> Sequence[Form] | None:
        """The only forms worth trying as carriers in the utterance, if the matcher can list them."""
        return None

    def plausibility(self, form: Form, referent: Referent, spotted: Floats, present: Floats) -> float:
        """A small number that decides between forms with nearly the same association."""
        real = spotted > kernels.POSSIBLE
        if not real.any() or present[real].std() == 0 or spotted[real].std() == 0:
            return 0.001 * len(form)
        contrast = spotted[real & (present > 0)].mean() - spotted[real & (present == 0)].mean()
        return float(0.03 * contrast / spotted[real].std())

    def units(self, window: Window) -> Form:
        heard = self.heard[window.utterance]
        inside = heard.between(window.start, window.end)
        return heard.units[inside.start : inside.stop]

    def pattern(self, utterance: int, tokens: Sequence[Token]) -> tuple[Form, ...]:
        """What was heard before, between and after the morphemes among `tokens`."""
        edges = [
            0,
            *(edge for token in tokens if token.slots for edge in token[2:]),
            self.heard[utterance].length,
        ]
        return tuple(
            self.units(Window(utterance, *span)) for span in zip(edges[::2], edges[1::2], strict=True)
        )

    def stack(self, windows: Sequence[Window]) -> tuple[Floats, Ints]:
        """The windows' scores end to end, and where each begins."""
        scores = np.concatenate([self.scores(utterance)[start:end] for utterance, start, end in windows])
        return scores, np.cumsum([0, *(window.end - window.start for window in windows)], dtype=np.int32)

    def spot(self, forms: Sequence[Form], windows: Sequence[Window]) -> Floats:
        """[form, window]: the score of the form's best span in the window."""
        scores, bounds = self.stack(windows)
        moves = self.tuning.stay, self.tuning.skip
        return np.array([kernels.spot(scores, bounds, self.spell(form), *moves) for form in forms])
