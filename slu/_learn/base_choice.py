"""Which base a new model hears through."""

import os
from pathlib import Path

from slu._acoustics.base import Arrays, Base, base_arrays
from slu._acoustics.encoder_weights import DEFAULT_ENCODER, fetch_encoder, is_default
from slu._errors import SluError

NO_ENCODER = "none"


def choose_base(encoder: str | os.PathLike[str] | None, *, recorded: bool) -> tuple[str, Base | None]:
    """The encoder's name, and the base. Without an encoder, PocketSphinx hears typed words."""
    weights = {} if encoder == NO_ENCODER else _weights(os.fspath(encoder or DEFAULT_ENCODER))
    base = Base(base_arrays(weights)) if weights or recorded else None
    return DEFAULT_ENCODER if weights else NO_ENCODER, base


def _weights(name: str) -> Arrays:
    if (name == DEFAULT_ENCODER or Path(name).is_dir()) and is_default(weights := fetch_encoder(name)):
        return weights
    raise SluError(
        f"the encoder must be {DEFAULT_ENCODER}, a folder that holds it, or {NO_ENCODER}, not {name!r}; "
        "another Whisper model can be the --word-model"
    )
