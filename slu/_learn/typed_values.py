"""More ways of saying the values that were typed, and the numbers between those that were."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from math import gcd

from slu._alignment_record import AlignmentRecord
from slu._errors import SluError
from slu._grammar.amounts import exact, plain
from slu._grammar.merging import extend_slot, slots_of
from slu._grammar.names import safe_rule_name, tokenise
from slu._grammar.numbers import NumberRange, number_rules
from slu._grammar.rewriting import Weighted, in_order, one_of
from slu._grammar.tree import Grammar, Tagged, ValueTag, Word
from slu._language.spoken_forms import CLOCK_TIME, Words, spoken_forms, spoken_keys
from slu._language.symbols import UNSAID, say_symbol
from slu._meaning import Value

_FEWEST_NUMBERS = 3
"""It takes this many numbers to suggest a range. Two may be the only choices that there are."""


def with_sayings(
    grammar: Grammar, earlier: Sequence[AlignmentRecord], records: Sequence[AlignmentRecord], language: str
) -> Grammar:
    """Only values that were typed as they are spelt or read aloud gain anything, never mere labels.

    What the `earlier` records gave is not given again: it is there, or someone took it out.
    """
    slots, known = slots_of(grammar), _spelled_values(earlier, language)
    for slot, new in _spelled_values(records, language).items():
        if slot not in slots:
            continue
        old, values = known[slot], known[slot] | new
        given = set(_sayings(old, language))
        if sayings := [each for each in _sayings(values, language) if each not in given]:
            grammar = extend_slot(grammar, slot, one_of(sayings))
        if (numbers := _range_of(values)) and numbers != _range_of(old):
            with suppress(SluError):  # Numbers that no rules can say stay a list.
                rules = number_rules(numbers, language, safe_rule_name(f"{slot}_number"))
                grammar = extend_slot(grammar, slot, *rules)
    return grammar


def _spelled_values(records: Sequence[AlignmentRecord], language: str) -> dict[str, dict[Value, None]]:
    typed = (span for record in records if record.example.text is not None for span in record.spans)
    said = ((span.slot, span.value, span.words) for span in typed if not isinstance(span.value, bool | None))
    values: dict[str, dict[Value, None]] = defaultdict(dict)
    for slot, value, words in dict.fromkeys(said):
        if slot and not set(spoken_keys(words, language)).isdisjoint(_keys_of(str(value), language)):
            values[slot][value] = None
    return values


def _keys_of(value: str, language: str) -> tuple[str, ...]:
    """Tokens do not show that 7:00 is a time."""
    return (*spoken_keys(value, language), *spoken_keys(" ".join(tokenise(value)), language))


def _range_of(values: Iterable[Value]) -> NumberRange | None:
    """Every whole number from the least to the greatest, and the fractions that they suggest."""
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < _FEWEST_NUMBERS:
        return None
    places = max(-min(int(exact(number).as_tuple().exponent), 0) for number in numbers)
    units = gcd(10**places, *(int(exact(number).scaleb(places)) for number in numbers))
    return NumberRange(min(numbers), max(numbers), plain(Decimal(units).scaleb(-places)))


def _sayings(among: Iterable[Value], language: str) -> Weighted:
    """Other ways to say these values. "tree" is left out for "🎄 tree" if it is a value itself."""
    values = [value for value in among if isinstance(value, str)]
    taken = {tokenise(value) for value in values}
    return [
        (Tagged(one_of([(in_order(map(Word, form)), 1.0) for form in forms]), (ValueTag(value),)), 1.0)
        for value in values
        if (
            forms := [
                form for form in dict.fromkeys(_other_words(value, language)) if form and form not in taken
            ]
        )
    ]


def _other_words(value: str, language: str) -> Iterator[Words]:
    """What no pronunciation of its own words covers: "seven" for 7:00, and "tree" for "🎄 tree"."""
    if CLOCK_TIME.search(value):
        yield from (tokenise(" ".join(form)) for form in spoken_forms(value, language))
    else:
        yield tuple(token for token in tokenise(value) if UNSAID not in say_symbol(token, language))
