"""`WS /listen`"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError
from starlette.types import Message

from slu._apps.batch.result_file import json_line
from slu._apps.live.intake import Intake
from slu._apps.live.listener import Event, Listener
from slu._apps.service.replies import explain
from slu._apps.service.schemas import Control, ListenQuery
from slu._apps.service.service import Heard, Service
from slu._errors import SluError
from slu._types import Seconds

_MOST_JOINED_BYTES = 64_000  # Two seconds. Then the other streams get a turn.


class _Stream:
    """One client's audio. Each method is slow enough to belong in a thread, and gives what to send back."""

    def __init__(self, service: Service, query: ListenQuery) -> None:
        model = service.holder.require()
        self._intake = Intake(query.rate)
        options = query.options(model, service.holder.options)
        self._listener = Listener(
            model, options, pause=query.pause, wake=query.wake, wake_seconds=query.wake_seconds
        )
        self._service, self._query = service, query
        self.ended = False

    def take(self, message: bytes | str) -> list[dict[str, Any]]:
        self._listener.model = self._service.holder.require()
        if isinstance(message, bytes):
            events = list(self._listener.feed(self._intake.take(message)))
        else:
            try:
                self._obey(Control.model_validate_json(message))
            except (SluError, ValidationError) as error:
                return [{"error": explain(error)}]
            if not self.ended:
                return []
            events = [*self._listener.feed(self._intake.finish()), *self._listener.finish()]
        for event in events:
            if event.kind == "result" and event.result and self._query.act:
                self._service.tell(Heard("listen", event.result, event.samples))
        return [_record(event) for event in events if event.kind == "result" or self._query.events]

    def _obey(self, control: Control) -> None:
        if changes := control.model_dump(exclude_unset=True, exclude={"end"}):
            self._listener.change(self._listener.model, replace(self._listener.options, **changes))
        self.ended = control.end


def _record(event: Event) -> dict[str, Any]:
    """An interim reading is nested, so that a client cannot take it for a result."""
    if event.result is None:
        return {"event": event.kind}
    return (
        event.result.to_json()
        if event.kind == "result"
        else {"event": event.kind, "so_far": event.result.to_json()}
    )


def listen_router(service: Service) -> APIRouter:
    router = APIRouter()
    places = asyncio.Semaphore(service.limits.streams)

    @router.websocket("/listen")
    async def listen(socket: WebSocket) -> None:
        async def send(record: dict[str, Any]) -> None:
            async with asyncio.timeout(service.limits.idle):
                await socket.send_text(json_line(record).decode().rstrip())

        async def converse() -> None:
            asked = socket.query_params
            query = ListenQuery.model_validate({**asked, "intents": asked.getlist("intents") or None})
            stream = await service.parsing(partial(_Stream, service, query))
            async with aclosing(_messages(socket, service.limits.stream_idle)) as messages:
                while not stream.ended:
                    for record in await service.parsing(partial(stream.take, await anext(messages))):
                        await send(record)

        # Half an utterance from a client that vanished is never parsed: it may mean something else.
        with suppress(WebSocketDisconnect, TimeoutError):
            await socket.accept()  # A browser is told nothing about a refused handshake.
            if places.locked():
                await send({"error": f"there are already {service.limits.streams} streams, the limit"})
                return await socket.close(status.WS_1013_TRY_AGAIN_LATER)
            try:
                async with places:
                    await converse()
            except (SluError, ValidationError) as error:
                await send({"error": explain(error)})
                return await socket.close(status.WS_1008_POLICY_VIOLATION)
            await socket.close()

    return router


async def _messages(socket: WebSocket, patience: Seconds) -> AsyncGenerator[bytes | str, None]:
    """Sound that is already waiting comes as one piece, so that a stream that falls behind catches up."""
    pcm = b""
    while True:
        message = await _next_message(socket, 0 if pcm else patience)
        if message is None and not pcm:
            raise SluError(f"nothing came for {patience:g} s")
        sound = message and message.get("bytes")
        pcm += sound or b""
        if pcm and (sound is None or len(pcm) >= _MOST_JOINED_BYTES):
            yield pcm
            pcm = b""
        if message and message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        if message and sound is None:
            yield message["text"]


async def _next_message(socket: WebSocket, patience: Seconds) -> Message | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(patience):
            return await socket.receive()
    return None
