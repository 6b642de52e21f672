"""Typed text with a wildcard in it. The words around the wildcard must match as they are."""

from collections.abc import Iterable
from dataclasses import replace

from slu._decode.reading import read_path
from slu._decode.words.matching import Matcher
from slu._decode.words.parsing import parses_of
from slu._grammar.names import tokenise
from slu._result import Result


def read_free_text(matchers: Iterable[Matcher], text: str) -> Result | None:
    """None unless the text is one command with free text, and has only one meaning. Spans count its words."""
    for matcher in matchers:
        progress = matcher.extend(matcher.begin(), text.encode(errors="replace"))
        match parses_of(matcher, progress):
            case [(_, [command])] if command.free:
                written = progress.text + progress.waiting.decode()
                steps = [
                    replace(
                        step, start=_words_before(written, step.start), end=_words_before(written, step.end)
                    )
                    for step in command.steps
                ]
                return read_path(steps, 1.0)
    return None


def _words_before(text: str, place: float) -> int:
    return len(tokenise(text[: int(place)]))
