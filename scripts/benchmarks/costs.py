"""Time and memory: against the PocketSphinx peer, from a cold start, and for a large corpus."""

import re
import resource
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from measuring import run_slu

import slu
from benchmarks.accuracy import barista_model
from benchmarks.bench import Bench
from benchmarks.splits import Corpora

_WIDE_BEAM = 1e-80
_REPEATS = 10


def _with_cpu_time(command: Sequence[object]) -> tuple[list[str], float]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    run = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    return run.stdout.splitlines(), spent() - before


def _peer(bench: Bench, gold: Path, *beam: float) -> tuple[list[str], float]:
    peer = Path(__file__).with_name("peer.py")
    return _with_cpu_time([sys.executable, peer, bench.barista / "reference.jsgf", gold, *beam])


def _peer_exact(gold: Path, heard: Sequence[str]) -> float:
    """The written grammar has no tags, so a reading counts as right if it holds just the right values."""
    wanted = [Counter(map(str, example.meanings[0].slots.values())) for example in slu.read_examples(gold)]
    longest_first = sorted({value for values in wanted for value in values}, key=len, reverse=True)
    value = re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b")
    return sum(Counter(value.findall(a)) == b for a, b in zip(heard, wanted, strict=True)) / len(wanted)


def parsing(bench: Bench) -> None:
    model, gold = barista_model(bench), bench.barista / "test.jsonl"
    clip = slu.read_examples(gold)[0].audio
    run_slu("parse", model, clip)  # The first parse after installing compiles the kernels.
    bench.report("one clip from a cold start", str(run_slu("parse", model, clip)))
    _, ours = _with_cpu_time([sys.executable, "-m", "slu", "parse", model, gold, "--jobs", 1])
    heard, theirs = _peer(bench, gold)
    bench.report("peer at its default beams", f"{_peer_exact(gold, heard):.1%} exact")
    bench.report("CPU time for the test clips", f"{ours:.1f} s, the peer {theirs:.1f} s: {ours / theirs:.2f}")


def peer(bench: Bench) -> None:
    corpora = Corpora(bench.corpora, bench.work, is_test=True)
    clips = slu.read_examples(bench.barista / "test.jsonl")
    golds = {
        "clean": bench.barista / "test.jsonl",
        "in kitchen noise at 12 dB": bench.manifest("kitchen", corpora.in_noise(clips, corpora.kitchen, 12)),
        "in babble at 12 dB": bench.manifest("babble", corpora.in_noise(clips, corpora.babble, 12)),
    }
    for label, gold in golds.items():
        heard, seconds = _peer(bench, gold, _WIDE_BEAM)
        bench.report(
            f"peer at wide beams, {label}", f"{_peer_exact(gold, heard):.1%} exact, {seconds:.1f} s of CPU"
        )
    heard, _ = _peer(bench, bench.corpora / "unrelated" / "test.jsonl", _WIDE_BEAM)
    bench.report("peer at wide beams, unrelated talk", f"{sum(map(bool, heard)) / len(heard):.1%} accepted")


def many_clips(bench: Bench) -> None:
    """Each clip is listed ten times. Its copies count once, so this is less work than 3,500 other clips."""
    examples = slu.read_examples(bench.barista / "train.jsonl") * _REPEATS
    model = bench.model("many", bench.manifest("many", examples))
    bench.exact(f"barista, {len(examples):,} clips", model, bench.barista / "test.jsonl")
