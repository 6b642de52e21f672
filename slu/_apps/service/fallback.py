"""What a Wyoming client is told of speech that is no command, if it is not to be told nothing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeAlias
from urllib.parse import urlsplit

import numpy as np
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.error import Error

from slu._apps.live.parse_options import ParseOptions
from slu._apps.service.service import Service
from slu._errors import SluError
from slu._types import SAMPLE_RATE, Samples

Fallback: TypeAlias = Callable[[Samples, str | None], Awaitable[str]]
"""From an utterance, and the language that the client named, to its text."""

_FORMAT = SAMPLE_RATE, 2, 1
_CHUNK_BYTES = 32_000
_log = logging.getLogger("slu")


def fallback_of(written: str, service: Service, own_address: tuple[str, int]) -> Fallback:
    """`written` is the value of `--wyoming-fallback`."""
    if written == "transcript":
        service.holder.prepare_with(ParseOptions(transcript=True).rehearse)
        return partial(_guarded, service, partial(_own_transcript, service))
    try:
        url = urlsplit(written)
        host, port = url.hostname, url.port
    except ValueError:
        host = port = None
    if not (host and port and url.scheme == "tcp"):
        raise SluError(f"--wyoming-fallback takes transcript or tcp://HOST:PORT, not {written!r}")
    if port == own_address[1] and host in (own_address[0], "localhost", "127.0.0.1", "::1"):
        raise SluError(f"--wyoming-fallback names {written}, which is this service itself")
    return partial(_guarded, service, partial(_forwarded, host, port, service.limits.stream_idle))


async def _guarded(service: Service, transcribe: Fallback, samples: Samples, language: str | None) -> str:
    """The client obeys any text, so a transcript must not carry a command past that command's threshold."""
    model, text = service.holder.require(), await transcribe(samples, language)
    readings = await service.parsing(partial(model._decoders.read_text, text, 1))
    if model._thresholds.of(readings[0].meaning):
        _log.warning("%r was not passed on, because that command needs a higher confidence", text)
        return ""
    return text


async def _own_transcript(service: Service, samples: Samples, language: str | None) -> str:
    words = service.holder.require()._decoders.words
    return await service.parsing(partial(words.transcript, samples))


async def _forwarded(host: str, port: int, patience: float, samples: Samples, language: str | None) -> str:
    """If the other server fails, the client gets an empty text, as it would with no fallback."""
    pcm = (samples.clip(-1, 1) * np.iinfo(np.int16).max).astype("<i2").tobytes()
    chunks = (AudioChunk(*_FORMAT, pcm[at : at + _CHUNK_BYTES]) for at in range(0, len(pcm), _CHUNK_BYTES))
    try:
        async with asyncio.timeout(patience), AsyncTcpClient(host, port) as client:
            for part in Transcribe(language=language), AudioStart(*_FORMAT), *chunks, AudioStop():
                await client.write_event(part.event())
            while (event := await client.read_event()) and not Error.is_type(event.type):
                if Transcript.is_type(event.type):
                    return str(Transcript.from_event(event).text)
        cause = Error.from_event(event).text if event else "it closed the connection"
    except TimeoutError:
        cause = f"no answer came in {patience:g} s"
    except (OSError, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error) if isinstance(error, OSError) else "its answer is not a Wyoming event"
    _log.warning("the Wyoming fallback at %s:%d failed: %s", host, port, cause)
    return ""
