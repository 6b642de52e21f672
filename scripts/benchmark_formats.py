"""Exact match on the test clips saved as different recorders would save them.

python scripts/benchmark_formats.py CORPUS MODEL [--only NAME...]
"""

import argparse
import json
import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from measuring import exact_match
from scipy.signal import butter, sosfilt

from slu._audio.audio import load_audio
from slu._corpus.manifest import example_to_json
from slu._corpus.reading import read_examples
from slu._types import SAMPLE_RATE, Floats


def at_peak(samples: Floats, peak: float) -> Floats:
    return samples * np.float32(peak / np.abs(samples).max())


def telephone_band(samples: Floats) -> Floats:
    filtered = sosfilt(butter(4, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos"), samples)
    return at_peak(filtered.astype(np.float32), 0.5)


@dataclass(frozen=True)
class Recorder:
    suffix: str = ".wav"
    subtype: str = "PCM_16"
    rate: int = SAMPLE_RATE
    change: Callable[[Floats], Floats] = np.asarray
    stated_length: float | None = None
    """The share of its true length that a WAV header claims."""

    def save(self, samples: Floats, path: Path) -> None:
        changed = np.clip(soxr.resample(self.change(samples), SAMPLE_RATE, self.rate), -1, 1)
        container = "OGG" if self.subtype == "OPUS" else None
        soundfile.write(path, changed, self.rate, self.subtype, format=container)
        if self.stated_length is not None:
            data = bytearray(path.read_bytes())
            size_at = data.index(b"data") + 4
            struct.pack_into("<I", data, size_at, 2 * round(self.stated_length * len(changed)))
            path.write_bytes(data)


RECORDERS = {
    "clean": Recorder(".flac"),
    "vorbis": Recorder(".ogg", "VORBIS", 44_100),
    "opus": Recorder(".opus", "OPUS", 48_000),
    "mp3": Recorder(".MP3", "MPEG_LAYER_III", 44_100),
    "22kHz-32bit": Recorder(subtype="PCM_32", rate=22_050),
    "48kHz-float": Recorder(subtype="FLOAT", rate=48_000),
    "96kHz-24bit": Recorder(subtype="PCM_24", rate=96_000),
    "11kHz": Recorder(rate=11_025),
    "8kHz": Recorder(rate=8_000),
    "8bit": Recorder(subtype="PCM_U8", change=lambda samples: at_peak(samples, 0.9)),
    "8bit-as-recorded": Recorder(subtype="PCM_U8"),
    "mu-law": Recorder(subtype="ULAW"),
    "dead-channel": Recorder(change=lambda samples: np.stack([0 * samples, samples], axis=1)),
    "quiet": Recorder(change=lambda samples: at_peak(samples, 0.005)),
    "clipped": Recorder(change=lambda samples: at_peak(samples, 4)),
    "padded": Recorder(change=lambda samples: np.pad(samples, 5 * SAMPLE_RATE)),
    "padded-past-30s": Recorder(change=lambda samples: np.pad(samples, 15 * SAMPLE_RATE)),
    "header-short": Recorder(stated_length=0.25),
    "header-long": Recorder(stated_length=3),
    "telephone": Recorder(subtype="ULAW", rate=8_000, change=telephone_band),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--only", nargs="+", choices=RECORDERS, default=list(RECORDERS), metavar="NAME")
    parser.add_argument("--gold", default="test.jsonl", help="the corpus's file to measure on")
    parser.add_argument("--decoder")
    parser.add_argument("--jobs")
    options = parser.parse_args()
    passed_on = [f"--{name}={value}" for name in ("decoder", "jobs") if (value := getattr(options, name))]
    examples = read_examples(options.corpus / options.gold)
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            gold, lines = Path(scratch) / "gold.jsonl", []
            for number, example in enumerate(examples):
                path = Path(scratch) / f"{number}{RECORDERS[name].suffix}"
                RECORDERS[name].save(load_audio(example.audio or "", example.start, example.end), path)
                lines.append(json.dumps(example_to_json(replace(example, audio=path, start=None, end=None))))
            gold.write_text("\n".join(lines), encoding="utf-8")
            print(f"{name:<18}{exact_match(options.model, gold, *passed_on):5.1f}%", flush=True)


if __name__ == "__main__":
    main()
