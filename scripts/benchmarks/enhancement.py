"""Compare raw sound with sound that has had automatic gain and noise reduction, as a satellite may apply.

    pip install pyspeex-noise
    python scripts enhancement CORPORA/barista/train.jsonl [--learn 60] [--parse 40]

The model learns from raw recordings, as the console makes them, and parses other clips of the same manifest.
The processing is Home Assistant's own Speex filter, at its satellites' usual levels. The noise is babble.
"""

import argparse
from pathlib import Path

import numpy as np
from pyspeex_noise import AudioProcessor

import slu
from benchmarks.service import pcm_of
from slu._audio.audio import load_audio
from slu._types import SAMPLE_RATE, Samples

_GAIN, _SUPPRESSION = 31 * 300, 2 * -15
_CHUNK_BYTES = 320  # 10 ms.
_BABBLE_DB = 10


def enhanced(samples: Samples) -> Samples:
    processor, pcm = AudioProcessor(_GAIN, _SUPPRESSION), pcm_of(samples)
    starts = range(0, len(pcm) - _CHUNK_BYTES + 1, _CHUNK_BYTES)
    chunks = (processor.Process10ms(pcm[start : start + _CHUNK_BYTES]).audio for start in starts)
    return np.frombuffer(b"".join(chunks), "<i2").astype(np.float32) / np.float32(32768)


def in_babble(samples: Samples, talkers: list[Samples], chance: np.random.Generator) -> Samples:
    voices = (np.resize(np.roll(talker, chance.integers(len(talker))), len(samples)) for talker in talkers)
    babble = np.sum([voice / voice.std() for voice in voices], axis=0)
    return np.asarray(samples + babble * samples.std() / babble.std() / 10 ** (_BABBLE_DB / 20), np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--learn", type=int, default=60)
    parser.add_argument("--parse", type=int, default=40)
    options, chance = parser.parse_args(), np.random.default_rng(0)
    examples = slu.read_examples(options.manifest)
    model = slu.learn(examples[: options.learn], word_model="none", jobs=1)
    held = examples[options.learn : options.learn + options.parse]
    clean, talkers = (
        [load_audio(each.audio) for each in part if each.audio] for part in (held, examples[-8:])
    )
    for name, clips in ("quiet", clean), ("babble", [in_babble(clip, talkers, chance) for clip in clean]):
        for kind, heard in ("raw", clips), ("enhanced", list(map(enhanced, clips))):
            results = [model.parse(clip, SAMPLE_RATE) for clip in heard]
            right = sum(result.meaning in each.meanings for result, each in zip(results, held, strict=True))
            wrong = sum(result.understood for result in results) - right
            print(f"{name}, {kind}: {right} of {len(held)} right, {wrong} wrong", flush=True)
