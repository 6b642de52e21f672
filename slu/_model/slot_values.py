"""Give a slot another list of values, with no learning: `Model.with_values`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from slu._errors import SluError
from slu._grammar.graph import Graph
from slu._grammar.meanings import forms_of
from slu._grammar.names import safe_rule_name, tokenise
from slu._grammar.pruning import without_value
from slu._grammar.rewriting import fresh_name, in_order, needed_by, one_of, rewrite
from slu._grammar.tagging import read_tags
from slu._grammar.tree import (
    Expression,
    Grammar,
    IntentTag,
    Option,
    Reference,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._grammar.walking import grammar_words, walk
from slu._language.pronunciation import pronounce
from slu._meaning import Value, value_key
from slu._model.parts import ModelParts


def with_values(parts: ModelParts, graph: Graph, values: Mapping[str, Sequence[Value]]) -> ModelParts:
    """A value that the slot has already keeps its wordings. A new one is said as it is written."""
    grammar, known = parts.grammar, forms_of(graph)
    for slot, listed in values.items():
        if not listed:
            raise SluError(
                f"the slot {slot!r} needs at least one value; to allow none, give values= to parse"
            )
        wordings = {}
        for value in listed:
            forms = known.get((slot, value_key(value))) or [tokenise(str(value))]
            if not all(forms):
                raise SluError(f"the value {value!r} of {slot!r} has no words to be said by")
            wordings[ValueTag(value)] = one_of([(in_order(map(Word, form)), 1.0) for form in forms])
        grammar = _with_slot(grammar, slot, wordings)
    missing = sorted(grammar_words(grammar) - parts.lexicon.keys())
    pronounced = {word: pronounce(word, parts.settings.language) for word in missing}
    return replace(
        parts,
        grammar=grammar,
        lexicon={**parts.lexicon, **{word: entry.phones for word, entry in pronounced.items()}},
        stand_ins=parts.stand_ins | {word for word, entry in pronounced.items() if entry.guessed},
        bars=parts.bars.without_slots(values),
    )


def _with_slot(grammar: Grammar, slot: str, wordings: Mapping[ValueTag, Expression]) -> Grammar:
    """Wherever the slot is said, one new rule says it. Sentences that imply another value are dropped."""
    tagged = [item for body in grammar.rules.values() for item in walk(body) if isinstance(item, Tagged)]
    constants = (pair for item in tagged for pair in read_tags(item.tags).constants)
    unwanted = {ValueTag(value) for slots, value in constants if slot in slots} - wordings.keys()
    for tag in unwanted:
        grammar = without_value(grammar, slot, tag.value)
    rule = fresh_name(safe_rule_name(slot), grammar.rules)

    def redirected(_: Expression, item: Expression) -> Expression:
        if not isinstance(item, Tagged) or slot not in read_tags(item.tags).slots:
            return item
        said = Option(Reference(rule)) if isinstance(item.item, Option) else Reference(rule)
        return Tagged(
            said, tuple(tag for tag in item.tags if isinstance(tag, IntentTag | SlotTag | ValueTag))
        )

    rules = {name: rewrite(body, redirected) for name, body in grammar.rules.items()}
    rules[rule] = one_of([(Tagged(words, (tag,)), 1.0) for tag, words in wordings.items()])
    return Grammar(needed_by([grammar.root], rules), grammar.root)
