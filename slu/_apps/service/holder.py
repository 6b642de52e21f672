"""The current model of a folder that may change, break or be empty while the service runs."""

import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from slu._apps.live.parse_options import ParseOptions
from slu._errors import ConflictError, SluError
from slu._model.folder import current, locked
from slu._model.model import Model

_Stamp: TypeAlias = frozenset[tuple[str, int, int, int, int]]
_log = logging.getLogger("slu")


class NoModelError(SluError):
    """Nothing has been learned yet."""


class ModelHolder:
    """A request reads `model` once and keeps it, so a replacement never disturbs one in progress."""

    def __init__(self, folder: Path, options: ParseOptions | None = None) -> None:
        self.folder = folder
        self.options = options or ParseOptions()
        """The service's own, which a model must suit."""
        self.model: Model | None = None
        self.problem: str | None = None
        """Why `model` is not what the folder holds now."""
        self.version = 0
        """How many models have been loaded."""
        self._rehearsals: list[Callable[[Model], object]] = [
            self.options.rehearse,
            lambda model: model.parse_text("ready"),
        ]
        self._lock = threading.RLock()
        self._tried: _Stamp = frozenset()
        self._polled = self._tried

    def require(self) -> Model:
        if self.model is None:
            raise NoModelError(self.problem or "there is no model yet; teach or learn one first")
        return self.model

    def prepare_with(self, rehearse: Callable[[Model], object]) -> None:
        """Have this model, and each later one before it serves, do work that no client should wait for."""
        with self._lock:
            self._rehearsals.append(rehearse)
            if self.model:
                rehearse(self.model)

    def poll(self) -> None:
        """Refresh once the files have been still since the last call, so as not to read half an edit."""
        with self._lock:
            before, self._polled = self._polled, self._stamp()
            if self._polled == before != self._tried:
                self.refresh()
                if self.problem:
                    _log.warning("%s%s", self.problem, "; the last good model stays" if self.model else "")

    def refresh(self) -> None:
        """Load the folder if it has changed. If it is broken, note the problem and keep the old model."""
        with self._lock:
            if (stamp := self._stamp()) == self._tried:
                return
            try:
                model = Model.load(self.folder)
                for rehearse in self._rehearsals:
                    rehearse(model)
            except Exception as error:  # Whatever is wrong with the files, the old model must serve on.
                known = isinstance(error, SluError)
                self.problem = str(error) if known else f"{self.folder}: cannot be used: {error!r}"
            else:
                self.model, self.problem = model, None
                self.version += 1
            self._tried = stamp

    def change(self, changed: Callable[[Model], Model]) -> Model:
        """Save and serve what `changed` makes of the model as it is on the disk now, with any edits."""
        with locked(self.folder):
            self.refresh()
            if self.model and self.problem:
                raise ConflictError(f"{self.problem}; mend that first, or the edit would be lost")
            model = changed(self.require())
            self.options.rehearse(model)
            model.save(self.folder)
            self.refresh()
            return self.require()

    def forget(self) -> None:
        """Serve no model, now that it has been deleted on purpose."""
        with self._lock:
            self.model, self.problem, self._tried = None, None, self._stamp()
            self.version += 1

    def _stamp(self) -> _Stamp:
        try:
            with os.scandir(current(self.folder)) as entries:
                # An editor's lock and swap files are hidden, and change as somebody types.
                files = {e.name: e.stat() for e in entries if e.is_file() and not e.name.startswith(".")}
        except OSError:
            return frozenset()
        # The ctime is left out, as it changes whenever another model links to the same word model.
        return frozenset((name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_mode) for name, s in files.items())
