"""Which base a new model hears through."""

import logging
import os

from slu._acoustics.base import Arrays, Base, base_arrays
from slu._acoustics.encoder_weights import DEFAULT_ENCODER, fetch_encoder, is_default

NO_ENCODER = "none"

_log = logging.getLogger("slu")


def choose_base(encoder: str | os.PathLike[str] | None, *, recorded: bool) -> tuple[str, Base | None]:
    """The encoder's name, and the base. Without an encoder, PocketSphinx hears typed words."""
    weights = {} if encoder == NO_ENCODER else _weights(os.fspath(encoder or DEFAULT_ENCODER))
    base = Base(base_arrays(weights)) if weights or recorded else None
    return DEFAULT_ENCODER if weights else NO_ENCODER, base


def _weights(name: str) -> Arrays:
    if name not in ("whisper-base", "whisper-small") and is_default(weights := fetch_encoder(name)):
        return weights
    _log.warning("%s: the base was trained on %s, so learning goes on with that", name, DEFAULT_ENCODER)
    return fetch_encoder(DEFAULT_ENCODER)
