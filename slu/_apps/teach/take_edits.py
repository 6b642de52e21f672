"""What a person may do to the takes."""

from collections.abc import Iterable, Sequence

from slu._apps.teach.commands import following
from slu._apps.teach.names import quoted
from slu._apps.teach.takes import Take
from slu._apps.teach.workbook import Draft
from slu._errors import SluError
from slu._example import Example
from slu._meaning import Meaning
from slu._types import Samples


def add_take(
    draft: Draft,
    example: Example,
    samples: Samples | None,
    *,
    replacing: str | None = None,
    renames: int | None = None,
    **keys: object,
) -> Take:
    """Keep `samples` as the example's audio, and `keys` in its line.

    `renames` is how many there had been when its label was chosen. A take whose `id` is known already gets
    the new label, and is not kept twice.
    """
    later = [] if renames is None else draft.wanted.renames[renames:]
    meanings = [following(later, meaning) for meaning in example.meanings]
    if known := next((take for take in draft.takes if take.id == keys.get("id")), None):
        if keys.get("checked"):
            label_take(draft, known.id, meanings)
        return known
    take = draft.new_take(example, samples, **keys).meaning(meanings)
    kept = [old for old in draft.takes if old.id != replacing]
    draft.label = "Recorded a take again" if len(kept) < len(draft.takes) else f"Kept {_take_title(take)}"
    draft.takes = [*kept, take]
    return take


def remove_take(draft: Draft, take: str) -> None:
    found = find_take(draft.takes, take)
    draft.takes.remove(found)
    draft.label = f"Deleted {_take_title(found)}"


def label_take(draft: Draft, take: str, meanings: Sequence[Meaning]) -> None:
    """Somebody has listened to it, so its label holds even if it sounds like another command."""
    found = find_take(draft.takes, take)
    if found.problem:
        raise SluError(found.problem)
    draft.takes[draft.takes.index(found)] = found.meaning(meanings).changed(checked=True)
    draft.label = "Confirmed a take" if tuple(meanings) == found.meanings else "Changed what a take means"


def find_take(takes: Iterable[Take], take_id: str) -> Take:
    for take in takes:
        if take.id == take_id:
            return take
    raise SluError("that take has been deleted")


def _take_title(take: Take) -> str:
    return f"a take of {quoted(take.meanings[0].intent) if take.meanings else 'other talk'}"
