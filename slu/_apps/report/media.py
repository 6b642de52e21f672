"""Sound and spectrograms, as addresses that hold their own data."""

import base64
import io
from fractions import Fraction

import av
import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from slu._audio.mel import mel_filters
from slu._types import SAMPLE_RATE, Samples

_PEAK = 0.8  # Every excerpt plays equally loud.
_FADE = SAMPLE_RATE // 100  # A cut in running speech would click.
_WINDOW = np.hanning(320)
_HOP = 80
_FFT_SIZE = 512
_BANDS = 96
_RANGE_DB = 60.0
_WIDEST = 900
_COARSENESS = "3"  # Of the JPEG, from 2 to 31.
_COLOURS = np.array([(16, 19, 38), (52, 42, 120), (150, 58, 140), (240, 120, 90), (255, 236, 170)])


def sound_address(samples: Samples) -> str:
    """MP3, which is small and which every browser plays."""
    steps = np.arange(len(samples))
    faded = (samples - samples.mean()) * np.minimum(1, np.minimum(steps, steps[::-1]) / _FADE)
    file = io.BytesIO()
    soundfile.write(file, faded * (_PEAK / max(np.abs(faded).max(), 1e-4)), SAMPLE_RATE, format="MP3")
    return _address("audio/mpeg", file.getvalue())


def spectrogram_address(samples: Samples) -> str:
    """Mel bands from 0 at the bottom to 8 kHz at the top."""
    # Differencing lifts the high bands, where speech is weak.
    emphasised = np.pad(np.diff(samples), len(_WINDOW) // 2 + 1)
    frames = sliding_window_view(emphasised, len(_WINDOW))[::_HOP]
    power = mel_filters(_BANDS, _FFT_SIZE) @ np.abs(np.fft.rfft(frames * _WINDOW, _FFT_SIZE)).T ** 2
    decibels = 10 * np.log10(power[::-1] + 1e-12)
    shade = 1 + (decibels - max(decibels.max(), -60)) / _RANGE_DB
    stops = np.linspace(0, 1, len(_COLOURS))
    pixels = np.stack([np.interp(shade, stops, channel) for channel in _COLOURS.T], axis=-1)
    image = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), format="rgb24")
    jpeg = av.CodecContext.create("mjpeg", "w")
    jpeg.width, jpeg.height, jpeg.pix_fmt = min(image.width, _WIDEST), image.height, "yuvj420p"
    jpeg.time_base = Fraction(1)
    jpeg.options = {"qmin": _COARSENESS, "qmax": _COARSENESS}
    return _address("image/jpeg", b"".join(map(bytes, [*jpeg.encode(image), *jpeg.encode(None)])))


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
