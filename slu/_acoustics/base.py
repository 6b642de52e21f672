"""Hearing that is trained once: a frozen encoder under a small head."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.encoder import Encoder
from slu._acoustics.encoder_weights import PREFIX as ENCODER
from slu._acoustics.filterbank import filterbank
from slu._acoustics.network import run_network
from slu._acoustics.pcm import levelled, speech_stretches
from slu._acoustics.pitch import relative_pitch
from slu._acoustics.states import FRAME_SAMPLES, FRAME_STEP, PHONE_STATES
from slu._resources import resource_folder
from slu._types import SAMPLE_RATE, Floats, Samples

Arrays: TypeAlias = Mapping[str, NDArray[Any]]
HEAD = "head/"

_SHORTEST = SAMPLE_RATE // 10
_LOUDEST = 2.0**31
"""A damaged file of floats may hold samples whose squares overflow."""
_PRIOR_WEIGHT = 0.5
"""Dividing by all of a state's prior would favour the rare ones too much."""
_SCALE = 0.4
"""Neighbouring frames see much the same sound, so each counts for less than a grammar's weight."""


@dataclass(frozen=True)
class Frames:
    """An utterance as the base hears it, in frames of 20 ms."""

    phones: Floats
    """[frame, phone state]: scaled log likelihoods, with each frame's best at 0."""
    embedding: Floats
    """[frame, dimension]. In this space, a state's frames scatter around its mean with unit variance.

    The first dimensions tell English phones apart. The others hold what those miss, and the pitch. The base
    has no means for them, so they only count for words that were recorded.
    """
    powers: Floats
    """[frame]: the variance of its samples."""
    times: NDArray[np.float64]
    """[frame]: where it starts in the clip, in seconds. The times jump where a long pause was cut short."""

    def __len__(self) -> int:
        return len(self.powers)

    def __getitem__(self, frames: slice | NDArray[Any]) -> "Frames":
        return Frames(*(array[frames] for array in vars(self).values()))

    def __add__(self, other: "Frames") -> "Frames":
        return Frames(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


def base_arrays(encoder: Arrays) -> dict[str, NDArray[Any]]:
    """The encoder's arrays with the head that reads it; given none, the head that reads log mel spectra."""
    with np.load(resource_folder("acoustic_models") / f"head-{_kind(bool(encoder))}.npz") as head:
        return {**encoder, **{HEAD + key: head[key] for key in head}}


def _kind(has_encoder: bool) -> str:
    return "whisper-tiny" if has_encoder else "log-mel"


def speech_of(samples: Samples) -> tuple[Samples, NDArray[np.float64]]:
    """A clip without the quiet around it and with its long pauses cut short, and the time of each frame.

    The encoder takes away the mean of what it is given, so long pauses would change how every word sounds.
    """
    samples = samples.clip(-_LOUDEST, _LOUDEST)
    centred = samples - samples.mean() if len(samples) else samples
    kept = np.concatenate([np.arange(first, last) for first, last in speech_stretches(centred)])
    missing = max(0, _SHORTEST - len(kept))
    places = np.append(kept, (kept[-1] + 1 if len(kept) else 0) + np.arange(missing))
    return np.pad(centred[kept], (0, missing)), places[: 1 - FRAME_SAMPLES : FRAME_SAMPLES] / SAMPLE_RATE


class Base:
    """Threads may share one."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: array for name, array in arrays.items() if name.startswith((HEAD, ENCODER))}
        self.head = {
            name.removeprefix(HEAD): array.astype(np.float32)
            for name, array in arrays.items()
            if name.startswith(HEAD)
        }
        self.encoder = Encoder(arrays) if any(name.startswith(ENCODER) for name in arrays) else None

    @property
    def kind(self) -> str:
        """What its head reads."""
        return _kind(self.encoder is not None)

    @property
    def dimensions(self) -> int:
        """The width of the embedding."""
        return len(self.head["centre"]) + ("pitch" in self.head)

    def __reduce__(self) -> tuple[type["Base"], tuple[Arrays]]:
        """Only the stored arrays travel to a worker, since all else is derived from them."""
        return Base, (self.arrays,)

    def hear(self, samples: Samples, times: NDArray[np.float64] | None = None) -> Frames:
        frames = len(samples) // FRAME_SAMPLES
        features = self.encoder.features(levelled(samples))[:frames] if self.encoder else filterbank(samples)
        logits, embedding = run_network(self.head, features[None])
        phones = logits[0, :, :PHONE_STATES] - _PRIOR_WEIGHT * np.log(self.head["priors"])
        embedding = np.hstack([embedding[0], features]) @ self.head["projection"] - self.head["centre"]
        if "pitch" in self.head:
            embedding = np.column_stack([embedding, self.head["pitch"] * relative_pitch(samples)])
        return Frames(
            _SCALE * (phones - phones.max(1, keepdims=True)),
            embedding,
            samples[: frames * FRAME_SAMPLES].reshape(frames, -1).var(1),
            np.arange(frames, dtype=np.float64) * FRAME_STEP if times is None else times,
        )
