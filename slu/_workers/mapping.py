"""One function over many items, in this process, in worker processes or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from slu._errors import SluError

Item = TypeVar("Item")
Output = TypeVar("Output")

TINY_BATCH = 8
"""This many clips are done in about the time that a worker takes to start."""
CRASHED = "the worker process crashed on this input"


def map_in_order(
    function: Callable[[Item], Output],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_crash: Callable[[Item], Output] | None = None,
) -> Iterator[Output]:
    """Yield `function(item)` for each item, in order, reading only a little ahead in `items`.

    Each worker gets one pickled copy of `function`, which may keep state such as a model, and one
    BLAS thread. An item whose worker dies is tried again; if it kills that one too, its output is
    `on_crash(item)`, or else a `SluError` ends the batch. Exceptions from `function` propagate.
    `jobs=None` means every core, or no workers at all for a tiny batch.
    """
    if jobs is not None and jobs < 1:
        raise SluError(f"jobs must be at least 1, not {jobs}")
    if scheduler is not None:
        from slu._workers.cluster import map_on_cluster

        return map_on_cluster(function, items, scheduler, on_crash or _give_up)
    items = iter(items)
    head = list(islice(items, TINY_BATCH + 1))
    items = chain(head, items)
    tiny = len(head) <= 1 or (len(head) <= TINY_BATCH and jobs in (None, 1))
    if tiny or (jobs == 1 and on_crash is None):
        return _map_here(function, items)
    from slu._workers.processes import map_in_processes

    return map_in_processes(function, items, jobs, on_crash or _give_up)


def _map_here(function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """A clip's matrices are so small that further BLAS threads only burn time waiting for each other."""
    with threadpool_limits(1, "blas"):
        yield from map(function, items)


def _give_up(item: object) -> Output:  # type: ignore[type-var]
    raise SluError(f"{str(getattr(item, 'source', '') or item)[:200]}: {CRASHED}")
