"""Results counted against gold meanings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from slu._meaning import Meaning, value_key
from slu._result import Result


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Rates are fractions, or None where nothing could be counted."""

    exact: float | None
    """The share of commands whose intent and slots were all right. A rejected command counts against it."""
    precision: float | None
    """The share of understood utterances that were right."""
    recall: float | None
    """The same as `exact`, by the name that goes with `precision`."""
    f1: float | None
    intent_accuracy: float | None
    """The share of commands whose intent was right."""
    slot_error_rate: float | None
    """Wrong, missing and extra slots in commands, for each gold slot."""
    false_accept_rate: float | None
    """The share of readable utterances that were no command and were understood all the same."""
    examples: int
    commands: int
    """Examples with a gold meaning."""
    understood: int
    right: int
    failed: int
    """Examples that could not be read. A command among them counts as rejected."""

    def to_json(self) -> dict[str, Any]:
        """The object that `slu evaluate --json` prints."""
        return asdict(self)


def score(golds: Sequence[Meaning | None], results: Sequence[Result]) -> Scores:
    """Compare each result with its gold meaning, which is None for speech that is no command."""
    total: Counter[str] = Counter()
    for gold, result in zip(golds, results, strict=True):
        total.update(tally(gold, result))
    return scores_of(total)


def tally(gold: Meaning | None, result: Result) -> dict[str, int]:
    """What one example adds to the counts that every rate is made of."""
    parsed = result.meaning
    counts = {"examples": 1, "understood": int(parsed is not None), "failed": int(result.error is not None)}
    if gold is None:
        return counts | {"others": 1 - counts["failed"], "false_accepts": counts["understood"]}
    return counts | {
        "commands": 1,
        "right": int(parsed == gold),
        "right_intents": int(parsed is not None and parsed.intent == gold.intent),
        "slots": len(gold.slots),
        "slot_errors": _slot_errors(gold, parsed),
    }


def scores_of(total: Counter[str]) -> Scores:
    right, commands, understood = total["right"], total["commands"], total["understood"]
    return Scores(
        exact=share(right, commands),
        precision=share(right, understood),
        recall=share(right, commands),
        f1=share(2 * right, commands + understood) if commands else None,
        intent_accuracy=share(total["right_intents"], commands),
        slot_error_rate=share(total["slot_errors"], total["slots"]),
        false_accept_rate=share(total["false_accepts"], total["others"]),
        examples=total["examples"],
        commands=commands,
        understood=understood,
        right=right,
        failed=total["failed"],
    )


def fault(gold: Meaning | None, result: Result) -> str | None:
    """The kind of error, or None if the result is right."""
    if result.error:
        return "unreadable"
    if result.meaning == gold:
        return None
    return "false accept" if gold is None else "misread" if result.meaning else "false reject"


def _slot_errors(gold: Meaning, parsed: Meaning | None) -> int:
    wanted = {slot: value_key(value) for slot, value in gold.slots.items()}
    found = {slot: value_key(value) for slot, value in parsed.slots.items()} if parsed else {}
    return sum(wanted.get(slot) != found.get(slot) for slot in wanted.keys() | found.keys())


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
