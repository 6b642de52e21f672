"""The incremental, memory-limited learning algorithm of M-WO and M-B."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from slu._grammar.tree import Grammar
from slu._meaning import Meaning
from slu._research.bayes import parsing
from slu._research.bayes.export import bayes_grammar, draw_memory
from slu._research.bayes.guided_search import propose, recall
from slu._research.bayes.likelihood import MiniLexicon, log_likelihood
from slu._research.bayes.memory import Memory
from slu._research.bayes.order import START, Event, Role, event_of
from slu._research.bayes.plain_search import Links, propose_plainly, recall_plainly
from slu._research.bayes.settings import BayesSettings
from slu._research.learner import Reading
from slu._research.referents import Words, frame_of


class BayesLearner:
    """Infers a mini-lexicon from each situation alone, and merges it into the one lexicon that it keeps."""

    def __init__(self, settings: BayesSettings | None = None, seed: int = 0) -> None:
        self.memory = Memory.empty(settings or BayesSettings())
        self._seed = seed
        self._situations = 0

    def observe(self, words: Words, meanings: Sequence[Meaning]) -> None:
        self.infer(words, meanings)

    def infer(self, words: Words, meanings: Sequence[Meaning]) -> Meaning | None:
        """Observe a situation, and return the event that the speaker is taken to have meant."""
        if not words:
            return None
        memory = self.memory
        # A generator for each situation, so that the count of situations is all the state there is to save.
        random = Random(f"{self._seed} {self._situations}")
        self._situations += 1
        # Shuffled, so that a tie does not favour the event listed first.
        scene = sorted(dict.fromkeys(meanings), key=lambda _: random.random())
        events = [event_of(meaning) for meaning in scene]
        for event in events:
            memory.order.meet(event)

        proposals, given = self._search(words, events, random)
        scored = [(links, self._log_likelihoods(words, events, links)) for links in dict.fromkeys(proposals)]
        links, by_event = max(
            scored, key=lambda entry: self._log_posterior(entry[0], entry[1], given), default=((), [])
        )
        memory.lexicon.integrate(
            links, set(words), {referent for event in events for referent in event.values()}
        )
        if not events:
            return None
        meant = by_event.index(max(by_event))
        self._tally(words, scene[meant], events[meant], links)
        return scene[meant]

    def _search(
        self, words: Words, events: list[Event], random: Random
    ) -> tuple[Iterator[MiniLexicon], Links]:
        """The proposals, and the stored links that count as part of every one."""
        lexicon = self.memory.lexicon
        if self.memory.settings.guided:
            recalled = recall(words, lexicon, random)
            return propose(words, events, recalled, lexicon, random), recalled
        stored = recall_plainly(words, lexicon, random)
        return propose_plainly(words, events, stored, self.memory.settings.proposals, random), stored

    def _log_likelihoods(self, words: Words, events: list[Event], links: MiniLexicon) -> list[float]:
        memory = self.memory
        return [
            log_likelihood(words, event, links, memory.lexicon.by_word, memory.transition, memory.settings)
            for event in events
        ]

    def _log_posterior(self, links: MiniLexicon, by_event: list[float], given: Links) -> float:
        """Equations 1 and 2. |L| is the size of the lexicon that a proposal would lead to.

        The `given` links cost every proposal the same, so only the others are counted. Were all counted, a
        smaller event would always beat a larger one, and M-B could not tell a learned link from a guess.
        """
        new = sum(link not in given for link in links)
        best = max(by_event)
        return (
            best + math.log(sum(math.exp(one - best) for one in by_event)) - self.memory.settings.alpha * new
        )

    def _tally(self, words: Words, meaning: Meaning, event: Event, links: MiniLexicon) -> None:
        """Count the order of the roles, by those links of the mini-lexicon that the lexicon has kept."""
        memory = self.memory
        kept = {word: referent for word, referent in links if memory.lexicon.strength(word, referent)}
        spoken: list[Role] = [START]
        idle: list[str] = []
        for word in words:
            roles = [role for role in event if role not in spoken and event[role] == kept.get(word)]
            if not roles:
                idle.append(word)
                continue
            role = max(roles, key=lambda role: memory.transition(spoken[-1], role))
            memory.count_carrier((meaning.intent, spoken[-1], role), idle)
            spoken.append(role)
            idle.clear()
        memory.count_carrier((meaning.intent, spoken[-1], START), idle)
        if memory.settings.word_order:
            memory.order.count(spoken[1:])
        memory.frames[frame_of(meaning)] += 1
        for role, referent in event.items():
            memory.holders.setdefault(role, Counter())[referent] += 1

    def parse(self, words: Words) -> Reading | None:
        return parsing.parse(self.memory, words)

    def produce(self, meaning: Meaning) -> Words | None:
        return parsing.produce(self.memory, meaning)

    def grammar(self) -> Grammar | None:
        return bayes_grammar(self.memory)

    def draw(self) -> str:
        return draw_memory(self.memory)

    def to_json(self) -> dict[str, Any]:
        return {"seed": self._seed, "situations": self._situations, **self.memory.to_json()}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "BayesLearner":
        learner = cls(seed=int(state["seed"]))
        learner._situations = int(state["situations"])
        learner.memory = Memory.from_json(state)
        return learner
