"""Keeping the served model in step with the folder, in the background."""

import logging
import threading
import time
from dataclasses import dataclass
from typing import Literal

from slu._apps.service.holder import ModelHolder
from slu._apps.teach.lessons import Lesson, warm_up
from slu._apps.teach.takes import Take, digest
from slu._apps.teach.transaction import Stamp, stamp_of
from slu._apps.teach.workbook import Workbook
from slu._corpus.checks import check_utterance
from slu._errors import SluError
from slu._model.folder import current
from slu._model.model import Model
from slu._types import Seconds

Step = Literal["rest", "update", "learn", "polish", "ask"]

_FEW_EXAMPLES = 24
"""So few are learned afresh about as soon as they are updated, and better."""
_MOST_ADDED = 0.25
"""The share of examples that may come by updates before all are learned afresh."""
_QUIET_BEFORE_POLISH: Seconds = 60.0
_log = logging.getLogger("slu")


@dataclass(frozen=True)
class Progress:
    status: Literal["current", "behind", "learning", "edited", "failed"]
    problem: str | None = None


class Tutor:
    """It learns only when nudged, so that merely serving a folder never changes its model."""

    def __init__(self, workbook: Workbook, holder: ModelHolder) -> None:
        self.version = 0
        """Rises whenever `progress` may have changed."""
        self._workbook, self._holder = workbook, holder
        self._turn = threading.Lock()
        self._wakeup = threading.Condition()
        self._thread: threading.Thread | None = None
        self._due: float | None = None
        self._afresh = self._busy = False
        self._failure: tuple[str, str] | None = None
        self._faults: dict[tuple[str, Stamp], str | None] = {}

    def nudge(self, patience: Seconds = 0.0, *, afresh: bool = False) -> None:
        """Learn what has changed, after `patience`. `afresh` starts again, even if that loses edits."""
        with self._wakeup:
            self._due, self._afresh = time.monotonic() + patience, self._afresh or afresh
            self.version += 1
            if self._thread is None:
                # Ctrl-C need not wait for it: a model is replaced in one step, or not at all.
                self._thread = threading.Thread(target=self._work, name="tutor", daemon=True)
                self._thread.start()
            self._wakeup.notify()

    def stop(self) -> threading.Thread | None:
        """The thread that is still finishing a step, if there is one."""
        with self._wakeup:
            self._due = None
            self._wakeup.notify()
            return self._thread

    def progress(self) -> Progress:
        with self._wakeup:
            is_working, afresh = self._busy or self._due is not None, self._afresh
        lesson = self._lesson()
        step = "learn" if afresh else self._next_step(lesson)
        if step in ("rest", "polish"):
            return Progress("current")
        if step == "ask":
            return Progress("edited", self._holder.problem)
        if not afresh and self._failure and self._failure[0] == _mark(lesson):
            return Progress("failed", self._failure[1])
        return Progress("learning" if is_working else "behind")

    def unlearned(self) -> int:
        lesson, model = self._lesson(), self._holder.model
        return len(lesson.unlearned(lesson.receipt_of(model)) if model else lesson.examples)

    def fault_of(self, take: Take) -> str | None:
        """Why it cannot be learned from. It is left out, and the others are learned."""
        if take.example is None:
            return take.problem
        key = take.line, stamp_of(take.example.audio) if take.example.audio else ()
        if key not in self._faults:
            try:
                check_utterance(take.example)
                self._faults[key] = None
            except SluError as error:
                self._faults[key] = str(error)
        return self._faults[key]

    def catch_up(self, *, afresh: bool = False, polish: bool = False) -> Step:
        """Take one step now, and give the one that remains."""
        with self._turn:
            self._holder.refresh()
            lesson = self._lesson()
            step = "learn" if afresh else self._next_step(lesson)
            try:
                if step == "update":
                    self._holder.change(lesson.update)
                elif step == "learn" or (step == "polish" and polish):
                    self._serve(lesson.learn(jobs=1), force=True)
                self._failure = None
            except Exception as error:
                self._failure = _mark(lesson), str(error) if isinstance(error, SluError) else repr(error)
                raise
            finally:
                self.version += 1
            return self._next_step(self._lesson())

    def _work(self) -> None:
        polish_at = None
        while True:
            with self._wakeup:
                while self._due is not None and (wait := self._due - time.monotonic()) > 0:
                    self._wakeup.wait(wait)
                if self._due is None:
                    self._thread = None
                    return
                afresh, polish, self._due, self._busy = self._afresh, self._due == polish_at, None, True
            try:
                remaining = self.catch_up(afresh=afresh, polish=polish)
                if self._holder.model is None and self._workbook.commands:
                    warm_up()  # While the first takes are being recorded.
            except Exception as error:  # The last good model serves on, and the page says why.
                _log.warning("could not learn: %s", error)
                remaining = "rest"
            with self._wakeup:
                self._busy, self._afresh = False, self._afresh and not afresh
                self.version += 1
                if self._due is None and remaining == "polish" and not polish:
                    self._due = polish_at = time.monotonic() + _QUIET_BEFORE_POLISH

    def _next_step(self, lesson: Lesson) -> Step:
        model = self._holder.model
        if self._holder.problem and current(self._workbook.model).exists():
            return "ask"
        if model is None or self._holder.problem:
            return "learn" if lesson.has_content else "rest"
        receipt = lesson.receipt_of(model)
        new, is_outgrown = set(lesson.unlearned(receipt)), lesson.has_outgrown(receipt)
        if receipt.edited:
            return "update" if new else "ask" if is_outgrown else "rest"
        is_small = len(lesson.examples) <= _FEW_EXAMPLES
        if is_outgrown or (new and not receipt.content) or (is_small and new.difference(lesson.checked)):
            return "learn"
        if new:
            return "update"
        # An update believes every label, which suits a correction but not a take that may be a slip.
        has_unchecked = set(receipt.added).difference(lesson.checked)
        return (
            "polish" if has_unchecked or len(receipt.added) > _MOST_ADDED * len(lesson.examples) else "rest"
        )

    def _serve(self, model: Model | None, *, force: bool) -> None:
        if model is None:
            self._holder.remove()
        else:
            self._holder.replace(model, force=force)

    def _lesson(self) -> Lesson:
        usable = (take.example for take in self._workbook.takes() if take.example and not self.fault_of(take))
        return Lesson.of(self._workbook, usable)


def _mark(lesson: Lesson) -> str:
    return digest([list(lesson.examples), lesson.recipe])
