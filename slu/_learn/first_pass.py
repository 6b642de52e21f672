"""PocketSphinx's phones for audio examples, and the cache that spares them a second first pass."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

from slu._acoustics.first_pass import HeardPhone, hear_phones
from slu._audio.audio import load_audio
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._files import cache_folder, write_atomically
from slu._progress import track
from slu._workers.mapping import map_in_order

_CACHE_FOLDER = "first-pass-2"
"""Its number rises whenever what is cached would come out differently."""


def first_pass(
    examples: Sequence[Example], jobs: int | None, scheduler: str | None = None
) -> dict[int, list[HeardPhone]]:
    """The audio examples' phones, timed from the start of their files, by their place among `examples`."""
    audio = {
        n: replace(e, audio=Path(e.audio).absolute()) for n, e in enumerate(examples) if e.audio is not None
    }
    heard = map_in_order(_listen_to, audio.values(), jobs=jobs, scheduler=scheduler)
    strings, problems = {}, Problems()
    for number, phones in zip(audio, track(heard, "Hearing phones", len(audio)), strict=True):
        if isinstance(phones, SluError):
            problems.add(examples[number].source or f"example {number + 1}", str(phones))
        else:
            strings[number] = phones
    problems.raise_if_any()
    return strings


def _listen_to(example: Example) -> list[HeardPhone] | SluError:
    """An error is returned, so that one bad file spares the rest."""
    try:
        samples = load_audio(example.audio or "", example.start, example.end)
    except SluError as error:
        return error
    folder = cache_folder() / _CACHE_FOLDER
    path = folder / f"{hashlib.sha256(samples.tobytes()).hexdigest()}.json"
    try:
        heard = [HeardPhone(*fields) for fields in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError):
        heard = list(hear_phones(samples))
        with suppress(OSError, SluError):  # A cache that cannot be written only costs time.
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(list(map(astuple, heard))))
    offset = example.start or 0.0
    return [HeardPhone(phone.phone, offset + phone.start, offset + phone.end) for phone in heard]
