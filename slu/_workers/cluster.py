"""The same batch on a Dask cluster."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from slu._errors import SluError

Item = TypeVar("Item")
Output = TypeVar("Output")

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 30
"""How long a result may take before the cluster is asked whether it has any workers."""
CHUNK_SECONDS = 1.0
"""Dask spends about 20 ms on a task, so each is given about this much work."""
LARGEST_CHUNK = 64
CHUNKS_AHEAD = 2
"""For each of the cluster's threads."""

_log = logging.getLogger("slu")
_unpacked = threading.local()


def map_on_cluster(
    function: Callable[[Item], Output],
    items: Iterable[Item],
    address: str,
    on_crash: Callable[[Item], Output],
) -> Iterator[Output]:
    try:
        import cloudpickle
        import distributed
    except ImportError as error:
        raise SluError("--scheduler needs Dask; install it with: pip install 'slu[dask]'") from error
    dask: Any = distributed
    try:
        # A client that fails on the address's form takes 20 s to close, and ends in a traceback.
        dask.comm.resolve_address(address)
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SluError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    with client:
        # Unlike scattered data, a task's result is made again when the worker that held it dies.
        packed = client.submit(bytes, cloudpickle.dumps(function), pure=False)
        batch = uuid.uuid4().hex
        pending: deque[tuple[list[Item], Any]] = deque()

        def submit(chunk: list[Item]) -> Any:
            return client.submit(_call, batch, packed, cloudpickle.dumps(chunk), pure=False)

        def wait_for(future: Any) -> None:
            while not future.done():
                try:
                    future.exception(timeout=PATIENCE_SECONDS)
                except TimeoutError:
                    if not client.nthreads():
                        _log.warning("the cluster at %s has no workers; waiting for one", address)

        def is_killed(future: Any) -> bool:
            wait_for(future)
            return isinstance(future.exception(), dask.KilledWorker)

        def one_by_one(chunk: list[Item]) -> Iterator[Output]:
            """Dask blames every task that a dying worker held, so try each with no other in flight."""
            for _, other in pending:
                wait_for(other)
            for item in chunk:
                future = submit([item])
                yield on_crash(item) if is_killed(future) else future.result()[0][0]

        try:
            waiting, size = iter(items), 1
            while True:
                window = CHUNKS_AHEAD * max(1, sum(client.nthreads().values()))  # Workers come and go.
                while len(pending) < window and (chunk := list(islice(waiting, size))):
                    pending.append((chunk, submit(chunk)))
                if not pending:
                    return
                chunk, future = pending.popleft()
                if is_killed(future):
                    yield from one_by_one(chunk)
                    continue
                outputs, seconds = future.result()
                fitting = int(CHUNK_SECONDS * len(chunk) / max(seconds, 1e-6))
                size = max(1, min(fitting, 2 * size, LARGEST_CHUNK))
                yield from outputs
        except ImportError as error:
            raise SluError(f"the workers at {address} need this version of slu installed: {error}") from error
        except (
            dask.client.FutureCancelledError,
            dask.client.ClosedClientError,
            dask.comm.CommClosedError,
        ) as error:
            raise SluError(f"lost the Dask scheduler at {address}") from error


def _call(batch: str, packed_function: bytes, packed_items: bytes) -> tuple[list[object], float]:
    """The outputs, and the seconds that they took.

    Each of a worker's threads keeps a copy of the function to itself, since decoders hold state.
    """
    import cloudpickle

    if getattr(_unpacked, "batch", None) != batch:
        _unpacked.function, _unpacked.batch = cloudpickle.loads(packed_function), batch
        threadpool_limits(1)
    started = time.perf_counter()
    outputs = [_unpacked.function(item) for item in cloudpickle.loads(packed_items)]
    return outputs, time.perf_counter() - started
