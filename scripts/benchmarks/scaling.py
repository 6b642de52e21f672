"""Time and memory as the work grows.

    python scripts scaling files CORPUS MODEL     parse 1,000 and 10,000 files
    python scripts scaling dask CORPUS MODEL      parse 10,000 files locally and through Dask
    python scripts scaling cores CORPUS MODEL     parse with one core and with two
    python scripts scaling long CORPUS MODEL      parse one recording of ten hours
    python scripts scaling learn CORPUS           learn from 350 and 3,500 clips

The corpus's clips are repeated to reach these sizes. `--sizes` gives others: files, hours or clips.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from measuring import run_slu

from slu._audio.audio import load_audio
from slu._corpus.manifest import example_to_json
from slu._corpus.reading import read_examples
from slu._types import SAMPLE_RATE

SIZES = {"files": (1_000, 10_000), "dask": (10_000,), "cores": (1_000,), "long": (10,), "learn": (350, 3_500)}


def repeated_files(corpus: Path, count: int, folder: Path) -> Path:
    originals = [
        Path(shutil.copy(example.audio or "", folder / f"original-{number}"))
        for number, example in enumerate(read_examples(corpus / "test.jsonl"))
    ]
    (folder / "clips").mkdir()
    for number, original in enumerate(islice(cycle(originals), count)):
        (folder / "clips" / f"{number:06}.flac").hardlink_to(original)
    return folder / "clips"


def parse_files(corpus: Path, model: Path, count: int, folder: Path, jobs: Sequence[str]) -> None:
    run = run_slu(
        "parse", model, repeated_files(corpus, count, folder), "-o", folder / "results.jsonl", *jobs
    )
    print(f"{count:,} files: {run}")


def compare_cores(corpus: Path, model: Path, count: int, folder: Path) -> None:
    clips = repeated_files(corpus, count, folder)
    run_slu("parse", model, next(clips.iterdir()))  # compiles the kernels, if no run has yet
    one, two = (run_slu("parse", model, clips, "--jobs", jobs) for jobs in (1, 2))
    print(f"{count:,} files, one core: {one}\n{count:,} files, two cores: {two}")
    print(f"Two cores are {one.wall_seconds / two.wall_seconds:.2f} times as fast")
    print(f"The results are {'the same' if one.stdout == two.stdout else 'DIFFERENT'}")


def compare_with_dask(corpus: Path, model: Path, count: int, folder: Path, workers: int) -> None:
    """The cluster runs on this machine, and its time and memory are counted."""
    import distributed

    dask: Any = distributed
    clips = repeated_files(corpus, count, folder)
    run_slu("parse", model, next(clips.iterdir()))  # compiles the kernels, if no run has yet
    local = run_slu("parse", model, clips, "--jobs", workers)
    print(f"{count:,} files, {workers} local workers: {local}", flush=True)
    with dask.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = run_slu("parse", model, clips, "--scheduler", cluster.scheduler_address, with_caller=True)
    print(f"{count:,} files, {workers} Dask workers: {remote}")
    print(f"The results are {'the same' if local.stdout == remote.stdout else 'DIFFERENT'}")


def parse_long(corpus: Path, model: Path, hours: float, folder: Path, jobs: Sequence[str]) -> None:
    clips = 0
    with soundfile.SoundFile(folder / "long.wav", "w", SAMPLE_RATE, 1) as file:
        for example in cycle(read_examples(corpus / "test.jsonl")):
            file.write(load_audio(example.audio or ""))
            clips += 1
            if file.frames >= hours * 3600 * SAMPLE_RATE:
                break
    run = run_slu("parse", model, folder / "long.wav", *jobs)
    results = [json.loads(line) for line in run.stdout.splitlines()]
    understood = sum(result["understood"] for result in results)
    print(
        f"{hours:g} hours of {clips:,} clips, {len(results):,} utterances, {understood:,} understood: {run}"
    )


def learn(corpus: Path, count: int, folder: Path, jobs: Sequence[str]) -> None:
    """Each repeat is played at a slightly different speed, so that no cache can tell that it is one."""
    examples, lines = read_examples(corpus / "train.jsonl"), []
    chance = np.random.default_rng(0)
    for number, example in enumerate(islice(cycle(examples), count)):
        speed = chance.uniform(0.95, 1.05)
        samples = soxr.resample(load_audio(example.audio or ""), speed * SAMPLE_RATE, SAMPLE_RATE)
        soundfile.write(folder / f"{number}.flac", np.clip(samples, -1, 1), SAMPLE_RATE)
        lines.append(json.dumps(example_to_json(replace(example, audio=folder / f"{number}.flac"))))
    (folder / "train.jsonl").write_text("\n".join(lines), encoding="utf-8")
    empty_cache = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "SLU_CACHE": str(folder / "cache")}
    run = run_slu("learn", folder / "train.jsonl", "-o", folder / "model", *jobs, environment=empty_cache)
    print(f"{count:,} clips: {run}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=SIZES)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--sizes", type=float, nargs="+")
    parser.add_argument("--jobs")
    options = parser.parse_args()
    if options.model is None and options.part != "learn":
        parser.error(f"{options.part} needs a MODEL")
    jobs = ["--jobs", options.jobs] if options.jobs else []
    for size in options.sizes or SIZES[options.part]:
        with tempfile.TemporaryDirectory() as scratch:
            if options.part == "files":
                parse_files(options.corpus, options.model, int(size), Path(scratch), jobs)
            elif options.part == "dask":
                workers = int(options.jobs or os.cpu_count() or 1)
                compare_with_dask(options.corpus, options.model, int(size), Path(scratch), workers)
            elif options.part == "cores":
                compare_cores(options.corpus, options.model, int(size), Path(scratch))
            elif options.part == "long":
                parse_long(options.corpus, options.model, size, Path(scratch), jobs)
            else:
                learn(options.corpus, int(size), Path(scratch), jobs)
