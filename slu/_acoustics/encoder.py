"""Frozen features from the first layers of Whisper's encoder (Radford et al., 2022), in plain NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.encoder_weights import PREFIX, WINDOW
from slu._errors import SluError
from slu._types import Floats, Samples

FRAME = 320
"""Samples from one feature frame to the next: 20 ms."""
_HOP = FRAME // 2
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)
_PEAK = 0.5
"""Whisper's input depends on the level, so every utterance is brought to this one."""
_DYNAMIC_RANGE = 8.0
_EPSILON = 1e-5


@dataclass(frozen=True)
class _Affine:
    weights: Floats
    """[inputs, outputs]"""
    bias: Floats

    def __call__(self, frames: Floats) -> Floats:
        result: Floats = frames @ self.weights
        result += self.bias
        return result

    def after_scaling(self, gain: Floats, shift: Floats) -> "_Affine":
        """The same map with a layer norm's gain and shift folded in."""
        return _Affine(self.weights * gain[:, None], self.bias + shift @ self.weights)


@dataclass(frozen=True)
class _Layer:
    queries_keys_values: _Affine
    merge: _Affine
    expand: _Affine
    contract: _Affine


class Encoder:
    """Runs the arrays of `fetch_encoder`; other keys in `arrays` are ignored. Threads may share one."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        own = {
            key.removeprefix(PREFIX): arrays[key].astype(np.float32)
            for key in arrays
            if key.startswith(PREFIX)
        }
        try:
            self._filters = own["mel_filters"].T
            self.positions = own["embed_positions.weight"]
            self._heads = int(own["heads"])
            self._convolutions = [_convolution(own, name) for name in ("conv1", "conv2")]
            count = sum(key.endswith(".fc2.weight") for key in own)
            self._layers = [_layer(own, f"layers.{index}.", self._heads) for index in range(count)]
            self.width: int = self.positions.shape[1]
            self.hidden_states(np.zeros(FRAME, np.float32))
        except (KeyError, ValueError, IndexError, TypeError, ZeroDivisionError) as error:
            raise SluError(
                f"the encoder's weights are incomplete or do not fit together ({error!r})"
            ) from error

    def features(self, samples: Samples) -> Floats:
        """[frames, width], frame i centred on i * 20 ms, less the utterance's mean and then normalised."""
        peak = max(float(np.abs(samples).max(initial=0)), 1e-9)
        states = self.hidden_states(samples * np.float32(_PEAK / peak))
        return normalise(states - states.mean(axis=0))

    def hidden_states(self, samples: Samples) -> Floats:
        """The last kept layer's output. Audio longer than the position table is cut into equal chunks."""
        frames = self.convolve(samples)
        chunks = np.array_split(frames, -(-len(frames) // len(self.positions)))
        return np.concatenate([self.transform(chunk + self.positions[: len(chunk)]) for chunk in chunks])

    def convolve(self, samples: Samples) -> Floats:
        """[frames, width]: the transformer's input, before the positions are added."""
        frames = gelu(self._convolutions[0](_neighbourhoods(self._log_mel(samples), stride=1)))
        return gelu(self._convolutions[1](_neighbourhoods(frames, stride=2)))

    def _log_mel(self, samples: Samples) -> Floats:
        samples = np.pad(samples, (0, max(0, WINDOW - len(samples))))
        padded = np.pad(samples, WINDOW // 2, mode="reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::_HOP][:-1]
        spectrum = np.fft.rfft(windows * _HANN)
        bands = np.log10(np.maximum((spectrum.real**2 + spectrum.imag**2) @ self._filters, 1e-10))
        scaled: Floats = (np.maximum(bands, bands.max() - _DYNAMIC_RANGE) + 4) / 4
        return scaled

    def transform(self, frames: Floats, log_counts: Floats | None = None) -> Floats:
        """Run the layers. With `log_counts`, each frame is attended to as if it were there so many times."""
        for layer in self._layers:
            projected = layer.queries_keys_values(normalise(frames))
            frames += layer.merge(_attend(projected, self._heads, log_counts))
            frames += layer.contract(gelu(layer.expand(normalise(frames))))
        return frames


def _convolution(arrays: Mapping[str, Floats], name: str) -> _Affine:
    kernel = arrays[f"{name}.weight"]
    return _Affine(kernel.transpose(2, 1, 0).reshape(-1, len(kernel)), arrays[f"{name}.bias"])


def _layer(arrays: Mapping[str, Floats], prefix: str, heads: int) -> _Layer:
    def pair(name: str) -> tuple[Floats, Floats]:
        return arrays[f"{prefix}{name}.weight"].T, arrays[f"{prefix}{name}.bias"]

    queries, query_bias = pair("self_attn.q_proj")
    values, value_bias = pair("self_attn.v_proj")
    scale = np.float32((len(queries) / heads) ** -0.5)
    joined = _Affine(
        np.hstack([queries * scale, arrays[f"{prefix}self_attn.k_proj.weight"].T, values]),
        np.concatenate([query_bias * scale, np.zeros_like(query_bias), value_bias]),
    )
    return _Layer(
        joined.after_scaling(*pair("self_attn_layer_norm")),
        _Affine(*pair("self_attn.out_proj")),
        _Affine(*pair("fc1")).after_scaling(*pair("final_layer_norm")),
        _Affine(*pair("fc2")),
    )


def _neighbourhoods(frames: Floats, stride: int) -> Floats:
    """Each frame between its two neighbours, which turns a convolution into one matrix product."""
    padded = np.pad(frames, ((1, 1), (0, 0)))
    return np.hstack([padded[offset : offset + len(frames) : stride] for offset in range(3)])


def _attend(projected: Floats, heads: int, log_counts: Floats | None) -> Floats:
    """Scaled dot-product attention over [frames, 3 * width], a head at a time to keep the scores small."""
    queries, keys, values = projected.reshape(len(projected), 3, heads, -1).transpose(1, 2, 0, 3)
    outputs = []
    for head in range(heads):
        scores = queries[head] @ keys[head].T
        if log_counts is not None:
            scores += log_counts
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(np.maximum(scores, -60, out=scores), out=scores)  # The floor avoids slow denormals.
        outputs.append(scores @ values[head] / scores.sum(axis=1, keepdims=True))
    return np.hstack(outputs)


def normalise(frames: Floats) -> Floats:
    centred: Floats = frames - frames.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred) / frames.shape[1] + _EPSILON)[:, None]
    return centred


def gelu(frames: Floats) -> Floats:
    """The tanh form (Hendrycks and Gimpel, 2016), within 0.0005 of the exact one: NumPy has no erf."""
    gate = frames * frames
    gate *= 0.044715 * 0.7978845608
    gate += 0.7978845608
    gate *= frames
    np.tanh(gate, out=gate)
    gate += 1
    gate *= frames
    gate *= 0.5
    return gate
