"""Limits that uvicorn lacks: it would wait for ever for headers, and for a client to read its answer."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from slu._apps.service.limits import Limits

_BUSY = (
    b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 1\r\ncontent-length: 0\r\n\r\n"
)


class LimitedProtocol(H11Protocol):
    limits: Limits
    _check: asyncio.TimerHandle | None = None
    _waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()
        if len(self.connections) > self.limits.connections:
            self._make_room()

    def on_response_complete(self) -> None:
        self._await_request()
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._stop_checking()
        super().handle_websocket_upgrade(event)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_checking()
        super().connection_lost(exc)

    def _is_waiting(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _make_room(self) -> None:
        """Drop the connection that has asked for nothing the longest, so that idlers lock nobody out."""
        idlers = [
            other for other in self.connections if isinstance(other, type(self)) and other._is_waiting()
        ]
        dropped = min(idlers, key=lambda other: (other is self, other._waiting_since))
        self.connections.discard(dropped)
        if dropped is self:
            self.transport.write(_BUSY)
            self.transport.close()
        else:
            dropped.transport.abort()

    def _await_request(self) -> None:
        self._waiting_since = self.loop.time()
        self._stop_checking()
        self._check_later()

    def _check_later(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._check = self.loop.call_later(self.limits.idle, self._close_if_stalled, unsent)

    def _close_if_stalled(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent and unsent == unsent_before:
            self.transport.abort()
        elif not unsent and self._is_waiting():
            self.transport.close()
        else:
            self._check_later()

    def _stop_checking(self) -> None:
        if self._check:
            self._check.cancel()


def limited_protocol(chosen: Limits) -> type[LimitedProtocol]:
    class Protocol(LimitedProtocol):
        limits = chosen

    return Protocol
