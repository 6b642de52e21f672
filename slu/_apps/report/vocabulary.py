"""The morphemes and carriers of a grammar, with what training saw of each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._grammar.tree import (
    Alternatives,
    Expression,
    Grammar,
    IntentTag,
    Reference,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._grammar.walking import children
from slu._meaning import Value, value_key
from slu._model.parts import ModelParts

_MOST_FORMS = 50
_DEEPEST = 20  # A grammar may be recursive.


@dataclass(eq=False)
class Entry:
    """A morpheme, or a carrier if it fills no slot."""

    forms: list[str]
    """Each way of saying it, the commonest first."""
    value: Value = None
    slots: dict[str, None] = field(default_factory=dict)
    intents: Counter[str] = field(default_factory=Counter)
    tokens: list[tuple[AlignmentRecord, AlignedSpan]] = field(default_factory=list)


@dataclass
class Vocabulary:
    morphemes: list[Entry]
    carriers: list[Entry]
    value_rules: set[str]
    """Rules that only list the values of a slot."""


def read_vocabulary(parts: ModelParts) -> Vocabulary:
    """The grammar says what there is, since it may have been edited; the alignments only add counts."""
    reader = _GrammarReader(parts.grammar)
    morphemes = list(reader.morphemes.values())
    by_meaning = {(slot, value_key(entry.value)): entry for entry in morphemes for slot in entry.slots}
    by_form = {
        (slot, value_key(entry.value), form): entry
        for entry in morphemes
        for slot, form in product(entry.slots, entry.forms)
    }
    carriers: dict[str, Entry] = {}
    for record in parts.alignments:
        if record.meaning is None:
            continue
        # A span that fills two slots is listed for each, and was said once.
        for span in {(span.start, span.end): span for span in record.spans}.values():
            if span.slot is not None:
                referent = (span.slot, value_key(span.value))
                entry = by_form.get((*referent, span.words)) or by_meaning.get(referent)
            elif reader.carrier_words.keys() >= set(span.words.split()):
                entry = carriers.setdefault(span.words, Entry([span.words]))
            else:
                entry = None
            if entry:
                entry.tokens.append((record, span))
                entry.intents[record.meaning.intent] += 1
    heard = {word for words in carriers for word in words.split()}
    for word, intents in reader.carrier_words.items():
        if word not in heard:
            carriers[word] = Entry([word], intents=Counter(dict.fromkeys(intents, 0)))
    for entry in morphemes:
        said = Counter(span.words for _, span in entry.tokens)
        entry.forms.sort(key=said.__getitem__, reverse=True)
    return Vocabulary(morphemes, list(carriers.values()), reader.value_rules)


class _GrammarReader:
    def __init__(self, grammar: Grammar) -> None:
        self.morphemes: dict[tuple[str, str], Entry] = {}
        self.carrier_words: dict[str, list[str]] = defaultdict(list)
        self.value_rules: set[str] = set()
        self._rules = grammar.rules
        seen: set[tuple[str, tuple[str, ...], str]] = set()
        waiting: list[tuple[Expression, str, tuple[str, ...], str]] = [(Reference(grammar.root), "", (), "")]
        while waiting:
            item, rule, slots, intent = waiting.pop()
            match item:
                case Word(spelling) if not slots:
                    self.carrier_words[spelling] += [intent] if intent else []
                case Reference(name) if (name, slots, intent) not in seen:
                    seen.add((name, slots, intent))
                    self.value_rules.update([name] if slots else [])
                    waiting.append((self._rules[name], name, slots, intent))
                case Tagged(inner, tags):
                    slots += tuple(tag.slot for tag in tags if isinstance(tag, SlotTag))
                    intent = next((tag.intent for tag in tags if isinstance(tag, IntentTag)), intent)
                    values = [tag.value for tag in tags if isinstance(tag, ValueTag)]
                    # With its slot beside it, a value is a constant, and its words are carriers.
                    constant = values and any(isinstance(tag, SlotTag) for tag in tags)
                    if values and not constant:
                        self._add_morpheme(inner, rule, slots, values[0])
                    waiting.append((inner, rule, () if constant else slots, intent))
                case _:
                    waiting += [(child, rule, slots, intent) for child in reversed(children(item))]

    def _add_morpheme(self, item: Expression, rule: str, slots: tuple[str, ...], value: Value) -> None:
        if slots and (forms := [form for form in islice(self._forms(item, 0), _MOST_FORMS) if form]):
            entry = self.morphemes.setdefault((rule, value_key(value)), Entry([], value))
            entry.forms = list(dict.fromkeys([*entry.forms, *forms]))
            entry.slots.update(dict.fromkeys(slots))

    def _forms(self, item: Expression, depth: int) -> Iterator[str]:
        """The word strings of an expression, with each optional or repeated part said once."""
        if isinstance(item, Word):
            yield item.spelling
        elif isinstance(item, Reference):
            yield from self._forms(self._rules[item.rule], depth + 1) if depth < _DEEPEST else [""]
        elif isinstance(item, Sequence):
            parts = [list(islice(self._forms(part, depth), _MOST_FORMS)) for part in item.items]
            yield from (" ".join(filter(None, words)) for words in product(*parts))
        else:
            for child in item.items if isinstance(item, Alternatives) else [item.item]:
                yield from self._forms(child, depth)
