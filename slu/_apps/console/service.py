"""The service with the console, in which whatever is learned is also kept in the teaching folder."""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from slu._apps.console.review import ReviewQueue
from slu._apps.console.tutor import Tutor
from slu._apps.service.holder import ModelHolder
from slu._apps.service.service import Service
from slu._apps.teach.edits import add_import
from slu._apps.teach.history import Change
from slu._apps.teach.imports import HOME_ASSISTANT_FILE
from slu._apps.teach.lessons import Lesson
from slu._apps.teach.prompts import plan_prompts
from slu._apps.teach.take_edits import add_take
from slu._apps.teach.takes import digest
from slu._apps.teach.workbook import Draft, Workbook, wave_of
from slu._audio.audio import load_audio
from slu._errors import ConflictError, SluError
from slu._example import Example
from slu._grammar.commands import beyond
from slu._model.model import Model
from slu._templates.library import Templates
from slu._templates.library_file import Stored, write_stored
from slu._types import Samples, Seconds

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
        self.tutor = Tutor(workbook, holder)
        self.review = ReviewQueue(workbook)
        self.observers.append(self.review.observe)

    def change(self, edit: Callable[[Draft], object], request: str | None = None) -> Change | None:
        """Change the folder. When this returns, the model obeys nothing that was removed.

        If the model cannot follow, the change is kept all the same, and the tutor reports the cause.
        """
        if (model := self.holder.model) and not self.tutor.receipt(model)[1]:
            with suppress(ConflictError), self.tutor.holding_model():
                pass  # The edit may be of a command that only the model has so far.
        before = self.workbook.allowed()
        change = self.workbook.change(edit, request)
        with suppress(SluError):
            # A mere addition does not wait for the model, which may be busy compiling its search.
            if beyond(before, self.workbook.allowed()) or (model and not self.tutor.is_followed_by(model)):
                self.tutor.follow()
        self.tutor.nudge()
        return change

    def add_prompted_take(
        self, edit: Callable[[Draft], object], request: str, speaker: str | None
    ) -> Change | None:
        """Learn now and then, so that confusions are found while somebody is still there to record more."""
        book, model = self.workbook, self.holder.model
        self.tutor.nudge(_PAUSE_IN_RECORDING)
        change = book.change(edit, request)
        left = len(
            plan_prompts(book.to_record(), book.recorded(speaker), book.settings.takes, _LAST_PROMPTS + 1)
        )
        unlearned = len(book.takes()) - len(self.tutor.receipt(model)[0].examples if model else ())
        if not left or (left > _LAST_PROMPTS and unlearned >= _TAKES_A_LESSON):
            self.tutor.nudge()
        return change

    def learn(self, examples: Sequence[Example]) -> Model:
        """A model that has no teaching folder is only updated, and keeps no recording."""
        if self.holder.model and not self.workbook.folder.exists():
            return super().learn(examples)

        def keep(draft: Draft) -> None:
            for example in examples:
                samples = load_audio(example.audio, example.start, example.end) if example.audio else None
                key = correction_id(example, samples)
                add_take(draft, replace(example, audio=None), samples, id=key, checked=True)

        self.workbook.change(keep)
        try:
            self.tutor.follow()
            if self.holder.model is None and Lesson.of(self.workbook).has_content:
                self.tutor.catch_up()
        except SluError as error:
            raise ConflictError(f"the example is kept, but not learned: {error}") from error
        finally:
            self.tutor.nudge()
        return self.holder.require()

    def import_home(self, read: Callable[[str | None], Templates]) -> None:
        if self.holder.model and not self.workbook.folder.exists():
            return super().import_home(read)
        content = write_stored(Stored(read(self.workbook.settings.language))).encode()
        self.change(lambda draft: add_import(draft, HOME_ASSISTANT_FILE, content))

    def close(self) -> None:
        super().close()
        self.tutor.stop()


def correction_id(example: Example, samples: Samples | None) -> str:
    """It depends only on the utterance, so a second correction of it replaces the first."""
    sound = None if samples is None else hashlib.sha256(wave_of(samples)).hexdigest()
    return digest([sound, example.text, example.phones])
