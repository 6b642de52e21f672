"""`slu serve`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from slu._cli import options
from slu._cli.acting import ActionsFile, DryRun, acting
from slu._cli.console import say
from slu._errors import SluError

if TYPE_CHECKING:
    from fastapi import APIRouter

    from slu._apps.live.parse_options import ParseOptions
    from slu._apps.service.service import Service

_MOST_PORT = 65_535


def serve(
    folder: Annotated[
        Path,
        typer.Argument(metavar="MODEL|FOLDER", help="A model or a teaching folder. It need not exist yet."),
    ],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int,
        typer.Option(min=0, max=_MOST_PORT, metavar="N", help="The port to listen on. 0 takes a free one."),
    ] = 8000,
    token_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read the token from this file, in place of SLU_TOKEN."),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name that clients use. May be repeated.")
    ] = None,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM certificate.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's key.")] = None,
    https: Annotated[
        bool, typer.Option("--https", help="Serve HTTPS with a self-made certificate, as a phone needs.")
    ] = False,
    wyoming: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=_MOST_PORT,
            metavar="PORT",
            help="Serve Wyoming on this port, as Home Assistant's speech to text.",
        ),
    ] = None,
    wyoming_host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="The address that Wyoming listens on. The default is --host."),
    ] = None,
    wyoming_allow: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ADDRESS[/BITS]",
            envvar="SLU_WYOMING_ALLOW",
            help="Let these addresses use Wyoming. The default is only this computer. May be repeated.",
        ),
    ] = None,
    wyoming_fallback: Annotated[
        str | None,
        typer.Option(
            metavar="transcript|tcp://HOST:PORT",
            help="For speech that is no command, answer with a transcript, or with another Wyoming server's.",
        ),
    ] = None,
    discovery: Annotated[bool, typer.Option(help="Announce Wyoming, unless it is on loopback.")] = True,
    home_assistant: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Follow this home's names. By default, the one that was imported."),
    ] = None,
    home_config: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="That home's configuration, whose custom sentences are followed."
        ),
    ] = None,
    supervisor: Annotated[
        str | None, typer.Option(metavar="URL", help="Run as an add-on of this Home Assistant supervisor.")
    ] = None,
    actions: ActionsFile = None,
    dry_run: DryRun = False,
    decoder: options.Decoder = None,
    min_confidence: options.MinConfidence = None,
) -> None:
    """Serve a model to programs, browsers and Home Assistant."""
    from contextlib import AbstractAsyncContextManager, ExitStack

    from slu._apps.home_assistant.supervisor import Supervisor
    from slu._apps.live.parse_options import ParseOptions
    from slu._apps.service.access import MAKE_TOKEN, Access
    from slu._apps.service.app import create_app
    from slu._apps.service.following import following
    from slu._apps.service.server import Server
    from slu._apps.service.sockets import Address, Tls, allowed_networks, place_of
    from slu._files import read_text

    token = read_text(token_file).strip() if token_file else os.environ.get("SLU_TOKEN", "").strip() or None
    access, address = Access(token, tuple(allow_host or ())), Address.find(host, port)
    addon = Supervisor(supervisor) if supervisor else None
    if addon:
        access, home_assistant = Access(ingress=addon.addresses), addon.home_url
        wyoming_allow = [*(wyoming_allow or ()), addon.home_address] if wyoming is not None else wyoming_allow
        wyoming_fallback = wyoming_fallback or addon.wyoming_fallback
        min_confidence = addon.min_confidence if min_confidence is None else min_confidence
    elif token is None and not address.is_loopback:
        raise SluError(
            f"others can reach {host}, so it needs a token: set SLU_TOKEN, or give --token-file. "
            f"This makes one: {MAKE_TOKEN}"
        )
    if tls_key and not tls_cert:
        raise SluError("--tls-key needs --tls-cert")
    if https and tls_cert:
        raise SluError("--https makes its own certificate; with --tls-cert, leave it out")
    tls = Tls(tls_cert, tls_key) if tls_cert else None
    if wyoming is None and (wyoming_host or wyoming_fallback or wyoming_allow):
        raise SluError("--wyoming-host, --wyoming-allow and --wyoming-fallback need --wyoming PORT")
    allowed = allowed_networks(wyoming_allow or ())

    with ExitStack() as stack:
        listener = stack.enter_context(address.listen())
        service, routers = _service(folder, ParseOptions(decoder=decoder, min_confidence=min_confidence))
        if https:
            from slu._cli.https import invite_phones, own_tls

            tls = own_tls(folder, address, access.names)
            invite_phones(address, listener.getsockname()[1], token)
        service.act_with(stack.enter_context(acting(actions, dry_run, service.holder.model)))
        stack.enter_context(following(service, home_assistant, addon.token if addon else None, home_config))
        beside: list[AbstractAsyncContextManager[None]] = []
        if wyoming is not None:
            from slu._apps.service.discovery import announced
            from slu._apps.service.fallback import fallback_of
            from slu._apps.service.wyoming_server import WyomingServer

            speech_address = Address.find(wyoming_host or host, wyoming)
            speech = stack.enter_context(speech_address.listen())
            own = speech.getsockname()[:2]
            fallback = None if wyoming_fallback is None else fallback_of(wyoming_fallback, service, own)
            beside.append(WyomingServer(service, allowed, fallback).serving(speech))
            if discovery and addon:
                beside.append(addon.announcing(own[1]))
            elif discovery and not speech_address.is_loopback:
                beside.append(announced(*own))
            users = ", ".join(map(str, allowed)) or "this computer, until --wyoming-allow names another"
            say(f"Wyoming is at {place_of(speech)}, for {users}.")
        server = Server(service, create_app(service, access, routers), tls)
        say(f"Serving {folder} at http{'s' if tls else ''}://{place_of(listener)}. Ctrl-C stops.")
        server.serve_on(listener, beside)


def _service(folder: Path, parsing: "ParseOptions") -> tuple["Service", list["APIRouter"]]:
    """A model must load. A teaching folder may have none yet, or one that needs learning again."""
    from slu._apps.console.routes import console_router
    from slu._apps.console.service import ConsoleService
    from slu._apps.service.holder import ModelHolder
    from slu._apps.teach.workbook import Workbook
    from slu._model.decoders import check_decoder

    check_decoder(parsing.decoder)
    workbook = Workbook(folder)
    holder = ModelHolder(workbook.model, parsing)
    holder.refresh()
    if workbook.model == folder:
        holder.require()
    elif holder.problem:
        say(f"warning: {holder.problem}")
    elif holder.model is None:
        say(f"{folder} holds no model yet. Open the address below in a browser, and teach it.")
    service = ConsoleService(workbook, holder)
    service.tutor.thread.start()
    return service, [console_router(service)]
