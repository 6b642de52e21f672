"""Train a head for `acoustic_models/` on read speech. The card there says how the shipped ones were made."""

import argparse
import json
import time
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from base.detail import with_detail
from base.geometry import fit_geometry
from base.material import force_align, pieces
from slu import read_examples
from slu._acoustics.augmentation import Augmenter
from slu._acoustics.encoder import Encoder
from slu._acoustics.encoder_weights import DEFAULT_ENCODER, fetch_encoder
from slu._acoustics.filterbank import filterbank
from slu._acoustics.network import run_network
from slu._acoustics.pcm import levelled
from slu._acoustics.states import HALVES, PHONE_STATES
from slu._audio.audio import load_audio
from slu._types import SAMPLE_RATE, Floats, Samples

Line = dict[str, Any]

_BLOCKS = {DEFAULT_ENCODER: 3, "log-mel": 6}
_NOISY_COPIES = 2
_PITCH_WEIGHT = 16.0
"""More tells tones apart better, but makes other languages depend on intonation."""
_CHECK_FRAMES = 20_000


def _clips(path: Path, lines: Iterable[Line]) -> list[Samples]:
    """Of one file, which is decoded once."""
    whole = load_audio(path)
    return [whole[round(line["start"] * SAMPLE_RATE) : round(line["end"] * SAMPLE_RATE)] for line in lines]


def _prepare(lines: Sequence[Line], folder: Path, seed: int, work: Path) -> None:
    """Save the features of both heads, and the labels, for clean and augmented pieces of one speaker."""
    encoder, rng = Encoder(fetch_encoder(DEFAULT_ENCODER)), np.random.default_rng(seed)
    clips = [clip for file, own in groupby(lines, itemgetter("audio")) for clip in _clips(folder / file, own)]
    augmenter = Augmenter(clips, seed, variety=16)
    rows: dict[str, list[np.ndarray]] = {name: [] for name in (*_BLOCKS, "labels")}
    for aligned in filter(None, map(force_align, clips, map(itemgetter("sentence"), lines))):
        for changer in None, *[augmenter] * _NOISY_COPIES:
            for sound, labels in pieces(aligned, changer, rng):
                rows[DEFAULT_ENCODER].append(encoder.features(levelled(sound))[: len(labels)].astype("f2"))
                rows["log-mel"].append(filterbank(sound).astype("f2"))
                rows["labels"].append(labels.astype(np.int8))
    for name, arrays in rows.items():
        np.save(work / f"{seed:03}-{name}.npy", np.concatenate(arrays))


def short_clips(manifest: Path) -> list[Samples]:
    """The start of every sixth sentence, cut to the length of a command and set in silence."""
    rng, clips = np.random.default_rng(0), []
    for example in read_examples(manifest)[::6]:
        start, seconds = (example.start or 0.0) + 0.2, np.exp(rng.uniform(np.log(0.7), np.log(4)))
        clip = load_audio(example.audio or "", start, min(start + seconds, example.end or np.inf))
        clips.append(np.pad(clip, rng.integers(500, 5000, 2)))
    return clips


def _load(work: Path, name: str) -> list[np.ndarray]:
    return [np.load(path, mmap_mode="r") for path in sorted(work.glob(f"*-{name}.npy"))]


def _train(name: str, work: Path, steps: int) -> dict[str, Floats]:
    """The last speaker is kept back, to report the share of frames whose phone is right."""
    from base.training import train_head

    (*features, check), (*labels, right) = _load(work, name), _load(work, "labels")
    began = time.process_time()

    def report(done: int, weights: dict[str, Floats]) -> None:
        logits = run_network(weights, check[None, :_CHECK_FRAMES].astype(np.float32))[0][0]
        share = np.mean(logits[:, :PHONE_STATES].argmax(1) // HALVES == right[:_CHECK_FRAMES, 0] // HALVES)
        print(f"{done} steps, {time.process_time() - began:.0f} s: {share:.1%}", flush=True)

    return train_head(np.concatenate(features), np.concatenate(labels), _BLOCKS[name], steps, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path, help="JSON Lines of audio, start, end, speaker and sentence")
    parser.add_argument("work", type=Path, help="keeps features and weights between runs: 3.5 GB for 5 hours")
    parser.add_argument("--head", choices=_BLOCKS, default=DEFAULT_ENCODER)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--dimensions", type=int, default=96)
    parser.add_argument("-o", "--output", type=Path, default=Path("acoustic_models"))
    options = parser.parse_args()
    work, name = options.work, options.head
    work.mkdir(parents=True, exist_ok=True)
    lines = map(json.loads, options.manifest.read_text().splitlines())
    by_speaker = groupby(sorted(lines, key=itemgetter("speaker")), itemgetter("speaker"))
    Parallel(-1, verbose=5)(
        delayed(_prepare)(list(own), options.manifest.parent, seed, work)
        for seed, (_, own) in enumerate(by_speaker)
        if not (work / f"{seed:03}-labels.npy").exists()
    )
    weights = work / f"{name}-{options.steps}.npz"
    if not weights.exists():
        np.savez(weights, allow_pickle=False, **_train(name, work, options.steps))
    head = dict(np.load(weights))
    features, labels = (np.concatenate(_load(work, kind)) for kind in (name, "labels"))
    head |= fit_geometry(head, features, labels, options.dimensions)
    head["pitch"] = np.array(_PITCH_WEIGHT, np.float32)
    if name == DEFAULT_ENCODER:  # Log mel spectra hold more of the speaker than of the word.
        head = with_detail(head, Encoder(fetch_encoder(DEFAULT_ENCODER)), short_clips(options.manifest))
    halved = {key: array.astype(np.float16) for key, array in head.items()}
    np.savez(options.output / f"head-{name}.npz", allow_pickle=False, **halved)
