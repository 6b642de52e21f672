"""As much of Home Assistant's WebSocket API as `slu` asks for, on loopback."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import hassil
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

TOKEN = "a-secret-token"
DEBUG = "conversation/agent/homeassistant/debug"


def reply_to(command: Mapping[str, Any], answers: Mapping[str, object]) -> dict[str, object]:
    """An answer may be a function of the command. A command without one is refused as unauthorised."""
    if command["type"] not in answers:
        return {"id": command["id"], "type": "result", "success": False, "error": {"code": "unauthorized"}}
    answer = answers[command["type"]]
    result = answer(command) if callable(answer) else answer
    return {"id": command["id"], "type": "result", "success": True, "result": result}


def debugger(
    sentences: dict[str, Any], names: Mapping[str, Sequence[tuple[Any, ...]]]
) -> Callable[[Any], object]:
    """The debug command of a home with these `sentences`, and with hassil's tuples as its `names`."""
    intents = hassil.Intents.from_dict(sentences)
    lists: dict[str, hassil.SlotList] = {
        kind: hassil.TextSlotList.from_tuples(values, allow_template=False) for kind, values in names.items()
    }
    satellite = {"area": {"value": "here", "text": "here"}}

    def read(sentence: str) -> object:
        found = hassil.recognize_best(
            sentence, intents, lists, intent_context=satellite, best_slot_name="name"
        )
        return found and {
            "match": True,
            "intent": {"name": found.intent.name},
            "details": {
                e.name: {"name": e.name, "value": e.value, "text": e.text} for e in found.entities_list
            },
            "sentence_template": found.intent_sentence and found.intent_sentence.text,
        }

    return lambda command: {"results": list(map(read, command["sentences"]))}


@contextmanager
def mock_home(
    answers: Mapping[str, object],
    moved_to: str | None = None,
    subscribers: list[ServerConnection] | None = None,
) -> Iterator[str]:
    """Gives its URL. Connections that ask for events are added to `subscribers`."""
    sockets = []

    def converse(socket: ServerConnection) -> None:
        sockets.append(socket)
        socket.send(json.dumps({"type": "auth_required"}))
        with suppress(ConnectionClosed):
            is_known = json.loads(socket.recv(30))["access_token"] == TOKEN
            socket.send(json.dumps({"type": "auth_ok" if is_known else "auth_invalid"}))
            for command in map(json.loads, socket if is_known else ()):
                if command["type"] == "subscribe_events" and subscribers is not None:
                    subscribers.append(socket)
                socket.send(json.dumps(reply_to(command, {"subscribe_events": None, **answers})))

    def redirect(socket: ServerConnection, _: Request) -> Response | None:
        if not moved_to:
            return None
        response = socket.respond(302, "")
        response.headers["Location"] = moved_to.replace("http", "ws")
        return response

    with serve(converse, "127.0.0.1", 0, process_request=redirect) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.socket.getsockname()[1]}"
        finally:
            for socket in sockets:
                socket.close()
