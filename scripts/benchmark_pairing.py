"""Learning through `slu pair` against learning from the clips.

    python scripts/benchmark_pairing.py CORPUS [--model MODEL] [--no-learning]

CORPUS holds train.jsonl and test.jsonl. The training clips are joined into one recording. Each
meaning is logged up to 3 s after it is spoken, a tenth are dropped, and as many spurious ones added.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import soundfile
from measuring import exact_match, run_slu

from slu._acoustics.pcm import speech_bounds
from slu._audio.audio import load_audio
from slu._corpus.reading import read_examples
from slu._example import Example
from slu._types import SAMPLE_RATE

LONGEST_DELAY = 3.0
DROPPED = 0.1


def join(clips: Sequence[Example], recording: Path) -> tuple[list[Example], list[float]]:
    """Write the recording. Returns each clip with its place in it, and when its speech ends."""
    placed, speech_ends, position = [], [], 0
    with soundfile.SoundFile(recording, "w", SAMPLE_RATE, 1) as file:
        for clip in clips:
            samples = load_audio(clip.audio or "", clip.start, clip.end)
            file.write(samples)
            placed.append(
                replace(clip, start=position / SAMPLE_RATE, end=(position + len(samples)) / SAMPLE_RATE)
            )
            speech_ends.append((position + speech_bounds(samples)[1]) / SAMPLE_RATE)
            position += len(samples)
    return placed, speech_ends


def write_log(clips: Sequence[Example], spoken_at: Sequence[float], log: Path, seed: int) -> set[int]:
    """Returns the numbers of the clips whose event was dropped."""
    chance = random.Random(seed)
    dropped = set(chance.sample(range(len(clips)), round(DROPPED * len(clips))))
    events = [
        (spoken_at[number] + chance.uniform(0, LONGEST_DELAY), clip.meanings[0])
        for number, clip in enumerate(clips)
        if number not in dropped
    ]
    events += [(chance.uniform(0, spoken_at[-1]), chance.choice(clips).meanings[0]) for _ in dropped]
    events.sort(key=lambda event: event[0])
    lines = [json.dumps({"time": round(time, 2)} | meaning.to_json()) for time, meaning in events]
    log.write_text("\n".join(lines), encoding="utf-8")
    return dropped


def describe(clips: Sequence[Example], dropped: set[int], paired: Sequence[Example]) -> None:
    """How the examples that `pair` wrote compare with the clips that they came from."""
    middles = [((example.start or 0) + (example.end or 0)) / 2 for example in paired]
    found = [
        [
            example
            for example, middle in zip(paired, middles, strict=True)
            if (clip.start or 0) <= middle < (clip.end or 0)
        ]
        for clip in clips
    ]
    logged = [number for number in range(len(clips)) if number not in dropped]
    right = [n for n in logged if any(clips[n].meanings[0] in example.meanings for example in found[n])]
    print(f"Logged clips: {len(logged)}")
    print(f"  with their meaning among the candidates: {len(right)}")
    print(f"  of those, as exactly one utterance: {sum(len(found[number]) == 1 for number in right)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path, help="a model already learned from the clips")
    parser.add_argument("--no-learning", action="store_true", help="only compare the examples with the clips")
    parser.add_argument(
        "--delay-from", choices=("speech", "clip"), default="speech", help="whose end it counts from"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the files")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        recording, log, examples = folder / "joined.flac", folder / "log.jsonl", folder / "paired.jsonl"
        clips, speech_ends = join(read_examples(options.corpus / "train.jsonl"), recording)
        spoken_at = speech_ends if options.delay_from == "speech" else [clip.end or 0 for clip in clips]
        dropped = write_log(clips, spoken_at, log, options.seed)
        print(run_slu("pair", recording, log, "-o", examples).stdout)
        describe(clips, dropped, read_examples(examples))
        if options.no_learning:
            return
        gold = options.corpus / "test.jsonl"
        run_slu("learn", examples, "-o", folder / "from-pair")
        print(f"Exact match, learned through pair: {exact_match(folder / 'from-pair', gold):.1f}%")
        if options.model is None:
            run_slu("learn", options.corpus / "train.jsonl", "-o", folder / "from-clips")
        from_clips = exact_match(options.model or folder / "from-clips", gold)
        print(f"Exact match, learned from the clips: {from_clips:.1f}%")


if __name__ == "__main__":
    main()
