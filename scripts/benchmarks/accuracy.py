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
    _through_pocketsphinx(bench, "default", barista_model(bench))


def no_encoder(bench: Bench) -> None:
    model = bench.model("no-encoder", bench.barista / "train.jsonl", "--encoder", "none")
    bench.exact("barista, --encoder none", model, bench.barista / "test.jsonl")
    _through_pocketsphinx(bench, "--encoder none", model)


def _through_pocketsphinx(bench: Bench, learned: str, model: Path) -> None:
    options = "--decoder", "pocketsphinx"
    scores = bench.scores(model, bench.barista / "test.jsonl", *options)
    wrong = (scores["understood"] - scores["right"]) / scores["commands"]
    bench.report(
        f"barista, {learned}, PocketSphinx decoder", f"{scores['exact']:.1%} exact, {wrong:.1%} wrong"
    )
    unrelated = bench.corpora / "unrelated" / "test.jsonl"
    bench.false_accepts(f"unrelated talk, {learned}, PocketSphinx decoder", model, unrelated, *options)


def phones(bench: Bench) -> None:
    model = bench.model("phones", bench.barista / "train.jsonl", "--match", "phones")
    _through_pocketsphinx(bench, "--match phones", model)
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
