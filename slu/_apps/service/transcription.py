"""One Wyoming utterance, which is parsed while Home Assistant is still waiting to see if it is over."""

from array import array
from functools import cached_property

import numpy as np
from wyoming.audio import AudioFormat

from slu._apps.live.intake import Intake
from slu._apps.live.listener import LONGEST_PAUSE, Event, Listener, results_of
from slu._apps.service.fallback import Fallback
from slu._apps.service.service import Heard, Service
from slu._audio.endpointer import STEP
from slu._model.model import Model
from slu._templates.sentences import rehearse
from slu._types import SAMPLE_RATE


class Transcription:
    """Home Assistant decides where the utterance ends, and takes only one sentence for it."""

    def __init__(self, service: Service, form: AudioFormat) -> None:
        self.format = form
        self._service, self._model = service, service.holder.require()
        self._intake = Intake(form.rate, form.width, form.channels)
        self._samples = array("f")
        self._fed = 0  # How many of the samples the listener has had.
        self._events: list[Event] = []

    async def add(self, pcm: bytes) -> None:
        piece = self.format.rate * self.format.width * self.format.channels // 2
        for start in range(0, len(pcm), piece):  # A large chunk must not hold up the other clients.
            self._samples.frombytes(self._intake.take(pcm[start : start + piece]).tobytes())
            if len(self._samples) // STEP > self._fed // STEP:
                await self._service.parsing(self._feed)

    async def finish(self, fallback: Fallback | None = None, language: str | None = None) -> str:
        self._samples.frombytes(self._intake.finish().tobytes())
        if not self._samples:
            return ""
        sentence = await self._service.parsing(self._transcribe)
        if fallback and sentence is None:
            return await fallback(np.array(self._samples, np.float32), language)
        return sentence or ""

    @cached_property
    def _listener(self) -> Listener:
        return Listener(self._model, self._service.holder.options, pause=LONGEST_PAUSE)

    def _feed(self) -> None:
        block, self._fed = np.array(self._samples[self._fed :], np.float32), len(self._samples)
        self._events += self._listener.feed(block)

    def _transcribe(self) -> str | None:
        """The sentence to send, or None if the speech was not understood."""
        self._feed()
        samples = np.array(self._samples, np.float32)
        results = list(results_of([*self._events, *self._listener.finish()]))
        if len(results) == 1:
            result = results[0]
        else:  # More was said after a command, which may have changed its sense.
            result = self._model.parse(samples, SAMPLE_RATE, **self._listener.options.for_audio())
        self._service.tell(Heard("wyoming", result, samples))
        meaning, templates = result.meaning, self._model._parts.templates
        return self._service.sentence_for(meaning, templates, result.text or "") if meaning else None


def rehearse_sentences(model: Model) -> None:
    rehearse(model._parts.templates)
