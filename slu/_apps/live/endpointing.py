"""How long a silence must be to end an utterance. It depends on what was said so far, and on the speaker."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from slu._apps.live.parse_options import once_per_model
from slu._audio.endpointer import PAUSE
from slu._decode.adapted import Outlook
from slu._errors import SluError
from slu._model.model import Model
from slu._model.parts import Acoustics
from slu._result import Result
from slu._types import Seconds

_USUAL_TAKES = 0.9
"""A speaker's usual pause is not exceeded in this share of their takes."""
_STRETCH, _MOST_ADDED = 3.0, 1.3
"""In use, a pause may be so many times as long as in the takes, or at most so many seconds longer."""
_LONGEST_USUAL: Seconds = 5.0
_THINKING: Seconds = 1.5  # the further wait for a sentence that is not finished
_FLUENT: Seconds = 0.25  # A speaker whose usual pause is shorter does not stop inside a word.

_TIE = 5.0  # Scores that are closer than this differ only by the grammar's weights.
_CLEAR_LEAD, _CLEAR_LEAD_IF_SLOW = 15.0, 150.0
"""The lead over every longer sentence that allows an answer at once. A slow speaker's phrase may be learned
as one word, and then even its own start can fit it much worse than a shorter command does."""
_SURE = 0.7  # A less confident command waits for the whole pause, in case more words explain it better.
_BROKEN_OFF = 25.0  # A whole sentence that trails an unfinished one by this much was not meant to end there.


@dataclass(frozen=True)
class Patience:
    pause: Seconds
    """The silence that ends an utterance which may be complete."""
    longest: Seconds
    """The silence that ends even an unfinished one."""
    clear_lead: float

    @classmethod
    def of(cls, model: Model, pause: Seconds | None) -> "Patience":
        """A `pause` that the user chose is never exceeded."""
        usual = _usual_pause(model)
        lead = _CLEAR_LEAD if usual < _FLUENT else _CLEAR_LEAD_IF_SLOW
        if pause is not None:
            return cls(pause, pause, lead)
        own = max(PAUSE, min(_STRETCH * usual, usual + _MOST_ADDED))
        return cls(own, own + _THINKING, lead)

    def wait_for(self, outlook: Outlook, results: Sequence[Result] | None) -> Seconds:
        """The silence that ends speech with this outlook. `results` is None if it has not been parsed yet."""
        if outlook.is_start and not may_be_whole(outlook):
            return self.longest
        if not (results and results[0].understood):
            return self.pause
        is_sure = results[0].meaning == outlook.meaning and (results[0].confidence or 0.0) >= _SURE
        cannot_go_on = may_be_whole(outlook) and outlook.lead_over_longer > self.clear_lead
        return 0.0 if len(results) == 1 and is_sure and cannot_go_on else self.pause


def may_be_whole(outlook: Outlook) -> bool:
    return outlook.lead > -_TIE


def unless_broken_off(outlook: Outlook, results: list[Result]) -> list[Result]:
    """A command is refused if the start of a longer sentence fits its sound far better."""
    if (
        outlook.is_start
        and outlook.lead < -_BROKEN_OFF
        and results[0].understood
        and results[0].meaning == outlook.meaning
    ):
        return [Result(start=results[0].start, end=results[-1].end, confidence=0.0)]
    return results


@once_per_model
def _usual_pause(model: Model) -> Seconds:
    """That of the slowest speaker who taught the model."""
    parts, pauses = model._parts, defaultdict(list)
    with suppress(SluError):  # A model listens even if its record of the examples is damaged.
        if isinstance(parts.acoustics, Acoustics) and parts.acoustics.statistics:
            for record in parts.alignments:
                if record.pause is not None and 0 <= record.pause <= _LONGEST_USUAL:
                    pauses[record.example.speaker].append(record.pause)
    return max((float(np.quantile(own, _USUAL_TAKES)) for own in pauses.values()), default=0.0)
