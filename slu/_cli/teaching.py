"""Teaching from start to end: choose commands, record them, learn, and try the result."""

import shlex
from pathlib import Path

from rich.console import Console

from slu._apps.live.devices import find_device
from slu._apps.live.listener import Listener, checked_pause
from slu._apps.teach.lessons import learn_afresh, own_model
from slu._apps.teach.prompts import plan_prompts
from slu._apps.teach.start import obeyed_by
from slu._apps.teach.workbook import Workbook, is_model
from slu._cli.console import INTERRUPTED, counted, printable
from slu._cli.live_output import print_results
from slu._cli.questions import ask_for_commands, confirm, listed
from slu._cli.recording import Recorder
from slu._cli.summary import describe_summary
from slu._errors import SluError
from slu._grammar.commands import beyond
from slu._meaning import Meaning
from slu._model.folder import locked
from slu._model.model import Model
from slu._progress import showing_progress
from slu._types import Seconds

_EXTRA_TAKES = 2
_SECONDS_A_TAKE = 6

_TAKE_PAUSE: Seconds = 2.0  # With a shorter one, a slow speaker would store half a command.


def run_teaching(
    folder: Path,
    takes: int | None,
    speaker: str | None,
    device_name: str | None,
    pause: Seconds | None,
    effort: float,
    jobs: int | None,
) -> int:
    """The exit status."""
    # Whatever can be refused is refused before anybody types or speaks.
    take_pause = _TAKE_PAUSE if pause is None else checked_pause(pause)
    device, workbook = find_device(device_name), Workbook(folder)
    workbook.examples()
    if is_model(workbook.model):
        with locked(workbook.model):
            own_model(workbook)
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    try:
        ask_for_commands(workbook, console)
        if not workbook.allowed():
            raise SluError("no command was named, so there is nothing to teach")
        renames = len(workbook.wanted.renames)
        if prompts := _prompts(workbook, takes or workbook.settings.takes, speaker):
            minutes = max(1, round(len(prompts) * _SECONDS_A_TAKE / 60))
            plan = f"{counted(len(prompts), 'take')} from {device.name}, about {counted(minutes, 'minute')}"
            console.print(f"\n{printable(plan)}", style="bold")
            Recorder(workbook, console, device, speaker, take_pause, renames).run(prompts)
        model = _learn(workbook, console, effort, jobs)
        if confirm("\nTry it now?", default=True):
            print_results(Listener(model, pause=pause), device)
    except (EOFError, KeyboardInterrupt) as stop:
        saved = counted(len(workbook.examples()), "take")
        console.print(f"\nStopped with {saved} saved. To go on: slu teach {_typed(folder)}")
        return INTERRUPTED if isinstance(stop, KeyboardInterrupt) else 0
    console.print(
        f"\nTo use it:           slu listen {_typed(workbook.model)}\n"
        f"To see what it did:  slu report {_typed(workbook.model)} -o report.html\n"
        f"To add takes:        slu teach {_typed(folder)}"
    )
    return 0


def _prompts(workbook: Workbook, takes: int, speaker: str | None) -> list[Meaning]:
    """What is still lacking, or else, if wanted, a further round of whatever has fewest takes."""
    commands, recorded = workbook.to_record(), workbook.recorded(speaker)
    if (prompts := plan_prompts(commands, recorded, takes)) or not commands:
        return prompts
    while not plan_prompts(commands, recorded, takes + 1):
        takes += 1
    more = confirm(f"\nEverything has at least {counted(takes, 'take')}. Record more?", default=True)
    return plan_prompts(commands, recorded, takes + _EXTRA_TAKES) if more else []


def _learn(workbook: Workbook, console: Console, effort: float, jobs: int | None) -> Model:
    console.print(f"\nLearning from {counted(len(workbook.examples()), 'take')}", style="bold")
    with showing_progress():
        model = learn_afresh(workbook, effort=effort, jobs=jobs)
    if model is None:
        raise SluError(f"nothing was recorded to learn from. To go on: slu teach {_typed(workbook.folder)}")
    for line in describe_summary(model.summary):
        console.print(printable(line))
    unheard = beyond(workbook.to_record(), obeyed_by(model))
    names = [intent for intent in unheard if intent not in model.intents]
    names += [f"{slot}: {listed(slots[slot])}" for slots in unheard.values() for slot in slots]
    if names:
        console.print(printable(f"Not recorded yet: {', '.join(dict.fromkeys(names))}."))
    return model


def _typed(path: Path) -> str:
    return printable(shlex.quote(str(path)))
