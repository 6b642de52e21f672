"""Finding and opening input devices through PortAudio."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from types import ModuleType
from typing import Any

from slu._errors import SluError
from slu._types import SAMPLE_RATE, Seconds

BLOCK_SECONDS: Seconds = 0.05
_BUFFER_SECONDS: Seconds = 0.5  # Outlasts a decoder that holds the interpreter's lock.
_COMMON_RATES = (48_000, 44_100)
_MME_NAME_LENGTH = 31

LIST_ADVICE = "`slu listen --list-devices` shows the inputs, and --device chooses one"


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    channels: int
    rate: int
    is_default: bool


def portaudio() -> ModuleType:
    """The sounddevice module, which cannot be imported without its C library."""
    try:
        import sounddevice
    except OSError as error:
        raise SluError(
            "a microphone needs the PortAudio library: `sudo apt install libportaudio2` on Debian or Ubuntu, "
            "`sudo dnf install portaudio` on Fedora"
        ) from error
    except Exception as error:  # The import starts PortAudio, so its error class cannot be named yet.
        raise SluError(f"the sound system cannot be started: {error}") from error
    module: ModuleType = sounddevice
    return module


def input_devices() -> list[Device]:
    """Every device that can record. It is an error to have none."""
    sounddevice = portaudio()
    try:
        listed, default = sounddevice.query_devices(), sounddevice.default.device[0]
    except sounddevice.PortAudioError as error:
        raise SluError(f"the sound system cannot list its microphones: {error}") from error
    devices = [
        Device(
            number=found["index"],
            name=found["name"],
            channels=found["max_input_channels"],
            rate=round(found["default_samplerate"]),
            is_default=found["index"] == default,
        )
        for found in listed
        if found["max_input_channels"] > 0
    ]
    if not devices:
        raise SluError(
            "no microphone found: plug one in, and check that the system lets this terminal use it"
        )
    return devices


def find_device(wanted: str | int | None) -> Device:
    """The input with this number, name or part of a name; by default, the system's."""
    devices = input_devices()
    if wanted is None:
        return next((device for device in devices if device.is_default), devices[0])
    key = str(wanted).casefold()
    matches = [device for device in devices if key in (str(device.number), device.name.casefold())]
    if not matches and not key.isdecimal():
        matches = [device for device in devices if key in device.name.casefold()]
    # Windows lists one microphone once for each of its audio systems, and MME cuts its name short.
    if matches and all(_is_named(device, max((it.name for it in matches), key=len)) for device in matches):
        return matches[0]
    choices = ", ".join(f"{device.number} ({device.name})" for device in matches or devices)
    problem = "several inputs match" if matches else "no input matches"
    raise SluError(f"{problem} {wanted!r}; choose from {choices}")


def _is_named(device: Device, name: str) -> bool:
    return device.name.rstrip() in (name.rstrip(), name[:_MME_NAME_LENGTH].rstrip())


def start_stream(device: Device, on_block: Callable[..., None], on_end: Callable[[], None]) -> Any:
    """A running `sounddevice.InputStream`, in the first format that the device accepts.

    It calls back, since a blocking read gives zeros under DirectSound and is refused under WDM-KS.
    """
    sounddevice = portaudio()
    rates = dict.fromkeys((SAMPLE_RATE, device.rate, *_COMMON_RATES))
    channel_counts = dict.fromkeys((1, min(2, device.channels), device.channels))
    for rate, channels in product(rates, channel_counts):
        stream = None
        try:
            stream = sounddevice.InputStream(
                device=device.number,
                samplerate=rate,
                channels=channels,
                dtype="int16",
                blocksize=round(rate * BLOCK_SECONDS),
                latency=_BUFFER_SECONDS,
                callback=on_block,
                finished_callback=on_end,
            )
            stream.start()
        except sounddevice.PortAudioError as error:
            refusal = error.args[0]
            if stream is not None:
                stream.close()
        else:
            return stream
    raise SluError(f"{device.name}: cannot record ({refusal}); close any program that uses it. {LIST_ADVICE}")
