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
from slu._acoustics.pcm import levelled, speech_bounds
from slu._acoustics.states import FRAME_SAMPLES, PHONE_STATES
from slu._resources import resource_folder
from slu._types import SAMPLE_RATE, Floats, Samples, Seconds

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
class Hearing:
    """An utterance in 20 ms frames."""

    phones: Floats
    """[frame, phone state]: scaled log likelihoods, with each frame's best at 0."""
    embedding: Floats
    """[frame, dimension], in which the frames of a state scatter round its mean with unit variance."""
    powers: Floats
    """[frame]."""

    def __len__(self) -> int:
        return len(self.powers)

    def __getitem__(self, frames: slice | NDArray[Any]) -> "Hearing":
        return Hearing(self.phones[frames], self.embedding[frames], self.powers[frames])

    def __add__(self, other: "Hearing") -> "Hearing":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Hearing(*map(np.concatenate, pairs))


def base_arrays(encoder: Arrays) -> dict[str, NDArray[Any]]:
    """The encoder's arrays with the head that reads it; given none, the head that reads log mel spectra."""
    name = "head-whisper-tiny.npz" if encoder else "head-log-mel.npz"
    with np.load(resource_folder("acoustic_models") / name) as head:
        return {**encoder, **{HEAD + key: head[key] for key in head}}


def speech_of(samples: Samples) -> tuple[Samples, Seconds]:
    """The loud stretch of a clip, less any offset and long enough to hear, and where it starts."""
    samples = samples.clip(-_LOUDEST, _LOUDEST)
    centred = samples - samples.mean() if len(samples) else samples
    first, last = speech_bounds(centred)
    return np.pad(centred[first:last], (0, max(0, _SHORTEST - (last - first)))), first / SAMPLE_RATE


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

    def __reduce__(self) -> tuple[type["Base"], tuple[Arrays]]:
        """Only the stored arrays travel to a worker, since all else is derived from them."""
        return Base, (self.arrays,)

    def hear(self, samples: Samples) -> Hearing:
        frames = len(samples) // FRAME_SAMPLES
        features = self.encoder.features(levelled(samples))[:frames] if self.encoder else filterbank(samples)
        logits, embedding = run_network(self.head, features[None])
        phones = logits[0, :, :PHONE_STATES] - _PRIOR_WEIGHT * np.log(self.head["priors"])
        return Hearing(
            _SCALE * (phones - phones.max(1, keepdims=True)),
            np.hstack([embedding[0], features]) @ self.head["projection"] - self.head["centre"],
            samples[: frames * FRAME_SAMPLES].reshape(frames, -1).var(1),
        )
