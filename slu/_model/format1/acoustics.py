"""The adapted acoustic model: the network, and the states that each learned word passes through."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.encoder import Encoder
from slu._acoustics.filterbank import filterbank
from slu._acoustics.network import run_network
from slu._acoustics.states import PHONE_STATES, phone_chain
from slu._phones import PHONE_INDEX
from slu._types import Floats, Ints, Phones, Samples

_NETWORK = "network/"
_ENCODER = "encoder/"

_NETWORK_WEIGHT = 0.5
"""Neighbouring frames see much the same sound, so each counts for less than a grammar's weight."""
_PRIOR_WEIGHT = 0.8
"""Dividing by all of the prior would favour rare states too much."""
_FAMILY_SHARE = 0.3
"""A state shares in the score of all that specialise the same stock state, which helps rarely heard words."""
_STOCK_WEIGHT = 0.5
"""The stock model has heard many more speakers than the network has."""


def network_input(samples: Samples, encoder: Encoder | None) -> Floats:
    """[20 ms frame, feature]."""
    spectra = filterbank(samples)
    if encoder is None:
        return spectra
    encoded = encoder.features(samples)
    return np.hstack([spectra, encoded[np.minimum(np.arange(len(spectra)), len(encoded) - 1)]])


@dataclass(frozen=True)
class Acoustics:
    weights: Mapping[str, Floats]
    parents: Ints
    """For every state, the stock state that it specialises. The stock states come first."""
    priors: Floats
    """Each state's share of the training frames."""
    chains: Mapping[tuple[str, Phones], Ints]
    """By word and pronunciation, so that an edit to either falls back to the stock states."""
    encoder_arrays: Mapping[str, NDArray[Any]]

    @cached_property
    def encoder(self) -> Encoder | None:
        return Encoder(self.encoder_arrays) if self.encoder_arrays else None

    @cached_property
    def _families(self) -> Floats:
        """[state, stock state]: 1 where the state specialises the stock state."""
        return np.eye(PHONE_STATES, dtype=np.float32)[self.parents]

    def chain(self, word: str, phones: Phones) -> Ints:
        own = self.chains.get((word, phones))
        return phone_chain(PHONE_INDEX[phone] for phone in phones) if own is None else own

    def posteriors(self, features: Floats) -> Floats:
        """[frame, state]: log probabilities. A stock state's includes the states that specialise it."""
        logs: Floats = run_network(self.weights, features[None])[0][0]
        logs -= logs.max(1, keepdims=True)
        chances = np.exp(np.maximum(logs, -40))
        logs[:, :PHONE_STATES] = np.log(chances @ self._families)
        logs -= np.log(chances.sum(1, keepdims=True))
        return logs

    def scores(self, posteriors: Floats, stock: Floats) -> Floats:
        """[frame, state]: scaled log likelihoods, with a little of the stock model's opinion."""
        priors = np.concatenate([self.priors @ self._families, self.priors[PHONE_STATES:]])
        frames = min(len(posteriors), len(stock))
        scores: Floats = _NETWORK_WEIGHT * (posteriors[:frames] - _PRIOR_WEIGHT * np.log(priors))
        shared = _STOCK_WEIGHT * stock[:frames] + _FAMILY_SHARE * scores[:, :PHONE_STATES]
        scores *= 1 - _FAMILY_SHARE
        scores += shared.take(self.parents, axis=1)
        return scores

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return cls(
            weights={
                name.removeprefix(_NETWORK): array.astype(np.float32)
                for name, array in arrays.items()
                if name.startswith(_NETWORK)
            },
            parents=arrays["states/parents"],
            priors=arrays["states/priors"],
            chains={
                (word, tuple(phones.split())): np.arange(first, first + count, dtype=np.int32)
                for word, phones, first, count in json.loads(arrays["states/words"].tobytes())
            },
            encoder_arrays={name: array for name, array in arrays.items() if name.startswith(_ENCODER)},
        )
