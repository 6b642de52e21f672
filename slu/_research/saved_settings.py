"""A learner's settings, read back from its saved state."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_type_hints

Settings = TypeVar("Settings")


def read_settings(kind: type[Settings], saved: Mapping[str, Any]) -> Settings:
    """Check the types now, as most settings are first used in the middle of an observation."""
    hints = get_type_hints(kind)
    for name, value in saved.items():
        # Tools that rewrite JSON turn 10.0 into 10.
        is_whole_float = type(value) is int and isinstance(0.0, hints[name])
        if not (is_whole_float or isinstance(value, hints[name])):
            raise ValueError(f"the setting {name} cannot be {value!r}")
    return kind(**saved)
