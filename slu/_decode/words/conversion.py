"""From a Whisper model in Transformers' layout to a word model's file, which the user's cache keeps."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from slu._acoustics.encoder_weights import REPOSITORIES, fetch_encoder, find_files
from slu._decode.words.weights import DESCRIPTION, WordWeights
from slu._errors import SluError
from slu._files import cache_folder, read_text, write_atomically

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_LAYOUT = 1
"""Part of a cached file's name. Raise it when the conversion changes."""


def fetch_word_model(name_or_folder: str) -> WordWeights:
    """Download and convert it, unless the cache has it already."""
    is_named = name_or_folder in REPOSITORIES and not Path(name_or_folder).is_dir()
    key = REPOSITORIES[name_or_folder][1] if is_named else _digest(_files(name_or_folder))
    path = cache_folder() / "word-models" / f"{key}-{_LAYOUT}.safetensors"
    if not path.is_file():
        content = _converted(name_or_folder)
        try:
            write_atomically(path, content)
        except SluError:  # A cache that cannot be written only costs time.
            return WordWeights(content)
    return WordWeights.open(path)


def _files(name_or_folder: str) -> list[Path]:
    return find_files(name_or_folder, _FILES, "word model")


def _digest(files: list[Path]) -> str:
    states = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def _converted(name_or_folder: str) -> bytes:
    *settings, weights = _files(name_or_folder)
    try:
        config, generation, tokenizer = (json.loads(read_text(path)) for path in settings)
        description = _description(config, generation, tokenizer)
        arrays = fetch_encoder(name_or_folder, config["encoder_layers"]) | _decoder_arrays(weights)
    except (ValueError, KeyError, TypeError, AttributeError, OSError, SafetensorError) as error:
        raise SluError(f"{name_or_folder}: does not hold a Whisper model ({error!r})") from error
    arrays[DESCRIPTION] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()})


def _description(config: Any, generation: Any, tokenizer: Any) -> dict[str, Any]:
    special = {token["content"].strip("<|>"): token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"]
    languages = [name.strip("<|>") for name in generation.get("lang_to_id", ())]
    plain = [special["notimestamps"]]
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_heads = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    letters = _byte_of_letter()
    return {
        "heads": heads,
        "alignment_heads": generation.get("alignment_heads", upper_heads),
        "start": special["startoftranscript"],
        "no_speech": special.get("nospeech") or special["nocaptions"],
        "suppressed": [
            each for each in generation.get("suppress_tokens") or () if each < special["endoftext"]
        ],
        "prompts": {code: [special[code], special["transcribe"], *plain] for code in languages}
        or {"en": plain},
        # One letter for each byte. The token after the last of these ends a text.
        "tokens": [
            token.translate(letters)
            for token in sorted(vocabulary, key=vocabulary.get)[: special["endoftext"]]
        ],
    }


def _byte_of_letter() -> dict[int, int]:
    """Byte-level BPE writes the bytes that do not print as the letters from 256 up."""
    return dict(enumerate([*range(33), *range(127, 161), 173], start=256))


def _decoder_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Each matrix is stored in 8 bits, with a scale for each row."""
    arrays = {}
    with safe_open(path, framework="np") as file:
        for key in file.keys():  # noqa: SIM118 (the handle is not iterable)
            name = key.removeprefix("model.")
            if name.startswith(("decoder.", "encoder.layer_norm.")):
                array = file.get_tensor(key).astype(np.float32)
                if array.ndim == 2 and "embed_positions" not in name:
                    scales = np.maximum(np.abs(array).max(axis=1), 1e-12) / 127
                    arrays[name.replace(".weight", ".scales")] = scales
                    array = np.rint(array / scales[:, None]).astype(np.int8)
                arrays[name] = array
    if "decoder.embed_tokens.weight" not in arrays:
        raise SluError(f"{path}: holds no Whisper decoder")
    return arrays
