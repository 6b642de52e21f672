"""Asking which commands and values a person wants to teach."""

from rich.console import Console
from rich.text import Text

from slu._apps.teach.commands import typed_values
from slu._apps.teach.workbook import Draft, Workbook
from slu._cli.console import printable
from slu._corpus.limits import MOST_SLOTS
from slu._grammar.commands import Choice, Commands, FreeText, merged
from slu._grammar.numbers import NumberRange


def ask(question: str) -> str:
    """One typed line. Bytes that the terminal left behind from a half-erased letter are dropped."""
    shown = "\n".join(map(printable, question.split("\n")))
    return input(f"{shown} ").encode(errors="ignore").decode().strip()


def confirm(question: str, *, default: bool) -> bool:
    while True:
        answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").casefold()
        if answer in ("", "y", "yes", "n", "no"):
            return answer.startswith("y") if answer else default


def ask_for_commands(workbook: Workbook, console: Console) -> None:
    """Add to the workbook's commands until an empty line."""
    if workbook.commands:
        console.print("Commands so far", style="bold")
        for intent, slots in workbook.commands.items():
            details = "".join(f"  {slot}: {listed(values)}" for slot, values in slots.items())
            console.print(Text.assemble("  ", (printable(intent), "bold"), printable(details)))
        console.print("\nName a new command, or one of these to give it more values.")
    else:
        console.print("What should it understand?", style="bold")
        console.print(
            "Name each command, such as `light`, and any details that vary in it, such as\n"
            "`room` with the values `kitchen, hall`. These are only labels: you will say\n"
            "the commands in your own words, in any language."
        )
    while intent := ask("\nCommand (Enter if no more):"):
        while slot := ask(f"  A detail that varies in {intent} (Enter if no more):"):
            if len({*workbook.commands.get(intent, {}), slot}) > MOST_SLOTS:
                console.print(f"  A command can have {MOST_SLOTS} details at most.")
            elif values := _ask_for_values(workbook, intent, slot):
                _add(workbook, {intent: {slot: values}})
        _add(workbook, {intent: {}})


def _ask_for_values(workbook: Workbook, intent: str, slot: str) -> list[Choice]:
    elsewhere = [slots[slot] for name, slots in workbook.commands.items() if slot in slots and name != intent]
    offer = f" (Enter for {listed(elsewhere[-1])})" if elsewhere else ""
    typed = typed_values(ask(f"    Its values, with commas between{offer}:"))
    return [*typed] or (elsewhere[-1] if elsewhere else [])


def _add(workbook: Workbook, commands: Commands) -> None:
    def edit(draft: Draft) -> None:
        draft.wanted.commands = merged(draft.wanted.commands, commands)

    workbook.change(edit)


def listed(values: list[Choice]) -> str:
    named = ("free text" if isinstance(value, FreeText) else value for value in values)
    return ", ".join(f"{v.low} to {v.high}" if isinstance(v, NumberRange) else str(v) for v in named)
