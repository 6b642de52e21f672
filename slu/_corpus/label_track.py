"""Labels as Audacity exports them: a start, an end and a label, with no header and no name of the audio."""

import re
from pathlib import Path

from slu._audio.formats import is_audio_name
from slu._corpus.table import Table
from slu._errors import SluError

_FIRST_LABEL = re.compile(r"\s*+[0-9][0-9.,]*+\t[0-9][0-9.,]*+\t[^\t\n]*+\t*+(\n|\Z)")
_FREQUENCIES = re.compile(r"^\\\t.*", re.MULTILINE)
"""Audacity writes these extra lines after a label that was drawn on a spectrogram."""


def label_table(text: str, name: str) -> Table | None:
    if not _FIRST_LABEL.match(text):
        return None
    return Table(name, _FREQUENCIES.sub("", text), "\t", ("start", "end", "label"), header_line=0)


def labelled_recording(labels: Path) -> Path:
    """The audio of the same name, or else the only audio in the folder."""
    beside = sorted(path for path in labels.parent.iterdir() if is_audio_name(path) and path.name[0] != ".")
    chosen = [path for path in beside if labels.stem in (path.stem, path.name)] or beside
    if len(chosen) != 1:
        raise SluError(
            f"{labels}: cannot tell which recording these labels belong to; keep one called "
            f"{labels.stem}.wav or the like beside them, or name it: slu pair RECORDING {labels} -o FILE"
        )
    return chosen[0]
