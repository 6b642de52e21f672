"""Teaching from start to end: choose commands, record them, learn, and try the result."""

import shlex
from pathlib import Path

from rich.console import Console

from slu._apps.live.devices import find_device
from slu._apps.live.listening import Listener, endpointer
from slu._apps.teach.lessons import Lesson
from slu._apps.teach.prompts import plan_prompts
from slu._apps.teach.workbook import Workbook
from slu._cli.console import INTERRUPTED, counted, printable
from slu._cli.live_output import print_results
from slu._cli.questions import ask_for_commands, confirm
from slu._cli.recording import Recorder
from slu._cli.summary import describe_summary
from slu._errors import SluError
from slu._meaning import Meaning
from slu._model.model import Model
from slu._progress import showing_progress
from slu._types import Seconds

_EXTRA_TAKES = 2
_SECONDS_A_TAKE = 6


def run_teaching(
    folder: Path,
    takes: int,
    speaker: str | None,
    device_name: str | None,
    pause: Seconds,
    effort: float,
    jobs: int | None,
) -> int:
    """The exit status."""
    # Whatever can be refused is refused before anybody types or speaks.
    cutter, device, workbook = endpointer(pause), find_device(device_name), Workbook(folder)
    workbook.examples()
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    try:
        ask_for_commands(workbook, console)
        if not workbook.commands:
            raise SluError("no command was named, so there is nothing to teach")
        if prompts := _prompts(workbook, takes, speaker):
            minutes = max(1, round(len(prompts) * _SECONDS_A_TAKE / 60))
            plan = f"{counted(len(prompts), 'take')} from {device.name}, about {counted(minutes, 'minute')}"
            console.print(f"\n{printable(plan)}", style="bold")
            Recorder(workbook, console, device, speaker, pause).run(prompts)
        model = _learn(workbook, console, effort, jobs)
        if confirm("\nTry it now?", default=True):
            print_results(Listener(model, cutter), device)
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
    recorded = workbook.recorded(speaker)
    if prompts := plan_prompts(workbook.commands, recorded, takes):
        return prompts
    while not plan_prompts(workbook.commands, recorded, takes + 1):
        takes += 1
    more = confirm(f"\nEverything has at least {counted(takes, 'take')}. Record more?", default=True)
    return plan_prompts(workbook.commands, recorded, takes + _EXTRA_TAKES) if more else []


def _learn(workbook: Workbook, console: Console, effort: float, jobs: int | None) -> Model:
    examples = workbook.examples()
    lesson, force = Lesson.of(workbook, examples), False
    if _was_edited(lesson):
        force = confirm(f"\n{workbook.model} was changed by hand. Replace it?", default=False)
        if not force:
            raise SluError(
                f"the takes are saved, and the model is as it was; "
                f"`slu learn {_typed(workbook.manifest)} -o MODEL` learns them into another folder"
            )
    console.print(f"\nLearning from {counted(len(examples), 'take')}", style="bold")
    with showing_progress():
        model = lesson.learn(effort=effort, jobs=jobs)
    if model is None:
        raise SluError(f"nothing was recorded to learn from. To go on: slu teach {_typed(workbook.folder)}")
    model.save(workbook.model, force=True)
    for line in describe_summary(model.summary):
        console.print(printable(line))
    if unheard := workbook.unrecorded():
        console.print(printable(f"Not recorded yet: {', '.join(unheard)}."))
    return model


def _was_edited(lesson: Lesson) -> bool:
    try:
        return lesson.receipt_of(Model.load(lesson.workbook.model)).edited
    except SluError:
        return False


def _typed(path: Path) -> str:
    return printable(shlex.quote(str(path)))
