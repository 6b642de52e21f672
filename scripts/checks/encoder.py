"""Compare slu's NumPy encoder with Transformers' WhisperModel on a recording.

Needs `torch` and `transformers`, which slu does not install:

    python scripts check-encoder CLIP.flac [--encoder whisper-tiny] [--layers 2]
"""

import argparse
import importlib
from pathlib import Path

import numpy as np

from slu._acoustics.encoder import Encoder
from slu._acoustics.encoder_weights import fetch_encoder
from slu._audio.audio import load_audio
from slu._types import SAMPLE_RATE, Floats, Samples

WHOLE_INPUT = 30 * SAMPLE_RATE
"""The reference takes exactly this much, so the clip is repeated to fill it."""


def reference_states(name: str, samples: Samples, layers: int) -> Floats:
    """The output of layer `layers`, before the encoder's last layer norm."""
    torch, transformers = importlib.import_module("torch"), importlib.import_module("transformers")
    encoder = transformers.WhisperModel.from_pretrained(f"openai/{name}").encoder.eval()
    encoder.layers, encoder.layer_norm = encoder.layers[:layers], torch.nn.Identity()
    bands = transformers.WhisperFeatureExtractor()(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    with torch.no_grad():
        return np.asarray(encoder(bands.input_features).last_hidden_state[0].numpy())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clip", type=Path)
    parser.add_argument("--encoder", choices=["whisper-tiny", "whisper-base"], default="whisper-tiny")
    parser.add_argument("--layers", type=int, nargs="+", default=[2])
    arguments = parser.parse_args()
    samples = np.resize(load_audio(arguments.clip), WHOLE_INPUT)
    for layers in arguments.layers:
        ours = Encoder(fetch_encoder(arguments.encoder, layers)).hidden_states(samples)
        theirs = reference_states(arguments.encoder, samples, layers)
        cosines = (
            np.sum(ours * theirs, axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
        )
        print(
            f"{arguments.encoder}, {layers} layers: "
            f"relative error {np.linalg.norm(ours - theirs) / np.linalg.norm(theirs):.1e}, "
            f"lowest cosine of a frame {cosines.min():.6f}"
        )
