"""`slu listen`"""

from pathlib import Path
from typing import Annotated

import typer

from slu._cli import options
from slu._cli.acting import ActionsFile, DryRun, acting
from slu._errors import SluError

Device = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The microphone's number or part of its name. By default, the system's."
    ),
]


def listen(
    model: Annotated[
        Path | None, typer.Argument(metavar="MODEL", help="A folder that `slu learn` wrote.")
    ] = None,
    device: Device = None,
    list_devices: Annotated[
        bool, typer.Option("--list-devices", help="List the microphones and stop.")
    ] = False,
    stdin: Annotated[
        bool, typer.Option("--stdin", help="Read raw 16 kHz 16-bit mono PCM from standard input.")
    ] = False,
    wake: Annotated[
        str | None,
        typer.Option(metavar="INTENT", help="The wake phrase. Other commands count only after it."),
    ] = None,
    wake_seconds: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="How long commands count after the wake phrase. By default 8."),
    ] = None,
    push_to_talk: Annotated[
        bool, typer.Option("--push-to-talk", help="Hold Space while you speak, or tap it before and after.")
    ] = False,
    pause: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The silence that ends any utterance. By default it depends on the words and the speaker.",
        ),
    ] = None,
    decoder: options.Decoder = None,
    min_confidence: options.MinConfidence = None,
    intents: options.Intents = None,
    alternatives: options.Alternatives = 0,
    transcript: options.Transcript = False,
    actions: ActionsFile = None,
    dry_run: DryRun = False,
) -> None:
    """Parse commands from a microphone as they are spoken."""
    from contextlib import ExitStack

    from slu._apps.live.devices import find_device
    from slu._apps.live.listener import Listener
    from slu._apps.live.parse_options import ParseOptions
    from slu._apps.live.wake import WAKE_SECONDS
    from slu._cli import live_output
    from slu._cli.keys import watching_keys
    from slu._model.model import Model

    if list_devices:
        live_output.print_devices()
        return
    if model is None:
        raise SluError("name the MODEL to listen with, or ask for --list-devices")
    if stdin and (device is not None or push_to_talk):
        raise SluError(
            "--stdin takes the microphone's place, so it goes with neither --device nor --push-to-talk"
        )
    if push_to_talk and wake is not None:
        raise SluError("choose one of --wake and --push-to-talk")
    if wake_seconds is not None and wake is None:
        raise SluError("--wake-seconds needs --wake INTENT")

    loaded = Model.load(model)
    parsing = ParseOptions(
        decoder=decoder,
        min_confidence=min_confidence,
        intents=options.chosen_intents(intents, loaded.intents),
        alternatives=alternatives,
        transcript=transcript,
    )
    with ExitStack() as stack:
        act = stack.enter_context(acting(actions, dry_run, loaded))
        listener = Listener(
            loaded,
            parsing,
            pause=pause,
            wake=wake,
            wake_seconds=WAKE_SECONDS if wake_seconds is None else wake_seconds,
            was_pressed=stack.enter_context(watching_keys()) if push_to_talk else None,
        )
        live_output.print_results(listener, None if stdin else find_device(device), act)
