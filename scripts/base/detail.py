"""Further dimensions of the embedding, for what recorded words have and English phones do not.

They are the directions that the phones' discriminants leave unexplained, and that change least when the same
speech comes from another voice, room or noise.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from slu._acoustics.augmentation import Augmenter
from slu._acoustics.encoder import Encoder
from slu._acoustics.network import run_network
from slu._acoustics.pcm import levelled
from slu._acoustics.states import FRAME_SAMPLES, PHONE_STATES, SPOKEN
from slu._types import Floats, Samples

_DIMENSIONS = 64
_SPREAD = 0.8
"""Their standard deviation, which is their weight against the phones' dimensions."""
_RIDGE = 0.5
_TALK_CLIPS = 32


def with_detail(head: Mapping[str, Floats], encoder: Encoder, clips: Sequence[Samples]) -> dict[str, Floats]:
    """The head with a wider projection. `clips` should be as short as commands."""
    rng, augmenter = np.random.default_rng(0), Augmenter(clips[:: -(-len(clips) // _TALK_CLIPS)], 0, 10)
    phonetic, narrow = head["means"].shape[2], head["narrow"].shape[1]
    projection, centre = head["projection"][:, :phonetic], head["centre"][:phonetic]

    def heard(sound: Samples) -> tuple[Floats, NDArray[np.bool_]]:
        features = encoder.features(levelled(sound))[: len(sound) // FRAME_SAMPLES]
        logits, embedding = run_network(head, features[None])
        return np.hstack([embedding[0], features]), SPOKEN[logits[0, :, :PHONE_STATES].argmax(1)]

    originals, copies = [], []
    for clip in clips:
        (frames, is_speech), (copy, _) = heard(clip), heard(augmenter.augment(clip, rng)[0])
        twins = np.rint(np.flatnonzero(is_speech) * len(copy) / len(frames)).astype(int)
        originals.append(frames[is_speech])
        copies.append(copy[twins.clip(max=len(copy) - 1)])
    frames = np.vstack(originals + copies)
    known = np.column_stack([frames @ projection - centre, np.ones(len(frames))])
    regression = np.linalg.lstsq(known, frames[:, narrow:])[0]
    residuals = frames[:, narrow:] - known @ regression
    noise = np.cov(np.subtract(*np.split(residuals, 2)).T) / 2
    noise += _RIDGE * np.trace(noise) / len(noise) * np.eye(len(noise))
    variances, directions = scipy.linalg.eigh(np.cov(residuals.T), noise)
    directions = (_SPREAD * directions[:, -_DIMENSIONS:] / np.sqrt(variances[-_DIMENSIONS:]))[:, ::-1]
    to_residuals = np.eye(frames.shape[1])[:, narrow:] - projection @ regression[:-1]
    return {
        **head,
        "projection": np.hstack([projection, to_residuals @ directions]),
        "centre": np.append(centre, (regression[-1] - centre @ regression[:-1]) @ directions),
    }
