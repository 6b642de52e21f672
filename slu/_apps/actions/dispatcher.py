"""Starting the actions of each result in the background. No action is ever run twice."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from slu._apps.actions.action import ANY_INTENT, Action, Job
from slu._apps.actions.mqtt import Hermes
from slu._apps.actions.reading import Actions
from slu._errors import SluError
from slu._result import Result

MOST_UNFINISHED = 64
"""The most unfinished runs of one action. Further runs are dropped, so a hang blocks no other action."""
_GRACE = 2  # Seconds.
_log = logging.getLogger("slu")


class Dispatcher:
    """Leaving its `with` block waits for the running actions. With `rehearse`, it only describes them."""

    def __init__(self, actions: Actions, rehearse: Callable[[str], None] | None = None) -> None:
        self._actions = actions
        self._rehearse = rehearse
        self._broker = None if rehearse else actions.broker
        self._lock = threading.Lock()
        self._started: list[tuple[Action, Job, threading.Thread]] = []

    def __enter__(self) -> Self:
        if self._broker:
            self._broker.open()
        return self

    def __exit__(self, *_: object) -> None:
        for action, _job, thread in self._started:
            thread.join(action.timeout + _GRACE)  # A server that answers byte by byte meets no timeout.
        if self._broker:
            self._broker.close()

    def act(self, result: Result) -> None:
        for action in self._actions_for(result):
            try:
                self._start(action, result)
            except SluError as error:
                _log.warning("%s: %s was not acted on: %s", action.place, result.meaning, error)

    def _actions_for(self, result: Result) -> list[Action]:
        others = self._actions.by_intent.get(ANY_INTENT, [])
        if result.meaning is None:
            return [action for action in others if isinstance(action.effect, Hermes)]
        return self._actions.by_intent.get(result.meaning.intent, others)

    def _start(self, action: Action, result: Result) -> None:
        confidence = result.confidence or 0
        if result.understood and confidence < action.min_confidence:
            raise SluError(f"its confidence of {confidence:g} is under {action.min_confidence:g}")
        job = action.effect.job(result, action.timeout)
        if self._rehearse:
            return self._rehearse(f"would {job.description}")
        with self._lock:
            self._started = [started for started in self._started if started[-1].is_alive()]
            if sum(other is action for other, _, _ in self._started) >= MOST_UNFINISHED:
                raise SluError(f"{MOST_UNFINISHED} earlier runs have not finished")
            earlier = [thread for _, other, thread in self._started if other.target == job.target]
            thread = threading.Thread(target=_perform, args=(action, job, earlier[-1:]), daemon=True)
            thread.start()
            self._started.append((action, job, thread))


def _perform(action: Action, job: Job, before: list[threading.Thread]) -> None:
    for thread in before:
        thread.join(job.patience)
    try:
        job.perform()
    except Exception as error:  # Whatever went wrong, the action is reported and not tried again.
        _log.warning("%s: the action failed: %s", action.place, error)
