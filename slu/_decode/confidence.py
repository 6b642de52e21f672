"""The chance that a reading is what was said: that each phrase was, that nothing else was, and no rival."""

from collections.abc import Sequence

import numpy as np

from slu._acoustics.scoring import Scorer
from slu._acoustics.states import FRAME_STEP
from slu._decode.calibration import Calibration
from slu._decode.decoder import THRESHOLD
from slu._decode.evidence import phrases_of, weigh
from slu._decode.reading import read_path
from slu._decode.search import Path
from slu._grammar.graph import Step
from slu._result import Result
from slu._types import Seconds

_RIVAL_SCALE = 1.5
"""The lead in score that makes one reading e times as likely as another."""
_TIE = 1e-3


def judge(
    paths: Sequence[Path], place: int, scorer: Scorer, calibration: Calibration, offset: Seconds = 0.0
) -> Result:
    """The reading of `paths[place]`, with the others as its rivals. `offset` is the time of frame 0."""
    path = paths[place]
    phrases, whole = calibration.chances(weigh(path, scorer))
    rivals = [other for other in paths if other is path or _is_rival(path, other)]
    shares = np.exp(np.array([other.score - rivals[0].score for other in rivals]) / _RIVAL_SCALE)
    shares /= shares.sum()

    def share_of(slots: tuple[str, ...]) -> float:
        return float(shares @ [_values(other, slots) == _values(path, slots) for other in rivals])

    def seconds(frame: int) -> Seconds:
        return offset + max(frame, 0) * FRAME_STEP

    sure = {
        word: float(chance) * share_of(phrase.slots)
        for phrase, chance in zip(phrases_of(path), phrases, strict=True)
        for word in phrase.places
    }
    steps = [
        Step(move.arc, seconds(start), seconds(end), sure.get(n, 0.0), sure.get(n))
        for n, (move, start, end) in enumerate(path.stretches)
    ]
    phones = " ".join(phone for word in path.words for phone in word.move.phones)
    reading = read_path(steps, whole * float(shares @ [other is path for other in rivals]), phones)
    # A value that lies wholly before a cut start was not heard at all.
    is_guess = any(span.start == span.end for span in reading.spans)
    return read_path(steps, 0.0, phones) if is_guess else reading


def is_clear(path: Path, scorer: Scorer, calibration: Calibration, ignored: Sequence[range] = ()) -> bool:
    """Whether the path would be accepted if it had no rival. The `ignored` frames count for nothing."""
    return calibration.chances(weigh(path, scorer, ignored))[1] >= THRESHOLD


def _is_rival(path: Path, other: Path) -> bool:
    """Between two meanings of the very same words, the grammar's weights decide if they can."""
    words, others = ([word.move.arc.word for word in each.words] for each in (path, other))
    if words == others and path.score > other.score + _TIE:
        return False
    return other.meaning != path.meaning


def _values(path: Path, slots: tuple[str, ...]) -> list[object]:
    return [path.meaning and path.meaning.slots.get(slot) for slot in slots]
