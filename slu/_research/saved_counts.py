"""A learner's tallies, read back from its saved state."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

Counted = TypeVar("Counted")


def read_counts(saved: Mapping[Counted, int] | Iterable[tuple[Counted, int]]) -> Counter[Counted]:
    """Check them now, as a count is first used when its word is next heard, perhaps much later."""
    counts = Counter(dict(saved))
    for counted, count in counts.items():
        if type(count) is not int or count < 1:
            raise ValueError(f"the count of {counted!r} cannot be {count!r}")
    return counts
