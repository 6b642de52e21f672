"""The weights that turn evidence into a confidence. `python scripts calibrate` fits the ones that ship."""

import json
from dataclasses import dataclass
from functools import cache

from slu._resources import resource_folder

SHIPPED_FILE = "confidence.json"


@dataclass(frozen=True)
class Calibration:
    """A model keeps its own copy, so that a later release does not change how it parses."""

    phrase: tuple[float, ...]
    """A logistic weight for each field of `PhraseEvidence`."""
    whole: tuple[float, ...]
    """The same for `WholeEvidence`."""
    rival_scale: float
    """The lead in score that makes one reading e times as likely as another."""


@cache
def shipped_calibration(head: str) -> Calibration:
    stored = json.loads((resource_folder("acoustic_models") / SHIPPED_FILE).read_bytes())[head]
    return Calibration(
        tuple(stored["phrase"].values()), tuple(stored["whole"].values()), stored["rival_scale"]
    )
