"""Sadeghi and Scheutz's figures 2 to 5."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from online import generated
from online.generated import ORDER_ROLES, ORDERS, Situation, gold_lexicon
from online.page import Page, curve, panels, show
from slu._research.bayes.learner import BayesLearner
from slu._research.bayes.order import ACTION, slot_role
from slu._research.bayes.settings import PAPER, BayesSettings
from slu._research.referents import Referent, is_intent

Generator = Callable[[int], list[Situation]]
Runs = NDArray[np.float64]
"""[run, step, measure]"""

RUNS = range(5)
MODELS = {"M-WO": PAPER, "M-B": replace(PAPER, word_order=False)}
TRAINING: dict[str, Generator] = {"D1": generated.d1, "D2": generated.d2, "D3": generated.d3}
ONE_SHOT: dict[str, Generator] = {"D4": generated.d4, "D5": generated.d5, "D6": generated.d6}
_STEP = 10


class Unscored(BayesLearner):
    """The control: the same search and conflict resolution, with a random number for the posterior."""

    def __init__(self, settings: BayesSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self._scores = Random(f"scores {seed}")

    def _log_posterior(self, *_: object) -> float:
        return self._scores.random()


_CONTROL = "Random score"
_LEARNERS: dict[str, Callable[[int], BayesLearner]] = {
    **{name: partial(BayesLearner, settings) for name, settings in MODELS.items()},
    _CONTROL: partial(Unscored, PAPER),
}
_NARROW = replace(PAPER, synonym_range=0.6)


def order_chances(learner: BayesLearner) -> list[float]:
    """For each of `ORDERS`, the product of its two transitions, as in the paper."""
    roles = {"V": ACTION} | {letter: slot_role(slot) for letter, slot in ORDER_ROLES.items()}
    chance = learner.memory.order.chance
    return [float(np.prod([chance(roles[a], roles[b]) for a, b in pairwise(order)])) for order in ORDERS]


def acquisition(learner: BayesLearner, gold: dict[str, Referent]) -> float:
    return float(
        np.mean([learner.memory.lexicon.acquisition(word, referent) for word, referent in gold.items()])
    )


def intended(learner: BayesLearner, situations: Sequence[Situation]) -> list[bool]:
    """Observe the situations: for each one with several events, whether the one meant was inferred."""
    inferred = [(learner.infer(one.words, one.meanings), one.meanings) for one in situations]
    return [event == scene[0] for event, scene in inferred if len(scene) > 1]


def _history(make: Generator, new: Callable[[int], BayesLearner], seed: int) -> list[list[float]]:
    """[step, measure]: all words, verbs, intentions so far, then the six orders."""
    learner, situations = new(seed), make(seed)
    gold = gold_lexicon(situations)
    verbs = {word: referent for word, referent in gold.items() if is_intent(referent)}
    steps, right = [], []
    for start in range(0, len(situations), _STEP):
        right += intended(learner, situations[start : start + _STEP])
        steps.append(
            [
                acquisition(learner, gold),
                acquisition(learner, verbs),
                sum(right) / max(len(right), 1),
                *order_chances(learner),
            ]
        )
    return steps


def _one_shot(begin: Callable[[int], BayesLearner], seed: int) -> dict[str, list[float]]:
    """After D1, for each small set: acquisition of the new words, and intentions."""
    trained, training = begin(seed), generated.d1(seed)
    intended(trained, training)
    old, results = gold_lexicon(training), {}
    for name, make in ONE_SHOT.items():
        learner, situations = deepcopy(trained), make(seed)
        right = intended(learner, situations)
        new = {word: referent for word, referent in gold_lexicon(situations).items() if word not in old}
        results[name] = [acquisition(learner, new), sum(right) / max(len(right), 1)]
    return results


def _histories(page: Page, data: str, name: str, new: Callable[[int], BayesLearner]) -> Runs:
    history = partial(_history, TRAINING[data], new)
    return np.array([page.cached(f"{data} {name} {seed}", partial(history, seed)) for seed in RUNS])


def word_learning(page: Page) -> None:
    runs = {
        (data, name): _histories(page, data, name, new)
        for data in TRAINING
        for name, new in _LEARNERS.items()
    }
    _plot_orders(page, runs)
    _plot_acquisition(page, runs)
    shots = {
        name: [page.cached(f"one-shot {name} {seed}", partial(_one_shot, new, seed)) for seed in RUNS]
        for name, new in _LEARNERS.items()
    }

    def mean_over(sets: Iterable[str], name: str, step: int, measure: int) -> str:
        return f"{np.mean([runs[data, name][:, step, measure] for data in sets]):.2f}"

    def after_d1(sets: Iterable[str], name: str, measure: int) -> str:
        return f"{np.mean([run[data][measure] for run in shots[name] for data in sets]):.2f}"

    cells: dict[str, Callable[[str], str]] = {
        "Chance of SVO": lambda name: "" if name == "M-B" else mean_over(TRAINING, name, -1, 3),
        "Acquisition after 100": lambda name: mean_over(TRAINING, name, 100 // _STEP - 1, 0),
        "After 500": lambda name: mean_over(TRAINING, name, -1, 0),
        "One-shot words, D4-D6": lambda name: after_d1(ONE_SHOT, name, 0),
        "Intended event, D3": lambda name: mean_over(["D3"], name, -1, 2),
        "Intended event, D6": lambda name: after_d1(["D6"], name, 1),
    }
    page.table(
        "words", ["Measure", *_LEARNERS], [[row, *map(cell, _LEARNERS)] for row, cell in cells.items()]
    )

    rows = []
    for name, kind in ("M-WO", BayesLearner), (_CONTROL, Unscored):
        ends = [_histories(page, data, f"narrow {name}", partial(kind, _NARROW))[:, -1] for data in TRAINING]
        rows.append([name, *(f"{np.mean(np.array(ends)[:, :, measure]):.2f}" for measure in (3, 0))])
    show([f"With a synonym range of {_NARROW.synonym_range}", "Chance of SVO", "Acquisition after 500"], rows)


def _seen(runs: Runs) -> NDArray[np.int_]:
    return _STEP * np.arange(1, runs.shape[1] + 1)


def _plot_orders(page: Page, runs: dict[tuple[str, str], Runs]) -> None:
    figure, axes = panels(1, 3)
    for panel, data in zip(axes, TRAINING, strict=True):
        seen = _seen(runs[data, "M-WO"])
        for column, order in enumerate(ORDERS, 3):
            curve(panel, seen, runs[data, "M-WO"][:, :, column], order)
        panel.plot(seen, runs[data, _CONTROL][:, :, 3].mean(axis=0), "k--", label="SVO, random score")
        panel.set(title=data, xlabel="situations", ylabel="chance of the order", ylim=(0, 1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    page.plot("figure-2", figure)


def _plot_acquisition(page: Page, runs: dict[tuple[str, str], Runs]) -> None:
    figure, axes = panels(3, 3)
    for column, data in enumerate(TRAINING):
        seen = _seen(runs[data, "M-WO"])
        for row, words in enumerate(("all words", "verbs")):
            for name in _LEARNERS:
                curve(axes[3 * row + column], seen, runs[data, name][:, :, row], name)
            axes[3 * row + column].set(title=f"{data}, {words}", ylabel="acquisition score", ylim=(0, 1.02))
            curve(axes[6 + column], seen, (runs[data, "M-WO"] - runs[data, "M-B"])[:, :, row], words)
        axes[6 + column].axhline(0, color="gray", linewidth=0.5)
        axes[6 + column].set(xlabel="situations", ylabel="M-WO minus M-B")
    axes[0].legend()
    axes[6].legend()
    page.plot("figure-3", figure)
