"""Running the application, and what goes on beside it, until a signal comes."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from types import FrameType

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from slu._apps.service.connections import limited_protocol
from slu._apps.service.service import Service
from slu._apps.service.sockets import Tls

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 5


class Server(uvicorn.Server):
    """Setting `should_exit` stops it."""

    def __init__(self, service: Service, app: ASGIApp, tls: Tls | None = None) -> None:
        config = uvicorn.Config(
            app,
            http=limited_protocol(service.limits),
            ws="websockets-sansio",
            ws_max_size=service.limits.message_bytes,
            ws_per_message_deflate=False,  # Sound hardly shrinks.
            proxy_headers=False,
            server_header=False,
            access_log=False,
            log_config=None,
            log_level="error",
            timeout_graceful_shutdown=_GRACE_SECONDS,
            ssl_certfile=tls.certificate if tls else None,
            ssl_keyfile=tls.key if tls else None,
        )
        super().__init__(config)
        self._service = service

    def serve_on(
        self, listener: socket.socket, beside: Iterable[AbstractAsyncContextManager[object]] = ()
    ) -> None:
        """Each of `beside` is entered before the first request and left after the last."""

        async def main() -> None:
            async with AsyncExitStack() as stack:
                for companion in beside:
                    await stack.enter_async_context(companion)
                stack.callback(asyncio.create_task(self._follow_model()).cancel)
                await self.serve([listener])

        # One utterance is too little work to share, and idle BLAS threads spin.
        with threadpool_limits(1, "blas"):
            try:
                asyncio.run(main())
            finally:
                self._service.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would raise the signal again, before anything else had been closed."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def _follow_model(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await self._service.learning(self._service.holder.poll)
