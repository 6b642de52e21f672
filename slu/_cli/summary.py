"""What learning says of its result."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from slu._cli.console import counted, printable

_MOST_LISTED = 12


def print_summary(summary: dict[str, Any], folder: Path) -> None:
    lines = [*describe_summary(summary), f"The grammar is in {folder / 'grammar.jsgf'}."]
    print("\n".join(map(printable, lines)))


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def describe_summary(summary: dict[str, Any]) -> Iterator[str]:
    """Lines that say what was learned, what needs more examples, and how well it should work."""
    source = f"{summary['explained']:,} of {counted(summary['examples'], 'example')}"
    yield (
        f"Learned {counted(len(summary['intents']), 'intent')}, {counted(len(summary['slots']), 'slot')} and "
        f"{counted(summary['values'], 'value')} from {source if summary['examples'] else 'templates'}: "
        f"{_listed(list(summary['intents']))}."
    )
    scarce = [f"{item['intent']} ({item['count']})" for item in summary["scarce_intents"]]
    scarce += [f"{item['slot']}: {item['value']} ({item['count']})" for item in summary["scarce_values"]]
    if scarce:
        yield f"Too few examples of {_listed(scarce)}."
    if alike := [f"{first} and {second}" for first, second in summary["sound_alike"]]:
        yield f"These sound alike: {_listed(alike)}."
    problems = {item["source"]: item["problem"] for item in summary.get("problems", ())}
    for source, problem in list(problems.items())[:_MOST_LISTED]:
        yield f"{source} was not learned: {problem}."
    if len(problems) > _MOST_LISTED:
        yield f"Nor were {len(problems) - _MOST_LISTED:,} more. alignments.jsonl gives the problem of each."
    if unexplained := [source for source in summary["unexplained"] if source not in problems]:
        yield f"No candidate explained {counted(len(unexplained), 'example')}: {_listed(unexplained)}."
    if guessed := summary.get("guessed_pronunciations"):
        yield f"Check the guessed pronunciations in lexicon.dict of {_listed(guessed)}."
    yield _describe_estimate(summary["held_out"])


def _describe_estimate(held_out: dict[str, Any] | None) -> str:
    if held_out is None:
        return "No examples were held out, so there is no estimate of accuracy; `slu evaluate` measures it."
    low, high = held_out["interval"]
    who = " from speakers not yet heard" if held_out["new_speakers"] else ""
    verdict = "matched a candidate" if held_out["ambiguous"] else "were right"
    caveat = " A context without the right meaning counts as a miss." if held_out["ambiguous"] else ""
    if held_out.get("cross_validated"):
        caveat += " The grammar was learned from them all, so expect a little less."
    else:
        caveat += " They were then learned from too."
    return (
        f"Of {counted(held_out['examples'], 'held-out example')}{who}, {held_out['exact']:.0%} {verdict} "
        f"(95% interval {low:.0%} to {high:.0%}).{caveat}"
    )
