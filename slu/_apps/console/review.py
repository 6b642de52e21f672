"""`review/`: unsure utterances from live use, which wait for somebody to say what they meant."""

import json
import re
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slu._apps.console.wire import shown_result
from slu._apps.service.service import Heard
from slu._apps.teach.workbook import Workbook, wave_of
from slu._errors import SluError
from slu._files import write_atomically
from slu._types import SAMPLE_RATE

_SURE = 0.8
_MERE_TALK = 0.05
"""An open microphone hears much that was never meant for it, and that should not be kept."""
_REGRET_SECONDS = 600
_NAME = re.compile(r"[0-9]{20}")


@dataclass(frozen=True)
class Waiting:
    id: str
    size: int
    result: dict[str, Any] | None


class ReviewQueue:
    def __init__(self, workbook: Workbook) -> None:
        self.version = 0
        self._workbook = workbook
        self._folder = workbook.folder / "review"
        self._lock = threading.RLock()
        self._discarded: dict[str, dict[Path, bytes]] = {}
        """Only in memory: what was deleted is off the disk at once, and can be brought back for a while."""

    def observe(self, heard: Heard) -> None:
        if heard.samples is None or len(heard.samples) < SAMPLE_RATE // 10 or not _is_unsure(heard):
            return
        with self._lock:
            if self._workbook.settings.review:
                clip = self._folder / f"{time.time_ns():020}.wav"
                write_atomically(clip, wave_of(heard.samples))
                write_atomically(clip.with_suffix(".json"), json.dumps(shown_result(heard.result)))
                self.trim()

    def waiting(self) -> list[Waiting]:
        """The newest first."""
        with self._lock:
            return [Waiting(clip.stem, _size(clip), _result(clip)) for clip in self._clips()]

    def clip(self, item_id: str) -> Path:
        clip = self._folder / f"{item_id}.wav"
        if not _NAME.fullmatch(item_id) or not clip.is_file():
            raise SluError("that utterance is no longer waiting")
        return clip

    def trim(self) -> None:
        """Delete the oldest until the rest fit."""
        with self._lock:
            room = self._workbook.settings.review_megabytes * 1_000_000
            for clip in self._clips():
                if (room := room - _size(clip)) < 0:
                    self._remove(clip)
            self.version += 1

    def discard(self, item_ids: Collection[str] | None, name: str) -> int:
        """Delete these, or all, so that `restore(name)` brings them back. Gives how many."""
        with self._lock:
            clips = [clip for clip in self._clips() if item_ids is None or clip.stem in item_ids]
            if clips:
                files = (path for clip in clips for path in _files(clip) if path.exists())
                self._discarded[name] = {path: path.read_bytes() for path in files}
                forgetting = threading.Timer(_REGRET_SECONDS, self._discarded.pop, [name, None])
                forgetting.daemon = True
                forgetting.start()
            for clip in clips:
                self._remove(clip)
            return sum(path.suffix == ".wav" for path in self._discarded.get(name, ()))

    def restore(self, name: str) -> bool:
        """Whether there was anything to bring back."""
        with self._lock:
            files = self._discarded.pop(name, {})
            for path, content in files.items():
                write_atomically(path, content)
            self.trim()
            return bool(files)

    def _remove(self, clip: Path) -> None:
        for path in _files(clip):
            path.unlink(missing_ok=True)
        self.version += 1

    def _clips(self) -> list[Path]:
        return sorted(
            (clip for clip in self._folder.glob("*.wav") if _NAME.fullmatch(clip.stem)), reverse=True
        )


def _is_unsure(heard: Heard) -> bool:
    result, confidence = heard.result, heard.result.confidence or 0.0
    if result.understood:
        return confidence < _SURE
    return heard.source != "listen" or confidence >= _MERE_TALK or result.partial is not None


def _files(clip: Path) -> tuple[Path, Path]:
    return clip, clip.with_suffix(".json")


def _size(clip: Path) -> int:
    return sum(path.stat().st_size for path in _files(clip) if path.exists())


def _result(clip: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(clip.with_suffix(".json").read_bytes()))
    return None
