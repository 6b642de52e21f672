"""The service of a teaching folder, in which whatever is learned is also kept as a take."""

import time
from collections.abc import Sequence
from dataclasses import replace

from slu._apps.console.review import ReviewQueue
from slu._apps.console.tutor import Tutor
from slu._apps.service.holder import ModelHolder
from slu._apps.service.service import Service
from slu._apps.teach.outline import Outline
from slu._apps.teach.prompts import plan_prompts
from slu._apps.teach.takes import digest
from slu._apps.teach.workbook import Workbook
from slu._audio.audio import load_audio
from slu._errors import ConflictError
from slu._example import Example
from slu._model.model import Model
from slu._types import Seconds

_PAUSE_IN_RECORDING: Seconds = 8.0
_TAKES_A_LESSON = 5
_LAST_PROMPTS = 3
"""Learning that began during these would only delay the learning that follows them."""


class ConsoleService(Service):
    def __init__(self, workbook: Workbook, holder: ModelHolder) -> None:
        super().__init__(holder)
        self.workbook = workbook
        self.identity = digest(str(workbook.folder.resolve()))
        """Tells this folder from another that is served at the same address on another day."""
        self.started = time.time_ns() // 1_000_000
        """Added to versions, so that they go on rising after a restart."""
        self.imports = workbook.imports
        self.tutor = Tutor(workbook, holder)
        self.review = ReviewQueue(workbook)
        self.observers.append(self.review.observe)

    def learn(self, examples: Sequence[Example]) -> Model:
        for example in examples:
            samples = load_audio(example.audio, example.start, example.end) if example.audio else None
            self.workbook.add_take(replace(example, audio=None), samples, checked=True)
        if self.tutor.catch_up() == "ask" and self.holder.problem:
            raise ConflictError(f"the example is kept, but not learned: {self.holder.problem}")
        return self.holder.require()

    def learn_between_prompts(self, speaker: str | None) -> None:
        """Now and then, so that confusions are found while somebody is still there to record more."""
        book = self.workbook
        left = len(
            plan_prompts(book.commands, book.recorded(speaker), book.settings.takes, _LAST_PROMPTS + 1)
        )
        is_time = not left or (left > _LAST_PROMPTS and self.tutor.unlearned() >= _TAKES_A_LESSON)
        self.tutor.nudge(0.0 if is_time else _PAUSE_IN_RECORDING)

    def outline(self) -> Outline:
        return self.imports.outline(self.workbook.settings.language)

    def close(self) -> None:
        super().close()
        self.tutor.stop()
