"""Silero VAD (Silero Team, MIT licence), a small recurrent network that tells speech from noise, in NumPy."""

from functools import cache

import numpy as np
from safetensors.numpy import load_file

from slu._resources import resource_folder
from slu._types import Floats, Samples

HOP = 512
"""The samples in one frame: 32 ms."""
CONTEXT = 64
"""A frame is heard together with this many samples before it."""
BINS = 129

# Each frame has four windows of 256 samples. The last one runs past the end, where the sound is mirrored.
_MIRRORED = np.pad(np.arange(CONTEXT + HOP), (0, CONTEXT), "reflect")
_WINDOWS = _MIRRORED[128 * np.arange(4)[:, None] + np.arange(256)]
_STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}


class Silero:
    """The weights. Threads may share them, since each stream keeps its own state."""

    def __init__(self) -> None:
        weights = load_file(resource_folder("acoustic_models") / "silero-vad.safetensors")
        self._fourier = weights["stft_conv.weight"][:, 0].T.copy()
        self._convolutions = [
            (weights[f"{name}.weight"].T.reshape(-1, len(weights[f"{name}.bias"])), weights[f"{name}.bias"])
            for name in _STRIDES
        ]
        self._from_input, self._from_state = (weights[f"lstm_cell.weight_{side}h"].T.copy() for side in "ih")
        self._bias = weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]
        self._output, self._output_bias = weights["final_conv.weight"].ravel(), weights["final_conv.bias"][0]

    def new_state(self) -> Floats:
        """The LSTM's output and memory before it has heard anything."""
        return np.zeros((2, len(self._output)), np.float32)

    def spectra(self, frames: Samples) -> Floats:
        """Magnitudes as [frame, window, bin], from [frame, CONTEXT + HOP] samples."""
        parts = frames[:, _WINDOWS].reshape(-1, _WINDOWS.shape[1]) @ self._fourier
        magnitudes: Floats = np.hypot(parts[:, :BINS], parts[:, BINS:])
        return magnitudes.reshape(len(frames), -1, BINS)

    def probabilities(self, spectra: Floats, state: Floats) -> list[float]:
        """The chance of speech in each frame. `state` is changed in place."""
        hidden = spectra
        for (kernel, bias), stride in zip(self._convolutions, _STRIDES.values(), strict=True):
            frames, length, width = hidden.shape
            padded = np.zeros((frames, length + 2, width), np.float32)
            padded[:, 1:-1] = hidden
            spliced = np.concatenate([padded[:, at : at + length : stride] for at in range(3)], axis=2)
            hidden = np.maximum(spliced.reshape(-1, 3 * width) @ kernel + bias, 0).reshape(
                frames, -1, len(bias)
            )
        found = []
        for row in hidden[:, 0] @ self._from_input + self._bias:
            gates = (row + state[0] @ self._from_state).reshape(4, -1)
            entering, kept, _, leaving = _logistic(gates)
            state[1] = kept * state[1] + entering * np.tanh(gates[2])
            state[0] = leaving * np.tanh(state[1])
            found.append(float(_logistic(np.maximum(state[0], 0) @ self._output + self._output_bias)))
        return found


@cache
def silero() -> Silero:
    return Silero()


def _logistic(odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2), np.float32)
