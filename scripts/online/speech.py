"""The online learners on audio, over the segmenter's units and over a learned lexicon's."""

from pathlib import Path

import slu
from online.page import Page, percent, show
from slu._model.parts import ModelParts
from slu._research.online_learning import NO_MODEL, hear, teach
from slu._research.state import DEFAULT_PASSES, new_learner


def _batch_model(corpus: Path, folder: Path) -> ModelParts:
    if not folder.exists():
        slu.learn(slu.read_examples(corpus / "train.jsonl")).save(folder)
    return slu.Model.load(folder)._parts


def _measure(corpus: Path, earlier: ModelParts) -> list[list[float]]:
    """What `slu learn --learner` does, with the clips heard once for all three learners."""
    examples = slu.read_examples(corpus / "train.jsonl")
    heard, earlier = hear(examples, earlier, jobs=1)
    results = []
    for name, passes in DEFAULT_PASSES.items():
        model = slu.Model(teach(name, new_learner(name, 0), examples, heard, earlier, passes))
        scores = slu.evaluate(model, corpus / "test.jsonl", jobs=1)
        results.append([scores.exact or 0.0, scores.precision or 0.0])
    return results


def audio(page: Page, name: str, corpus: Path, model: Path) -> None:
    """`model` is the folder of the default learner's model of `corpus`, which is learned if it is missing."""
    runs = {
        "The segmenter's": page.cached(f"{name} segmenter", lambda: _measure(corpus, NO_MODEL)),
        "A learned lexicon's": page.cached(
            f"{name} lexicon", lambda: _measure(corpus, _batch_model(corpus, model))
        ),
    }
    show(
        [f"Units, {name}", *(f"`{learner}`" for learner in DEFAULT_PASSES)],
        [
            [units, *(f"{percent(exact)} ({percent(precision)})" for exact, precision in run)]
            for units, run in runs.items()
        ],
    )
