"""What a model keeps of its recordings: for each word of each take, the sums of its frames by state.

Sums are all that MAP adaptation needs. So an update adds rows, and forgetting takes rows away.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

from slu._types import Floats, Phones

Key = TypeVar("Key", bound=Hashable)
Layout: TypeAlias = tuple[int, ...]
"""The number of states in each half of each phone of a word. A half that lasts long has several."""


class WordKey(NamedTuple):
    """A word that has states of its own. It is known by its phones, so respelling it loses nothing."""

    phones: Phones
    owner: str | None = None
    """The value or intent that it expresses. This tells apart two words that were given the same phones."""
    variant: int = 0
    """0 is the usual way of saying the word. Each other number is a way that one take taught."""


@dataclass(frozen=True, eq=False)
class WordSums:
    """The frames of one word in one take."""

    word: WordKey
    layout: Layout
    """All words with the same phones have the same layout."""
    sums: Floats
    """[state, dimension + 1]: the sum of each state's frames, and then their number."""
    speaker: str | None = None
    take: str | None = None
    """The digest of the take. Format 2 pooled all of a speaker's takes, so its rows have none."""


Statistics: TypeAlias = Sequence[WordSums]


def pooled(statistics: Iterable[WordSums], key: Callable[[WordKey], Key]) -> dict[Key, Floats]:
    totals: dict[Key, Floats] = {}
    for row in statistics:
        own = key(row.word)
        totals[own] = totals[own] + row.sums if own in totals else row.sums
    return totals
