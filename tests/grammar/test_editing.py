"""A model that changes keeps what people wrote in its grammar and lexicon."""

import random

import pytest
from written_models import HEADER, HOME

from slu._grammar.jsgf_editing import edit_jsgf
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_syntax import tokens_in
from slu._grammar.jsgf_writer import write_jsgf, write_rules
from slu._grammar.lexicon import edit_lexicon, read_lexicon, write_lexicon
from slu._grammar.merging import merge_grammars
from slu._grammar.pruning import without_intent, without_value

BY_HAND = """\
#JSGF V1.0; // Ours; hands off.
grammar home;

/** Upstairs first. */
<room> = attic {value-attic}   // a loft, really
    // | shed {value-shed}
    | den {value-den}   // Ada's
    | hall {value-hall};   // both halls

public <top> = (light <room> {slot-room}) {intent=light} | <stop>;
// Keep this short.
<stop>=(stop|"hold on"){intent: stop} ; // see <top>;
// The end.
"""
MORE = read_jsgf(
    HEADER
    + """public <top> = (heat <room> {slot-room} <how>) {intent-heat};
    <room> = cellar {value-cellar}; <how> = up | down;""",
    "g",
)


def test_a_changed_rule_keeps_its_comments_and_the_others_their_layout():
    grammar = without_value(read_jsgf(BY_HAND, "g"), "room", "den")
    old_rule = BY_HAND[BY_HAND.index("<room> =") : BY_HAND.index("\n\npublic")]
    new_rule = """\
<room> =
      attic {value-attic}  // a loft, really
    // | shed {value-shed}
    | hall {value-hall};  // both halls"""
    assert edit_jsgf(BY_HAND, grammar) == BY_HAND.replace(old_rule, new_rule)


def test_a_rule_that_goes_leaves_the_comments_above_it():
    edited = edit_jsgf(BY_HAND, without_intent(read_jsgf(BY_HAND, "g"), "stop"))
    assert edited.endswith("{intent-light};\n// Keep this short.\n// The end.\n")


def changes_of(grammar):
    return [grammar, merge_grammars(grammar, MORE), without_value(grammar, "room", "attic"), MORE]


def test_a_file_that_nobody_touched_is_as_if_written_anew():
    text = write_jsgf(read_jsgf(HEADER + HOME, "g"))
    for grammar in changes_of(read_jsgf(text, "g"))[:-1]:
        assert edit_jsgf(text, grammar) == write_jsgf(grammar)


@pytest.mark.parametrize("seed", range(30))
def test_comments_anywhere_survive_and_change_no_rule(seed):
    rng, text = random.Random(seed), HOME.replace("\n", " ") if seed % 2 else HOME
    places = sorted(rng.sample([token.start for token in tokens_in(text)], 12), reverse=True)
    for number, at in enumerate(places):
        comment = rng.choice(
            [" // {}; <x>\n", " /* {}; */", " /* {}\n | */", "\n// own {}\n", "\r\n/*own {}*/"]
        )
        text = text[:at] + comment.format(f"#{number}#") + text[at:]
    text = HEADER + text
    comments = [token.text.strip() for token in tokens_in(text) if token.kind == "comment"]
    same, grown, *others = changes_of(read_jsgf(text, "g"))
    assert edit_jsgf(text, same).rstrip() == text.rstrip()
    for grammar in (grown, *others):
        edited = edit_jsgf(text, grammar)
        assert write_rules(read_jsgf(edited, "g")) == write_rules(read_jsgf(write_jsgf(grammar), "g"))
        assert all(edited.count(each) == 1 for each in comments if "own" in each or grammar is grown)


def test_a_lexicon_keeps_its_comments_and_its_order():
    text = ";; Ours.\nzoo\tZ UW\n## Her way.\nden  D IH N\nold OW L D\n\n## stand-in: a\na AH\n;; End"
    lexicon = {**read_lexicon(text, "l"), "a": (("EY",), ("AH",)), "zz": (("Z",),)}
    del lexicon["old"]
    assert edit_lexicon(text, lexicon, {"zz"}) == (
        ";; Ours.\nzoo\tZ UW\n## Her way.\nden  D IH N\n\na EY\na(2) AH\n;; End\n## stand-in: zz\nzz Z\n"
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_lexicon_that_nobody_touched_is_as_if_written_anew(seed):
    rng = random.Random(seed)

    def made_up():
        words = rng.sample("abcdefg", rng.randrange(7))
        return {word: (("AH",), ("EY",))[: rng.randint(1, 2)] for word in words}, rng.sample("abcdefg", 3)

    old, new = made_up(), made_up()
    assert edit_lexicon(write_lexicon(*old), *new) == write_lexicon(*new)
