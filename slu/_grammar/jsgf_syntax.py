"""The syntax of JSGF, read into rule definitions.

By recursive descent: every load of a model waits for this, and Lark is several times slower.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from slu._errors import SluError
from slu._grammar.limits import MAX_NESTING
from slu._grammar.tag_syntax import read_tag
from slu._grammar.tree import Alternatives, Expression, Option, Reference, Repeat, Sequence, Tag, Tagged, Word


@dataclass
class Places:
    file: str
    _lines: dict[int, int] = field(default_factory=dict)
    """By identity, since equal expressions stand on different lines."""

    def put(self, expression: Expression, line: int | None) -> Expression:
        self._lines[id(expression)] = line or 1
        return expression

    def line(self, expression: Expression) -> int:
        return self._lines[id(expression)]

    def error(self, place: Expression | int | None, problem: str) -> SluError:
        line = place if isinstance(place, int | None) else self.line(place)
        return SluError(f"{self.file}:{line or 1}: {problem}")


WORD = re.compile(r'[^\s=;|*+<>()\[\]{}/"\x00-\x1f][^\s=;|*+<>()\[\]{}/\x00-\x1f]*')
_TOKEN = re.compile(
    rf"""(?P<word>{WORD.pattern})
    | (?P<comment>//[^\n]*|/\*[\s\S]*?\*/)
    | (?P<weight>/[^/*\n][^/\n]*/)
    | (?P<quoted>"(?:\\.|[^"\\\n])*")
    | (?P<rule><[^<>\s]+>)
    | (?P<tag>\{{(?:\\.|[^{{}}\\\n])*\}})
    | \S""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    """The name of a group of `_TOKEN`, or the character itself."""
    text: str
    line: int
    start: int


def tokens_in(text: str) -> Iterator[Token]:
    line, start = 1, 0
    for found in _TOKEN.finditer(text):
        line += text.count("\n", start, found.start())
        start = found.start()
        yield Token(found.lastgroup or found[0], found[0], line, start)


_NUMBER = re.compile(r"([0-9]*\.)?[0-9]+(e-[0-9]+)?")
"""The weights that PocketSphinx reads."""
_LARGEST_WEIGHT = 1e30
"""PocketSphinx adds weights in single precision."""

_END = "end"
_ITEM_STARTS = frozenset({"word", "quoted", "rule", "(", "["})
_HOW_TO_START = "a grammar starts with the two lines '#JSGF V1.0;' and 'grammar NAME;'"
_HOW_TO_DEFINE = "a rule is written <name> = ...;"
_ADVICE = {
    "=": "the rule before it may lack its semicolon",
    "/": "a weight such as /3/ stands only at the start of an alternative, and a comment must be closed",
    "{": "a tag follows what it applies to, and closes on the same line",
    "<": "a rule name is written <name>, without spaces",
    ";": "a bracket may be open, or an alternative empty",
    "|": "an alternative may be empty; write <NULL> for nothing",
}


@dataclass(frozen=True)
class Definition:
    rule: str
    body: Expression
    is_public: bool
    line: int | None


def parse_definitions(text: str, places: Places) -> list[Definition]:
    """The rules as they are written, with each expression's line noted in `places`."""
    return _Parser(text, places).definitions()


class _Parser:
    def __init__(self, text: str, places: Places) -> None:
        self._places = places
        self._tokens = (token for token in tokens_in(text) if token.kind != "comment")
        self._next = next(self._tokens, Token(_END, "", 1, 0))
        self._own_prefix = f"{self._header()}."

    def definitions(self) -> list[Definition]:
        definitions = []
        while self._next.kind != _END:
            if self._next.text == "import":
                raise self._error("imports are not supported; copy the rules into this file")
            if is_public := self._next.text == "public":
                self._take()
            name = self._expect("rule", _HOW_TO_DEFINE)
            self._expect("=", _HOW_TO_DEFINE)
            definitions.append(Definition(name.text[1:-1], self._choice(";", 0), is_public, name.line))
        return definitions

    def _header(self) -> str:
        """The grammar's name."""
        first = self._next
        if not first.text.upper().startswith("#JSGF"):
            raise self._error(_HOW_TO_START)
        while self._next.kind == "word" and self._next.line == first.line:
            self._take()
        if self._next.line != first.line or self._take().kind != ";":
            raise self._places.error(first.line, _HOW_TO_START)
        if self._next.text != "grammar":
            raise self._error(_HOW_TO_START)
        self._take()
        name = self._expect("word", _HOW_TO_START)
        self._expect(";", _HOW_TO_START)
        return name.text

    def _choice(self, closer: str, depth: int) -> Expression:
        if depth > MAX_NESTING:
            raise self._error(f"groups nest more than {MAX_NESTING} deep here")
        parts = [self._alternative(depth)]
        while self._next.kind == "|":
            self._take()
            parts.append(self._alternative(depth))
        self._expect(closer)
        if not any(weight for weight, _ in parts):
            raise self._places.error(parts[0][1], "every alternative here has a weight of zero")
        if len(parts) == 1:
            return parts[0][1]
        weights, items = zip(*(pair for part in parts for pair in _ungrouped(*part)), strict=True)
        return self._at(items[0], Alternatives(items, weights))

    def _alternative(self, depth: int) -> tuple[float, Expression]:
        weight = self._weight(self._take()) if self._next.kind == "weight" else 1.0
        items = [self._with_endings(self._operand(depth))]
        while self._next.kind in _ITEM_STARTS:
            items.append(self._with_endings(self._operand(depth)))
        return weight, self._sequence(items)

    def _operand(self, depth: int) -> Expression:
        if self._next.kind not in _ITEM_STARTS:
            raise self._unexpected()
        token = self._take()
        match token.kind:
            case "word":
                return self._places.put(Word(token.text), token.line)
            case "rule":
                return self._reference(token)
            case "(":
                return self._choice(")", depth + 1)
            case "[":
                item = self._choice("]", depth + 1)
                return self._at(item, Option(item))
        return self._quoted(token)

    def _with_endings(self, item: Expression) -> Expression:
        """With the tags and marks of repetition that follow it."""
        while self._next.kind in ("tag", "*", "+"):
            if self._next.kind == "tag":
                line, tags = self._next.line, []
                while self._next.kind == "tag":
                    tags.append(self._tag(self._take()))
                item = self._places.put(Tagged(item, tuple(tags)), line)
            else:
                item = self._at(item, Repeat(item, at_least_once=self._take().kind == "+"))
        return item

    def _tag(self, token: Token) -> Tag:
        try:
            return read_tag(token.text)
        except SluError as error:
            raise self._places.error(token.line, str(error)) from None

    def _quoted(self, token: Token) -> Expression:
        words = re.sub(r"\\(.)", r"\1", token.text[1:-1]).split()
        if not words or not all(map(WORD.fullmatch, words)):
            raise self._places.error(token.line, f"{token.text} is empty or holds one of =;|*+<>()[]{{}}/")
        return self._sequence([self._places.put(Word(word), token.line) for word in words])

    def _reference(self, token: Token) -> Expression:
        rule = token.text[1:-1].removeprefix(self._own_prefix)
        if rule == "VOID":
            problem = "<VOID> makes PocketSphinx drop other alternatives; delete this one or weigh it /0/"
            raise self._places.error(token.line, problem)
        return self._places.put(Sequence() if rule == "NULL" else Reference(rule), token.line)

    def _weight(self, token: Token) -> float:
        number = token.text[1:-1]
        if not _NUMBER.fullmatch(number) or float(number) > _LARGEST_WEIGHT:
            advice = "write a number from 0 up, without spaces, as in /3/ or /0.25/"
            raise self._places.error(token.line, f"bad weight {token.text[:40]}; {advice}")
        return float(number)

    def _at(self, first: Expression, whole: Expression) -> Expression:
        return self._places.put(whole, self._places.line(first))

    def _sequence(self, items: list[Expression]) -> Expression:
        return items[0] if len(items) == 1 else self._at(items[0], Sequence(tuple(items)))

    def _take(self) -> Token:
        token = self._next
        self._next = next(self._tokens, None) or Token(_END, "", token.line, token.start)
        return token

    def _expect(self, kind: str, advice: str | None = None) -> Token:
        if self._next.kind != kind:
            raise self._unexpected(advice)
        return self._take()

    def _unexpected(self, advice: str | None = None) -> SluError:
        if not (found := self._next.text):
            return self._error(advice or "the file ends inside a rule; a semicolon or a bracket is missing")
        advice = advice or _ADVICE.get(found[0])
        return self._error(f"unexpected {found[:40]!r}" + (f"; {advice}" if advice else ""))

    def _error(self, problem: str) -> SluError:
        return self._places.error(self._next.line, problem)


def _ungrouped(weight: float, item: Expression) -> list[tuple[float, Expression]]:
    """Undo the grouping of a long list: a group that weighs what its members do is just its members."""
    if isinstance(item, Alternatives) and math.isclose(weight, sum(item.weights), rel_tol=1e-5):
        return list(zip(item.weights, item.items, strict=True))
    return [(weight, item)]
