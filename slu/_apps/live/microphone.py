"""A microphone as a stream of samples."""

import logging
import queue
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

from slu._apps.live.devices import BLOCK_SECONDS, LIST_ADVICE, Device, portaudio, start_stream
from slu._apps.live.intake import Block, peak_level, to_stream
from slu._errors import SluError
from slu._types import SAMPLE_RATE, Samples, Seconds

MUTED_DB = -85.0
"""Under two steps of 16-bit audio: less than the hiss of any live input."""

_BACKLOG: Seconds = 60.0
_STALLED: Seconds = 5.0  # A Bluetooth headset can take a few seconds to deliver its first block.
_MUTED_FROM_THE_START: Seconds = 3.0
_MUTED_LATER: Seconds = 60.0  # Noise suppression also gives exact silence, between sentences.

_logger = logging.getLogger("slu")


def record(device: Device) -> Generator[Samples, None, None]:
    """Samples until the generator is closed. PortAudio keeps reading while the caller is busy."""
    reader = _Reader(device)
    try:
        yield from to_stream(reader.blocks(), reader.rate)
    finally:
        reader.stop()


def microphone(device: Device) -> Iterator[Samples]:
    """The same samples, with one warning if they hold no signal at all for long."""
    with closing(record(device)) as blocks:
        yield from _warning_if_muted(blocks, device)


def _warning_if_muted(blocks: Iterable[Samples], device: Device) -> Iterator[Samples]:
    patience: Seconds | None = _MUTED_FROM_THE_START
    for block in blocks:
        if patience is not None:
            patience = _MUTED_LATER if peak_level(block) > MUTED_DB else patience - len(block) / SAMPLE_RATE
            if patience <= 0:
                _logger.warning(muted_advice(device))
                patience = None
        yield block


def muted_advice(device: Device) -> str:
    return (
        f"{device.name} gives only silence: unmute it, and check that the system lets this terminal "
        f"use the microphone. {LIST_ADVICE}"
    )


class _Reader:
    """Queues what PortAudio's thread delivers."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._queue: queue.Queue[tuple[Any, bool] | None] = queue.Queue(round(_BACKLOG / BLOCK_SECONDS))
        self._stopping = threading.Event()
        self._stream = start_stream(device, self._on_block, self._on_end)
        self.rate: float = self._stream.samplerate

    def _on_block(self, block: Any, count: int, time: Any, status: Any) -> None:
        if self._stopping.is_set():
            raise portaudio().CallbackAbort
        self._queue.put((block.copy(), status.input_overflow))

    def _on_end(self) -> None:
        with suppress(queue.Full):
            self._queue.put_nowait(None)

    def blocks(self) -> Iterator[Block]:
        warned = False
        with suppress(queue.Empty):
            while (item := self._queue.get(timeout=_STALLED)) is not None:
                block, overflowed = item
                if overflowed and not warned:
                    _logger.warning("some sound was lost because the computer is too busy")
                    warned = True
                yield block
        raise SluError(
            f"{self._device.name} stopped sending sound: plug it in again and start over. {LIST_ADVICE}"
        )

    def stop(self) -> None:
        self._stopping.set()
        with suppress(queue.Empty):
            while True:
                self._queue.get_nowait()
        # Closing a device that has gone may never return.
        closer = threading.Thread(target=self._stream.close, daemon=True)
        closer.start()
        closer.join(timeout=1.0)
