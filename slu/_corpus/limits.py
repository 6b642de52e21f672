"""How large an example may be. Each limit is far above real use, and keeps learning's time in bounds."""

from slu._types import Seconds

LONGEST_CLIP: Seconds = 60.0
MOST_CANDIDATES = 100
MOST_SLOTS = 32
MOST_WORDS = 200
"""About a minute of talk."""
MOST_PHONES = 1_000
MOST_CHARACTERS = 2_000
"""The length of a name, a value or a text. Some scripts have no spaces, so words are not enough."""
