"""Speech to text for Home Assistant. Wyoming has no login, so nothing here acts or changes the model."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import cast

from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event

from slu._apps.service.fallback import Fallback
from slu._apps.service.service import Service
from slu._apps.service.sockets import Network, is_allowed
from slu._apps.service.transcription import rehearse_sentences
from slu._apps.service.wyoming_session import Session
from slu._errors import SluError

_log = logging.getLogger("slu")


class WyomingServer:
    def __init__(
        self, service: Service, allowed: Sequence[Network] = (), fallback: Fallback | None = None
    ) -> None:
        """With no `allowed` networks, only programs on this computer may use it."""
        self._service = service
        self._allowed, self._fallback = allowed, fallback
        self._clients: dict[asyncio.StreamWriter, None] = {}
        """The one that has been silent the longest comes first."""
        self._last_refused = ""
        service.holder.prepare_with(rehearse_sentences)

    @asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        tasks: set[asyncio.Task[None]] = set()

        def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if not self._admit(writer):
                return writer.transport.abort()
            tasks.add(task := asyncio.create_task(self._attend(reader, writer)))
            task.add_done_callback(tasks.discard)

        server = await asyncio.start_server(connected, sock=listener)
        try:
            yield
        finally:
            server.close()
            for writer in self._clients:
                writer.transport.abort()
            await asyncio.gather(*tasks)

    def _admit(self, writer: asyncio.StreamWriter) -> bool:
        if not (peer := writer.get_extra_info("peername")):
            return False
        if not is_allowed(peer[0], self._allowed):
            if peer[0] != self._last_refused:
                _log.warning("Wyoming refused %s, which --wyoming-allow does not name", peer[0])
            self._last_refused = peer[0]
            return False
        if len(self._clients) >= self._service.limits.streams:
            quietest = next(iter(self._clients))  # Idlers must lock nobody out.
            del self._clients[quietest]
            quietest.transport.abort()
        self._clients[writer] = None
        return True

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        limits, session = self._service.limits, Session(self._service, self._fallback)
        bounded = cast(asyncio.StreamReader, _BoundedReader(reader, limits.message_bytes))

        async def send(event: Event) -> None:
            await asyncio.wait_for(async_write_event(event, writer), limits.idle)

        try:
            while (event := await _next_event(bounded, limits.stream_idle)) and writer in self._clients:
                self._clients[writer] = self._clients.pop(writer)
                if answer := await session.answer(event):
                    await send(answer)
        except SluError as error:
            with suppress(OSError):
                await send(Error(text=str(error)).event())
        except (OSError, EOFError):
            pass  # The client has gone or stalled.
        finally:
            self._clients.pop(writer, None)
            writer.transport.abort()


async def _next_event(reader: asyncio.StreamReader, patience: float) -> Event | None:
    try:
        async with asyncio.timeout(patience):
            return await async_read_event(reader)
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        raise SluError("this is not a Wyoming event") from error


class _BoundedReader:
    """The `wyoming` package would read as much as an event's header tells it to."""

    def __init__(self, reader: asyncio.StreamReader, most: int) -> None:
        self._reader, self._most = reader, most
        self.readline = reader.readline

    async def readexactly(self, count: int) -> bytes:
        if count > self._most:
            raise SluError(f"an event is larger than the limit of {self._most:,} bytes")
        return await self._reader.readexactly(count)
