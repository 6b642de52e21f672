"""Asking a running Home Assistant what it understands. Its debug command reads sentences and acts on none."""

import logging
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from slu._apps.home_assistant.connection import Connection
from slu._apps.home_assistant.home import Home
from slu._meaning import Meaning
from slu._templates.hassil_matching import Match
from slu._templates.library import Block, Source, Template, Templates
from slu._templates.resolved import SATELLITE_CONTEXT, Sentence
from slu._templates.resolving import resolve
from slu._templates.sentence_writing import SentenceWriter

_MOST_STRANGE_INTENTS = 0.1
"""If the home reads a greater share of the intents by templates that we lack, it has another version."""
_MOST_SECONDS = 20
"""The longest that another version's sentences are tried for. Some homes take a second for each."""
_TOO_SLOW = (
    "%s: answers slowly, so %d sentences were not tried; `slu serve` checks each command if it has the token"
)

_log = logging.getLogger("slu")


class HomeMatcher:
    def __init__(self, connection: Connection, home: Home, language: str) -> None:
        self._connection, self._device, self._language = connection, home.device_in_an_area, language
        self.triggers = home.triggers

    def __call__(self, sentence: str) -> Match | None:
        answer = self._connection.ask(
            "conversation/agent/homeassistant/debug",
            sentences=[sentence],
            language=self._language,
            device_id=self._device,
        )
        return _match(answer["results"][0] or {})


def _match(result: Mapping[str, Any]) -> Match | None:
    # A home that has no device in any area cannot be given a satellite for the check.
    lacks_only_satellite = list(result.get("unmatched_slots") or {}) == [SATELLITE_CONTEXT] and (
        result["unmatched_slots"][SATELLITE_CONTEXT] == "<missing>"
    )
    if not (result.get("match") or lacks_only_satellite) or result.get("fuzzy_match"):
        return None
    template = result.get("sentence_template") or ""
    if result.get("source") == "trigger":
        return Match(None, {}, {}, template, is_custom=True)
    slots = result.get("details", {}).values()
    said = {each["name"]: each["value"] for each in slots if each["text"]}
    fixed = {each["name"]: each["value"] for each in slots if not each["text"]}
    return Match(result["intent"]["name"], said, fixed, template, result.get("source") == "custom")


def checked(templates: Templates, our_texts: Collection[str], ask: HomeMatcher) -> Source:
    """The import, with each sentence marked by what the home accepts of it.

    One sentence of each intent shows whether the home has our templates, whose texts are `our_texts`. Where
    it has not, the sentences are tried one by one. One that the home does not understand can still be spoken,
    because another of its block is then sent in its place. A block with no such sentence is emptied.
    """
    (source,) = templates.sources
    resolved = resolve(templates, ())
    writer, ask_once = SentenceWriter(resolved), cache(ask)

    def answers(intent: str | None, sentence: Sentence) -> Iterator[tuple[Match, Meaning]]:
        """For the first and the last values of its lists."""
        examples = filter(None, (writer.example(str(intent), sentence, which) for which in (0, -1)))
        return ((match, meaning) for text, meaning in examples if (match := ask_once(text)))

    built_in = {intent: each[0] for intent, each in resolved.sentences.items() if intent not in ask.triggers}
    strange = {
        intent
        for intent, first in built_in.items()
        if not any(match.template in our_texts for match, _ in answers(intent, first))
    }
    doubted = strange if len(strange) <= _MOST_STRANGE_INTENTS * len(built_in) else built_in.keys()
    usable = {id(each.template): each for intent in doubted for each in resolved.sentences[intent]}
    trials = [
        _Trial(block, [usable[id(t)] for t in block.sentences if id(t) in usable]) for block in source.blocks
    ]
    deadline = time.monotonic() + _MOST_SECONDS
    while waiting := [trial for trial in trials if trial.untried]:
        if time.monotonic() > deadline:
            _log.warning(_TOO_SLOW, source.name, sum(len(trial.untried) for trial in waiting))
            break
        # Every block gets one sentence that works, before any block gets a second.
        trial = min(waiting, key=lambda each: (bool(each.understood), each.failures))
        sentence = trial.untried.pop(0)
        if any(match.agrees_with(meaning) for match, meaning in answers(trial.block.intent, sentence)):
            trial.understood.append(sentence.template)
        else:
            trial.failures += 1
    return replace(source, blocks=tuple(trial.marked() for trial in trials))


@dataclass
class _Trial:
    block: Block
    untried: list[Sentence]
    understood: list[Template] = field(default_factory=list)
    failures: int = 0

    def marked(self) -> Block:
        if not self.understood:
            return replace(self.block, sentences=()) if self.failures and not self.untried else self.block
        sentences = (
            replace(each, accepted="shortest" if each in self.understood else "none")
            for each in self.block.sentences
        )
        return replace(self.block, sentences=tuple(sentences))
