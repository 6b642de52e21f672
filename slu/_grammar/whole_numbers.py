"""Spelling rules applied to a whole set of numbers at once.

A rule spells a number as its quotient and remainder with words around them. Quotients that go with the same
remainders and words share one phrase, so the phrases grow with the count of digits, not of numbers.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from unicode_rbnf.engine import PluralFormatPart, ReplaceRulePart, SubRulePart, SubType, TextRulePart
from unicode_rbnf.plural_rules import get_plural_category

from slu._errors import SluError
from slu._grammar.number_idioms import DIGIT
from slu._grammar.number_spelling import Spelling, SpellingRule, with_breaks
from slu._grammar.phrasebook import Phrase, Phrasebook, said, times

Numbers: TypeAlias = range | tuple[int, ...]
"""In ascending order."""
Sets: TypeAlias = dict[SubType | None, Numbers]
"""The numbers for each kind of gap."""
_SAMPLE = 30
"""Enough numbers to tell a rule set that counts from one that has a few forms of one word."""
_MOST_AGREEING = 100_000
"""Words that agree with a number are found one number at a time. Portuguese has them after millions."""
_plural_category = cache(get_plural_category)


class Gap(NamedTuple):
    """Where a rule set says the quotient, the remainder, or (with no `kind`) the whole number."""

    rule_set: str
    kind: SubType | None


class Pattern(NamedTuple):
    texts: tuple[str, ...]
    """Before, between and after the gaps."""
    gaps: tuple[Gap, ...]


def between(numbers: Numbers, low: int, high: int) -> Numbers:
    """From `low` up to but not including `high`."""
    return numbers[bisect_left(numbers, low) : bisect_left(numbers, high)]


def divided(numbers: Numbers, divisor: int) -> Iterator[tuple[Numbers, Numbers]]:
    """Sets of quotients, each with the remainders that all of them have."""
    quotients = defaultdict(list)
    first = 0
    while first < len(numbers):
        quotient = numbers[first] // divisor
        base = quotient * divisor
        block = numbers[first : bisect_left(numbers, base + divisor, first)]
        first += len(block)
        if isinstance(block, range):
            block = range(block.start - base, block.stop - base, block.step)
        else:
            block = tuple(number - base for number in block)
        quotients[block].append(quotient)
    return ((tuple(group), remainders) for remainders, group in quotients.items())


def cases(
    spelling: Spelling, rule: SpellingRule, rule_set: str, numbers: Numbers
) -> Iterator[tuple[Pattern, Sets]]:
    """Each pattern that the rule gives some of `numbers`, with what its gaps then say."""
    pattern = _pattern(spelling, rule, rule_set, 1, is_round=False)
    kinds = {gap.kind for gap in pattern.gaps}
    if None in kinds:
        yield from _in_agreement(spelling, pattern, rule.divisor, numbers)
        return
    if SubType.QUOTIENT not in kinds:  # Then its words name one quotient, or one number.
        end = (rule.low // rule.divisor + 1) * rule.divisor if kinds else rule.low + 1
        numbers = between(numbers, rule.low, end)
    for quotients, remainders in divided(numbers, rule.divisor):
        rests = [between(remainders, 0, 1), between(remainders, 1, rule.divisor)]
        if kinds == {SubType.QUOTIENT}:
            rests = [between(remainders, rule.low % rule.divisor, rule.low % rule.divisor + 1)]
        for rest in filter(None, rests):
            groups: dict[Pattern, list[int]] = defaultdict(list)
            for alike in _by_plural(spelling, rule, quotients):
                groups[_pattern(spelling, rule, rule_set, alike[0], is_round=rest[0] == 0)] += alike
            for pattern, group in groups.items():
                yield pattern, {SubType.QUOTIENT: tuple(sorted(group)), SubType.REMAINDER: rest}


def _by_plural(spelling: Spelling, rule: SpellingRule, quotients: Numbers) -> list[list[int]]:
    """Groups that take the same form of a word such as "thousand"."""
    kinds = [part.plural_type for part in rule.parts if isinstance(part, PluralFormatPart)]
    groups = defaultdict(list)
    for quotient in quotients:
        groups[tuple(_plural_category(spelling.language, quotient, kind) for kind in kinds)].append(quotient)
    return list(groups.values())


def _pattern(
    spelling: Spelling, rule: SpellingRule, rule_set: str, quotient: int, *, is_round: bool
) -> Pattern:
    texts, gaps = [""], []
    for part in rule.parts:
        if isinstance(part, TextRulePart):
            texts[-1] += part.text
        elif isinstance(part, PluralFormatPart):
            texts[-1] += part.render(quotient, spelling.language)
        elif isinstance(part, ReplaceRulePart):
            gaps.append(Gap(part.ruleset_name, None))
            texts.append("")
        elif isinstance(part, SubRulePart):
            is_zero = is_round if part.type == SubType.REMAINDER else quotient == 0
            if not (is_zero and part.is_optional):
                gaps.append(Gap(part.format_pattern or part.ruleset_name or rule_set, part.type))
                texts[-1] += part.text_before
                texts.append(part.text_after)
    return Pattern(tuple(map(with_breaks, texts)), tuple(gaps))


def _in_agreement(
    spelling: Spelling, pattern: Pattern, divisor: int, numbers: Numbers
) -> Iterator[tuple[Pattern, Sets]]:
    """One gap says the whole number. Any others only choose words that agree with it, and add nothing."""
    if len(pattern.gaps) == 1:
        yield pattern, {None: numbers}
        return
    if len(numbers) > _MOST_AGREEING:
        raise SluError(f"this range is too long to spell in {spelling.language!r}; end it at a million")
    spelled = cache(partial(_spelled, spelling))
    main = max(
        (gap for gap in pattern.gaps if gap.kind is None),
        key=lambda gap: len({spelled(gap.rule_set, number) for number in range(_SAMPLE)}),
    )
    groups = defaultdict(list)
    for number in numbers:
        texts = [pattern.texts[0]]
        for gap, text in zip(pattern.gaps, pattern.texts[1:], strict=True):
            if gap is main:
                texts.append(text)
            else:
                texts[-1] += spelled(gap.rule_set, _in_gap(gap, number, divisor)) + text
        groups[tuple(texts)].append(number)
    for around, group in groups.items():
        yield Pattern(around, (main,)), {None: tuple(group)}


def _in_gap(gap: Gap, number: int, divisor: int) -> int:
    return {None: number, SubType.QUOTIENT: number // divisor, SubType.REMAINDER: number % divisor}[gap.kind]


def _spelled(spelling: Spelling, rule_set: str, number: int) -> str:
    """`unicode-rbnf`'s own formatter would drop the words for a remainder of zero."""
    for rule in spelling.rule_sets.get(rule_set, ()):
        if rule.low <= number < rule.high:
            quotient, remainder = divmod(number, rule.divisor)
            texts, gaps = _pattern(spelling, rule, rule_set, quotient, is_round=remainder == 0)
            inner = [_spelled(spelling, gap.rule_set, _in_gap(gap, number, rule.divisor)) for gap in gaps]
            return "".join(text + words for text, words in zip(texts, [*inner, ""], strict=True))
    return ""


class Speller:
    def __init__(self, spelling: Spelling, book: Phrasebook) -> None:
        self._spelling, self._book = spelling, book
        self._spelled = cache(self._spell)
        self.digits = cache(self._digits)

    def spell(self, numbers: Numbers, *rule_sets: str) -> list[Phrase]:
        """One phrase for all the numbers that the rule sets can spell, or none."""
        return self._one([phrase for name in rule_sets for phrase in self._spelled(name, numbers, "", "", 0)])

    def _digits(self, numbers: Numbers, places: int) -> list[Phrase]:
        """Digit by digit, with zeros in front to fill the `places`."""
        if places == 1:
            return self.spell(numbers, DIGIT)
        size = 10 ** (places - 1)
        return self._one(
            [
                times(first, size) + rest
                for quotients, remainders in divided(numbers, size)
                for first in self.spell(quotients, DIGIT)
                for rest in self.digits(remainders, places - 1)
            ]
        )

    def _one(self, phrases: list[Phrase]) -> list[Phrase]:
        return [self._book.union(phrases)] if phrases else []

    def _spell(self, rule_set: str, numbers: Numbers, stem: str, ending: str, extra: int) -> list[Phrase]:
        """`stem` and `ending` are letters that join the first and last word, and are worth `extra`."""
        phrases = []
        for rule in self._spelling.rule_sets.get(rule_set, ()):
            if covered := between(numbers, rule.low, rule.high):
                for pattern, sets in cases(self._spelling, rule, rule_set, covered):
                    texts = [stem + pattern.texts[0], *pattern.texts[1:]]
                    texts[-1] += ending
                    phrases += self._filled(texts, pattern.gaps, sets, rule.divisor, extra)
        return self._one(phrases)

    def _filled(
        self, texts: list[str], gaps: tuple[Gap, ...], sets: Sets, divisor: int, extra: int
    ) -> list[Phrase]:
        kinds = {gap.kind for gap in gaps}
        if None not in kinds:  # What no gap says, the rule's own words do.
            extra += 0 if SubType.QUOTIENT in kinds else sets[SubType.QUOTIENT][0] * divisor
            extra += 0 if SubType.REMAINDER in kinds else sets[SubType.REMAINDER][0]
        if not gaps:
            return [said(texts[0], extra if extra or texts[0].strip() else None)]
        # Letters that touch a gap go into it, as in "cent" + "o", so that they stay in one word.
        stems, endings = [""] * len(gaps), [""] * len(gaps)
        for index in reversed(range(len(gaps))):
            endings[index], _, texts[index + 1] = texts[index + 1].partition(" ")
            rest, space, stems[index] = texts[index].rpartition(" ")
            texts[index] = rest + space
        phrase: Phrase = ()
        for index, text in enumerate(texts):
            phrase += said(text, extra) if extra and text.strip() else said(text)
            extra = 0 if text.strip() else extra
            if index < len(gaps):
                gap = gaps[index]
                is_quotient = gap.kind == SubType.QUOTIENT
                passed = 0 if is_quotient or not (stems[index] or endings[index]) else extra
                inner = self._spelled(gap.rule_set, sets[gap.kind], stems[index], endings[index], passed)
                if not inner:
                    return []
                phrase += times(inner[0], divisor if is_quotient else 1)
                extra -= passed
        return [phrase + (said("", extra) if extra else ())]
