"""What one Wyoming client is answered."""

import time
from functools import cache
from importlib.metadata import version

from home_assistant_intents import get_languages
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioFormat, AudioStart, AudioStop
from wyoming.event import Event
from wyoming.info import AsrModel, AsrProgram, Attribution, Describe, Info
from wyoming.ping import Ping, Pong

from slu._apps.live.intake import SAMPLE_TYPES
from slu._apps.service.fallback import Fallback
from slu._apps.service.service import Service
from slu._apps.service.transcription import Transcription
from slu._audio.audio import LOWEST_RATE
from slu._errors import SluError

_HIGHEST_RATE = 192_000
_MOST_CHANNELS = 8


class Session:
    def __init__(self, service: Service, fallback: Fallback | None = None) -> None:
        self._service, self._fallback = service, fallback
        self._language: str | None = None
        self._utterance: Transcription | None = None

    async def answer(self, event: Event) -> Event | None:
        """The protocol asks that unknown events be ignored."""
        if Describe.is_type(event.type):
            return _description().event()
        if Ping.is_type(event.type):
            return Pong(text=event.data.get("text") if isinstance(event.data, dict) else None).event()
        if Transcribe.is_type(event.type):
            self._language = event.data.get("language") if isinstance(event.data, dict) else None
        elif AudioStart.is_type(event.type):
            self._utterance = None
        elif AudioChunk.is_type(event.type):
            await self._add(_format_of(event), event.payload or b"")
        elif AudioStop.is_type(event.type):
            text = await self._utterance.finish(self._fallback, self._language) if self._utterance else ""
            self._utterance = None
            return Transcript(text=text).event()
        return None

    async def _add(self, form: AudioFormat, pcm: bytes) -> None:
        limits = self._service.limits
        if self._utterance is None:
            self._utterance = Transcription(self._service, form)
            self._bytes_left = limits.utterance * form.rate * form.width * form.channels
            self._deadline = time.monotonic() + limits.transfer
        if form != self._utterance.format:
            raise SluError("the audio's format changed in the middle of an utterance")
        if time.monotonic() > self._deadline:
            raise SluError("the audio came too slowly")
        self._bytes_left -= len(pcm)
        if self._bytes_left < 0:
            raise SluError(f"the audio is longer than the limit of {limits.utterance:g} s")
        await self._utterance.add(pcm)


def _format_of(event: Event) -> AudioFormat:
    match event.data:
        case {"rate": int(rate), "width": int(width), "channels": int(channels)} if (
            LOWEST_RATE <= rate <= _HIGHEST_RATE and width in SAMPLE_TYPES and 1 <= channels <= _MOST_CHANNELS
        ):
            return AudioFormat(rate, width, int(channels))
    raise SluError(
        f"audio needs a rate from {LOWEST_RATE} to {_HIGHEST_RATE}, a width of 1, 2 or 4, "
        f"and up to {_MOST_CHANNELS} channels"
    )


@cache
def _description() -> Info:
    """It offers every language: the sentences are the user's own, and Home Assistant asks only once."""
    maker, release = Attribution(name="slu", url=""), version("slu")
    about = "Commands in your own words"
    model = AsrModel("slu", maker, True, about, release, languages=list(get_languages()))
    program = AsrProgram("slu", maker, True, about, release, models=[model])
    # Models learn from raw sound, and automatic gain raises the talk between commands (docs/figures.md).
    program.prefers_auto_gain_enabled = program.prefers_noise_reduction_enabled = False
    return Info(asr=[program])
