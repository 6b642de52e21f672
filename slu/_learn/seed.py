"""The seed that every learner takes."""

from typing import SupportsIndex

from slu._errors import SluError


def checked_seed(seed: object) -> int:
    """A plain whole number, so that it reads back from a model as it was given."""
    if not isinstance(seed, SupportsIndex) or int(seed) < 0:
        raise SluError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    return int(seed)
