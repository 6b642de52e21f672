"""Turning resolved templates into the rules of a grammar. The rules have keys, and get names later."""

from collections.abc import Iterator
from contextlib import contextmanager

from slu._errors import SluError
from slu._grammar.numbers import NumberRange, number_rules
from slu._grammar.rewriting import renamed, rewrite
from slu._grammar.tree import NULL, Expression, Reference, Tagged, ValueTag
from slu._grammar.walking import children
from slu._grammar.wildcards import FREE_TEXT
from slu._templates.factoring import Factoriser
from slu._templates.library import Source
from slu._templates.patterns import choice
from slu._templates.resolved import Group, Omission, Resolved, label_of, rule_key
from slu._templates.wording import Speller


def intent_key(intent: str | None) -> str:
    return rule_key("commands" if intent is None else intent, "intent", intent is None)


def compile_rules(resolved: Resolved) -> dict[str, Expression]:
    """A rule for each intent, rule and group. Those that cannot be made join the omissions of `resolved`."""
    return _Compiler(resolved).run()


def _untagged(expression: Expression) -> Expression:
    return rewrite(expression, lambda _, part: part.item if isinstance(part, Tagged) else part)


class _Compiler:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved
        self._speller, self._factoriser = Speller(resolved.rules), Factoriser(self._size)
        self._rules: dict[str, Expression] = {}
        self._sizes: dict[str, int] = {}

    def run(self) -> dict[str, Expression]:
        for key, body in self._resolved.rules.items():
            with self._omitting(None):
                self._rules[key] = self._speller.spell(body, self._resolved.places.get(key, ""))
        for group in self._resolved.groups.values():
            with self._omitting(group.source):
                rules = self._group_rules(group)
                self._rules |= rules if group.fills_slot else {k: _untagged(v) for k, v in rules.items()}
        shared = {
            key: self._factoriser.factored(self._rules[key])
            for key in self._resolved.rules
            if key in self._rules
        }
        intents = {}
        for intent, sentences in self._resolved.sentences.items():
            spelled = []
            for sentence in sentences:
                with self._omitting(sentence.source):
                    spelled.append(self._speller.spell(sentence.pattern, sentence.template.place))
            if spelled:
                intents[intent_key(intent)] = self._factoriser.any_of(spelled)
        return intents | self._rules | shared

    @contextmanager
    def _omitting(self, source: Source | None) -> Iterator[None]:
        try:
            yield
        except SluError as error:
            self._resolved.omissions.append(Omission(source, str(error)))

    def _group_rules(self, group: Group) -> dict[str, Expression]:
        if group.is_wildcard:
            return {group.key: FREE_TEXT}
        if group.numbers:
            return self._range_rules(group, group.numbers)
        values = []
        for value, patterns in group.forms.values():
            forms = dict.fromkeys(self._speller.spell(pattern, group.place) for pattern in patterns)
            if said := [form for form in forms if form != NULL]:
                values.append(Tagged(choice(said), (ValueTag(value),)))
        return {group.key: choice(values)} if values else {}

    def _range_rules(self, group: Group, numbers: NumberRange) -> dict[str, Expression]:
        try:
            reference, rules = number_rules(numbers, self._resolved.language_of(group), "_number")
        except SluError as error:
            raise SluError(f"{group.place}: {error}") from None
        keys = {name: rule_key(label_of(group.key) + name, group.key) for name in rules}
        return {group.key: renamed(reference, keys)} | {
            keys[name]: renamed(body, keys) for name, body in rules.items()
        }

    def _size(self, expression: Expression) -> int:
        if not isinstance(expression, Reference):
            return sum(map(self._size, children(expression))) or 1
        if expression.rule not in self._sizes:
            self._sizes[expression.rule] = 1
            self._sizes[expression.rule] = self._size(self._rules.get(expression.rule, NULL))
        return self._sizes[expression.rule]
