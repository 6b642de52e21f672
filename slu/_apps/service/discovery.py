"""Telling Home Assistant, by multicast DNS, where the Wyoming port is."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address

from zeroconf import Error
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

SERVICE_TYPE = "_wyoming._tcp.local."
_MULTICAST_GROUP = ("224.0.0.251", 5353)
_log = logging.getLogger("slu")


@asynccontextmanager
async def announced(host: str, port: int) -> AsyncIterator[None]:
    """Only on the network that `host` is on. `wyoming`'s own announcer uses all, and cannot withdraw."""
    task = asyncio.create_task(_announce(host, port))
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def _announce(host: str, port: int) -> None:
    # Home Assistant knows a service by this name, so it must be the same at every start.
    name = f"slu-{socket.gethostname().partition('.')[0][:40]}-{port}"
    try:
        address = _own_address() if ip_address(host).is_unspecified else host
        async with AsyncZeroconf(interfaces=[address]) as zeroconf:
            info = AsyncServiceInfo(
                SERVICE_TYPE,
                f"{name}.{SERVICE_TYPE}",
                port,
                parsed_addresses=[address],
                server=f"{name}.local.",
            )
            await zeroconf.async_register_service(info)
            await asyncio.Event().wait()
    except (OSError, RuntimeError, Error) as error:
        _log.warning("Home Assistant will not discover the service (%r); add it by its address", error)


def _own_address() -> str:
    """On the network that multicast takes. Connecting a datagram socket sends nothing."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(_MULTICAST_GROUP)
        return str(probe.getsockname()[0])
