"""One Wyoming utterance, which is parsed while Home Assistant is still waiting to see if it is over."""

import asyncio
from array import array
from functools import partial

import numpy as np
from wyoming.audio import AudioFormat

from slu._apps.live.intake import Intake
from slu._apps.service.fallback import Fallback
from slu._apps.service.service import Heard, Service
from slu._audio.endpointer import Endpointer
from slu._model.model import Model
from slu._templates.sentences import rehearse
from slu._types import SAMPLE_RATE, Samples, Seconds

_HEAD_START: Seconds = 0.24  # Of silence. Home Assistant waits for 0.7 s, which leaves the rest for parsing.


class Transcription:
    """Everything up to the end of the last speech is one utterance: Home Assistant allows no second.

    Where that ends depends on the sound alone, so the transcript is the same however fast it came.
    """

    def __init__(self, service: Service, form: AudioFormat) -> None:
        self.format = form
        self._service, self._model = service, service.holder.require()
        self._intake = Intake(form.rate, form.width, form.channels)
        self._endpointer = Endpointer(pause=_HEAD_START)
        self._samples = array("f")
        self._speech_end = 0  # In samples.
        self._early: tuple[int, asyncio.Future[tuple[Heard, str]]] | None = None

    async def add(self, pcm: bytes) -> None:
        piece = self.format.rate * self.format.width * self.format.channels // 2
        for start in range(0, len(pcm), piece):
            self._hear(self._intake.take(pcm[start : start + piece]))
            await asyncio.sleep(0)  # A large chunk must not hold up the other clients.
        # One early parse at a time, so that a stream full of pauses takes no more than its share.
        is_free = self._early is None or (self._early[1].done() and self._early[0] != self._speech_end)
        if self._speech_end and is_free and not self._endpointer.hearing_speech:
            self.abandon()
            self._early = self._speech_end, asyncio.ensure_future(self._parse(self._speech_end))

    async def finish(self, fallback: Fallback | None = None, language: str | None = None) -> str:
        self._hear(self._intake.finish())
        # A whisper has no vowels for the endpointer to find, so then all of the sound is parsed.
        is_whole = any(self._endpointer.finish()) or not self._speech_end
        end = len(self._samples) if is_whole else self._speech_end
        if not end:
            return ""
        if self._early and self._early[0] == end:
            heard, sentence = await self._early[1]
        else:
            self.abandon()
            heard, sentence = await self._parse(end)
        await asyncio.to_thread(self._service.tell, heard)
        if fallback and not heard.result.understood:
            return await fallback(np.array(self._samples, np.float32), language)
        return sentence

    def abandon(self) -> None:
        if self._early and not self._early[1].cancel():
            self._early[1].exception()  # Or asyncio would report a failure that no longer matters.
        self._early = None

    def _hear(self, block: Samples) -> None:
        self._samples.frombytes(block.astype(np.float32).tobytes())
        for utterance in self._endpointer.feed(block):
            self._speech_end = round(utterance.end * SAMPLE_RATE)

    async def _parse(self, end: int) -> tuple[Heard, str]:
        return await self._service.parsing(partial(self._transcribe, np.array(self._samples[:end])))

    def _transcribe(self, samples: Samples) -> tuple[Heard, str]:
        result = self._model.parse(samples, SAMPLE_RATE, **self._service.holder.options.for_audio())
        meaning, templates = result.meaning, self._model._parts.templates
        sentence = self._service.sentence_for(meaning, templates, result.text or "") if meaning else ""
        return Heard("wyoming", result, samples), sentence


def rehearse_sentences(model: Model) -> None:
    rehearse(model._parts.templates)
