"""The learners on RoboCup's written commentary: the thesis's sections 3.4.2 to 3.4.5, and more."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

import slu
from online.folds import Fold, Scores, cross_validate, in_steps, measure, scores_of, teach
from online.page import Page, percent, show
from slu._research.bayes.learner import BayesLearner
from slu._research.bayes.settings import BayesSettings
from slu._research.network.learner import ConstructionNetwork
from slu._research.network.retrieval import constructions
from slu._research.network.settings import THESIS, NetworkSettings
from slu._research.state import DEFAULT_PASSES, new_learner, write_state

DEFAULT = NetworkSettings()
_STEP = 200


def _columns(runs: Sequence[Sequence[float]]) -> list[str]:
    return [percent(column) for column in zip(*runs, strict=True)]


def _network_scores(
    page: Page, folds: Sequence[Fold], settings: NetworkSettings, passes: int = 2, *, on_gold: bool = True
) -> list[Scores]:
    base = THESIS if settings.silent_pairs and not settings.constants else DEFAULT
    changes = {name: value for name, value in vars(settings).items() if value != getattr(base, name)}
    return page.cached(
        f"network {'thesis' if base is THESIS else 'default'} {changes} {passes} {on_gold}",
        partial(cross_validate, folds, partial(ConstructionNetwork, settings), passes, on_gold=on_gold),
    )


def _exported(folds: Sequence[Fold], name: str) -> list[Scores]:
    models = (slu.learn(fold.train, learner=name, jobs=1) for fold in folds)
    scores = (slu.evaluate(model, fold.gold, jobs=1) for model, fold in zip(models, folds, strict=True))
    return [(one.precision or 0.0, one.recall or 0.0, one.f1 or 0.0) for one in scores]


def _rote(fold: Fold) -> Scores:
    random = Random(0)
    seen: defaultdict[str | None, list[slu.Meaning | None]] = defaultdict(list)
    for example in fold.train:
        seen[example.text] += example.meanings
    parses = [random.choice(seen[example.text] or [None]) for example in fold.gold]
    return scores_of(parses, fold.gold)


def parsing(page: Page, folds: Sequence[Fold]) -> None:
    network = partial(_network_scores, page, folds)
    rows: dict[str, Sequence[Scores]] = {
        f"`{name}`": page.cached(f"exported {name}", partial(_exported, folds, name))
        for name in DEFAULT_PASSES
    }
    rows["`network`, own parser"] = network(DEFAULT)
    for name in "word-order", "bayes":
        make = partial(BayesLearner, BayesSettings(word_order=name == "word-order"))
        rows[f"`{name}`, own parser"] = page.cached(name, partial(cross_validate, folds, make, 1))
    rows["Chapter 3 as published"] = network(THESIS)
    page.table(
        "parsing",
        ["Learner", "Precision", "Recall", "F1"],
        [[name, *_columns(runs)] for name, runs in rows.items()],
    )


def published(page: Page, folds: Sequence[Fold]) -> None:
    """Sections 3.4.2 and 3.4.5. A criterion of confidence is dropped without tuning the other again."""
    network = partial(_network_scores, page, folds)
    rows: list[tuple[str, Sequence[Scores], str]] = [
        ("Two passes", network(THESIS), "84.3"),
        ("One pass", network(THESIS, 1), "77.5"),
        ("No syntactic generalisation", network(replace(THESIS, syntactic=False)), "81.6"),
        ("Entropy alone", network(replace(THESIS, word_rating=0.0, path_rating=0.0)), "about 70"),
        ("Rating alone", network(replace(THESIS, word_entropy=1.01, path_entropy=1.01)), "about 84"),
        ("With proven sets", network(replace(THESIS, proven_sets=True)), ""),
        ("Rote learning", [_rote(fold) for fold in folds], "7.5"),
    ]
    show(
        ["Chapter 3 as published", "Precision", "Recall", "F1", "Lowest F1 of a fold", "F1 in the thesis"],
        [
            [name, *_columns(runs), percent(min(run[2] for run in runs)), thesis]
            for name, runs, thesis in rows
        ],
    )


def departures(page: Page, folds: Sequence[Fold]) -> None:
    """Each departure from the thesis switched off alone."""
    undone: dict[str, dict[str, Any]] = {
        "None": {},
        "No link between absent neurons": {"silent_pairs": True},
        "Names must earn their place": {"least_evidence": None},
        "Sets by role": {"slots_by_role": False},
        "Proven sets": {"proven_sets": False},
        "Verb islands": {"verb_islands": False},
        "Constant and shared slots": {"constants": False},
        "Careful merging": {"careful_merging": False},
        "Cues": {"cue_weight": 0.0},
        "Bystanders": {"bystanders": False},
        "Support": {"least_support": 0.0},
        "Extra words": {"least_coverage": 1.0},
    }
    rows = [
        [name, *_columns(_network_scores(page, folds, replace(DEFAULT, **change)))]
        for name, change in undone.items()
    ]
    show(["Switched off", "Precision", "Recall", "F1"], rows)


def parameters(page: Page, folds: Sequence[Fold]) -> None:
    """Section 3.4.5, scored against the held-out part's contexts. No gold is read."""
    ranges: dict[str, list[float]] = {
        "learning_rate": [0.01, 0.03, 0.1],
        "word_entropy": [0.2, 0.5, 0.74, 1.0],
        "word_rating": [0.0, 0.04, 0.2],
        "path_entropy": [0.0, 0.44, 1.0],
        "path_rating": [0.0, 0.02, 0.3],
    }
    rows = []
    for name, values in ranges.items():
        for value in values:
            change: dict[str, Any] = {name: value}
            runs = _network_scores(page, folds, replace(DEFAULT, **change), 1, on_gold=False)
            rows.append([name, value, *_columns(runs)])
    show(["Setting", "Value", "Precision", "Recall", "F1"], rows)


def _history(fold: Fold, settings: NetworkSettings, length: int) -> dict[str, Any]:
    network, steps = ConstructionNetwork(settings), []
    sentences: set[str | None] = set()
    for examples in in_steps((fold.train * 2)[:length], _STEP):
        teach(network, examples)
        sentences.update(example.text for example in examples)
        steps.append([*measure(network, fold.gold), len(sentences), len(network.layers.paths.paths)])
    intents = Counter(found.intent for found in constructions(network.layers))
    return {"steps": steps, "intents": intents}


def over_time(page: Page, folds: Sequence[Fold]) -> None:
    """Sections 3.4.3 and 3.4.4."""
    length = 2 * min(len(fold.train) for fold in folds)
    variants = {"defaults": DEFAULT, "as published": THESIS}
    runs = {
        name: [
            page.cached(f"history {name} {n}", partial(_history, fold, settings, length))
            for n, fold in enumerate(folds)
        ]
        for name, settings in variants.items()
    }
    steps = {name: np.array([run["steps"] for run in found]) for name, found in runs.items()}
    seen = _STEP * np.arange(1, length // _STEP + 1)
    for name, found in steps.items():
        means = found.mean(axis=0) * [100, 100, 100, 1, 1]
        show(
            [f"Examples, {name}", "Precision", "Recall", "F1", "Different sentences", "Paths"],
            [[count, *(f"{one:.0f}" for one in step)] for count, step in zip(seen, means, strict=True)],
        )

    intents = [
        intent
        for intent, _ in sum(
            (Counter(run["intents"]) for run in runs["defaults"]), Counter[str]()
        ).most_common()
    ]
    rows = []
    for name in variants:
        counts = [np.mean([run["intents"].get(intent, 0) for run in runs[name]]) for intent in intents]
        paths = steps[name][:, -1, 4].mean()
        rows.append([name.capitalize(), *(f"{count:.0f}" for count in [*counts, paths - sum(counts), paths])])
    show(["Paths for", *intents, "No meaning", "All"], rows)


def _varied(examples: Sequence[slu.Example], copy: int) -> list[slu.Example]:
    """A copy whose rarest words are respelled, so that the vocabulary keeps growing as in new text."""
    counts = Counter(word for example in examples for word in (example.text or "").split())
    return [
        replace(
            example,
            text=" ".join(f"{w}x{copy}" if counts[w] <= 3 else w for w in (example.text or "").split()),
        )
        for example in examples
    ]


def _growth(fold: Fold, name: str) -> list[list[float]]:
    learner, steps = new_learner(name, 0), []
    for copy in range(10):
        examples = _varied(fold.train, copy) if copy else fold.train
        began = time.process_time()
        teach(learner, examples)
        seconds = time.process_time() - began
        steps.append(
            [
                1000 * seconds / len(examples),
                len(write_state(name, learner)) / 1e6,
                measure(learner, fold.gold)[2],
            ]
        )
    return steps


def growth(page: Page, folds: Sequence[Fold]) -> None:
    fold = folds[1]
    seen = len(fold.train) * np.arange(1, 11)
    rows = []
    for name in DEFAULT_PASSES:
        steps = np.array(page.cached(f"growth {name}", partial(_growth, fold, name)))
        ends = steps[[0, -1]].T * [[1], [1], [100]]
        rows.append(
            [
                f"`{name}`",
                *(f"{a:.{digits}f} → {b:.{digits}f}" for (a, b), digits in zip(ends, (2, 2, 1), strict=True)),
            ]
        )
    show(
        [f"{seen[0]:,} → {seen[-1]:,} examples", "CPU ms an observation", "Saved state, MB", "F1"],
        rows,
    )
