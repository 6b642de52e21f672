"""From what Whisper writes to a meaning, with no sound involved."""

import random

import pytest
from graph_walks import Walker
from written_models import HOME, parts_of

from slu._decode.words.matching import Matcher
from slu._decode.words.parsing import parses_of
from slu._grammar.compiler import compile_grammar
from slu._grammar.names import tokenise
from slu._grammar.numbers import NumberRange, number_rules
from slu._grammar.tree import Grammar, IntentTag, Sequence, SlotTag, Tagged, Word

SHOP = """
public <command> = (add <item> {slot-item} to my list) {intent-add} | (play <item> {slot-title}) {intent-play}
    | (play <genre> {slot-genre}) {intent-play} | stop {intent-stop}
    | (turn on the <thing> {slot-thing}) {intent-on}
    | (brew a <thing> {slot-thing} [with <extra> {slot-extra}]) {intent-brew}
    | (call <name> {slot-name}) {intent-call} | <extra> {slot-extra} {intent-pour};
<item> = ANY_TEXT {value-'*'};
<genre> = jazz {value-jazz};
<thing> = kettle {value-kettle} | fan {value-fan} | latte {value-latte};
<extra> = milk {value-milk} | cream {value-cream};
<name> = john {value-john} | jon {value-jon} | wright {value-wright};
"""


def matcher_of(rules):
    parts = parts_of(rules)
    return Matcher(compile_grammar(parts.grammar), parts.lexicon, ["please", "thank you"], "en")


def range_matcher(language, before, after, **numbers):
    reference, rules = number_rules(NumberRange(**numbers), language, "n")
    words = [*map(Word, tokenise(before)), Tagged(reference, (SlotTag("n"),)), *map(Word, tokenise(after))]
    grammar = Grammar({"command": Tagged(Sequence(tuple(words)), (IntentTag("set"),)), **rules}, "command")
    return Matcher(compile_grammar(grammar), {}, [], language)


def read(matcher, text, seed=0):
    """The text comes in pieces of any size, which may end inside a character or a number."""
    data, progress, chance = text.encode(), matcher.begin(), random.Random(seed)
    while data:
        size = chance.randint(1, 4)
        progress, data = matcher.extend(progress, data[:size]), data[size:]
    parses = parses_of(matcher, progress)
    return sorted(" + ".join(str(each.result.meaning) for each in parse.commands) for parse in parses)


def test_every_sentence_has_its_meaning_whatever_its_case_spaces_and_punctuation():
    parts, matcher, chance = parts_of(HOME), matcher_of(HOME), random.Random(0)
    walker = Walker(compile_grammar(parts.grammar))
    for seed, text in enumerate(sorted({text for text, _ in walker.language(longest=7)})):
        written = "".join(
            chance.choice([word, word.title()]) + chance.choice(["", " ", "-"]) for word in text.split()
        )
        found = read(matcher, written + chance.choice(["", ".", "?"]), seed)
        assert found and set(found) <= walker.meanings(text)
        assert not read(matcher, f"not {text}") and not read(matcher, f"{text} later")


@pytest.mark.parametrize(
    ("language", "before", "after", "written", "value"),
    [
        ("en", "to", "percent", "To 50%.", 50),
        ("en", "to", "percent", "to twenty-one percent", 21),
        ("en", "to", "degrees", "to -2.5°", -2.5),
        ("en", "pay", "dollars", "Pay $25.", 25),
        ("en", "to", "", "to 100", None),
        ("en", "to", "", "to 1.00", None),
        ("en", "to", "", "to 2.25", None),
        ("de", "auf", "Grad", "Auf 21,5 Grad", 21.5),
        ("fr", "à", "pourcent", "À 71 %", 71),
        ("ru", "на", "", "На 42", 42),  # noqa: RUF001
        ("zh", "设为", "度", "設為25度。", 25),
        ("ja", "タイマー", "分", "たいまー15分", 15),
    ],
)
def test_numbers_may_be_written_in_digits_in_any_language(language, before, after, written, value):
    halves = {"low": -5, "fractions": (0.5,)} if language in ("en", "de") else {"low": 0}
    matcher = range_matcher(language, before, after, high=90, **halves)
    for seed in range(5):
        assert read(matcher, written, seed) == ([] if value is None else [f"set(n: {value})"])


@pytest.mark.parametrize(
    ("written", "meanings"),
    [
        ("Please turn on the fan, thank you.", ["on(thing: fan)"]),
        ("Turn on fan", ["on(thing: fan)"]),
        ("Turn on the fanthe", []),
        ("Call right.", ["call(name: wright)"]),
        ("Call John.", ["call(name: john)", "call(name: jon)"]),
        ("Add Ben & Jerry's ice cream to my list.", ["add(item: Ben & Jerry's ice cream)"]),
        ("Add salt and pepper to my list", ["add(item: salt and pepper)"]),
        ("Add to my list", []),
        ("Address to my list", []),
        ("Play the Beatles.", ["play(title: the Beatles)"]),
        ("Play jazz.", ["play(genre: jazz)"]),
        ("Play rock and roll", ["play(title: rock and roll)"]),
        ("Play Queen and turn on the fan", ["play(title: Queen) + on(thing: fan)"]),
        ("Stop, turn on the fan and then stop.", ["stop() + on(thing: fan) + stop()"]),
        ("Turn on the kettle and the fan", ["on(thing: kettle) + on(thing: fan)"]),
        ("Turn on the kettle and the oven", []),
        ("Brew a latte with milk and cream", []),
        ("Milk, cream.", []),
    ],
)
def test_fillers_homophones_free_text_and_several_commands(written, meanings):
    assert read(matcher_of(SHOP), written) == meanings


def test_a_sentence_with_two_meanings_is_a_tie_unless_the_grammar_overlaps_on_purpose():
    matcher = matcher_of("public <c> = stop {intent-halt} | stop {intent-pause};")
    assert read(matcher, "Stop.") == ["halt()", "pause()"]
    matcher.overlapping = True
    assert read(matcher, "Stop.") == ["halt()"]


def test_an_accent_matters_only_where_it_tells_two_words_apart():
    matcher = matcher_of("public <c> = bật {intent-on} | bắt {intent-catch} | café {intent-coffee};")
    assert [read(matcher, text) for text in ("Bật", "bắt", "Cafe")] == [["on()"], ["catch()"], ["coffee()"]]


def test_only_the_part_of_a_grammar_that_a_text_leads_to_is_looked_at():
    names = " | ".join(f"(n{number}x y{number}z)" for number in range(2000))
    matcher = matcher_of(
        f"public <c> = (call <name>) {{intent-call}} | stop {{intent-stop}};\n<name> = {names};"
    )
    assert read(matcher, "stop") == ["stop()"]
    assert matcher._spelling.keys.cache_info().currsize == 2
