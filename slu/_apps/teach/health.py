"""How far the served model can be trusted, and which of its commands are weak.

Each take is read twice. The served model's reading shows what goes wrong today. The reading from when the
take was left out of learning shows how a new utterance will fare, and which labels may be slips.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from slu._apps.teach.prompts import Coverage, prompted_values
from slu._apps.teach.receipt import Receipt, fingerprint
from slu._apps.teach.takes import Take
from slu._audio.audio import load_audio
from slu._example import Example
from slu._grammar.commands import Commands, Slots, beyond, is_broad
from slu._meaning import Meaning, value_key
from slu._model.model import Model
from slu._types import SAMPLE_RATE

Outcome = Literal["right", "missed", "wrong"]
Verdict = Literal["untested", "poor", "fair", "good"]

_FEWEST_TESTED = 6
_MOST_NAMED = 5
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
class Score:
    verdict: Verdict
    commands: Counter[Outcome]
    others: Counter[Outcome]
    """Of the takes that are no command."""
    at_least: float
    """The share of commands that is right, at the low end of what so few trials allow."""


@dataclass(frozen=True)
class Weakness:
    intent: str
    problem: str
    advice: str


def heard_as(model: Model, example: Example, **options: Any) -> Meaning | None:
    if example.audio is not None:
        samples = load_audio(example.audio, example.start, example.end)
        return model.parse(samples, SAMPLE_RATE, **options).meaning
    options.pop("decoder", None)
    if example.text is not None:
        return model.parse_text(example.text, **options).meaning
    return model.parse_phones(example.phones or "", **options).meaning


def left_out_trials(model: Model, receipt: Receipt, takes: Sequence[Take]) -> list[Trial]:
    """For the spoken takes that learning tested. Corrected ones are not among them, having been repaired."""
    records = model._parts.alignments
    if not any(record.heard for record in records) and not model._parts.receipt:
        return []  # It is from a release that did not test its examples.
    heard = {fingerprint(record.example): record.heard for record in reversed(records)}
    untested = {*receipt.added, *receipt.checked}
    keys = ((take, fingerprint(take.example)) for take in takes if take.example and take.example.audio)
    return [Trial(take, heard[key]) for take, key in keys if key in heard and key not in untested]


def score_of(trials: Sequence[Trial]) -> Score:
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
    return Score(verdict, commands, others, _wilson_low(commands["right"], tested))


def verdict_of(served: Score, left_out: Score, weaknesses: Sequence[Weakness]) -> Verdict:
    """The worse of the two scores. It is never good while a command is weak."""
    verdicts = {served.verdict, left_out.verdict}
    if served.verdict == "untested" or "poor" in verdicts:
        return "poor" if "poor" in verdicts else "untested"
    return "fair" if weaknesses or "fair" in verdicts else "good"


def weaknesses_of(
    allowed: Commands, obeyed: Commands, to_record: Commands, trials: Sequence[Trial], wanted: int
) -> Iterator[Weakness]:
    """Each weak command's worst problem. `wanted` is the number of takes that each should have."""
    labels = [trial.take.meanings[0] for trial in trials if len(trial.take.meanings) == 1]
    coverage, missing = Coverage(wanted, labels), beyond(allowed, obeyed)
    for intent in allowed:
        own = [trial for trial in trials if any(each.intent == intent for each in trial.take.meanings)]
        misread = [trial for trial in own if trial.outcome != "right"]
        stolen = [t for t in trials if t.heard and t.heard.intent == intent and t not in own]
        slots = {slot: prompted_values(choices) for slot, choices in to_record.get(intent, {}).items()}
        if intent not in obeyed and not own:
            advice = "Record it, or type a sentence and give each of its details some values."
            yield Weakness(intent, "It is not understood yet.", advice)
        elif misread:
            problem = f"It gets {len(misread)} of its {len(own)} takes wrong."
            advice = (
                "Check their labels below, then record more, or use words that sound less like another's."
            )
            yield Weakness(intent, problem, advice)
        elif stolen:
            problem = f"It is heard in {len(stolen)} of the takes that mean something else."
            yield Weakness(intent, problem, "Check their labels below, or give it longer words.")
        elif missing.get(intent):
            problem = f"It does not understand {_listed(missing[intent])}."
            yield Weakness(intent, problem, "Record that, or name the detail in a typed sentence.")
        elif intent in to_record and coverage.lacks(intent, slots):
            problem = f"It or one of its values has fewer than {wanted} takes."
            yield Weakness(intent, problem, "Record the takes that are still lacking.")


def _listed(slots: Slots) -> str:
    named = [
        f"all of {slot}" if is_broad(choice) else f"{slot}: {choice}"
        for slot in slots
        for choice in slots[slot]
    ]
    return ", ".join(named[:_MOST_NAMED]) + (
        f" and {len(named) - _MOST_NAMED} more" if named[_MOST_NAMED:] else ""
    )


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
