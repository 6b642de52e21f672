"""Figures as the page writes them: those that follow its slider, and those that learning left."""

from collections.abc import Mapping
from typing import Any

from slu._apps.report.trial import Trade
from slu._apps.report.wording import label, percent
from slu._errors import SluError


def figures_at(trade: Trade) -> dict[str, str]:
    scores = trade.scores
    rates = {
        "exact": scores.exact,
        "precision": scores.precision,
        "f1": scores.f1,
        "intent_accuracy": scores.intent_accuracy,
        "slot_error_rate": scores.slot_error_rate,
        "false_rejects": trade.false_rejects,
        "misreads": trade.misreads,
        "false_accepts": trade.false_accepts,
    }
    threshold = trade.threshold
    return {name: percent(rate, 1) for name, rate in rates.items()} | {
        "threshold": f"{threshold:.2f}" if round(threshold, 2) == threshold else f"{threshold:g}",
        "understood": f"{scores.understood:,}",
    }


def read_summary(summary: Mapping[str, Any], name: str) -> dict[str, Any]:
    """What the page shows of `model.json`, which may have been edited."""
    try:
        held_out = summary.get("held_out")
        scarce = [(label(it["intent"]), "", it["count"]) for it in summary.get("scarce_intents") or ()]
        scarce += [(it["slot"], label(it["value"]), it["count"]) for it in summary.get("scarce_values") or ()]
        return {
            "held_out": held_out
            and {
                "term": "held out, matched" if held_out.get("ambiguous") else "held out, right",
                "exact": percent(held_out["exact"]),
                "examples": int(held_out["examples"]),
            },
            "scarce": scarce,
            "sound_alike": [list(map(str, group)) for group in summary.get("sound_alike") or ()],
        }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise SluError(f'{name}/model.json: the "summary" is damaged: {cause}') from error
