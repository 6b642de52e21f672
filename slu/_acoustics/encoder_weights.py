"""Fetch the first layers of a Whisper encoder, as the arrays that a model saves."""

import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slu._audio.mel import mel_filters
from slu._errors import SluError

PREFIX = "encoder/"
WINDOW = 400
"""Whisper's analysis window, in samples."""
LAYERS = 3
"""The base head reads the last of these. Each further one would cost as much again."""
DEFAULT_ENCODER = "whisper-tiny"

REPOSITORIES = {
    "whisper-tiny": ("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
    "whisper-base": ("openai/whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb"),
    "whisper-small": ("openai/whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d"),
}
_CHECKSUM = 0xF80FA7AA
_FILES = ("config.json", "model.safetensors")


class DownloadError(SluError):
    """Weights could not be fetched from the hub."""


def fetch_encoder(name_or_folder: str | Path, layers: int = LAYERS) -> dict[str, NDArray[Any]]:
    """The arrays for `Encoder`, from `whisper-tiny`, `whisper-base` or a folder in Transformers' layout."""
    config_path, weights_path = find_files(str(name_or_folder), _FILES, "encoder")
    heads, available = _read_config(config_path)
    arrays = _read_weights(weights_path, min(layers, available))
    arrays["mel_filters"] = mel_filters(arrays["conv1.weight"].shape[1], WINDOW)
    arrays["heads"] = np.array(heads)
    return {PREFIX + name: array for name, array in arrays.items()}


def is_default(arrays: Mapping[str, NDArray[Any]]) -> bool:
    """Whether these are the default encoder's weights, the only ones that the head can read."""
    return zlib.crc32(arrays.get(f"{PREFIX}layers.{LAYERS - 1}.fc2.bias", np.zeros(0)).tobytes()) == _CHECKSUM


def find_files(name: str, files: Sequence[str], role: str) -> list[Path]:
    """The `files` of a Whisper model, from a folder or from the hub. `role` says in errors what it is for."""
    if name in REPOSITORIES and not Path(name).is_dir():
        return _download(*REPOSITORIES[name], files, role)
    if not Path(name).is_dir():
        raise SluError(f"unknown {role} {name!r}: choose {', '.join(REPOSITORIES)}, a folder or none")
    for file in files:
        if not Path(name, file).is_file():
            raise SluError(f"{name}: no {file}; the {role}'s folder holds {', '.join(files)}")
    return [Path(name, file) for file in files]


def _download(repository: str, revision: str, files: Sequence[str], role: str) -> list[Path]:
    """The hub's client shows progress, and asks nothing of the network once it has a pinned file."""
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(repository, file, revision=revision)) for file in files]
    except Exception as error:  # The hub's transports raise errors with no common base.
        cause, option = error.__cause__ or error, "--" + role.replace(" ", "-")
        raise DownloadError(
            f"could not fetch {repository} from Hugging Face "
            f"({type(cause).__name__}: {' '.join(str(cause).split())}). "
            f"Give {option} a folder that holds its {', '.join(files)}, or do without it by {option} none"
        ) from error


def _read_config(path: Path) -> tuple[int, int]:
    try:
        config = json.loads(path.read_text(encoding="utf-8-sig"))
        return int(config["encoder_attention_heads"]), int(config["encoder_layers"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SluError(f"{path}: not the configuration of a Whisper model ({error!r})") from error


def _read_weights(path: Path, layers: int) -> dict[str, NDArray[Any]]:
    from safetensors import SafetensorError, safe_open

    wanted = ("conv1.", "conv2.", "embed_positions.", *(f"layers.{layer}." for layer in range(layers)))
    arrays = {}
    try:
        with safe_open(path, framework="np") as file:
            for key in file.keys():  # noqa: SIM118 (the handle is not iterable)
                part, _, name = key.removeprefix("model.").partition(".")
                if part == "encoder" and name.startswith(wanted):
                    arrays[name] = file.get_tensor(key).astype(np.float16)
    except (OSError, SafetensorError, TypeError) as error:
        raise SluError(f"{path}: could not read the weights ({error})") from error
    if "conv1.weight" not in arrays or f"layers.{layers - 1}.fc2.weight" not in arrays:
        raise SluError(f"{path}: holds no Whisper encoder")
    return arrays
