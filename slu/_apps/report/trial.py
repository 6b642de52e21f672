"""What a gold set shows: figures, confusions, errors, and the effect of each minimum confidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slu._apps.evaluation.evaluate import gold_meanings, parse_examples
from slu._apps.evaluation.scores import Scores, fault, scores_of, share, tally
from slu._apps.report.wording import label
from slu._example import Example
from slu._meaning import Meaning, value_key
from slu._model.choosing import check_min_confidence
from slu._model.model import Model
from slu._result import Result

DEFAULT_THRESHOLD = 0.5
STEPS = 100


@dataclass(frozen=True)
class Case:
    example: Example
    gold: Meaning | None
    reading: Result
    """The best reading, however unlikely."""
    threshold: float

    @property
    def confidence(self) -> float:
        return self.reading.confidence or 0.0

    @property
    def result(self) -> Result:
        return self.reading if self.confidence >= self.threshold else replace(self.reading, understood=False)

    @property
    def parsed(self) -> Meaning | None:
        return self.result.meaning

    @property
    def fault(self) -> str | None:
        return fault(self.gold, self.result)


@dataclass(frozen=True)
class Trade:
    """The figures at one minimum confidence. A rate is None where the gold set has no such utterances."""

    threshold: float
    scores: Scores
    others: int
    """Examples that are no command, and could be read."""
    false_rejects: float | None
    misreads: float | None
    false_accepts: float | None


@dataclass(frozen=True)
class Trial:
    cases: Sequence[Case]

    @property
    def threshold(self) -> float:
        return self.cases[0].threshold

    @property
    def step(self) -> int:
        """The place of the stated threshold among the trades."""
        return round(self.threshold * STEPS)

    @property
    def scores(self) -> Scores:
        return self.trades[self.step].scores

    @cached_property
    def trades(self) -> list[Trade]:
        """From a minimum confidence of 0 to 1. Each step rejects a few more of the cases."""
        total: Counter[str] = Counter()
        for case in self.cases:
            total.update(tally(case.gold, case.reading))
        accepted = sorted(self.cases, key=lambda case: -case.confidence)
        trades = []
        for step in range(STEPS + 1):
            threshold = self.threshold if step == self.step else step / STEPS
            while accepted and accepted[-1].confidence < threshold:
                case = accepted.pop()
                total.subtract(tally(case.gold, case.reading))
                total.update(tally(case.gold, replace(case.reading, understood=False)))
            scores, commands = scores_of(total), total["commands"]
            understood = total["understood"] - total["false_accepts"]
            rates = share(commands - understood, commands), share(understood - scores.right, commands)
            trades.append(Trade(threshold, scores, total["others"], *rates, scores.false_accept_rate))
        return trades

    @cached_property
    def errors(self) -> list[Case]:
        """Those that would do harm first: what was accepted, and most confidently."""
        return sorted((case for case in self.cases if case.fault), key=lambda case: -case.confidence)

    @cached_property
    def intent_pairs(self) -> Counter[tuple[str | None, str | None]]:
        """How often each intent was taken for each; None is no command. What was not read was not taken."""
        read = (case for case in self.cases if not case.reading.error)
        return Counter((_intent(case.gold), _intent(case.parsed)) for case in read)

    @cached_property
    def intents(self) -> list[str | None]:
        named = {intent for pair in self.intent_pairs for intent in pair if intent is not None}
        return [*sorted(named), None]

    @cached_property
    def confusions(self) -> list[tuple[tuple[str | None, str | None, str | None], int]]:
        """Slot (None for the intent), right value and parsed value, with a count, over misread commands."""
        counts: Counter[tuple[str | None, str | None, str | None]] = Counter()
        for case in self.cases:
            gold, parsed = case.gold, case.parsed
            if gold and parsed and gold.intent != parsed.intent:
                counts[None, gold.intent, parsed.intent] += 1
            elif gold and parsed:
                counts.update(
                    (slot, _value(gold, slot), _value(parsed, slot)) for slot in differences(gold, parsed)
                )
        return counts.most_common()


def run_trial(
    model: Model,
    gold: Sequence[Example],
    *,
    decoder: str | None,
    min_confidence: float | None,
    jobs: int | None,
) -> Trial:
    """Parse once without a threshold, so that every threshold can be tried afterwards."""
    meanings = gold_meanings(gold)
    check_min_confidence(min_confidence)
    threshold = DEFAULT_THRESHOLD if min_confidence is None else min_confidence
    readings = parse_examples(model, gold, decoder=decoder, min_confidence=0, jobs=jobs)
    return Trial([Case(*fields, threshold) for fields in zip(gold, meanings, readings, strict=True)])


def differences(one: Meaning | None, other: Meaning | None) -> list[str]:
    """The slots that two meanings fill differently."""
    if one is None or other is None:
        return []
    keys = [{slot: value_key(value) for slot, value in meaning.slots.items()} for meaning in (one, other)]
    return [slot for slot in keys[0] | keys[1] if keys[0].get(slot) != keys[1].get(slot)]


def _intent(meaning: Meaning | None) -> str | None:
    return meaning.intent if meaning else None


def _value(meaning: Meaning, slot: str) -> str | None:
    return label(meaning.slots[slot]) if slot in meaning.slots else None
