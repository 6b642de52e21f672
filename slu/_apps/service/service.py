"""What every way in shares: the model, the threads that parse, and those who are told what was heard."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, TypeVar

from slu._apps.service.holder import ModelHolder
from slu._apps.service.limits import Limits
from slu._decode.decoder import THRESHOLD
from slu._example import Example
from slu._meaning import Meaning
from slu._model.model import Model
from slu._result import Result
from slu._templates.library import Templates
from slu._templates.sentences import sentence_for
from slu._types import Samples

T = TypeVar("T")

_MOST_THREADS = 4  # Python's lock leaves little for more to gain, and each holds a search's memory.
_log = logging.getLogger("slu")


@dataclass(frozen=True, eq=False)
class Heard:
    """An utterance from live use. One sent with `act=false` is a trial, and nobody is told of it."""

    source: Literal["parse", "listen", "wyoming"]
    result: Result
    samples: Samples | None
    """None if it was typed."""


class Service:
    def __init__(self, holder: ModelHolder, limits: Limits | None = None) -> None:
        self.holder = holder
        self.limits = limits or Limits()
        self.observers: list[Callable[[Heard], None]] = []
        """Each is called in a parsing thread before the client is answered, so it must be quick."""
        self.sentence_for: Callable[[Meaning, str | None, str], str] = sentence_for
        """Writes a command for Wyoming. Following a home replaces it with one that asks the home."""
        self._parsers = ThreadPoolExecutor(min(max(os.cpu_count() or 1, 2), _MOST_THREADS), "parse")
        self._learner = ThreadPoolExecutor(1, "learn")

    async def parsing(self, work: Callable[[], T]) -> T:
        """Do short work off the event loop."""
        return await asyncio.wrap_future(self._parsers.submit(work))

    async def learning(self, work: Callable[[], T]) -> T:
        """Do slow work, one piece at a time, while parsing goes on."""
        return await asyncio.wrap_future(self._learner.submit(work))

    def learn(self, examples: Sequence[Example]) -> Model:
        """What `POST /examples` does. Their audio files are deleted afterwards."""
        return self.holder.change(lambda model: model.update(examples, jobs=1))

    def import_home(self, read: Callable[[str | None], Templates]) -> None:
        """Learn a new import of the home. `read` takes the language that it must be in."""
        from slu._apps import learning

        templates = read(self.holder.require()._parts.settings.language)
        self.holder.change(lambda model: learning.update(model, templates=templates, jobs=1))

    def act_with(self, act: Callable[[Result], None]) -> None:
        """Never for Wyoming, which has no login, nor for what passed only a request's lower threshold."""
        own = self.holder.options.min_confidence
        threshold = THRESHOLD if own is None else own

        def observer(heard: Heard) -> None:
            doubtful = heard.result.understood and (heard.result.confidence or 0) < threshold
            if heard.source != "wyoming" and not doubtful:
                act(heard.result)

        self.observers.append(observer)

    def tell(self, heard: Heard) -> None:
        for observer in self.observers:
            try:
                observer(heard)
            except Exception as error:  # The client is owed its result all the same.
                _log.warning("an utterance could not be passed on: %s", error)

    def close(self) -> None:
        """Let a model that is being saved be finished."""
        self._parsers.shutdown(cancel_futures=True)
        self._learner.shutdown(cancel_futures=True)
