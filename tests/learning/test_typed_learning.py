"""Typed examples in, typed sentences out: what must be understood, and what must never be."""

import random

import pytest
from benchmarks.typed import make_examples

import slu
from slu import Example, Meaning, Model
from slu._decode.text.parser import TextParser

NAMES = [
    *("Lamp", "Lamp 2", "Lamp 12", "Desk", "Desk lamp", "TV", "AC", "U.P.S.", "Nora's lamp", "Wi-Fi plug"),
    *("Café lights", "🎄 tree", "Tom & Ada heater", "garden_pump", "Outlet #3", "PM2.5 sensor"),
]
ROOMS = ["Office", "Kitchen", "Study"]
DURATIONS = {
    "five minutes": 5,
    "ten minutes": 10,
    "twenty minutes": 20,
    "half an hour": 30,
    "forty five minutes": 45,
    "an hour": 60,
    "an hour and a half": 90,
}


def taught(text, intent=None, **slots):
    return Example(text=text, meanings=(Meaning(intent, slots),) if intent else ())


def home_examples():
    for name in NAMES:
        for state in "on", "off":
            yield taught(f"turn {state} the {name}", state, name=name)
            yield taught(f"switch the {name} {state}", state, name=name)
    for degrees in 18, 20, 20.5, 22, -5, 5:
        yield taught(f"set the heating to {degrees}°", "heat", degrees=degrees)
        yield taught(f"make it {degrees}°C", "heat", degrees=degrees)
    for time in "7:00", "7:05", "6:30", "19:45":
        yield taught(f"wake me at {time}", "alarm", time=time)
    for minutes in 2, 4, 10, 15, 120:
        yield taught(f"set a timer for {minutes} minutes", "timer", minutes=minutes)
    for source in ROOMS:
        for target in sorted(set(ROOMS) - {source}):
            yield taught(
                f"move the music from the {source} to the {target}", "move", source=source, target=target
            )
    yield taught("cancel the timer", "cancel")
    yield taught("open the garage door", "open")
    yield taught("turn on the charm")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed") / "model"
    slu.learn(home_examples()).save(folder)
    return Model.load(folder)


@pytest.fixture(scope="module")
def parser(home):
    return TextParser(home._decoders.graph, wording=home._parts.wording)


def test_every_example_reads_as_it_was_taught(home):
    for example in home_examples():
        assert home.parse_text(example.text).meaning == next(iter(example.meanings), None), example.text


@pytest.mark.parametrize(
    ("said", "name"),
    {
        "lamp two": "Lamp 2",
        "lamp twelve": "Lamp 12",
        "Noras lamp": "Nora's lamp",
        "A.C.": "AC",
        "t.v.": "TV",
        "UPS": "U.P.S.",
        "wifi plug": "Wi-Fi plug",
        "cafe lights": "Café lights",
        "tree": "🎄 tree",
        "Tom and Ada heater": "Tom & Ada heater",
        "garden pump": "garden_pump",
        "outlet number three": "Outlet #3",
        "pm two point five sensor": "PM2.5 sensor",
    }.items(),
)
def test_a_name_is_found_however_it_is_written(home, said, name):
    assert home.parse_text(f"turn on the {said}").meaning == Meaning("on", {"name": name})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("set the heating to minus 5°", -5),
        ("set the heating to 20 point 5", 20.5),
        ("set the heating to nineteen and a half degrees", 19.5),
        ("set the heating to -3", -3),
        ("make it twenty one degrees celsius", 21),
        ("wake me at seven", "7:00"),
        ("wake me at five past seven", "7:05"),
        ("wake me at six thirty", "6:30"),
        ("set a timer for forty seven minutes", 47),
        ("set a timer for a hundred and five minutes", 105),
        ("set a timer for 99 minutes", 99),
        ("set a timer for 3 minute", 3),
    ],
)
def test_numbers_are_read_aloud_and_compose(home, text, value):
    (found,) = home.parse_text(text).slots.values()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "text",
    [
        "turn on the floor lamp",
        "turn on the lamp 3",
        "turn on the lamp 22",
        "don't turn on the lamp",
        "do not turn off the TV",
        "turn on the lamp tomorrow",
        "is the lamp on",
        "turn the lamp",
        "garage door",
        "the timer",
        "turn on the lamp and the TV",
        "cancel the timer and turn off the lamp",
        "set a timer for 5 hours",
        "set a timer for 500 minutes",
        "set a timer for 2.5 minutes",
        "set the heating to 20.7",
        "make it 20°F",
        "wake me at 7:15",
        "wake me at 7:00 pm",
        "move the music to the office from the kitchen",
    ],
)
def test_words_that_change_the_meaning_are_never_dropped(home, text):
    assert not home.parse_text(text).understood


@pytest.mark.parametrize(
    "text",
    [
        "please turn on the lamp",
        "um, could you turn on my lamp now? Thanks",
        "turn on lamp",
        "OK turn on the lamp",
    ],
)
def test_courtesies_are_harmless(home, text):
    assert home.parse_text(text).meaning == Meaning("on", {"name": "Lamp"})


def test_a_sentence_taught_as_no_command_is_refused_even_if_the_grammar_has_it(tmp_path):
    examples = [
        taught(f"{verb} {what}", verb, what=what) for verb in ("play", "stop") for what in ("jazz", "rock")
    ]
    examples += [taught("stop ball", "stop", what="ball"), taught("Play ball!")]
    slu.learn(examples).save(tmp_path / "model")
    assert (tmp_path / "model" / "refusals.txt").read_text() == "play ball\n"
    model = Model.load(tmp_path / "model")
    assert model.parse_text("stop ball").understood
    assert not model.parse_text("play ball please", min_confidence=0).understood


def test_an_intent_that_is_not_allowed_still_competes():
    model = slu.learn([taught("go ahead", "yes"), taught("do not go ahead", "no")])
    assert model.parse_text("go ahead", intents=["yes"]).understood
    assert not model.parse_text("do not go ahead", intents=["yes"], min_confidence=0.01).understood
    assert not model.parse_text("do go ahead").understood


def test_a_value_keeps_all_of_its_words():
    frames = "set a timer for {}", "timer for {}", "remind me in {}", "wake me in {}"
    model = slu.learn(
        taught(f.format(said), "timer", minutes=n) for said, n in DURATIONS.items() for f in frames
    )
    expected = DURATIONS | {"forty minutes": 40, "twenty five minutes": 25, "five hours": None, "half": None}
    assert {said: model.parse_text(f"timer for {said}").slots.get("minutes") for said in expected} == expected
    assert not model.parse_text("salt and pepper").understood


def test_two_numbers_stay_two_choices():
    model = slu.learn([taught("dim to 50", "dim", level=50), taught("dim to 20", "dim", level=20)])
    assert model.parse_text("dim to fifty").slots == {"level": 50}
    assert not model.parse_text("dim to thirty").understood


def test_values_with_opaque_labels_are_found_by_their_company():
    rooms = {"r1": ["kitchen"], "r2": ["living room", "lounge"], "r3": ["dining room"], "r4": ["back porch"]}
    colours = {1: "red", 2: "warm white", 3: "blue"}
    cases = [
        taught(frame.format(said, colour), "paint", room=room, colour=code)
        for room, forms in rooms.items()
        for said in forms
        for code, colour in colours.items()
        for frame in ("make the {} {}", "i need {1} light in the {0}")
    ]
    random.Random(0).shuffle(cases)
    model = slu.learn(cases[6:])
    assert [model.parse_text(case.text).meaning for case in cases] == [case.meanings[0] for case in cases]


@pytest.mark.parametrize(("workload", "size"), [("values", 150), ("labels", 150), ("ambiguous", 2500)])
def test_a_long_list_serves_every_command_that_draws_on_it(workload, size):
    examples, commands = make_examples(workload, size)
    model = slu.learn(examples)
    assert sum(model.parse_text(text).meaning == meaning for text, meaning in commands) >= 0.97 * len(
        commands
    )


def test_a_wrong_label_teaches_nothing():
    wrong = taught("turn on the Desk", "on", name="TV")
    model = slu.learn([*home_examples(), wrong])
    assert model.parse_text(wrong.text).slots == {"name": "Desk"}
    assert len(model.summary["unexplained"]) == 1


def test_a_missing_or_unknown_value_leaves_a_partial_command(parser):
    missing = parser.readings("move the music from the office", 1)[0].partial
    assert (missing.intent, missing.slots, missing.missing) == ("move", {"source": "Office"}, ("target",))
    unknown = parser.readings("turn off the jacuzzi", 1)[0].partial
    assert (unknown.intent, unknown.unclear) == ("off", ("name",))
    assert parser.readings("don't turn off the", 1)[0].partial is None


def test_readings_are_distinct_and_ranked(parser):
    first, *others = parser.readings("turn on the desk lamp", 3)
    assert (first.slots, first.confidence, first.spans[0].confidence) == ({"name": "Desk lamp"}, 1, 1)
    assert len({each.meaning for each in (first, *others)}) == 3
    assert 0.5 > others[0].confidence >= others[1].confidence


def test_a_stray_word_beside_a_value_makes_its_span_doubtful(parser):
    reading = parser.readings("move the music from the back office to the study", 1)[0]
    assert [span.confidence < 0.5 for span in reading.spans] == [True, False]


def test_no_unknown_word_is_ever_passed_over(home):
    rng = random.Random(0)
    for example in rng.sample(list(home_examples()), 40):
        words = example.text.split()
        words.insert(rng.randint(0, len(words)), rng.choice(["never", "upstairs", "maybe", "7000", "灯"]))
        assert not home.parse_text(" ".join(words)).understood, words


def test_a_format_1_model_from_sound_still_reads_text(format_1_model):
    model = Model.load(format_1_model)
    off = Meaning("light", {"room": "kitchen", "state": "off"})
    assert model.parse_text("turn off the kitchen light").meaning == off
    assert not model.parse_text("don't turn off the kitchen light").understood
    assert not model.parse_text("turn off the kitchen light tomorrow").understood


def orders(count):
    rng = random.Random(0)
    for _ in range(count):
        name, colour = rng.choice(["tiger", "baron", "eagle"]), rng.choice(["blue", "red", "green", "white"])
        number, word = rng.choice([(2, "two"), (5, "five"), (6, "six"), (8, "eight")])
        yield taught(f"ready {name} go to {colour} {word} now", "go", name=name, colour=colour, number=number)


@pytest.mark.parametrize("names", [("tiger", "tiger"), ("tiger", "baron")])
def test_an_example_that_was_cut_short_gives_no_values_that_were_never_said(names):
    cut = [taught(f"ready {name}", "go", name=name, colour="blue", number=6) for name in names]
    model = slu.learn([*cut, *orders(118)], encoder="none")
    assert not any(model.parse_text(f"ready {name}").understood for name in ("tiger", "baron", "eagle"))
    assert [record.meaning for record in model._parts.alignments[:2]] == [None, None]
    assert model.parse_text("ready eagle go to blue six now").slots == cut[0].meanings[0].slots | {
        "name": "eagle"
    }


def test_a_value_may_go_unsaid_if_it_is_a_common_default_or_has_a_wording_of_its_own():
    default = [taught("ready tiger", "go", name="tiger", colour="blue", number=6)] * 12
    idiom = taught("ready baron head home", "go", name="baron", colour="red", number=2)
    model = slu.learn([*default, idiom, *orders(60)], encoder="none")
    assert model.parse_text("ready tiger").meaning == default[0].meanings[0]
    assert model.parse_text("ready baron head home").meaning == idiom.meanings[0]
