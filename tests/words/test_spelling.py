"""Learned forms are spelt as they were said, where the word model can read the takes."""

import json
from difflib import SequenceMatcher

import slu
from slu._grammar.names import tokenise
from slu._learn.induction.patterns import Carrier, Morpheme, Pattern
from slu._learn.sound.spelling import _cut, _distinct, _phrases, _without_strays


def forms(*written):
    return [tuple(each.split()) for each in written]


def test_the_demo_spells_its_words_as_they_were_said(demo_run, demo_corpus):
    model, alike, count = slu.Model.load(demo_run[0]), 0, 0
    for line in (demo_corpus / "test.jsonl").read_text().splitlines():
        row = json.loads(line)
        words = tuple((model.parse(demo_corpus / row["audio"]).text or "").split())
        alike += sum(
            block.size
            for block in SequenceMatcher(None, words, tokenise(row["sentence"])).get_matching_blocks()
        )
        count += len(words)
    assert count > 180 and alike / count >= 0.95


def test_a_transcript_is_cut_where_the_forms_are_and_a_form_that_it_lacks_gets_no_words():
    heard = forms("M EY K IH D", "N AY N T IY N", "D IH G R IY Z AH N", "DH AH G EH T R IH CH")
    cut = _cut("Make it 19 degrees in the garage.", heard, "en")
    assert [" ".join(word for word, _ in spelt) for spelt in cut[:3]] == ["make it", "nineteen", "degrees in"]
    assert [sum((phones for _, phones in spelt), ()) for spelt in cut[:3]] == heard[:3]
    assert _cut("Thanks for watching!", heard, "en") == [None] * 4


def test_two_values_or_commands_that_whisper_hears_alike_keep_their_own_spellings():
    patterns = [
        Pattern("on", (Carrier(("ternon",)), Morpheme(("n",), 15, ("fiftin",)))),
        Pattern("off", (Carrier(("ternof",)), Morpheme(("n",), 50, ("fifti",)))),
    ]
    (on, fifteen), (off, fifty) = map(_phrases, patterns)
    apart = {on: ("turn", "on"), off: ("turn", "off"), fifteen: ("fifteen",), fifty: ("fifty",)}
    assert _distinct(apart, patterns) == apart
    assert _distinct(apart | {fifteen: ("fifty",)}, patterns).keys() == {on, off}
    assert _distinct(apart | {off: ("turn", "on")}, patterns).keys() == {fifteen, fifty}


def test_a_value_gives_back_the_word_that_it_took_from_its_carrier():
    def said(number, *words):
        return Pattern("heat", (Carrier(("make", "it")), Morpheme(("n",), number, words)))

    patterns = [said(19, "it", "nineteen"), said(12, "twelve"), said(22, "twenty", "two")]
    mended = _without_strays(patterns, {("it", "nineteen"), ("twenty", "two")}, "en")
    assert mended == [said(19, "nineteen"), *patterns[1:]]
