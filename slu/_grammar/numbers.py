"""Rules that say every number of a range, and no other, in parts that add up."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from slu._errors import SluError
from slu._grammar.amounts import exact, plain
from slu._grammar.limits import MAX_AMOUNT, MAX_DECIMALS, MAX_NUMBER
from slu._grammar.number_idioms import CASUAL
from slu._grammar.number_spelling import spelling_of
from slu._grammar.phrasebook import Phrase, Phrasebook, PhraseRules, rounded, said, times
from slu._grammar.rewriting import one_of
from slu._grammar.tree import Expression, Reference, SumTag, Tagged, TimesTag
from slu._grammar.whole_numbers import Numbers, Speller, between, divided

_CODES_FROM = 1000
"""A range that goes this far may hold codes, which people read as digits even if there are only two.

In a shorter one that is not worth hearing "to five" as 25.
"""
_CASUAL_SHARE = 0.25
"""The weight of pairs and of digits, each against the usual way of saying the same numbers."""
_MOST_SAYINGS = 200

_Style = Callable[[Numbers], list[Phrase]]


@dataclass(frozen=True)
class NumberRange:
    """From `low` to `high`, both included."""

    low: float
    high: float
    step: float = 1
    multiplier: float = 1
    """The value is the number that is said, times this."""
    fractions: tuple[float, ...] = ()
    """Each may be added to a number of the range: (0.5,) allows halves."""
    ordinal: bool = False


def number_rules(numbers: NumberRange, language: str, name: str) -> tuple[Expression, dict[str, Expression]]:
    """A reference to the rule `name`, which carries a value, and the rules, whose names all start so."""
    book = Phrasebook()
    styles = _Sayer(numbers, language, book).styles()
    writer = PhraseRules(book, [phrase for phrase, _ in styles], name)
    usual = writer.weight(styles[0][0])
    body = one_of(
        [
            (writer.expression(phrase), rounded(share * min(writer.weight(phrase), usual)))
            for phrase, share in styles
        ]
    )
    rules = dict(reversed(writer.rules.items()))
    tags = (SumTag(),) if numbers.multiplier == 1 else (TimesTag(numbers.multiplier), SumTag())
    if isinstance(body, Tagged):
        rules, body = {f"{name}_parts": body, **rules}, Reference(f"{name}_parts")
    return Reference(name), {name: Tagged(body, tags), **rules}


def number_words(number: float, language: str = "en", ordinal: bool = False) -> list[tuple[str, ...]]:
    """The ways of saying one number, in the words that `number_rules` uses. The usual one is first."""
    book = Phrasebook()
    styles = _Sayer(NumberRange(number, number, ordinal=ordinal), language, book).styles()
    sayings = (words for phrase, _ in styles for words in islice(book.sayings(phrase), _MOST_SAYINGS))
    return list(dict.fromkeys(sayings))


def _in_units(numbers: NumberRange) -> tuple[list[range], int]:
    """The numbers as counts of their last decimal place, and how many places there are."""
    given = (numbers.low, numbers.step, *numbers.fractions)
    if not all(abs(number) <= MAX_NUMBER for number in (*given, numbers.high)):
        raise SluError(f"a range's numbers and step must lie between -{MAX_NUMBER:,} and {MAX_NUMBER:,}")
    if numbers.low > numbers.high:
        raise SluError(f"the range from {numbers.low} to {numbers.high} is empty; put the lower number first")
    if numbers.step <= 0:
        raise SluError(f"a range's step must be above zero, not {numbers.step}")
    if not 0 < abs(numbers.multiplier) * max(abs(numbers.low), abs(numbers.high), 1) <= MAX_AMOUNT:
        raise SluError(f"a range's multiplier must not be zero, nor take a value past {MAX_AMOUNT:,}")
    places = max(len(f"{exact(number):f}".partition(".")[2].rstrip("0")) for number in given)
    if places > MAX_DECIMALS:
        raise SluError(f"a range's numbers may have {MAX_DECIMALS} decimal places, not {places}")
    low, step, *fractions = (int(exact(number).scaleb(places)) for number in given)
    end = math.floor(exact(numbers.high).scaleb(places)) + 1
    return [range(low + fraction, end, step) for fraction in (0, *fractions)], places


class _Sayer:
    def __init__(self, numbers: NumberRange, language: str, book: Phrasebook) -> None:
        self._runs, self._places = _in_units(numbers)
        self._spelling, self._book = spelling_of(language), book
        self._speller = Speller(self._spelling, book)
        self._ordinal = numbers.ordinal
        self._fewest_digits = 2 if numbers.high >= _CODES_FROM else 3
        self._rule_sets = self._spelling.ordinals if numbers.ordinal else self._spelling.cardinals
        for is_lacking, kind in (
            (not self._rule_sets, "ordinals"),
            (self._places and (numbers.ordinal or not self._spelling.point), "such decimals"),
            (numbers.low < 0 and not self._spelling.minus, "negative numbers"),
            (
                not self._speller.spell((int(max(-numbers.low, numbers.high)),), *self._rule_sets),
                "such numbers",
            ),
        ):
            if is_lacking:
                raise SluError(f"there are no rules for saying {kind} in {language!r}; list the values")

    def styles(self) -> list[tuple[Phrase, float]]:
        """A phrase for each way of speaking, with its share of the weight. The usual way is first."""
        styles = [(self._usual, 1.0)]
        styles += [] if self._ordinal else [(self._casually, _CASUAL_SHARE), (self._in_digits, _CASUAL_SHARE)]
        found = [(list(self._signed(style)), share) for style, share in styles]
        return [(self._book.union(phrases), share) for phrases, share in found if phrases]

    def _usual(self, wholes: Numbers) -> list[Phrase]:
        return self._speller.spell(wholes, *self._rule_sets)

    def _casually(self, wholes: Numbers) -> list[Phrase]:
        return self._speller.spell(wholes, CASUAL)

    def _in_digits(self, wholes: Numbers) -> list[Phrase]:
        return [
            phrase
            for places in range(self._fewest_digits, len(str(wholes[-1])) + 1)
            for phrase in self._speller.digits(between(wholes, 10 ** (places - 1), 10**places), places)
        ]

    def _signed(self, style: _Style) -> Iterator[Phrase]:
        for run in self._runs:
            yield from self._unsigned(style, between(run, 0, run.stop))
        mirrored = (range(-run.start, -run.stop, -run.step)[::-1] for run in self._runs)
        sizes = [phrase for run in mirrored for phrase in self._unsigned(style, between(run, 1, run.stop))]
        for before, after in self._spelling.minus if sizes else ():
            yield said(before) + times(self._book.union(sizes), -1) + said(after)

    def _unsigned(self, style: _Style, units: Numbers) -> Iterator[Phrase]:
        if not self._places:
            yield from style(units) if units else ()
            return
        for wholes, fractions in _by_whole(units, 10**self._places):
            ending = self._book.union(self._endings(fractions))
            yield from (phrase + ending for phrase in style(wholes))
            if (
                wholes[0] == 0
                and style == self._usual
                and (above_zero := between(fractions, 1, 10**self._places))
            ):
                yield from self._decimals(above_zero)
        for number, forms in self._spelling.idioms.alone.items() if style == self._usual else ():
            if self._holds(units, Decimal(number)):
                yield from (said(form, float(number)) for form in forms)

    def _endings(self, fractions: Numbers) -> Iterator[Phrase]:
        if fractions[0] == 0:
            yield ()
        yield from self._decimals(fractions)
        for digits, forms in self._spelling.idioms.after_whole.items():
            if self._holds(fractions, amount := Decimal(f"0.{digits}")):
                yield from (said(form, plain(amount)) for form in forms)

    def _decimals(self, fractions: Numbers) -> Iterator[Phrase]:
        """The point and the digits after it, whose last zeros may go. Two digits may be said as a number."""
        tails = []
        for places in range(1, self._places + 1):
            size = 10 ** (self._places - places)
            short = tuple(fraction // size for fraction in fractions if fraction % size == 0)
            phrases = self._speller.digits(short, places) if short else []
            phrases += self._speller.spell(between(short, 10, 100), self._rule_sets[0]) if places == 2 else []
            tails += [times(phrase, plain(Decimal(1).scaleb(-places))) for phrase in phrases]
        return (said(point) + self._book.union(tails) for point in self._spelling.point)

    def _holds(self, units: Numbers, number: Decimal) -> bool:
        count = number.scaleb(self._places)
        return count == int(count) and int(count) in units


def _by_whole(units: Numbers, size: int) -> Iterator[tuple[Numbers, Numbers]]:
    """As `divided`, without visiting every whole number: between the ends, their fractions repeat."""
    assert isinstance(units, range)
    if not units:
        return
    first, last = units[0] // size, units[-1] // size
    period = units.step // math.gcd(units.step, size)
    one_period = between(units, (first + 1) * size, min(first + 1 + period, last) * size)
    sets = {fractions: range(wholes[0], last, period) for wholes, fractions in divided(one_period, size)}
    for whole in dict.fromkeys((first, last)):
        ((_, fractions),) = divided(between(units, whole * size, (whole + 1) * size), size)
        if inner := sets.get(fractions):
            sets[fractions] = range(min(whole, inner[0]), max(whole, inner[-1]) + 1, period)
        else:
            sets[fractions] = range(whole, whole + 1)
    yield from ((wholes, fractions) for fractions, wholes in sets.items())
