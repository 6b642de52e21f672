"""Keeping the served model in step with the teaching folder."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from slu._acoustics.encoder_weights import DEFAULT_ENCODER
from slu._apps.service.holder import ModelHolder
from slu._apps.teach.health import Trial, heard_as
from slu._apps.teach.lessons import Lesson, Step, Takes, learn_afresh, own_model, save_over, warm_up
from slu._apps.teach.receipt import Receipt
from slu._apps.teach.start import receipt_of
from slu._apps.teach.workbook import Workbook, is_model
from slu._errors import ConflictError, SluError
from slu._example import Example
from slu._meaning import Meaning
from slu._model.folder import locked
from slu._model.model import Model
from slu._types import Seconds

_POLL: Seconds = 0.25
_QUIET_BEFORE_POLISH: Seconds = 60.0
_WATCHED: Seconds = 10.0
"""Takes are read again for the Health view only while a page has been open this recently."""
_log = logging.getLogger("slu")


@dataclass(frozen=True)
class Progress:
    status: Literal["current", "learning", "failed"]
    problem: str | None = None


class Tutor:
    """Removals and corrections reach the model before their request is answered. A thread does the rest."""

    def __init__(self, workbook: Workbook, holder: ModelHolder) -> None:
        self.version = 0
        """Rises whenever `progress` or `trials` may have changed for a reason of the tutor's own."""
        self._workbook, self._holder = workbook, holder
        # Ctrl-C need not wait for it: a model is replaced in one step, or not at all.
        self.thread = threading.Thread(target=self._work, name="tutor", daemon=True)
        self._wakeup, self._is_stopped, self._afresh = threading.Event(), False, False
        self._not_before = self._changed_at = self._watched_at = -_WATCHED
        self._failure: tuple[object, str] | None = None
        self._readings: tuple[Model | None, dict[Example, Meaning | None]] = None, {}

    def nudge(self, patience: Seconds = 0.0, *, afresh: bool = False) -> None:
        """Learn what has changed after `patience`, even if that failed before."""
        self._changed_at = time.monotonic()
        self._not_before, self._failure = self._changed_at + patience, None
        self._afresh |= afresh
        self.version += 1
        self._wakeup.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._wakeup.set()

    def watch(self) -> None:
        """Note that a page is open."""
        self._watched_at = time.monotonic()

    def progress(self) -> Progress:
        if (failure := self._failure) and failure[0] == self._mark():
            return Progress("failed", failure[1])
        try:
            return Progress("current" if self._step() in ("rest", "polish") else "learning")
        except SluError as error:
            return Progress("failed", str(error))

    def receipt(self, model: Model) -> tuple[Receipt, bool]:
        stamp = self._workbook.stamp(), model
        return self._workbook.remembered("receipt", lambda: receipt_of(self._workbook, model), stamp)

    def trials(self, model: Model) -> list[Trial] | None:
        """How `model` reads each take, or None until it has read them all."""
        reader, heard = self._readings
        takes = [take for take in self._workbook.takes() if not self._workbook.fault_of(take)]
        found = [
            Trial(take, heard[take.example]) for take in takes if reader is model and take.example in heard
        ]
        return found if len(found) == len(takes) else None

    @contextmanager
    def holding_model(self) -> Iterator[Model | None]:
        """The model as it is on the disk, adopted if need be, while no other program can change it."""
        with locked(self._workbook.model):
            self._holder.refresh()
            if self._holder.problem and is_model(self._workbook.model):
                raise ConflictError(self._holder.problem)
            try:
                yield own_model(self._workbook, self._holder.model)
            finally:
                self._holder.refresh()

    def is_followed_by(self, model: Model) -> bool:
        """Whether it refuses just what was removed, and has learned every correction."""
        lesson, receipt = Lesson.of(self._workbook), self.receipt(model)[0]
        return lesson.bars_hold(model, receipt) and lesson.is_corrected(receipt)

    def follow(self, takes: Takes = "corrections") -> None:
        """Make the model refuse what was removed, and add takes to it. This is quick."""
        with self.holding_model() as model:
            if model is None:
                return
            try:
                if takes == "all" or not self.is_followed_by(model):
                    save_over(self._workbook, model, model, takes)
            except SluError:  # A model that cannot learn can still refuse.
                if not Lesson.of(self._workbook).bars_hold(model, self.receipt(model)[0]):
                    save_over(self._workbook, model, model, "none")
                raise

    def catch_up(self) -> None:
        """Take the next step now."""
        afresh, stamp = self._afresh, self._workbook.stamp()
        try:
            if afresh and self._holder.problem:
                self._set_aside()
            if self._step() == "update":
                self.follow("all")
            else:
                with suppress(SluError):  # Learning afresh may succeed where an update cannot.
                    self.follow()
                if not learn_afresh(self._workbook, jobs=1) and not is_model(self._workbook.model):
                    self._holder.forget()
                self._holder.refresh()
        except Exception as error:
            mark = stamp, *self._mark()[1:]
            self._failure = mark, str(error) if isinstance(error, SluError) else repr(error)
            raise
        finally:
            self._afresh &= not afresh
            self.version += 1

    def _work(self) -> None:
        while not self._is_stopped:
            self._wakeup.wait(_POLL)
            self._wakeup.clear()
            try:
                self._do_what_is_due()
            except Exception as error:  # The last good model serves on, and the page says why.
                _log.warning("could not learn: %s", error)
                self._failure = self._failure or (self._mark(), str(error))

    def _do_what_is_due(self) -> None:
        if self._is_stopped:
            return
        now = time.monotonic()
        if not (self._failure and self._failure[0] == self._mark()):
            self._failure, step = None, self._step()
            due = self._changed_at + _QUIET_BEFORE_POLISH if step == "polish" else self._not_before
            if step != "rest" and now >= due:
                self.catch_up()
                return self._wakeup.set()
        if now < self._watched_at + _WATCHED:
            self._read_takes()
            if not self._wakeup.is_set():
                self._warm_up()

    def _warm_up(self) -> None:
        """Load the learner while somebody is still typing or speaking. Only a first model downloads."""
        if (model := self._holder.model) is None:
            warm_up(**self._workbook.settings.weights)
        elif model._parts.settings.encoder == DEFAULT_ENCODER and not self._workbook.settings.encoder:
            warm_up(word_model="none")

    def _read_takes(self) -> None:
        if (model := self._holder.model) is None or self.trials(model) is not None:
            return
        if self._readings[0] is not model:
            self._readings = model, {}
        heard = self._readings[1]
        for take in self._workbook.takes():
            if self._wakeup.is_set() or self._holder.model is not model:
                return
            if take.example and take.example not in heard and not self._workbook.fault_of(take):
                heard[take.example] = heard_as(model, take.example, **self._holder.options.for_audio())
        self.version += 1

    def _step(self) -> Step:
        model = self._holder.model
        if self._afresh:
            return "learn"
        if self._holder.problem and is_model(self._workbook.model):
            raise SluError(f"{self._holder.problem}. Mend that file, or learn afresh to set the model aside")
        lesson = Lesson.of(self._workbook)
        if model is None or self._holder.problem:
            return "learn" if lesson.has_content else "rest"
        receipt, is_own = self.receipt(model)
        if is_own:
            return lesson.step_for(receipt)
        # A change from outside is adopted only when there is more to learn, since that rewrites the model.
        if not receipt.folder:
            if not lesson.has_content:
                return "rest"
            receipt = receipt.model_copy(update={"allowed": lesson.receipt.allowed})
        return "rest" if lesson.step_for(receipt) in ("rest", "polish") else "update"

    def _mark(self) -> tuple[object, ...]:
        return self._workbook.stamp(), self._holder.version, self._holder.problem

    def _set_aside(self) -> None:
        """A model that cannot be opened may hold somebody's work, so it is moved and not deleted."""
        with locked(folder := self._workbook.model):
            if is_model(folder):
                self._workbook.identify()
                folder.resolve().rename(
                    self._workbook.folder / f"broken-model-{time.strftime('%Y%m%d-%H%M%S')}"
                )
            self._holder.refresh()
