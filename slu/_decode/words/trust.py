"""On which words the word model may overrule the phone search."""

from collections.abc import Collection
from dataclasses import dataclass

from slu._grammar.wildcards import ANY_TEXT


@dataclass(frozen=True)
class Trust:
    """The phone search has adapted to the words that were recorded. Whisper may not be able to read them."""

    words: frozenset[str]
    """All that the grammar has."""
    recorded: frozenset[str]
    readable: frozenset[str]
    """The recorded words that the word model read in the user's own takes."""
    misread: frozenset[str]
    """Those that it could not."""
    has_recorded_refusals: bool
    """Whether some take was taught as no command. Only the phone search can recognise that again."""

    def is_needless(self, words: Collection[str]) -> bool:
        """Whether all of these were recorded, so that the word model has nothing to add."""
        return self.recorded.issuperset(words) and ANY_TEXT not in words

    def holds_for(self, words: Collection[str]) -> bool:
        """A word that was only typed is trusted as far as the user's voice is."""
        is_voice_readable = not self.recorded or len(self.readable) > len(self.misread)
        return is_voice_readable and self.recorded.intersection(words) <= self.readable
