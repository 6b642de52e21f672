"""Adding newly learned commands to a grammar that has templates in it."""

from statistics import fmean

from slu._grammar.merging import merge_grammars
from slu._grammar.rewriting import Weighted, choices_of, fresh_name, one_of, renamed
from slu._grammar.tree import Grammar
from slu._templates.library_file import read_stored
from slu._templates.revising import alternatives, mark_of


def merge_learned(grammar: Grammar, learned: Grammar, templates: str | None) -> Grammar:
    """As `merge_grammars`, with the templates' part set aside. `apply_templates` then connects the two.

    Otherwise listed values would be copied into learned rules, and outlive the lists that they came from.
    """
    stored = read_stored(templates)
    if not stored.written:
        return merge_grammars(grammar, learned)
    owned, rules = set(stored.names.values()), dict(grammar.rules)
    aside: dict[str, Weighted] = {}
    for name in stored.written.keys() & rules.keys() - owned:
        items, marks = alternatives(rules[name]), set(stored.written[name])
        if own := [(item, weight) for item, weight in items if mark_of(item) not in marks]:
            rules[name] = one_of(own)
            aside[name] = [(item, weight) for item, weight in items if mark_of(item) in marks]
    if grammar.root in aside:
        rules = dict(merge_grammars(Grammar(rules, grammar.root), _apart(learned, owned)).rules)
    else:
        learned = _apart(learned, owned | rules.keys())
        rules |= learned.rules
        aside[grammar.root] = _scaled(choices_of(rules.pop(learned.root)), choices_of(rules[grammar.root]))
    joined = {name: one_of(choices_of(rules[name]) + items) for name, items in aside.items()}
    return Grammar(rules | joined, grammar.root)


def _apart(grammar: Grammar, taken: set[str]) -> Grammar:
    """With none of the names in `taken`."""
    names: dict[str, str] = {}
    for name in sorted(grammar.rules.keys() & taken):
        names[name] = fresh_name(name, {*taken, *grammar.rules, *names.values()})
    rules = {names.get(name, name): renamed(body, names) for name, body in grammar.rules.items()}
    return Grammar(rules, names.get(grammar.root, grammar.root))


def _scaled(items: Weighted, like: Weighted) -> Weighted:
    factor = fmean(weight for _, weight in like) / fmean(weight for _, weight in items)
    return [(item, weight * factor) for item, weight in items]
