"""Putting templates into a grammar, for the first time or again, and saying what was left out."""

import logging
from collections.abc import Collection, Mapping

from slu._errors import SluError
from slu._grammar.merging import merge_grammars, named_vocabularies
from slu._grammar.rewriting import Weighted, choices_of, renamed
from slu._grammar.tree import Expression, Grammar, IntentTag, Reference, Tagged, ValueTag
from slu._grammar.vocabularies import Vocabulary
from slu._grammar.walking import rule_uses, rules_reached
from slu._meaning import value_key
from slu._templates.compiling import compile_rules, intent_key
from slu._templates.library import Block, Source, Templates
from slu._templates.library_file import Stored, read_stored, write_stored
from slu._templates.linking import links
from slu._templates.patterns import without_rules
from slu._templates.resolved import Resolved, label_of, name_for
from slu._templates.resolving import resolve
from slu._templates.revising import alternatives, mark_of, revised, without_dead_ends

_ROOT = "command"
_log = logging.getLogger("slu")


def apply_templates(
    grammar: Grammar | None,
    templates: Templates,
    earlier: str | None = None,
    quiet: bool = False,
) -> tuple[Grammar, str | None]:
    """The grammar with `templates` and the model's `earlier` ones, and the text to store for them all.

    Values that the grammar learned from examples join the templates' sentences, and the reverse.
    Unless `quiet`, it warns of what it leaves out.
    """
    stored = read_stored(earlier)
    library = stored.templates + templates
    if grammar and not library:
        return grammar, earlier
    grammar, learned = named_vocabularies(grammar, set(stored.names.values())) if grammar else (None, [])
    rules, root = (dict(grammar.rules), grammar.root) if grammar else ({}, _ROOT)
    resolved = resolve(library, {slot for vocabulary in learned for slot in vocabulary.slots})
    compiled = compile_rules(resolved)
    names = _names([*compiled, *resolved.groups, *resolved.rules], stored.names, {root, *rules})
    given = _contributions(compiled, resolved, learned, names, root)

    intents = {
        subject.removeprefix("intent ") for item, _ in given.get(root, ()) if (subject := _subject(item))
    }
    restated = _restated(templates)
    for name in dict.fromkeys([*given, *stored.written]):
        before, now = set(stored.written.get(name, ())), given.get(name, [])
        if body := revised(rules.get(name), before, now, lambda item: _subject(item) in restated):
            rules[name] = body
        else:
            rules.pop(name, None)
    rules = without_dead_ends(rules, {*given, *stored.written, *names.values()} - rules.keys())
    if root not in rules:
        raise SluError(_why_nothing_is_left(library, resolved))
    unused = set(names.values()) - _in_use(rules, set(names.values()))
    rules = {name: body for name, body in rules.items() if name not in unused}

    written = {name: tuple(mark_of(item) for item, _ in given[name]) for name in given if name in rules}
    names = {key: name for key, name in names.items() if name in rules}
    if not quiet:
        _warn_of_omissions(templates, resolved, names.keys(), intents)
    return Grammar(rules, root), write_stored(Stored(library, names, written))


def merge_learned(grammar: Grammar, learned: Grammar, templates: str | None) -> Grammar:
    """Merge newly learned commands, leaving the templates' rules alone. `apply_templates` links the two."""
    return merge_grammars(grammar, learned, closed=set(read_stored(templates).names.values()))


def _names(keys: list[str], earlier: Mapping[str, str], taken: set[str]) -> dict[str, str]:
    names, taken = dict(earlier), taken | set(earlier.values())
    for key in keys:
        if key not in names:
            names[key] = name_for(label_of(key), taken)
            taken.add(names[key])
    return names


def _contributions(
    compiled: Mapping[str, Expression],
    resolved: Resolved,
    learned: list[Vocabulary],
    names: Mapping[str, str],
    root: str,
) -> dict[str, Weighted]:
    """The alternatives that the templates give to each rule, including rules learned from examples."""
    given = {names[key]: alternatives(renamed(body, names)) for key, body in compiled.items()}
    for intent in resolved.sentences:
        if intent_key(intent) not in compiled:
            continue
        command: Expression = Reference(names[intent_key(intent)])
        command = command if intent is None else Tagged(command, (IntentTag(intent),))
        given.setdefault(root, []).append((command, 1.0))
    for name, added in links(learned, resolved, names):
        given.setdefault(name, []).extend(added)
    return _matchable(given, set(names.values()))


def _matchable(given: dict[str, Weighted], owned: set[str]) -> dict[str, Weighted]:
    """Drop the paths through empty lists now, or an update would think that the user had deleted them."""
    while True:
        dead = owned - given.keys()
        left = {
            name: kept
            for name, items in given.items()
            if (kept := [(way, weight) for item, weight in items if (way := without_rules(item, dead))])
        }
        if len(left) == len(given):
            return {
                name: [(way, weight * share) for item, weight in items for way, share in choices_of(item)]
                for name, items in left.items()
            }
        given = left


def _restated(templates: Templates) -> set[str]:
    """The intents and values that files name. An import restores nothing that the user took out."""
    files = [source for source in templates.sources if not source.is_import]
    intents = {f"intent {block.intent}" for source in files for block in source.blocks}
    owners: list[Source | Block] = [*files, *(block for source in files for block in source.blocks)]
    lists = (values for owner in owners for values in owner.lists.values())
    return intents | {value_key(entry.value) for values in lists for entry in values.entries}


def _subject(alternative: Expression) -> str | None:
    match alternative:
        case Tagged(_, (IntentTag(intent),)):
            return f"intent {intent}"
        case Tagged(_, (ValueTag(value),)):
            return value_key(value)
    return None


def _in_use(rules: Mapping[str, Expression], owned: set[str]) -> set[str]:
    uses = rule_uses(Grammar(rules, ""))
    return rules_reached("", uses | {"": rules.keys() - owned})


def _warn_of_omissions(
    new: Templates, resolved: Resolved, keys: Collection[str], intents: Collection[str]
) -> None:
    """`keys` and `intents` are what reached the grammar. An update warns only about its `new` templates."""
    for source in new.sources:
        if source.is_import:  # The import has given its own report.
            ranges = [group for group in resolved.groups.values() if group.numbers and group.source is source]
            if len(ranges) > 1 and not any(group.key in keys for group in ranges):
                _log.warning("%s: left out every sentence with a number", source.name)
            continue
        for message in dict.fromkeys(
            each.message for each in resolved.omissions if each.source in (source, None)
        ):
            _log.warning("%s%s", message, "" if ": left out " in message else "; this is left out")
        for intent in dict.fromkeys(block.intent for block in source.blocks):
            if intent is not None and intent not in intents:
                _log.warning("%s: left out the intent %r, which has no usable sentence", source.name, intent)
        for name, values in source.lists.items() if not source.blocks else ():
            if (groups := resolved.lists[name]) and not any(group.key in keys for group in groups):
                _log.warning("%s: left out the list %r, which no sentence or slot takes", values.place, name)


def _why_nothing_is_left(templates: Templates, resolved: Resolved) -> str:
    if resolved.omissions:
        first = resolved.omissions[0].message.replace(": left out what needs ", ": needs ")
        return f"{first}; no other sentence is left to learn"
    names = ", ".join(source.name for source in templates.sources) or "the templates"
    return f"{names}: no sentence to learn; give a file of sentences, or examples, as well"
