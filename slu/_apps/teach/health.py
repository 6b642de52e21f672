"""How far a model can be trusted, judged by how each take was read when it was left out of learning."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from slu._apps.teach.lessons import fingerprint, receipt_in
from slu._apps.teach.takes import Take
from slu._meaning import Meaning, value_key
from slu._model.model import Model

Outcome = Literal["right", "missed", "wrong"]
Verdict = Literal["untested", "poor", "fair", "good"]

_FEWEST_TESTED = 6
_GOOD, _FAIR = (0.9, 0.01), (0.7, 0.07)
"""The least share that is right, and the most that is wrong. A wrong action is worse than none."""
_ONE_SIDED_95 = 1.645
_TAKES_AFTER_A_CONFUSION = 2
_MOST_TIMES_THE_TAKES = 4
"""Words that are still confused by then need a different word, not more takes."""


@dataclass(frozen=True)
class Trial:
    take: Take
    heard: Meaning | None

    @property
    def outcome(self) -> Outcome:
        if self.heard is None:
            return "missed" if self.take.meanings else "right"
        return "right" if self.heard in self.take.meanings else "wrong"


@dataclass(frozen=True)
class Health:
    verdict: Verdict
    commands: Counter[Outcome]
    others: Counter[Outcome]
    """Of the takes that are no command."""
    at_least: float
    """The share of commands that is right, at the low end of what so few trials allow."""


def trials_of(model: Model, takes: Sequence[Take]) -> list[Trial]:
    """For the spoken takes that the model was tested on, under the labels that they have now."""
    receipt, records = receipt_in(model), model._parts.alignments
    if receipt is None and not any(record.heard for record in records):
        return []  # It is from a release that did not test its examples.
    heard = {fingerprint(record.example): record.heard for record in reversed(records)}
    for key in receipt.added if receipt else ():
        heard.pop(key, None)
    keys = ((take, fingerprint(take.example)) for take in takes if take.example and take.example.audio)
    return [Trial(take, heard[key]) for take, key in keys if key in heard]


def health_of(trials: Sequence[Trial]) -> Health:
    commands = Counter(trial.outcome for trial in trials if trial.take.meanings)
    others = Counter(trial.outcome for trial in trials if not trial.take.meanings)
    takes = Counter(meaning.intent for trial in trials for meaning in trial.take.meanings)
    tested = commands.total()
    verdict: Verdict = "untested"
    # A command's only take cannot be recognised without it.
    if sum(count for count in takes.values() if count > 1) >= _FEWEST_TESTED:
        right, wrong = commands["right"] / tested, (commands + others)["wrong"] / len(trials)
        is_good, is_fair = (right >= least and wrong <= most for least, most in (_GOOD, _FAIR))
        verdict = "good" if is_good else "fair" if is_fair else "poor"
    return Health(verdict, commands, others, _wilson_low(commands["right"], tested))


def confusion_prompts(
    trials: Sequence[Trial], recorded: Sequence[Take], takes: int
) -> list[tuple[Meaning, Meaning]]:
    """Meanings to record again, each with the one that it is confused with. Both sides are asked for."""
    places = {take.id: place for place, take in enumerate(recorded)}
    labels = [take.meanings[0] if len(take.meanings) == 1 else None for take in recorded]
    latest: dict[tuple[Meaning, Meaning], int] = {}
    for trial in trials:
        if trial.outcome == "wrong" and trial.heard and len(trial.take.meanings) == 1:
            for pair in (trial.take.meanings[0], trial.heard), (trial.heard, trial.take.meanings[0]):
                latest[pair] = max(latest.get(pair, -1), places.get(trial.take.id, -1))

    def wanted(meaning: Meaning, rival: Meaning) -> int:
        telling = set(_referents(meaning)) - set(_referents(rival))
        has = [label is not None and telling <= set(_referents(label)) for label in labels]
        since = sum(has[latest[meaning, rival] + 1 :])
        return (
            min(_TAKES_AFTER_A_CONFUSION - since, _MOST_TIMES_THE_TAKES * takes - sum(has)) if telling else 0
        )

    counts = {pair: wanted(*pair) for pair in latest}
    return [pair for turn in range(_TAKES_AFTER_A_CONFUSION) for pair in counts if counts[pair] > turn]


def _referents(meaning: Meaning) -> Iterator[tuple[str, ...]]:
    yield (meaning.intent,)
    yield from ((slot, value_key(value)) for slot, value in meaning.slots.items())


def _wilson_low(right: int, count: int) -> float:
    if not count:
        return 0.0
    square = _ONE_SIDED_95**2
    spread = _ONE_SIDED_95 * math.sqrt(right * (count - right) / count + square / 4)
    return max(0.0, (right + square / 2 - spread) / (count + square))
