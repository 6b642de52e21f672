"""Parsing and producing without a scene, which the paper does not attempt."""

import math
from itertools import pairwise
from typing import NamedTuple

from slu._meaning import Meaning
from slu._research.bayes.memory import Memory
from slu._research.bayes.order import ACTION, START, Role, event_of, slot_of, slot_role
from slu._research.learner import Reading
from slu._research.referents import Frame, Referent, Words, frame_of, intent_of, value_of
from slu._result import Span

_BEAM = 64
"""Holds every reading of an utterance with three referential words, and bounds the work on longer ones."""


class _Hypothesis(NamedTuple):
    score: float
    uses: tuple[tuple[int, Role, Referent], ...]
    """The referential words so far: position, role and referent."""


def needs_action_word(memory: Memory) -> bool:
    """Where there is only one thing to ask for, people do not name it."""
    return len({frame[0] for frame in memory.frames}) > 1


def parse(memory: Memory, words: Words) -> Reading | None:
    """The likeliest event of a known frame whose every role has a word.

    Words are scored as in equations 4 and 7, with a link's strength for P_R, and without the factors of
    1/|I|: they would make a smaller event win merely by having fewer roles.
    """
    settings = memory.settings
    beam = [_Hypothesis(0.0, ())]
    for position, word in enumerate(words):
        strengths = memory.lexicon.referents(word)
        idle = (1 - settings.gamma) * settings.kappa
        longer = [
            _Hypothesis(
                score + math.log(settings.gamma * strength * memory.transition(last, role) * fit / idle),
                (*uses, (position, role, referent)),
            )
            for referent, strength in strengths.items()
            for role, fit in _roles(memory, referent).items()
            for score, uses in beam
            for last in [uses[-1][1] if uses else START]
            if all(role != used for _, used, _ in uses)
        ]
        beam = sorted(beam + longer, key=lambda hypothesis: -hypothesis.score)[:_BEAM]

    chances: dict[Meaning, float] = {}
    spans: dict[Meaning, tuple[Span, ...]] = {}
    for score, uses in beam:
        found = tuple(
            Span(slot_of(role), value_of(to), at, at + 1) for at, role, to in uses if role != ACTION
        )
        intent = next((intent_of(to) for _, role, to in uses if role == ACTION), None)
        if intent is None and uses and not needs_action_word(memory):
            intent = next(iter(memory.frames))[0]
        if intent is not None and (count := memory.frames[(intent, *sorted(span.slot for span in found))]):
            meaning = Meaning(intent, {span.slot: span.value for span in found})
            chances[meaning] = chances.get(meaning, 0.0) + count * math.exp(score - beam[0].score)
            spans.setdefault(meaning, found)
    if not chances:
        return None
    best = max(chances, key=chances.__getitem__)
    return Reading(best, spans[best], chances[best] / sum(chances.values()))


def _roles(memory: Memory, referent: Referent) -> dict[Role, float]:
    """P(role | referent)."""
    counts = {role: held[referent] for role, held in memory.holders.items() if referent in held}
    return {role: count / sum(counts.values()) for role, count in counts.items()}


def likely_orders(memory: Memory, roles: list[Role]) -> list[tuple[tuple[Role, ...], float]]:
    """Orders of `roles` with their chances, the likeliest first."""
    orders: list[tuple[tuple[Role, ...], float]] = [((), 1.0)]
    for _ in roles:
        longer = [(*order, role) for order, _ in orders for role in roles if role not in order]
        scored = [
            (order, math.prod(memory.transition(*pair) for pair in pairwise([START, *order])))
            for order in longer
        ]
        orders = sorted(scored, key=lambda entry: -entry[1])[:_BEAM]
    return orders


def frame_roles(frame: Frame) -> list[Role]:
    return [ACTION, *map(slot_role, frame[1:])]


def produce(memory: Memory, meaning: Meaning) -> Words | None:
    """Each referent's strongest word, in the likeliest order. There are no words between them."""
    if frame_of(meaning) not in memory.frames:
        return None
    event = event_of(meaning)
    if meaning.slots and not needs_action_word(memory) and not memory.lexicon.words(event[ACTION]):
        del event[ACTION]
    said = []
    for role in likely_orders(memory, list(event))[0][0]:
        strengths = memory.lexicon.words(event[role])
        if not strengths:
            return None
        said.append(max(strengths, key=strengths.__getitem__))
    return tuple(said)
