"""Leaving out the sentences that can be a name alone: to mention the lamp is not to ask for it."""

from collections.abc import Mapping
from dataclasses import replace

from slu._grammar.names import tokenise
from slu._grammar.tree import Alternatives, Expression, Option, Reference, Word
from slu._grammar.walking import children
from slu._templates.library import Block, Template
from slu._templates.patterns import list_use

_CALLED_BY_NAME = {"scene", "script"}
"""Their names are commands already, as "good night" is."""


def without_bare_names(block: Block, rules: Mapping[str, Template]) -> Block:
    if (domains := block.requires.get("domain")) and _CALLED_BY_NAME.issuperset(domains):
        return block
    in_scope = {**rules, **block.rules}

    def may_be_bare(part: Expression, passed: frozenset[str] = frozenset()) -> bool:
        if use := list_use(part):
            return use[0] in ("name", "area", "floor")
        match part:
            case Word(text):
                return not tokenise(text)
            case Reference(rule):
                return (
                    rule in in_scope
                    and rule not in passed
                    and may_be_bare(in_scope[rule].pattern, passed | {rule})
                )
        inner = (may_be_bare(item, passed) for item in children(part))
        return isinstance(part, Option) or (any(inner) if isinstance(part, Alternatives) else all(inner))

    return replace(block, sentences=tuple(each for each in block.sentences if not may_be_bare(each.pattern)))
