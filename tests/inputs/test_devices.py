"""Windows, as PortAudio's source describes it, behind an imitation of sounddevice."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from slu import SluError
from slu._apps.live.devices import find_device
from slu._apps.live.microphone import record

ARRAY = "Microphone Array (Realtek High Definition Audio)"
NAMES = [ARRAY[:31], ARRAY, ARRAY, "Headset Microphone (USB)"]


class CallbackOnlyStream:
    def __init__(self, *, samplerate, blocksize, callback, finished_callback, **_):
        self.samplerate, self.close = samplerate, finished_callback
        self._deliver, self._buffer = callback, np.zeros((blocksize, 1), np.int16)

    def start(self):
        for level in (1000, 2000):
            self._buffer[:] = level  # PortAudio uses its buffer again
            self._deliver(self._buffer, len(self._buffer), None, SimpleNamespace(input_overflow=False))


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    devices = [
        {"index": index, "name": name, "max_input_channels": 2, "default_samplerate": 44_100}
        for index, name in enumerate(NAMES)
    ]
    imitation = SimpleNamespace(
        query_devices=lambda: devices, default=SimpleNamespace(device=[0]), InputStream=CallbackOnlyStream
    )
    monkeypatch.setitem(sys.modules, "sounddevice", imitation)


def test_a_name_that_mme_cut_short_is_the_same_microphone():
    assert [find_device(name).number for name in ("realtek", "Definition", ARRAY)] == [0, 1, 1]
    with pytest.raises(SluError, match="several inputs match"):
        find_device("microphone")


def test_an_input_that_has_no_blocking_read_is_heard():
    blocks = record(find_device(1))
    assert [next(blocks)[0] * 32768 for _ in range(2)] == [1000, 2000]
    blocks.close()
