"""Exact match with the other decoder and the other matcher, and without the top-down step."""

from pathlib import Path

import slu
from benchmarks.bench import Bench
from slu._learn.alignment_learning import blank_parts
from slu._learn.base_choice import choose_base
from slu._learn.induction.settings import LearnerSettings
from slu._research.phones.learning import learn_with_phones


def barista_model(bench: Bench) -> Path:
    return bench.model("barista", bench.barista / "train.jsonl")


def pocketsphinx(bench: Bench) -> None:
    model, options = barista_model(bench), ("--decoder", "pocketsphinx")
    bench.exact("barista, PocketSphinx decoder", model, bench.barista / "test.jsonl", *options)
    unrelated = bench.corpora / "unrelated" / "test.jsonl"
    bench.false_accepts("unrelated talk, PocketSphinx decoder", model, unrelated, *options)


def phones(bench: Bench) -> None:
    model = bench.model("phones", bench.barista / "train.jsonl", "--match", "phones")
    bench.exact("barista, --match phones", model, bench.barista / "test.jsonl")
    _bottom_up(bench, "phones")


def bottom_up(bench: Bench) -> None:
    _bottom_up(bench, "sound")


def _bottom_up(bench: Bench, match: str) -> None:
    model = bench.work / f"{match}-bottom-up"
    if not model.exists():
        examples = slu.read_examples(bench.barista / "train.jsonl")
        settings = LearnerSettings(top_down_rounds=0)
        blank = blank_parts(
            settings, match, choose_base(None, recorded=True)[1] if match == "sound" else None
        )
        slu.Model(learn_with_phones(blank, examples, settings)).save(model)
    bench.exact(f"barista, --match {match}, no top-down step", model, bench.barista / "test.jsonl")
