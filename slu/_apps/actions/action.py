"""An entry of the actions file, and the piece of work that it makes of a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from slu._result import Result
from slu._types import Seconds

ANY_INTENT = "*"


@dataclass(frozen=True)
class Job:
    description: str
    """What a dry run shows, without secrets."""
    perform: Callable[[], None]
    target: str
    """Jobs with one target go in order, so that "off" does not overtake "on"."""
    patience: Seconds | None = 1.0
    """The longest wait for the job before it. After that they overlap: "stop" must not wait for "play"."""


class Effect(Protocol):
    def job(self, result: Result, timeout: Seconds) -> Job:
        """Raises `SluError` if the result's values do not fit."""


@dataclass(frozen=True, eq=False)
class Action:
    place: str
    """The file and line, for messages."""
    effect: Effect
    min_confidence: float
    timeout: Seconds
