"""Whisper (Radford et al., 2022) in NumPy: all of its encoder, and its decoder one token at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.encoder import FRAME, Encoder, gelu, normalise
from slu._decode.words.weights import WordWeights
from slu._kernel import kernel
from slu._language.codes import base_language
from slu._types import Floats, Samples

_PEAK = 0.5  # Whisper's input depends on the level, so every utterance is brought to this one.
_MARGIN_FRAMES = 30  # Of the silence after the speech, this much is kept whole.
_SILENT_FRAMES = 100  # This many frames stand for the rest of it.
_LAST_FRAMES = 2  # The end of the window is kept too. Without it, Whisper sometimes stops early.
_MOST_LANGUAGES = 3
_OWN_CODES = {"nb": "no", "jv": "jw", "fil": "tl", "iw": "he", "cmn": "zh", "gsw": "de"}


@kernel
def _multiply(weights: NDArray[np.int8], rows: NDArray[np.int16], products: Floats) -> None:
    """Fill [row, output] from weights [output, input] and rows [row, input], reading each weight once."""
    for output in range(len(weights)):
        for row in range(len(rows)):
            total = np.int32(0)
            for at in range(weights.shape[1]):
                total = np.int32(total + np.int32(weights[output, at]) * np.int32(rows[row, at]))
            products[row, output] = total


class _Linear:
    """A layer with 8-bit weights. A step's time goes on reading them, so they stay that small in memory."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], *names: str) -> None:
        """Several `names` make one layer, with their outputs side by side."""
        self.weights = np.vstack([arrays[f"{name}.weight"] for name in names])
        scales = [arrays[f"{name}.scales"] for name in names]
        self.scales = np.concatenate(scales)
        biases = (arrays.get(f"{name}.bias", 0 * own) for name, own in zip(names, scales, strict=True))
        self._bias = np.concatenate(list(biases))
        self._largest = min(2**15 - 1, 2**24 // self.weights.shape[1] - 1)  # Keeps every sum in 32 bits.

    def __call__(self, rows: Floats) -> Floats:
        units = np.abs(rows).max(axis=1, keepdims=True) / self._largest + 1e-20
        products = np.empty((len(rows), len(self.weights)), np.float32)
        _multiply(self.weights, np.rint(rows / units).astype(np.int16), products)
        products *= units
        products *= self.scales
        products += self._bias
        return products

    def rows(self, numbers: NDArray[Any]) -> Floats:
        weights: Floats = self.weights[numbers] * self.scales[numbers, None]
        return weights

    def of_many(self, rows: Floats) -> Floats:
        """The same through BLAS, which is faster for hundreds of rows."""
        products: Floats = rows @ self.weights.astype(np.float32).T * self.scales + self._bias
        return products


class _Norm:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self._gain, self._shift = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    def __call__(self, rows: Floats) -> Floats:
        scaled: Floats = normalise(rows) * self._gain + self._shift
        return scaled


class _Layer:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self.text_norm = _Norm(arrays, f"{name}.self_attn_layer_norm")
        self.text_projection = _Linear(arrays, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self.text_merge = _Linear(arrays, f"{name}.self_attn.out_proj")
        self.sound_norm = _Norm(arrays, f"{name}.encoder_attn_layer_norm")
        self.sound_queries = _Linear(arrays, f"{name}.encoder_attn.q_proj")
        self.sound_projection = _Linear(arrays, *(f"{name}.encoder_attn.{part}_proj" for part in "kv"))
        self.sound_merge = _Linear(arrays, f"{name}.encoder_attn.out_proj")
        self.final_norm = _Norm(arrays, f"{name}.final_layer_norm")
        self.expand, self.contract = _Linear(arrays, f"{name}.fc1"), _Linear(arrays, f"{name}.fc2")


@dataclass(frozen=True)
class Encoded:
    """An utterance as the decoder attends to it."""

    keys_values: list[Floats]
    """For each layer, [keys or values, head, frame, dimension]."""
    log_counts: Floats
    """[frame]: of how many frames of Whisper's window each stands for."""
    frames: int
    """How many of them hold the utterance. Each is 20 ms."""


class Output(NamedTuple):
    """What the decoder gives after one more token in each row."""

    logits: Floats
    """[row, token]."""
    cache: Floats
    """[row, layer, keys or values, head, position, dimension], for the next step."""
    attention: Floats
    """[row, alignment head, frame]: where the next token is heard."""


class Whisper:
    """Threads may share one."""

    def __init__(self, weights: WordWeights) -> None:
        arrays, description = weights.read()
        try:
            self._encoder = Encoder(arrays)
            self._encoder_norm = _Norm(arrays, "encoder.layer_norm")
            self._embedding = _Linear(arrays, "decoder.embed_tokens")
            self._positions = arrays["decoder.embed_positions.weight"]
            count = sum(name.startswith("decoder.") and name.endswith(".fc2.weight") for name in arrays)
            self._layers = [_Layer(arrays, f"decoder.layers.{layer}") for layer in range(count)]
            self._norm = _Norm(arrays, "decoder.layer_norm")
            self._heads = int(description["heads"])
            self._alignment_heads = [
                (int(layer), int(head)) for layer, head in description["alignment_heads"]
            ]
            self.tokens: list[bytes] = [token.encode("latin-1") for token in description["tokens"]]
            self.suppressed: list[int] = [int(token) for token in description["suppressed"]]
            """The tokens that only describe sounds, such as brackets and notes."""
            self.prompts: dict[str, list[int]] = dict(description["prompts"])
            """For each language, the tokens that ask for a transcript in it."""
            self._start, self._no_speech = int(description["start"]), int(description["no_speech"])
            self._previous = self._no_speech - 1  # Every Whisper has its special tokens in this order.
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            raise weights.damaged(error) from error
        self.end = len(self.tokens)
        self.longest_sound = len(self._encoder.positions) * FRAME
        """In samples."""

    def encode(self, samples: Samples) -> Encoded:
        """Whisper pads every utterance with silence to 30 s, and goes wrong if it is given less.

        Here a few evenly spaced frames stand for that silence, and each is attended to as if it were as many
        frames as it replaces. A short command then takes a fifth of the work, with nearly the same result.
        """
        positions = self._encoder.positions
        level = np.float32(_PEAK / max(float(np.abs(samples).max(initial=0)), 1e-9))
        padded = np.pad(samples * level, (0, _MARGIN_FRAMES * FRAME))[: self.longest_sound]
        sound, last = np.split(self._encoder.convolve(padded), [-_LAST_FRAMES])
        end = len(positions) - _LAST_FRAMES
        edges = np.unique(np.linspace(len(sound), end, _SILENT_FRAMES + 1).round().astype(int))
        silence = sound[-1] + positions[(edges[:-1] + edges[1:]) // 2]
        frames = np.vstack([sound + positions[: len(sound)], silence, last + positions[end:]])
        counts = np.concatenate([np.ones(len(sound)), np.diff(edges), np.ones(_LAST_FRAMES)])
        log_counts = np.log(counts).astype(np.float32)
        states = self._encoder_norm(self._encoder.transform(frames, log_counts))
        projected = (layer.sound_projection.of_many(states) for layer in self._layers)
        split = [each.reshape(len(states), 2, self._heads, -1).transpose(1, 2, 0, 3) for each in projected]
        return Encoded([each.copy() for each in split], log_counts, max(1, len(samples) // FRAME))

    def begin(
        self, encoded: Encoded, languages: Sequence[str], most: int = _MOST_LANGUAGES
    ) -> tuple[Output, dict[str, float], float]:
        """A row that is ready for its first token in each of the `most` likely of the `languages`, the log
        probability of each of those, and the probability that nobody spoke.
        """
        logits, cache, _ = self.step(encoded, [[self._start]])
        priors = log_softmax(logits[0, [self.prompts[language][0] for language in languages]])
        likeliest = {languages[at]: float(priors[at]) for at in np.argsort(-priors)[:most]}
        output = self.step(encoded, [self.prompts[each] for each in likeliest], cache[[0] * len(likeliest)])
        return output, likeliest, math.exp(log_softmax(logits[0])[self._no_speech])

    def text_of(self, tokens: Sequence[int]) -> str:
        return b"".join(self.tokens[token] for token in tokens).decode(errors="ignore").strip()

    def most_tokens(self, encoded: Encoded) -> int:
        """No speech takes more in any script, so a longer text is one that repeats itself."""
        return min(len(self._positions) // 2, 8 + encoded.frames // 2)

    def step(self, encoded: Encoded, tokens: Sequence[Sequence[int]], cache: Floats | None = None) -> Output:
        """Give each row its next `tokens`, equally many for all, after those in its row of `cache`."""
        states, grown, attention = self._run(encoded, tokens, cache)
        return Output(self._embedding(states[:, -1]), grown, attention)

    def prior_leads(self, language: str, tokens: Sequence[int], rivals: Sequence[int]) -> Floats:
        """[token]: how much likelier each is than its rival when there is no sound, so by the text alone."""
        states = self._run(self._silence, [[self._start, *self.prompts[language], *tokens[:-1]]], None)[0]
        differences = self._embedding.rows(np.array(tokens)) - self._embedding.rows(np.array(rivals))
        leads: Floats = (states[0, -len(tokens) :] * differences).sum(axis=1)
        return leads

    def prompted(self, encoded: Encoded, language: str, tokens: Sequence[int]) -> list[float]:
        """The log probability of each token of a finished text, once Whisper has been shown that text.

        It then copies the spelling wherever the sound allows, so what doubt is left comes from the sound.
        """
        text = tokens[:-1]
        shown = [self._previous, *text, self._start, *self.prompts[language], *text]
        if len(shown) > len(self._positions):
            shown = shown[1 + len(text) :]
        states = self._run(encoded, [shown], None)[0][0, -len(tokens) :]
        logits = self._embedding(states)[:, : self.end + 1]
        return [float(log_softmax(row)[token]) for row, token in zip(logits, tokens, strict=True)]

    @cached_property
    def _silence(self) -> Encoded:
        return self.encode(np.zeros(FRAME, np.float32))

    def _run(
        self, encoded: Encoded, tokens: Sequence[Sequence[int]], cache: Floats | None
    ) -> tuple[Floats, Floats, Floats]:
        """The last layer's output as [row, position, dimension], and an `Output`'s cache and attention."""
        ids = np.array(tokens)
        (rows, count), heads, size = ids.shape, self._heads, self._positions.shape[1] // self._heads
        known = 0 if cache is None else cache.shape[4]
        grown = np.empty((rows, len(self._layers), 2, heads, known + count, size), np.float32)
        if cache is not None:
            grown[..., :known, :] = cache
        states = (self._embedding.rows(ids) + self._positions[known : known + count]).reshape(
            rows * count, -1
        )
        future = np.triu(np.full((count, known + count), -np.inf, np.float32), known + 1)
        attention = []
        for number, (layer, (keys, values)) in enumerate(zip(self._layers, encoded.keys_values, strict=True)):
            projected = layer.text_projection(layer.text_norm(states)).reshape(rows, count, 3, heads, size)
            projected = projected.transpose(0, 2, 3, 1, 4)
            grown[:, number, :, :, known:] = projected[:, 1:]
            heard = _attention(projected[:, 0], grown[:, number, 0], future) @ grown[:, number, 1]
            states += layer.text_merge(heard.transpose(0, 2, 1, 3).reshape(len(states), -1))

            queries = layer.sound_queries(layer.sound_norm(states)).reshape(-1, heads, size).swapaxes(0, 1)
            shares = _attention(queries, keys, encoded.log_counts)
            states += layer.sound_merge((shares @ values).swapaxes(0, 1).reshape(len(states), -1))
            last = shares[:, count - 1 :: count, : encoded.frames]
            attention += [last[head] for at, head in self._alignment_heads if at == number]

            states += layer.contract(gelu(layer.expand(layer.final_norm(states))))
        return self._norm(states).reshape(rows, count, -1), grown, np.stack(attention, axis=1)


@lru_cache(maxsize=1)
def whisper_of(weights: WordWeights) -> Whisper:
    """Models with the same weights share one network, as a model and its update do."""
    return Whisper(weights)


def whisper_code(language: str) -> str:
    """Whisper's code for a language, which is not always the usual one."""
    return _OWN_CODES.get(base_language(language), base_language(language))


def log_softmax(logits: Floats) -> Floats:
    gaps: Floats = logits - logits.max()
    return gaps - math.log(np.exp(np.maximum(gaps, -60)).sum())


def _attention(queries: Floats, keys: Floats, bias: Floats) -> Floats:
    scores: Floats = queries @ keys.swapaxes(-1, -2) * np.float32(queries.shape[-1] ** -0.5) + bias
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(np.maximum(scores, -60, out=scores), out=scores)  # The floor avoids slow denormals.
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores
