"""The command line."""

import atexit
import gc
import io
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    """The `slu` command."""
    # Imports create many objects that live for ever, and searching them for garbage slows the start.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from slu._cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    app(prog_name="slu")
