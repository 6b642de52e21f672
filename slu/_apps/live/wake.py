"""A wake phrase: other commands count only for some seconds after it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from slu._apps.live.parse_options import ParseOptions, once_per_model
from slu._audio.endpointer import Utterance
from slu._decode.decoder import THRESHOLD
from slu._decode.spotting import Spotter
from slu._grammar.meanings import restrict_to_meaning
from slu._meaning import Meaning
from slu._model.model import Model
from slu._model.splitting import placed
from slu._result import Result
from slu._types import SAMPLE_RATE, Seconds

WAKE_SECONDS: Seconds = 8.0
WINDOW: Seconds = 3.0
STRIDE: Seconds = 1.0
"""Talk is searched in windows that overlap, so a phrase of up to their difference lies wholly inside one."""

_EDGE: Seconds = 0.1  # A phrase that reaches this near to the end of a window may go on beyond it.
_MARGIN: Seconds = 0.04
_PADDING: Seconds = 0.2
_LEAST_GAIN = 25.0  # The spotter's weaker finds are not worth parsing.
_TALK_GAIN, _GAIN_SCALE = 80.0, 20.0
"""Noise lowers the confidence of a phrase that was really said. But other talk hardly ever gives the spotter
more than this gain, so each further step of this size adds one to the log odds."""
_LEAST_CONFIDENCE = 0.005


@dataclass
class WakeGate:
    intent: str
    seconds: Seconds = WAKE_SECONDS
    open_until: Seconds = field(default=-math.inf, init=False)
    searched_until: Seconds = field(default=-math.inf, init=False)

    def admit(self, result: Result) -> Result:
        """The result, or one that says nothing of its meaning if it started too late."""
        assert result.start is not None and result.end is not None
        if result.intent == self.intent:
            self.open_until = result.end + self.seconds
        elif result.start > self.open_until:  # Nor may a partial command start a dialogue.
            return Result(start=result.start, end=result.end, confidence=result.confidence)
        return result

    def find(self, model: Model, talk: Utterance, options: ParseOptions) -> Result | None:
        """The result of the wake phrase, if the talk holds it. Talk that was searched before is skipped."""
        spotter = spotter_of(model, self.intent)
        while spotter and self.searched_until < talk.end:
            start = max(talk.start, self.searched_until + STRIDE - WINDOW)
            window = talk.between(start, start + WINDOW)
            self.searched_until = window.end
            spot = spotter(window.samples)
            if spot and spot.gain > _LEAST_GAIN and start + spot.end <= window.end - _EDGE:
                phrase = talk.between(start + spot.start - _MARGIN, start + spot.end + _MARGIN)
                if result := self._confirmed(model, phrase, spot.gain, options):
                    self.searched_until = phrase.end
                    return placed(result, phrase.start, phrase.end)
        return None

    def _confirmed(
        self, model: Model, phrase: Utterance, gain: float, options: ParseOptions
    ) -> Result | None:
        """The phrase is parsed as if it had been said alone, which is how it was taught."""
        alone = np.pad(phrase.samples - phrase.samples.mean(), round(_PADDING * SAMPLE_RATE))
        result = model.parse(
            alone, SAMPLE_RATE, **replace(options, intents=None, min_confidence=0).for_audio()
        )
        if result.intent != self.intent:
            return None
        chance = max(result.confidence or 0.0, _LEAST_CONFIDENCE)
        confidence = chance / (chance + (1 - chance) * math.exp(min(_TALK_GAIN - gain, 0) / _GAIN_SCALE))
        least = max(options.min_confidence or 0.0, THRESHOLD)
        return replace(result, confidence=round(confidence, 4)) if confidence >= least else None


@once_per_model
def spotter_of(model: Model, intent: str) -> Spotter | None:
    """None if the intent needs slots. It is then heard only between pauses."""
    phrase = restrict_to_meaning(model._decoders.vocabulary.graph, Meaning(intent))
    return model._decoders.phone_search.spotter(phrase) if phrase else None
