"""Following a text through the grammar's graph, a letter at a time.

The graph is made deterministic only where texts lead, so the work does not grow with the grammar.
"""

import codecs
import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple, TypeAlias

from slu._decode.words.spelling import NUMERAL, SPACE, STOP, UNFINISHED, Spelling, key_of, readings_of
from slu._grammar.graph import Arc, Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.wildcards import ANY_TEXT
from slu._language.harmless import articles, conjunctions

_FILLER_COST = 1.0  # In nats, as are the others.
_WILDCARD_COST = 4.0  # A listed value is preferred to free text that sounds much the same.
_JOINING_COST = 3.0  # What can be read as one command is not read as two.
_MOST_ITEMS = 64
_FRONTIERS_KEPT, _PATHS_KEPT = 4096, 256
_PATHS_THROUGH_A_NODE = 4


class _Keys:
    """A set of keys, with the letters that can follow each of their beginnings."""

    def __init__(self, keys: Collection[str]) -> None:
        self.whole = keys
        self.next_letters: dict[str, str] = {}
        for key in keys:
            for length, letter in enumerate(key):
                if letter not in (known := self.next_letters.get(key[:length], "")):
                    self.next_letters[key[:length]] = known + letter


@dataclass(frozen=True, eq=False)
class _Frontier:
    """All the places in the graph where the words so far can end."""

    targets: Mapping[str, frozenset[int]]
    """Where each key leads."""
    keys: _Keys
    after_wildcard: frozenset[int]
    is_final: bool


class Token(NamedTuple):
    """A word of the grammar, as a key, and the characters of the text that hold it."""

    key: str
    start: int
    end: int
    before: _Frontier


class _Inside(Enum):
    WORD = auto()
    FILLER = auto()
    CONJUNCTION = auto()
    WILDCARD = auto()


class Item(NamedTuple):
    """One way of reading the text so far."""

    frontier: _Frontier
    commands: tuple[tuple[Token, ...], ...] = ((),)
    """The last is the one that is being read. It may begin with tokens of the one before."""
    cost: float = 0.0
    inside: _Inside = _Inside.WORD
    letters: str = ""
    """Those of the unfinished word, which begins at the character `start`."""
    start: int = 0


@dataclass(frozen=True)
class Progress:
    items: Sequence[Item]
    text: str = ""
    waiting: bytes = b""
    """An unfinished numeral or character, which the items have not yet read."""

    @property
    def wildcards(self) -> frozenset[object]:
        """Where in the grammar the free text that it ends in is. Empty if it can end in anything else."""
        inside = [item for item in self.items if item.inside is _Inside.WILDCARD]
        return frozenset(item.frontier for item in inside if len(inside) == len(self.items))


class Path(NamedTuple):
    cost: float
    weight: float
    moves: "_Moves"


_Moves: TypeAlias = tuple[tuple[Arc, bool], ...]
"""Each arc, and whether a word was said on it."""


class Matcher:
    """Threads may share one."""

    def __init__(
        self, graph: Graph, lexicon: Lexicon, fillers: Iterable[str], language: str, overlapping: bool = False
    ) -> None:
        """`fillers` are phrases such as "please", which may stand between any two words.

        An `overlapping` grammar gives some sentences two meanings on purpose, and either will do.
        """
        self.language, self.overlapping, self._graph = language, overlapping, graph
        self._spelling = Spelling(lexicon, language)
        self._leaving: list[list[Arc]] = [[] for _ in range(graph.node_count)]
        for arc in graph.arcs:
            self._leaving[arc.source].append(arc)
        self._asides = {
            _Inside.FILLER: _Keys(set(map(key_of, (*fillers, *articles(language))))),
            _Inside.CONJUNCTION: _Keys(set(map(key_of, conjunctions(language)))),
        }
        self._arcs_by_key = cache(self._index)
        self._frontier = lru_cache(_FRONTIERS_KEPT)(self._close)
        self.paths = lru_cache(_PATHS_KEPT)(self._best_paths)
        self._start = frozenset([graph.start])

    def begin(self) -> Progress:
        return self.extend(Progress([Item(self._frontier(self._start))]), b" ")

    def extend(self, progress: Progress, written: bytes) -> Progress:
        """After some more UTF-8. No item is left if no sentence of the grammar begins like that."""
        data = progress.waiting + written
        new, used = codecs.utf_8_decode(data, "replace", False)
        text, at, items = progress.text + new, len(progress.text), progress.items
        unfinished = UNFINISHED.search(text, at)
        end = unfinished.start() if unfinished else len(text)
        while at < end and items:
            piece = numeral[0] if (numeral := NUMERAL.match(text, at, end)) else text[at]
            items = self._read(items, piece, at)
            at += len(piece)
        return Progress(items, text[:end], text[end:].encode() + data[used:])

    def finished(self, progress: Progress) -> list[Item]:
        """The ways of reading the text as whole commands, the cheapest first."""
        items = self.extend(progress, b"\n").items
        return sorted(filter(_is_complete, items), key=lambda item: item.cost)

    def next_letters(self, progress: Progress) -> str | None:
        """The letters that some item can take, if need be after a space. None stands for any."""
        items = self.extend(progress, b"\n").items
        if any(item.inside is _Inside.WILDCARD for item in items):
            return None
        return "".join(
            self._keys(item).next_letters.get(item.letters, "") for item in (*items, *progress.items)
        )

    def _best_paths(self, keys: tuple[str, ...]) -> list[Path]:
        """The paths whose words have these keys, the cheapest first, and of those the likeliest."""
        order, visits = count(), defaultdict[tuple[int, int], set[object]](set)
        waiting: list[tuple[float, float, int, int, int, _Moves]] = [(0.0, 0.0, 0, 0, self._graph.start, ())]
        found = []
        while waiting:
            cost, loss, _, done, node, moves = heapq.heappop(waiting)
            said = tuple(
                (is_said and arc.word, arc.events) for arc, is_said in moves if is_said or arc.events
            )
            seen = visits[done, node]
            if said in seen or len(seen) == _PATHS_THROUGH_A_NODE:
                continue
            seen.add(said)
            if done == len(keys) and node == self._graph.final:
                found.append(Path(cost, -loss, moves))
            for key in ("", *keys[done : done + 1]):
                for arc, own in self._arcs_by_key(node).get(key, ()):
                    later = done + bool(key), arc.target, (*moves, (arc, bool(key)))
                    heapq.heappush(waiting, (cost + own, loss - arc.weight, next(order), *later))
        return found

    def _index(self, node: int) -> Mapping[str, list[tuple[Arc, float]]]:
        arcs = defaultdict(list)
        for arc in self._leaving[node]:
            if arc.word is None or arc.word == ANY_TEXT:
                arcs[arc.word or ""].append((arc, 0.0))
                continue
            for key, cost in self._spelling.keys(arc.word).items():
                # An article that is all of a value, as in "a minute", has to be said.
                if key or not (cost and arc.events):
                    arcs[key].append((arc, cost))
        return dict(arcs)

    def _close(self, nodes: frozenset[int]) -> _Frontier:
        reached, waiting, targets = set(nodes), list(nodes), defaultdict[str, set[int]](set)
        while waiting:
            for key, arcs in self._arcs_by_key(waiting.pop()).items():
                ends = {arc.target for arc, _ in arcs}
                if key:
                    targets[key] |= ends
                else:
                    waiting += ends - reached
                    reached |= ends
        words = {key: frozenset(ends) for key, ends in targets.items()}
        after_wildcard = words.pop(ANY_TEXT, frozenset())
        return _Frontier(words, _Keys(words), after_wildcard, self._graph.final in reached)

    def _keys(self, item: Item) -> _Keys:
        return self._asides.get(item.inside, item.frontier.keys)

    def _read(self, items: Sequence[Item], piece: str, at: int) -> list[Item]:
        found: list[Item] = []
        for key, cost in readings_of(piece, self.language).items():
            own = [item._replace(cost=item.cost + cost) for item in items] if cost else items
            for letter in key:
                if letter in (SPACE, STOP):
                    own = [later for item in own for later in self._after_space(item, letter)]
                else:
                    own = [later for item in own for later in self._after(item, letter, at, at + len(piece))]
            found += own
        return sorted(dict.fromkeys(found), key=lambda item: item.cost)[:_MOST_ITEMS]

    def _after(self, item: Item, letter: str, start: int, end: int) -> Iterator[Item]:
        """A word of the grammar may end anywhere, since Whisper's spaces need not be the grammar's."""
        start = item.start if item.letters else start
        if item.inside is _Inside.WILDCARD:
            token = Token(ANY_TEXT, start, end, item.frontier)
            earlier = item.commands[-1][: -1 if item.letters else None]
            yield item._replace(commands=(*item.commands[:-1], (*earlier, token)), letters="*", start=start)
            return
        keys, letters = self._keys(item), item.letters + letter
        if letters in keys.next_letters or (letters in keys.whole and item.inside is not _Inside.WORD):
            yield item._replace(letters=letters, start=start)
        if letters in keys.whole and item.inside is _Inside.WORD:
            tokens = (*item.commands[-1], Token(letters, start, end, item.frontier))
            yield Item(
                self._frontier(item.frontier.targets[letters]), (*item.commands[:-1], tokens), item.cost
            )

    def _after_space(self, item: Item, letter: str) -> Iterator[Item]:
        """Fillers, conjunctions and free text begin and end only at a space."""
        yield item
        for resumed in self._resumed(item, letter):
            frontier, commands, cost = resumed[:3]
            yield resumed
            yield Item(frontier, commands, cost + _FILLER_COST, _Inside.FILLER)
            if frontier.after_wildcard:
                yield Item(frontier, commands, cost + _WILDCARD_COST, _Inside.WILDCARD)
            if frontier.is_final and commands[-1]:
                yield Item(frontier, commands, cost + _JOINING_COST, _Inside.CONJUNCTION)

    def _resumed(self, item: Item, letter: str) -> Iterator[Item]:
        """The items between two words that `item` leads to, if what it is inside ends here."""
        frontier, commands, cost, inside, letters, _ = item
        if inside is _Inside.WORD and not letters:
            yield item
            if letter == STOP and frontier.is_final and commands[-1]:
                yield Item(self._frontier(self._start), (*commands, ()), cost + _JOINING_COST)
        elif inside is _Inside.WILDCARD and letters:
            yield Item(self._frontier(frontier.after_wildcard), commands, cost)
        elif inside is _Inside.FILLER and letters in self._keys(item).whole:
            yield Item(frontier, commands, cost)
        elif inside is _Inside.CONJUNCTION and letters in self._keys(item).whole:
            # In "turn on the kettle and the fan", the second command borrows its first words.
            for shared, token in enumerate(commands[-1]):
                yield Item(token.before, (*commands, commands[-1][:shared]), cost + bool(shared))


def _is_complete(item: Item) -> bool:
    is_between_words = item.inside is _Inside.WORD and not item.letters
    return is_between_words and item.frontier.is_final and bool(item.commands[-1])
