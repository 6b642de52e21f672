"""The learners on RoboCup's written commentary. Each of four folds learns from three parts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from chapter5.corpus import PARTS, Fold

import slu
from online.page import Page, percent
from slu._grammar.names import tokenise
from slu._research.bayes.learner import BayesLearner
from slu._research.bayes.settings import BayesSettings
from slu._research.learner import Learner
from slu._research.network.learner import ConstructionNetwork
from slu._research.network.settings import THESIS, NetworkSettings
from slu._research.state import DEFAULT_PASSES

Scores = tuple[float, float, float]
"""Precision, recall and F1."""


def _exported(name: str, corpus: Path, fold: Fold) -> Scores:
    scores = slu.evaluate(slu.learn(fold.training(corpus), learner=name, jobs=1), fold.test(corpus), jobs=1)
    return scores.precision or 0.0, scores.recall or 0.0, scores.f1 or 0.0


def _own_parser(make: Callable[[], Learner], passes: int, corpus: Path, fold: Fold) -> Scores:
    learner, gold = make(), fold.test(corpus)
    for example in fold.training(corpus) * passes:
        learner.observe(tokenise(example.text or ""), example.meanings)
    readings = [(learner.parse(tokenise(example.text or "")), example.meanings[0]) for example in gold]
    verdicts = [reading.meaning == meant for reading, meant in readings if reading]
    right = sum(verdicts)
    return right / max(len(verdicts), 1), right / len(gold), 2 * right / (len(verdicts) + len(gold))


def parsing(page: Page, corpus: Path) -> None:
    learners = {f"`{name}`": partial(_exported, name) for name in DEFAULT_PASSES}
    learners["`network`, own parser"] = partial(
        _own_parser, partial(ConstructionNetwork, NetworkSettings()), 2
    )
    for name in "word-order", "bayes":
        make = partial(BayesLearner, BayesSettings(word_order=name == "word-order"))
        learners[f"`{name}`, own parser"] = partial(_own_parser, make, 1)
    learners["Chapter 3 as published"] = partial(_own_parser, partial(ConstructionNetwork, THESIS), 2)
    rows = []
    for label, measure in learners.items():
        folds = [page.cached(f"{label} {part}", partial(measure, corpus, Fold(part))) for part in PARTS]
        rows.append([label, *(percent(column) for column in zip(*folds, strict=True))])
    page.table("parsing", ["Learner", "Precision", "Recall", "F1"], rows)
