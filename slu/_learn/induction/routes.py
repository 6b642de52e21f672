"""Search an utterance with a small network of entries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slu._learn.induction.alignment import LexicalEntry, Slots, Token
from slu._learn.induction.kernels import POSSIBLE, best_route
from slu._learn.induction.matchers.base import Matcher
from slu._types import Floats


class Link(NamedTuple):
    entry: LexicalEntry
    weight: float
    source: int = 0
    target: int = 0
    slots: Slots = ()


class Route(NamedTuple):
    score: float
    tokens: tuple[Token, ...]
    match: float
    """The score without the links' weights."""


class Network:
    """Links from node 0 to the last node. Whatever no link covers is background."""

    def __init__(self, matcher: Matcher, links: Sequence[Link], nodes: int = 1) -> None:
        chains = [matcher.spell(link.entry.form) for link in links]
        self._links = links
        self._arrays = (
            np.concatenate([np.zeros(0, np.int32), *chains]),
            np.cumsum([0, *map(len, chains)], dtype=np.int32),
            np.array([(link.source, link.target) for link in links], np.int32).reshape(-1, 2),
            np.array([link.weight for link in links], np.float32),
            nodes,
            matcher.tuning.stay,
            matcher.tuning.skip,
        )

    def search(self, scores: Floats, offset: int = 0) -> Route | None:
        """The best route through `scores`, which begin at position `offset` of their utterance."""
        score, rows = best_route(scores, *self._arrays)
        if score < POSSIBLE:
            return None
        taken = [(self._links[link], start, end) for link, start, end in rows.tolist()]
        tokens = tuple(
            Token(link.entry, link.slots, offset + start, offset + end) for link, start, end in taken
        )
        return Route(score, tokens, score - sum(link.weight for link, _, _ in taken))
