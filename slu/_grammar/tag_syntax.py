"""Tags as text: `{intent-light}`, `{slot-room}`, `{value-attic}`, `{value-'iced_coffee'}`, `{value-40}`.

What is written is one run of letters, digits and `_-'\\`, which is all that pyjsgf takes in a tag.
Reading also allows what people type: `=` or `:` after the kind, spaces, and a plain decimal point.
"""

import json
import math
import re
import sys

from slu._errors import SluError
from slu._grammar.limits import MAX_AMOUNT
from slu._grammar.tree import AddTag, IntentTag, SlotTag, SumTag, Tag, TimesTag, ValueTag
from slu._meaning import Value, frozen

_TAG = re.compile(r"\{\s*(intent|slot|value|add|times)\s*[-=:]\s*(\S.*)\}", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON = "json"
"""Stands before a quoted array or object, as in `json'[1,2]'`."""
_BARE = re.compile(r"[\w-]+")
_QUOTED = re.compile(r"'(.*)'|\"(.*)\"", re.DOTALL)
_CURLED_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e"
"""Some editors put these in for the straight ones as one types."""
_LITERAL = re.compile(r"true|false|null|NaN|-?Infinity|-?(0|[1-9][0-9]*)([.'][0-9]+)?([eE][-+]?[0-9]+)?")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.?))|_", re.DOTALL)


def write_tag(tag: Tag) -> str:
    match tag:
        case IntentTag(intent):
            return f"{{intent-{_write_symbol(intent)}}}"
        case SlotTag(slot):
            return f"{{slot-{_write_symbol(slot)}}}"
        case ValueTag(value):
            return f"{{value-{_write_value(value)}}}"
        case AddTag(amount):
            return f"{{add-{_write_value(amount)}}}"
        case TimesTag(factor):
            return f"{{times-{_write_value(factor)}}}"
        case SumTag():
            return "{sum}"


def read_tag(text: str) -> Tag:
    """The tag that `text`, braces included, stands for."""
    if text[1:-1].strip() == "sum":
        return SumTag()
    match = _TAG.fullmatch(text)
    if not match:
        raise SluError(f"unknown tag {text[:60]}; write {{intent-NAME}}, {{slot-NAME}} or {{value-VALUE}}")
    kind, content = match[1], match[2].rstrip()
    if kind == "value":
        return ValueTag(_read_value(content))
    if kind in ("add", "times"):
        return AddTag(_read_amount(content)) if kind == "add" else TimesTag(_read_amount(content))
    return IntentTag(_read_symbol(content)) if kind == "intent" else SlotTag(_read_symbol(content))


def _write_value(value: Value) -> str:
    if isinstance(value, list | dict):
        return _JSON + _quote(json.dumps(value, ensure_ascii=False))
    if not isinstance(value, str):
        return json.dumps(value).replace(".", "'").replace("+", "")
    return _quote(value) if _LITERAL.fullmatch(value) else _write_symbol(value)


def _read_value(content: str) -> Value:
    if content.startswith(_JSON) and _QUOTED.fullmatch(quoted := content.removeprefix(_JSON)):
        try:
            return frozen(json.loads(_read_symbol(quoted)))
        except (ValueError, RecursionError):
            raise SluError(f"{content[:60]} is not valid JSON between its quotes") from None
    if not _LITERAL.fullmatch(content):
        return _read_symbol(content)
    try:
        value: Value = json.loads(content.replace("'", "."))
    except ValueError as error:
        raise SluError(f"the number {content[:20]}... is too long") from error
    if isinstance(value, float) and not math.isfinite(value):
        raise SluError(f"{content[:20]} is no number that JSON can hold; as text, write it between quotes")
    return value


def _read_amount(content: str) -> float:
    amount = _read_value(content)
    if isinstance(amount, bool) or not isinstance(amount, int | float) or abs(amount) > MAX_AMOUNT:
        raise SluError(f"{{add-N}} and {{times-N}} take a number up to {MAX_AMOUNT:,}, not {content[:20]}")
    return amount


def _write_symbol(symbol: str) -> str:
    return symbol if _BARE.fullmatch(symbol) else _quote(symbol)


def _read_symbol(content: str) -> str:
    if not _QUOTED.fullmatch(content):
        if content[0] in _CURLED_QUOTES:
            raise SluError(f"{content[:60]} has curled quotes; type straight ones, as in 'living_room'")
        if "\\" in content or content[0] in "'\"":
            raise SluError(f"{content[:60]} needs a quote at each end")
        symbol = content
    else:
        symbol = _ESCAPE.sub(_unescape, content[1:-1])
    if half := _SURROGATE.search(symbol):
        raise SluError(f"\\u{ord(half[0]):x} in a tag is half a character; type the character itself")
    return symbol


def _quote(symbol: str) -> str:
    return "'" + re.sub(r"[^\w-]|_", _escape, symbol) + "'"


def _escape(match: re.Match[str]) -> str:
    character, code = match[0], ord(match[0])
    if character == " ":
        return "_"
    if character in "_'\\":
        return "\\" + character
    return f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _unescape(match: re.Match[str]) -> str:
    if match[0] == "_":
        return " "
    digits = match[1] or match[2] or match[3]
    if digits and int(digits, 16) <= sys.maxunicode:
        return chr(int(digits, 16))
    if match[4] and not match[4].isalnum():
        return match[4]
    raise SluError(f"unknown escape {match[0]} in a tag; write \\\\ for a backslash")
