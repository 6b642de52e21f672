"""What a finished text means: for each way of reading it, a path for every command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise, product
from typing import NamedTuple

from slu._decode.reading import read_path
from slu._decode.words.matching import Item, Matcher, Progress, Token
from slu._decode.words.spelling import key_of
from slu._grammar.graph import Arc, Step
from slu._grammar.wildcards import ANY_TEXT, filled
from slu._meaning import Meaning
from slu._result import Result

_TIE = 1e-3
_MOST_RIVALS = 4
_LETTER_BONUS = 0.8
"""For each letter that the grammar's own words match, so that "play jazz and stop" is not all one title."""
_ACCENT_COST = 0.1  # Between two words that differ only in their accents, the one that was written wins.


@dataclass(frozen=True)
class Command:
    steps: Sequence[Step]
    """They count the characters of the text."""
    free: Sequence[Token]
    """The stretches of free text."""
    start: int
    end: int

    @cached_property
    def result(self) -> Result:
        return read_path(self.steps, 1.0)

    @property
    def has_carrier(self) -> bool:
        starts = (step.start for step in self.steps if step.arc.word)
        return not all(any(span.start <= at < span.end for span in self.result.spans) for at in starts)

    @cached_property
    def gist(self) -> Meaning | None:
        """The meaning without its free text. Two ways of writing that text are no rivals."""
        starts = {token.start for token in self.free}
        free = {span.slot for span in self.result.spans if span.start in starts}
        meaning = self.result.meaning
        return meaning and Meaning(meaning.intent, {**meaning.slots, **dict.fromkeys(free)})


class Parse(NamedTuple):
    cost: float
    """In nats, of its departures from the grammar's own words."""
    commands: tuple[Command, ...]

    @property
    def gist(self) -> tuple[Meaning | None, ...]:
        return tuple(command.gist for command in self.commands)


class _Path(NamedTuple):
    cost: float
    weight: float
    command: Command


def parses_of(matcher: Matcher, progress: Progress) -> list[Parse]:
    """The best reading of the text, and any that are as good, as those of names that sound alike are."""
    text = progress.text + progress.waiting.decode(errors="replace")
    items = matcher.finished(progress)
    has_free_text = any(token.key == ANY_TEXT for item in items for token in chain(*item.commands))
    bonus = {item: _LETTER_BONUS * _letters_matched(item) if has_free_text else 0.0 for item in items}
    found: list[tuple[float, float, Sequence[_Path]]] = []
    for item in sorted(items, key=lambda item: item.cost - bonus[item]):
        if found and item.cost - bonus[item] > found[0][0] + _TIE:
            break
        for paths in islice(product(*_choices(matcher, item, text)), _MOST_RIVALS):
            if all(_may_follow(first.command, second.command) for first, second in pairwise(paths)):
                cost = item.cost + sum(path.cost for path in paths)
                found.append((cost - bonus[item], cost, paths))
        found.sort(key=lambda each: each[0])
    best = [paths for rank, _, paths in found if rank <= found[0][0] + _TIE]
    parses = (
        Parse(found[0][1], tuple(path.command for path in paths))
        for paths in _likeliest(best, matcher.overlapping)
    )
    return list({parse.gist: parse for parse in reversed(list(parses))}.values())


def _letters_matched(item: Item) -> int:
    return sum(token.end - token.start for token in set(chain(*item.commands)) if token.key != ANY_TEXT)


def _likeliest(readings: Sequence[Sequence[_Path]], overlapping: bool) -> Iterator[Sequence[_Path]]:
    """Between meanings of the very same words, the grammar's weights decide if they can."""
    by_words = defaultdict(list)
    for paths in readings:
        words = "".join(step.arc.word or "" for path in paths for step in path.command.steps)
        by_words[words].append((sum(path.weight for path in paths), paths))
    for own in by_words.values():
        most = max(weight for weight, _ in own)
        yield from islice(
            (paths for weight, paths in own if weight > most - _TIE), 1 if overlapping else None
        )


def _choices(matcher: Matcher, item: Item, text: str) -> Iterator[list[_Path]]:
    said_up_to = 0
    for tokens in item.commands:
        start = next((token.start for token in tokens if token.start >= said_up_to), tokens[-1].start)
        said_up_to = tokens[-1].end
        free = [token for token in tokens if token.key == ANY_TEXT]
        paths = []
        for cost, weight, moves in matcher.paths(tuple(token.key for token in tokens)):
            said = iter(tokens)
            pairs = [(arc, next(said) if is_said else None) for arc, is_said in moves]
            command = Command([_step(arc, token, text) for arc, token in pairs], free, start, said_up_to)
            paths.append(_Path(cost + sum(_accent_cost(*pair, text) for pair in pairs), weight, command))
        yield paths


def _step(arc: Arc, token: Token | None, text: str) -> Step:
    if token is None:  # A word that went unsaid has no place in the text.
        return Step(Arc(arc.source, arc.target, None, arc.weight, arc.events), 0, 0)
    said = filled(arc, text[token.start : token.end]) if token.key == ANY_TEXT else arc
    return Step(said, token.start, token.end)


def _accent_cost(arc: Arc, token: Token | None, text: str) -> float:
    written = text[token.start : token.end].casefold() if token else ""
    return _ACCENT_COST * (
        written != arc.word and bool(written) and key_of(written) == key_of(arc.word or "")
    )


def _may_follow(first: Command, second: Command) -> bool:
    """Whether two commands are really two, and not one that the grammar lacks.

    Each needs a word besides its values, or "three, four" would be two numbers. One that borrows words must
    repeat the other with new values, and borrow no value, or "a latte with milk and cream" would be two.
    """
    if not (first.has_carrier and second.has_carrier):
        return False
    if all(step.start >= second.start for step in second.steps if step.arc.word):
        return True
    before, after = first.result, second.result
    return (
        (before.intent, before.slots.keys()) == (after.intent, after.slots.keys())
        and before.slots != after.slots
        and all(span.start >= second.start for span in after.spans)
    )
