"""Turn spoken commands into intents and slots, offline. Teach it by typing, by recording, or both."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from slu._apps.batch.transcription import transcribe
    from slu._apps.evaluation.evaluate import evaluate
    from slu._apps.learning import learn
    from slu._apps.live.listener import Event
    from slu._apps.live.stream import listen
    from slu._corpus.reading import read_examples
    from slu._errors import SluError
    from slu._example import Example
    from slu._meaning import Meaning
    from slu._model.model import Model
    from slu._research.online_learner import OnlineLearner
    from slu._result import Result, Span

__all__ = [
    "Event",
    "Example",
    "Meaning",
    "Model",
    "OnlineLearner",
    "Result",
    "SluError",
    "Span",
    "evaluate",
    "learn",
    "listen",
    "read_examples",
    "transcribe",
]

# Each name is imported on first use, so that parsing never pays for the libraries that learning needs.
_HOMES = {
    "Event": "_apps.live.listener",
    "Example": "_example",
    "Meaning": "_meaning",
    "Model": "_model.model",
    "OnlineLearner": "_research.online_learner",
    "Result": "_result",
    "SluError": "_errors",
    "Span": "_result",
    "evaluate": "_apps.evaluation.evaluate",
    "learn": "_apps.learning",
    "listen": "_apps.live.stream",
    "read_examples": "_corpus.reading",
    "transcribe": "_apps.batch.transcription",
}

if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'slu' has no attribute {name!r}")
        return getattr(import_module(f"slu.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
