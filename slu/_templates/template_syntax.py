"""The syntax of one template in Rhasspy's or Rhino's format, parsed by Lark."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from slu._errors import SluError
from slu._grammar.tree import NULL, Expression, Reference, SlotTag, Tagged, ValueTag, Word
from slu._templates.limits import check_template_size
from slu._templates.patterns import choice, filled_from, optional, sequence

RHASSPY = r"""
    choice: sequence ("|" sequence)*
    sequence: item*
    ?item: operand | item TAG -> tagged
    ?operand: WORD -> rhasspy_word
        | RULE -> rule
        | "(" choice ")"
        | "(" choice REPLACED -> replaced
        | "[" choice "]" -> option
        | "[" choice OPTION_REPLACED -> replaced
    WORD: /[^\s|<>()\[\]{}:]*:\([^()]*\)(![^\s|<>()\[\]{}]+)?|[^\s|<>()\[\]{}]+/
    RULE: /<[^<>]+>/
    TAG: /\{[^{}]+\}/
    REPLACED.2: ")" SUFFIX
    OPTION_REPLACED.2: "]" SUFFIX
    SUFFIX: /[:!](\([^()]*\))?[^\s|<>()\[\]{}]*/
    %ignore /\s+/
"""
RHINO = r"""
    choice: sequence ("," sequence)*
    sequence: item*
    ?item: WORD -> word
        | SLOT -> slot
        | MACRO -> macro
        | "[" choice "]"
        | "(" choice ")" -> option
    WORD: /[^\s,$@()\[\]]+/
    SLOT: /\$[\w.-]+(:[\w-]+)?/
    MACRO: /@[\w-]+/
    %ignore /\s+/
"""


def spaced(word: str) -> Expression:
    """In these formats a bracket ends a word."""
    return Word(f" {word} ")


def parse_template(syntax: str, text: str, place: str) -> Expression:
    """Rhasspy's marks stay as text: `{tag}` in a `SlotTag`, and `:output!converter` in a `ValueTag`."""
    check_template_size(text, place)
    if text.count("{") > 50:
        raise SluError(f"{place}: a template may have 50 tags; move some into rules")
    try:
        pattern: Any = _parser(syntax).parse(text)
    except UnexpectedCharacters as error:
        found = error.char
    except UnexpectedToken as error:
        found = str(error.token)
    else:
        return sequence([pattern])
    problem = f"unexpected {found[:20]!r}" if found else "a bracket is never closed"
    raise SluError(f"{place}: {problem} in {text[:60]!r}")


@cache
def _parser(syntax: str) -> Lark:
    return Lark(syntax, start="choice", parser="lalr", transformer=_Builder())


class _Builder(Transformer[Token, Expression]):
    def choice(self, parts: list[Expression]) -> Expression:
        return choice(parts)

    def sequence(self, parts: list[Expression]) -> Expression:
        return sequence(parts)

    def option(self, parts: list[Expression]) -> Expression:
        return optional(parts[0])

    def word(self, parts: list[Token]) -> Expression:
        return spaced(parts[0])

    def slot(self, parts: list[Token]) -> Expression:
        kind, _, slot = parts[0][1:].partition(":")
        filled = filled_from(kind, slot or kind)
        return sequence([filled, spaced("%")]) if kind == "pv.Percent" else filled

    def macro(self, parts: list[Token]) -> Expression:
        return Reference(parts[0][1:])

    def rule(self, parts: list[Token]) -> Expression:
        return Reference(parts[0][1:-1].strip())

    def rhasspy_word(self, parts: list[Token]) -> Expression:
        said = re.split("[:!]", parts[0])[0]
        is_list = said.startswith("$") or (".." in said and said[-1].isdigit())
        pattern = Reference("$" + said.removeprefix("$")) if is_list else spaced(said) if said else NULL
        suffix = parts[0].removeprefix(said)
        return Tagged(pattern, (ValueTag(suffix),)) if suffix else pattern

    def replaced(self, parts: list[Any]) -> Expression:
        bracket, suffix = parts[1][0], parts[1][1:]
        pattern = optional(parts[0]) if bracket == "]" else parts[0]
        # Rhasspy drops a word that is followed by a bare colon, but not a group.
        return pattern if suffix == ":" else Tagged(pattern, (ValueTag(suffix),))

    def tagged(self, parts: list[Any]) -> Expression:
        return Tagged(parts[0], (SlotTag(parts[1][1:-1]),))
