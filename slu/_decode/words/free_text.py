"""Typed text with a wildcard in it. The words around the wildcard must match as they are."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from slu._decode.reading import read_path
from slu._decode.words.matching import Matcher
from slu._decode.words.parsing import parses_of
from slu._grammar.graph import Graph
from slu._grammar.names import tokenise
from slu._result import Result


class FreeTextParser:
    def __init__(self, graph: Graph, fillers: Sequence[str], languages: Iterable[str]) -> None:
        # With no lexicon, a word cannot be taken for another that sounds the same.
        self._matchers = [Matcher(graph, {}, fillers, language) for language in languages]

    def parse(self, text: str) -> Result | None:
        """None unless the text is one command with free text. Spans count its words."""
        for matcher in self._matchers:
            progress = matcher.extend(matcher.begin(), text.encode(errors="replace"))
            parses = parses_of(matcher, progress)
            if parses and len(parses[0].commands) == 1 and parses[0].commands[0].free:
                written = progress.text + progress.waiting.decode()
                steps = [
                    replace(
                        step, start=_words_before(written, step.start), end=_words_before(written, step.end)
                    )
                    for step in parses[0].commands[0].steps
                ]
                return read_path(steps, 1 / len(parses))
        return None


def _words_before(text: str, place: float) -> int:
    return len(tokenise(text[: int(place)]))
