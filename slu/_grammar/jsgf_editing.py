"""Bringing a grammar's text up to date, with the comments and layout that someone gave it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from slu._grammar.jsgf_syntax import Places, Token, parse_definitions, tokens_in
from slu._grammar.jsgf_writer import write_rule, write_rules
from slu._grammar.tree import Grammar

_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://.*|/\*[\s\S]*?\*/))*")
_SAME_LINE = re.compile(r"[ \t]*\S")
_HEADER_STATEMENTS = 2
_LANDMARKS = ("word", "quoted", "rule", "tag")
"""The tokens that a comment can be about."""


def edit_jsgf(text: str, grammar: Grammar) -> str:
    """Sound `text`, changed to hold `grammar`.

    A rule that is the same keeps its text. One that differs is written anew, with its comments beside the
    same words. The only comments that go are those at the end of a line that goes.
    """
    text = text.removeprefix("\ufeff")
    written = write_rules(grammar)
    old = {each.rule: each for each in parse_definitions(text, Places("grammar.jsgf"))}
    statements = list(_statements(text))
    followers: dict[str | None, list[str]] = defaultdict(list)
    last = None
    for name, rule in written.items():
        if name in old:
            last = name
        else:
            followers[last].append(f"\n\n{rule}")
    end = statements[_HEADER_STATEMENTS - 1][1]
    pieces = [text[:end]]
    for (name, was), (start, stop) in zip(old.items(), statements[_HEADER_STATEMENTS:], strict=True):
        between, rule, end = text[end:start], text[start:stop], stop
        line_end = "\n" if _SAME_LINE.match(text, stop) else ""  # Lest a comment swallow the next rule.
        if name not in written:
            pieces += [between.rstrip(), *(f"\n{each}" for each in _comments_on_own_lines(rule)), line_end]
        elif write_rule(name, was.body, is_public=was.is_public) == written[name]:
            pieces += [between, rule, *followers[name]]
        else:
            pieces += [between, _with_comments_of(rule, written[name]), *followers[name], line_end]
    return "".join([*pieces, *followers[None], text[end:] or "\n"])


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, with any comments after its semicolon."""
    start = None
    for token in tokens_in(text):
        if start is None and token.kind != "comment":
            start = token.start
        if start is not None and token.kind == ";":
            rest = _REST_OF_LINE.match(text, token.start + 1)
            assert rest is not None
            yield start, rest.end()
            start = None


def _read(rule: str) -> tuple[list[Token], list[tuple[str, range]]]:
    """Its landmarks, and each comment with those before it on its line."""
    landmarks: list[Token] = []
    comments = []
    line = first_on_line = 0
    for token in tokens_in(rule):
        if token.line != line:
            line, first_on_line = token.line, len(landmarks)
        if token.kind == "comment":
            comments.append((token.text.rstrip(), range(first_on_line, len(landmarks))))
        elif token.kind in _LANDMARKS:
            landmarks.append(token)
    return landmarks, comments


def _comments_on_own_lines(rule: str) -> list[str]:
    return [comment for comment, beside in _read(rule)[1] if not beside]


def _with_comments_of(old_rule: str, new_rule: str) -> str:
    old, comments = _read(old_rule)
    if not comments:
        return new_rule
    new, lines = _read(new_rule)[0], new_rule.split("\n")
    matcher = SequenceMatcher(None, [each.text for each in old], [each.text for each in new])
    line_of = {
        first + step: new[second + step].line
        for first, second, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    above: dict[int, list[str]] = defaultdict(list)
    after: dict[int, list[str]] = defaultdict(list)
    for comment, beside in comments:
        if not beside:
            following = (line_of[place] for place in range(beside.stop, len(old)) if place in line_of)
            above[next(following, len(lines))].append(comment)
        elif kept := [line_of[place] for place in beside if place in line_of]:
            # A line has room for one: `//` would swallow the start of a second.
            (above if after[kept[-1]] or "\n" in comment else after)[kept[-1]].append(comment)
    edited = []
    for number, line in enumerate(lines, start=1):
        indent = line[: len(line) - len(line.lstrip())]
        edited += [*(indent + comment for comment in above[number]), "  ".join([line, *after[number]])]
    return "\n".join(edited)
