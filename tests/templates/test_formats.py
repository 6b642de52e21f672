"""Each format, as a file, a sentence and what it means."""

import re

import pytest
from template_grammars import Built

from slu import Meaning, SluError
from slu._templates.reading import read_templates

HASSIL = """
    language: en
    intents:
      Switch:
        data:
          - sentences: ["<turn> (on;[the] {name})"]
            slots: {state: on}
            requires_context: {domain: light}
          - sentences: ["lock [the] {name}"]
            requires_context: {domain: {value: lock, slot: true}}
          - sentences: ["light[s] off"]
            slots: {state: off}
            requires_context: {area: {slot: true}}
          - sentences: ["check {name}"]
            excludes_context: {domain: [light]}
      Heat:
        data:
          - sentences: ["heat to {degrees:to}[°]", "boost for {5..30,5:minutes}", "down by {drop:by}"]
          - sentences: ["<turn> to {mode}"]
            expansion_rules: {turn: go}
            lists: {mode: {values: ["eco[nomy]", 7:00]}}
    lists:
      name:
        values:
          - {in: "(desk|table) lamp", out: Lamp, context: {domain: light}}
          - {in: Front Door, context: {domain: lock}}
      degrees: {range: {from: -5, to: 30, fractions: halves}}
      drop: {range: {from: 1, to: 9, multiplier: -1}}
    expansion_rules:
      turn: (turn|switch)
    skip_words: [kindly]
"""
RHASSPY = {
    "sentences.ini": r"""
        # Lights
        [Light]
        state = (on | off){state}
        turn <state> [the] ($rooms){room} light
        \[please] kill:off{state} the light

        [Dim]
        dim (0..100,10){level!int} [<Light.state>]
        (flat out){level:100!int}  # the brightest
        make it (half:0.5 | whole:1){share!float} (now){urgent:true!bool}
    """,
    "slots/rooms": "kitchen\n(living room | lounge):(Living Room)\n\n[the] attic\n",
}
RHINO = """
    context:
      expressions:
        light:
          - "@polite [turn, switch] $state:state (the, all) lights (in the $room:where)"
          - dim to $pv.Percent:level
        lift:
          - $pv.TwoDigitOrdinal:floor floor
      slots:
        state: [on, off]
        room: [Living Room]
      macros:
        polite: ["(please)", can you]
"""
PLAIN_JSGF = """
    #JSGF V1.0;
    grammar home;
    public <paint> = paint it (red | sky blue){colour} [<again>];
    public <stop> = /2/ stop+ | /1/ halt;
    <again> = again [<again>];
"""
OWN_JSGF = """
    #JSGF V1.0;
    grammar home;
    public <command> = go <where> {slot-to} {intent-go} | stay {intent-stay};
    <where> = up {value-1} | down {value-'low'};
"""
FIXED = {"kinds": ["light", "it's 1.5"], "fade": {"seconds": 2}}
CASES = {
    "hassil": (
        {"a.yaml": HASSIL},
        {
            "switch the table lamp on": Meaning("Switch", {"name": "Lamp", "state": "on"}),
            "turn on desk lamp": Meaning("Switch", {"name": "Lamp", "state": "on"}),
            "turn on the front door": None,
            "lock the front door": Meaning("Switch", {"name": "Front Door", "domain": "lock"}),
            "lock desk lamp": None,
            "lights off": Meaning("Switch", {"state": "off", "area": None}),
            "check front door": Meaning("Switch", {"name": "Front Door"}),
            "check desk lamp": None,
            "heat to twenty one": Meaning("Heat", {"to": 21}),
            "heat to twenty point five °": Meaning("Heat", {"to": 20.5}),
            "heat to minus five": Meaning("Heat", {"to": -5}),
            "heat to thirty one": None,
            "boost for twenty five": Meaning("Heat", {"minutes": 25}),
            "boost for twenty four": None,
            "down by three": Meaning("Heat", {"by": -3}),
            "go to economy": Meaning("Heat", {"mode": "economy"}),
            "go to 7:00": Meaning("Heat", {"mode": "7:00"}),
            "turn to eco": None,
        },
    ),
    "rhasspy": (
        RHASSPY,
        {
            "turn on the lounge light": Meaning("Light", {"state": "on", "room": "Living Room"}),
            "turn off kitchen light": Meaning("Light", {"state": "off", "room": "kitchen"}),
            "please kill the light": Meaning("Light", {"state": "off"}),
            "dim seventy on": Meaning("Dim", {"level": 70, "state": "on"}),
            "dim seventy one": None,
            "flat out": Meaning("Dim", {"level": 100}),
            "make it half now": Meaning("Dim", {"share": 0.5, "urgent": True}),
        },
    ),
    "rhino": (
        {"a.yml": RHINO},
        {
            "switch off lights": Meaning("light", {"state": "off"}),
            "can you turn on all lights in the living room": Meaning(
                "light", {"state": "on", "where": "Living Room"}
            ),
            "on the lights": None,
            "dim to forty %": Meaning("light", {"level": 40}),
            "twenty first floor": Meaning("lift", {"floor": 21}),
        },
    ),
    "plain jsgf": (
        {"a.jsgf": PLAIN_JSGF},
        {
            "paint it sky blue again again": Meaning("paint", {"colour": "sky blue"}),
            "stop stop": Meaning("stop"),
            "paint it": None,
        },
    ),
    "rhasspy's outputs": (
        {
            "sentences.ini": r"""
                [Brew]
                size = (tiny | huge){size}
                size = (small
                    | large){size}
                brew <size> (:){drink:tea}
                brew now{when:now} [at (noon | dusk){when}]
                steep (2..6 [odd:]){minutes} minutes
                weigh (1..60 [spoons of] (sugar | salt)){load}
                stir ((left | right){way} slowly){pace} 1..5000 times
                pour ($cups,big){cup} on $rhasspy/days{day}
            """,
            "slots/cups": "thimble",
            "slots/cups,big": "mug",
        },
        {
            "brew large": Meaning("Brew", {"size": "large", "drink": "tea"}),
            "brew huge": None,
            "brew now": Meaning("Brew", {"when": "now"}),
            "brew now at dusk": Meaning("Brew", {"when": "dusk"}),
            "steep 3 odd minutes": Meaning("Brew", {"minutes": 3}),
            "weigh 50 spoons of salt": Meaning("Brew", {"load": "50 spoons of salt"}),
            "stir left slowly four thousand times": Meaning("Brew", {"way": "left", "pace": "slowly"}),
            "pour mug on friday": Meaning("Brew", {"cup": "mug", "day": "Friday"}),
            "pour thimble on friday": None,
        },
    ),
    "hassil's outputs": (
        {
            "a.yaml": """
                intents:
                  Leave:
                    data:
                      - sentences: ["good night [{@who}]", "from {who} to {who}", "warm to {heat}"]
                        slots: {kinds: [light, "it's 1.5"], fade: {seconds: 2}}
                lists:
                  who: {values: [ann, bo]}
                  heat: {range: {from: 5, to: 9, fractions: halves}}
            """,
            "b.yaml": "responses: {intents: {Leave: {default: Sleep well}}}",
        },
        {
            "good night bo": Meaning("Leave", FIXED),
            "from ann to bo": Meaning("Leave", {"who": "bo", **FIXED}),
            "warm to nine point five": Meaning("Leave", {"heat": 9.5, **FIXED}),
            "warm to ten": None,
        },
    ),
    "own jsgf, extended by a list": (
        {"a.jsgf": OWN_JSGF, "b.yaml": "lists: {to: {values: [home]}}"},
        {
            "go up": Meaning("go", {"to": 1}),
            "go home": Meaning("go", {"to": "home"}),
            "stay": Meaning("stay"),
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_sentences_mean_what_the_format_says(read, case):
    files, expected = CASES[case]
    built = Built(read(files))
    assert {text: built.meanings(text) for text in expected} == {
        text: {meaning} - {None} for text, meaning in expected.items()
    }
    assert built.updated().text == built.updated(read(files)).text == built.text


@pytest.mark.parametrize("case", CASES)
def test_files_saved_on_windows_read_the_same(read, tmp_path, case):
    clean = Built(read(CASES[case][0])).text
    for name in CASES[case][0]:
        text = (tmp_path / name).read_text(encoding="utf-8")
        (tmp_path / name).write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert Built(read_templates(sorted(tmp_path.glob("*.*")))).text == clean


def test_the_grammar_does_not_grow_with_the_number_of_sentences(read):
    choices = " ".join(f"(a{at}|b{at}|c{at})" for at in range(30))
    built = Built(read({"a.yaml": f"intents: {{x: ['{choices} {{0..1000000:n}}']}}"}))
    assert len(built.walker.graph.arcs) < 5000
    text = " ".join(f"b{at}" for at in range(30)) + " nine hundred thousand and one"
    assert built.meanings(text) == {Meaning("x", {"n": 900_001})}


def test_skip_words_are_kept_for_the_parser(read):
    assert read({"a.yaml": HASSIL}).sources[0].skip_words == ("kindly",)


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"a.yaml": "intents:\n  x:\n  - stop\n  - go <far>"}, "a.yaml:4: .*<far>, which is not defined"),
        ({"a.yaml": "intents:\n  x:\n  - go (on\n  - stop"}, r"a.yaml:3: a '\(' is never closed"),
        ({"a.yaml": "intents:\n  x:\n  - stop\n  - go {9..1:n}"}, "a.yaml:4: the range from 9 to 1 is empty"),
        ({"a.yaml": "intents: {x: [stop, <a>]}\nexpansion_rules:\n  a: go <a>"}, "a.yaml:3: <a> leads back"),
        (
            {"a.yaml": "intents:\n  x:\n    data:\n    - sentences: [stop]\n    - slots: {}"},
            "a.yaml:5: .*needs",
        ),
        ({"a.yaml": "intents: {x: [stop], y: []}"}, "a.yaml: left out the intent 'y'"),
        ({"a.yaml": "context:\n  expressions:\n    x:\n    - stop\n    - go (on"}, "a.yaml:5: a bracket"),
        ({"a.ini": "[x]\ngo on)\nstop"}, r"a.ini:2: unexpected '\)'"),
        ({"a.ini": "[x]\nstop\ngo (<far>){to}"}, "a.ini:3: .*<x.far>, which is not defined"),
        ({"a.ini": "[x]\nstop\ngo $places"}, "a.ini:3: .*slots/places, which is missing"),
        ({"a.ini": "[x]\nstop\nat (1..999 1..999){time}"}, "a.ini:3: .*more than 50,000 forms"),
        ({"a.ini": "[x]\nstop\n[y]"}, "a.ini: left out the intent 'y'"),
        ({"a.yaml": "intents:\n  x:\n  - stop [{room}]"}, r"a.yaml:3: .*\{room\}, which no list"),
        (
            {"a.ini": "[x]\nstop\nplay $songs{song}", "slot_programs/songs": "#!/bin/sh"},
            r"a.ini:3: .*slot program \$songs",
        ),
        ({"a.ini": "[x]\nstop\nat (noon){time!clock}"}, "a.ini:3: .*converter !clock"),
        ({"a.ini": "[x]\nstop", "b.yaml": "lists:\n  room: [attic]"}, "b.yaml:2: .*list 'room'"),
    ],
)
def test_what_cannot_be_heard_is_named_and_left_out(read, caplog, files, warning):
    built = Built(read(files))
    assert built.walker.language() == {("stop", Meaning("x"))}
    built.updated()
    assert len(caplog.messages) == 1
    assert re.search(warning, caplog.messages[0])


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DOUBLING = "[x]\n<r0>\n" + "".join(f"r{n} = <r{n + 1}> <r{n + 1}>\n" for n in range(40)) + "r40 = go"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "intents:\n  x:\n  - go (on|off", r":3: a '\(' is never closed"),
        ("a.yaml", "intents:\n  x:\n  - [the] light", ":3: not valid YAML.*quotes"),
        ("a.yaml", "intents:\n  x:\n  - <trun> on\nexpansion_rules: {turn: go}", ":3: .*mean <turn>"),
        ("a.yaml", "intents: {x: [<a>]}\nexpansion_rules:\n  a: go <a>", ":3: <a> leads back to itself"),
        ("a.yaml", "intents:\n  x: [go]\n  x: [stop]", ":3: 'x' is given twice"),
        ("a.yaml", "intents:\n  x:\n    data:\n    - sentence: [go]", ":4: .*mean 'sentences'"),
        ("a.yaml", "intents:\n  x:\n  - go {9..1:n}", ":3: the range from 9 to 1 is empty"),
        ("a.yaml", "intents:\n  x:\n  - (a;b;c;d;e;f;g;h;i;j;k;l)", ":3: too many orders"),
        ("a.yaml", "intents:\n  x:\n  - go {room}", ":3: needs {room}"),
        ("a.yaml", "intents: !include more.yaml", ":1: the tag !include"),
        ("a.yaml", "lists: {room: [attic]}", ": no sentence to learn"),
        ("a.yaml", "light: {platform: demo}", ":1: has neither"),
        ("a.yaml", "", ": has no sentences"),
        ("a.yaml", ALIASES, ":[0-9]+: has more than 500,000 items"),
        ("a.yaml", "context:\n  expressions:\n    x:\n    - go (on", ":4: a bracket is never closed"),
        ("a.ini", "go on", r":1: a line such as \[IntentName\]"),
        ("a.ini", "[x]\nway =\ngo <way>", ":2: the rule way is empty"),
        ("a.ini", "[x]\ngo on)", r":2: unexpected '\)'"),
        ("a.ini", "[x]\ngo $../secret{x}", ":2: .*inside slots/"),
        ("a.ini", "[x]\ngo (far){n!int}", ":2: needs !int to convert 'far'"),
        ("a.ini", "[x]\n" + "(" * 999 + "go" + ")" * 999, ":2: brackets nest"),
        ("a.ini", DOUBLING, ":[0-9]+: .* more than 1,000,000 words"),
        ("a.jsgf", "#JSGF V1.0;\ngrammar a;\npublic <x> = go <y>;", ":3: .*<y>"),
        ("a.jsgf", "#JSGF V1.0;\ngrammar a;\n<x> = go;", ": no rule is public"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_template_gets_its_file_line_and_cause(read, name, text, message):
    with pytest.raises(SluError, match=name + message):
        Built(read({name: text}))


def test_the_given_language_is_that_of_files_that_declare_none(read):
    assert read({"a.yaml": HASSIL}, "de").languages == ("en",)
    built = Built(read({"b.ini": "[x]\nauf (1..99){n}"}, "de"))
    assert built.meanings("auf siebenundvierzig") == {Meaning("x", {"n": 47})}


@pytest.mark.parametrize(
    ("case", "meaning", "sentence"),
    [
        ("hassil", Meaning("Switch", {"name": "Lamp", "state": "on"}), "turn on desk lamp"),
        ("hassil", Meaning("Switch", {"name": "Front Door", "domain": "lock"}), "lock Front Door"),
        ("hassil", Meaning("Switch", {"state": "off"}), "light off"),
        ("hassil", Meaning("Heat", {"to": 20.5}), "heat to 20.5"),
        ("hassil", Meaning("Heat", {"by": -3}), "down by 3"),
        ("rhasspy", Meaning("Light", {"room": "kitchen", "state": "on"}), "turn on kitchen light"),
        ("rhino", Meaning("lift", {"floor": 21}), "twenty first floor"),
        ("plain jsgf", Meaning("paint", {"colour": "red"}), "paint it red"),
        ("own jsgf, extended by a list", Meaning("go", {"to": "low"}), "go down"),
        ("rhino", Meaning("turn on the kitchen light"), "turn on the kitchen light"),
        ("rhino", Meaning("good_night"), "good night"),
        ("rhino", Meaning("dim {the_lamp} to", {"level": 5, "the_lamp": "Lamp 2"}), "dim Lamp 2 to 5"),
    ],
)
def test_a_meaning_is_written_from_its_template_or_else_its_name(read, case, meaning, sentence):
    assert Built(read(CASES[case][0])).sentence(meaning) == sentence


@pytest.mark.parametrize(
    ("case", "said", "sentence"),
    [
        ("hassil", "switch the table lamp on", "switch the table lamp on"),
        ("hassil", "lock the front door", "lock the Front Door"),
        ("hassil", "heat to twenty and a half degree_sign", "heat to 20.5°"),
        ("hassil", "lights off", "lights off"),
        ("hassil's outputs", "from bo to ann", "from bo to ann"),
        ("plain jsgf", "stop stop stop", "stop stop stop"),
    ],
)
def test_what_was_said_is_written_as_the_template_spells_it(read, case, said, sentence):
    built = Built(read(CASES[case][0]))
    (meaning,) = built.meanings(said)
    assert built.sentence(meaning, said) == sentence


def test_a_wildcard_takes_free_text(read):
    built = Built(
        read({"a.yaml": "intents: {x: ['(note|jot) {text} down']}\nlists: {text: {wildcard: true}}"})
    )
    assert ("jot ANY_TEXT down", Meaning("x", {"text": "*"})) in built.walker.language()
    assert (
        built.sentence(Meaning("x", {"text": "Milk & tea"}), "jot Milk & tea down") == "jot Milk & tea down"
    )


def test_a_bad_rule_is_not_replaced_by_another_of_its_name(read):
    block = "{sentences: [stop, <go> on], expansion_rules: {go: (run}}"
    built = Built(read({"a.yaml": f"intents: {{x: {{data: [{block}]}}}}\nexpansion_rules: {{go: walk}}"}))
    assert built.walker.language() == {("stop", Meaning("x"))}


def test_an_accent_that_was_saved_apart_gives_the_same_value(read):
    built = Built(read({"a.ini": "[x]\n(ku\u0308che){room}"}))
    assert built.meanings("küche") == {Meaning("x", {"room": "küche"})}


def test_a_template_must_be_a_path():
    with pytest.raises(SluError, match="not as a dict"):
        read_templates([{"intents": {}}])
