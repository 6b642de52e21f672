"""The thesis's experiments with made-up words: sections 4.4.2 and 4.4.3."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from online.generated import child_directed, meaning
from online.page import Page, curve, panels
from slu._meaning import Meaning
from slu._research.network.learner import ConstructionNetwork
from slu._research.network.settings import THESIS, NetworkSettings
from slu._research.network.verb_retrieval import slots_taken_by
from slu._research.referents import Words

CHAPTER_4 = replace(THESIS, verb_general=True, syntactic=False, word_entropy=1.01, path_entropy=1.01)
"""As in section 4.3: no entropy criterion and no syntactic step."""
AGES = (0, 20, 40, 60, 80, 100, 150, 200, 300, 500, 750)
_LEARNERS = range(10)
_VERBS = ("pim", "nade", "rivv", "tazz")
_PAIRINGS = ((0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2))
"""Each verb is heard three times, never twice beside the same other action."""


def cross_situational(network: ConstructionNetwork, *, transitive: bool) -> float:
    """Scott and Fisher's task: the share of four new verbs understood after only ambiguous trials.

    They are tested with another agent, as a learner that knows no word can still memorise a sentence.
    """

    def said(verb: str, agent: str) -> tuple[Words, Meaning]:
        if transitive:
            return (agent, verb, "celery"), meaning(verb, agent=agent, theme="celery")
        return (agent, verb), meaning(verb, agent=agent)

    for pairing in _PAIRINGS:
        shown = [said(_VERBS[index], "mom") for index in pairing]
        for words, _ in shown:
            network.observe(words, [action for _, action in shown])
    return _understood(network, [said(verb, "eve") for verb in _VERBS])


def zooming_lens(network: ConstructionNetwork, *, transitive: bool) -> float:
    """Arunachalam and Waxman's task: the chance of choosing the causative scene, a half if it is a guess."""
    chances: dict[object, float] = {("agent", "theme"): 1.0, ("agent1", "agent2"): 0.0}
    choices = []
    for verb in _VERBS:
        _overhear(network, verb, transitive=transitive)
        slots = slots_taken_by(network.layers, verb)
        choices.append(chances.get(slots, 0.5))
    return float(np.mean(choices))


def parsing_by_frame(network: ConstructionNetwork, *, transitive: bool) -> float:
    """After the same trials, the share of the verbs understood with the participants exchanged.

    No context has ever held the meaning asked for, or come with a sentence of this shape and verb.
    """
    for verb in _VERBS:
        _overhear(network, verb, transitive=transitive)
    return _understood(network, [_pair_acting(verb, "eve", "mom", transitive) for verb in _VERBS])


def _overhear(network: ConstructionNetwork, verb: str, *, transitive: bool) -> None:
    """Eight sentences with nothing to see, then a request without syntax beside both scenes."""
    for _ in range(8):
        network.observe(_pair_acting(verb, "mom", "eve", transitive)[0], [])
    network.observe(("find", verb), [_pair_acting(verb, "mom", "eve", kind)[1] for kind in (True, False)])


def _pair_acting(verb: str, first: str, second: str, transitive: bool) -> tuple[Words, Meaning]:
    if transitive:
        return (first, verb, second), meaning(verb, agent=first, theme=second)
    return (first, "and", second, verb), meaning(verb, agent1=first, agent2=second)


def _understood(network: ConstructionNetwork, tests: Sequence[tuple[Words, Meaning]]) -> float:
    readings = [(network.parse(words), meant) for words, meant in tests]
    return float(np.mean([bool(found and found.meaning == meant) for found, meant in readings]))


class _Task(NamedTuple):
    name: str
    run: Callable[..., float]
    measure: str
    intransitive: str
    solved: tuple[float, float]


_TASKS = (
    _Task("Ambiguous scenes (4.4.2)", cross_situational, "verbs understood", "intransitive", (1, 1)),
    _Task("Choosing a scene (4.4.3)", zooming_lens, "causative scene chosen", "conjoined subject", (0, 1)),
    _Task("Parsing by frame", parsing_by_frame, "verbs understood", "conjoined subject", (1, 1)),
)


def _growing_up(seed: int, settings: NetworkSettings) -> list[list[list[float]]]:
    """[age, task, transitive or not]. Each task gets a copy of the learner, as a child takes part once."""
    network, situations, results = ConstructionNetwork(settings), child_directed(seed, AGES[-1]), []
    for before, age in pairwise((0, *AGES)):
        for situation in situations[before:age]:
            network.observe(situation.words, situation.meanings)
        results.append(
            [[task.run(deepcopy(network), transitive=t) for t in (False, True)] for task in _TASKS]
        )
    return results


def verb_learning(page: Page) -> None:
    """The table has the median age at which a learner first gets all four verbs right."""
    figure, axes = panels(2, len(_TASKS))
    rows: dict[str, list[str]] = {task.name: [] for task in _TASKS}
    variants = {"as published": CHAPTER_4, "defaults": NetworkSettings()}
    for row, (name, settings) in enumerate(variants.items()):
        runs = np.array(
            [page.cached(f"verbs {name} {seed}", partial(_growing_up, seed, settings)) for seed in _LEARNERS]
        )
        for column, task in enumerate(_TASKS):
            panel, medians = axes[row * len(_TASKS) + column], []
            for kind, label in enumerate((task.intransitive, "transitive")):
                scores = runs[:, :, column, kind]
                curve(panel, AGES, scores, label)
                firsts = np.where(scores == task.solved[kind], AGES, np.inf).min(axis=1)
                medians.append(f"{np.median(firsts):.0f}")
            rows[task.name].append(" / ".join(medians))
            panel.set(title=f"{task.name}, {name}", xlabel="examples observed before", ylabel=task.measure)
            panel.set(ylim=(-0.03, 1.03))
            panel.legend()
    page.plot("verbs", figure)
    header = ["Intransitive / transitive", *map(str.capitalize, variants)]
    page.table("verbs", header, [[task, *cells] for task, cells in rows.items()])
