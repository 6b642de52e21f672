import random
from collections import defaultdict
from dataclasses import replace

import jsgf
import pytest

from slu._decode.reading import read_path
from slu._errors import SluError
from slu._grammar.compiler import compile_grammar
from slu._grammar.graph import Step
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._learn.induction.generalise import generalise
from slu._learn.induction.patterns import Carrier, Morpheme, Pattern
from slu._meaning import Meaning


def pattern(intent, text, count=1, **constants):
    """`room=living_room` in the text is a morpheme; `a+b=x` fills two slots."""
    parts = []
    for token in text.split():
        slots, _, value = token.rpartition("=")
        if slots:
            parts.append(Morpheme(tuple(slots.split("+")), value, tuple(value.split("_"))))
        elif parts and isinstance(parts[-1], Carrier):
            parts[-1] = Carrier((*parts[-1].words, token))
        else:
            parts.append(Carrier((token,)))
    return Pattern(intent, tuple(parts), tuple(constants.items()), count)


def sentence(said):
    return " ".join(word for part in said.parts for word in part.words)


def meaning(said):
    slots = {slot: part.value for part in said.parts if isinstance(part, Morpheme) for slot in part.slots}
    return Meaning(said.intent, slots | dict(said.constants))


class Reader:
    """Exact parsing by trying every path, through the written grammar."""

    def __init__(self, patterns, vocabulary=None):
        self.text = write_jsgf(generalise(patterns, vocabulary))
        self.graph = compile_grammar(read_jsgf(self.text, "grammar"))
        self.leaving = defaultdict(list)
        for arc in self.graph.arcs:
            self.leaving[arc.source].append(arc)

    def all(self, text):
        """Every meaning of the text, likeliest first."""
        words, found = text.split(), []
        pending = [(self.graph.start, 0, 0.0, ())]
        while pending:
            node, at, weight, steps = pending.pop()
            if node == self.graph.final and at == len(words):
                found.append((weight, read_path(steps, 1.0).meaning))
            for arc in self.leaving[node]:
                if arc.word is None or words[at : at + 1] == [arc.word]:
                    end = at + (arc.word is not None)
                    pending.append((arc.target, end, weight + arc.weight, (*steps, Step(arc, at, end))))
        return list(dict.fromkeys(reading for _, reading in sorted(found, key=lambda path: -path[0])))

    def best(self, text):
        return next(iter(self.all(text)), None)

    def coverage(self, patterns):
        return sum(self.best(sentence(said)) == meaning(said) for said in patterns) / len(patterns)


def coffee_order(rng):
    options = [
        "size=" + rng.choice(["small", "medium", "large", "eight_ounce", "twelve_ounce"]),
        "roast=" + rng.choice(["light_roast", "medium_roast", "dark_roast"]),
        "shots=" + rng.choice(["single_shot", "double_shot", "triple_shot"]),
    ]
    extras = []
    for noun, values in ("milk", ["milk", "soy_milk", "cream"]), ("sugar", ["sugar", "sweetener"]):
        amount = f"{noun}_amount={rng.choice(['some', 'a_bit_of', 'lots_of'])}" * (rng.random() < 0.5)
        extras += [f"{amount} {noun}={rng.choice(values)}"] * (rng.random() < 0.5)
    rng.shuffle(extras)
    words = [
        rng.choice(["brew", "can i get", "can i have", "i want", "get me", "give me", "may i have"]),
        rng.choice(["a", "a", "an"]),
        *rng.sample(options, rng.randint(0, 3)),
        "drink=" + rng.choice(["latte", "mocha", "iced_coffee", "espresso"]),
        "with " + " and ".join(extras) if extras else "",
    ]
    return pattern("order", " ".join(words))


def misaligned(said, rng):
    """Move a morpheme, or lose a part."""
    parts = list(said.parts)
    part = parts.pop(rng.randrange(len(parts)))
    if isinstance(part, Morpheme) and rng.random() < 0.8:
        parts.insert(rng.randint(0, len(parts)), part)
    return replace(said, parts=tuple(parts))


def coffee_orders(count, seed, noise=0.05):
    rng = random.Random(seed)
    orders = [coffee_order(rng) for _ in range(count)]
    return [misaligned(order, rng) if rng.random() < noise else order for order in orders]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [100, 350])
def test_noisy_orders_cover_unheard_combinations_and_keep_amounts_with_their_nouns(count, seed):
    reader = Reader(coffee_orders(count, seed))
    assert reader.coverage(coffee_orders(100, seed=99, noise=0)) >= 0.99
    assert reader.all("brew a latte with some sugar and cream") == [
        Meaning("order", {"drink": "latte", "sugar_amount": "some", "sugar": "sugar", "milk": "cream"})
    ]
    for half in "", "brew a", "brew a small", "latte", "brew a latte with some":
        assert reader.best(half) is None, half
    assert reader.text.count(";") < 30


COMMENTARY = [
    pattern("pass", "arg1=ann passes to arg2=bob", 40),
    pattern("pass", "arg1=bob quickly passes to arg2=cy", 5),
    pattern("pass", "arg1=cy passes back to arg2=ann near midfield", 5),
    pattern("pass", "arg2=ann passes to arg1=dee", 2),
    pattern("pass", "arg2=ann gets a ball from arg1=bob"),
    pattern("turnover", "arg1=ann loses the ball to arg2=bob", 6),
    pattern("turnover", "arg2=cy steals from arg1=bob", 3),
    pattern("defense", "arg1+arg2=ann defends", 2),
    pattern("playmode", "arg1=corner awarded", 2),
    pattern("playmode", "what a shot", arg1="goal"),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dee quickly passes back to cy", Meaning("pass", {"arg1": "dee", "arg2": "cy"})),
        ("cy gets a ball from dee", Meaning("pass", {"arg1": "dee", "arg2": "cy"})),
        ("dee loses the ball to ann", Meaning("turnover", {"arg1": "dee", "arg2": "ann"})),
        ("dee steals from ann", Meaning("turnover", {"arg1": "ann", "arg2": "dee"})),
        ("cy defends", Meaning("defense", {"arg1": "cy", "arg2": "cy"})),
        ("what a shot", Meaning("playmode", {"arg1": "goal"})),
        ("ann awarded", None),
        ("corner passes to ann", None),
        ("ann bob", None),
        ("ann passes to", None),
    ],
)
def test_order_carries_the_role_and_values_serve_every_slot_of_their_kind(text, expected):
    assert Reader(COMMENTARY).all(text) == ([expected] if expected else [])


def test_positional_slots_nest_even_when_long_rows_are_few():
    rng = random.Random(0)

    def row(length):
        return pattern("spell", " ".join(f"arg{at + 1}={rng.choice('abcdefgh')}" for at in range(length)))

    rows = [row(length) for length in [1] * 20 + [2] * 30 + [3] * 20 + [4] * 5 + [7]]
    reader = Reader([*rows, pattern("spell", "arg2=a arg1=b arg3=c")])
    for length in range(1, 8):
        said = row(length)
        assert reader.all(sentence(said)) == [meaning(said)]
    assert reader.best(sentence(row(8))) is None


def test_marked_rivals_keep_their_markers_in_any_order():
    rng = random.Random(0)

    def trip():
        legs = [
            f"{marker} {marker}={rng.choice(['rome', 'oslo', 'bern'])}" for marker in ("from", "to", "via")
        ]
        return pattern(
            "trip", " ".join([rng.choice(["fly", "book a seat"]), *rng.sample(legs, rng.randint(1, 3))])
        )

    reader = Reader([trip() for _ in range(40)])
    assert all(reader.all(sentence(said)) == [meaning(said)] for said in (trip() for _ in range(50)))
    assert reader.best("fly") is None


def test_a_carrier_is_needed_where_intents_take_the_same_values():
    lines = ["light room=hall", "room=attic light", "heat room=attic", "room=hall heat"]
    reader = Reader([pattern("light" if "light" in line else "heat", line) for line in lines])
    assert reader.all("hall light") == [Meaning("light", {"room": "hall"})]
    assert reader.best("hall") is None


def test_a_word_that_every_phrase_has_is_not_factored_away():
    reader = Reader([pattern("on", "turn on the light"), pattern("on", "turn the light on")])
    assert reader.best("turn the light on") == Meaning("on")
    assert reader.best("turn the light") is None


def test_phrasings_whose_carriers_never_mix_stay_apart():
    reader = Reader(
        [
            pattern("open", "open the blinds in the room=hall", 5),
            pattern("open", "open the room=den blinds", 5),
        ]
    )
    assert reader.best("open the hall blinds") == Meaning("open", {"room": "hall"})
    assert reader.best("open the hall") is None


def test_equal_values_said_differently_are_not_shared():
    def switch(slot, value, word):
        return Pattern("set", (Carrier((slot,)), Morpheme((slot,), value, (word,))))

    reader = Reader([switch("fan", True, "on"), switch("fan", False, "off"), switch("door", True, "open")])
    assert reader.best("door open") == Meaning("set", {"door": True})
    assert reader.best("door off") is None


def test_contexts_show_that_two_slots_take_the_same_values():
    patterns = [pattern("light", "light room=hall"), pattern("heat", "heat place=attic")]
    rooms = ["hall", "attic", "den"]
    assert Reader(patterns).best("heat hall") is None
    assert Reader(patterns, {("light", "room"): rooms, ("heat", "place"): rooms}).best("heat hall")


@pytest.mark.parametrize("required", [0, 5])
def test_many_slots_in_free_order(required):
    rng = random.Random(0)

    def form():
        slots = [*range(required), *rng.sample(range(required, 24), rng.randint(1, 4))]
        rng.shuffle(slots)
        return pattern("form", " ".join(f"s{slot}=v{slot}x{rng.randrange(2)}" for slot in slots))

    reader = Reader([form() for _ in range(300)])
    assert reader.coverage([form() for _ in range(50)]) == 1
    assert reader.best("") is None
    assert (reader.best("v0x0") is None) == bool(required)


def test_endlessly_varied_carriers_become_a_loop():
    rng = random.Random(0)

    def request():
        return pattern("ask", " ".join([*(f"c{rng.randrange(20)}" for _ in range(3)), "item=tea"]))

    assert Reader([request() for _ in range(100)]).coverage([request() for _ in range(30)]) == 1


@pytest.mark.parametrize("seed", range(40))
def test_a_small_corpus_of_anything_parses_to_the_end_and_has_no_empty_path(seed):
    rng = random.Random(seed)

    def anything():
        tokens = [
            *rng.sample(["a=x", "b=y", "c=z", "d=w"], rng.randint(0, 3)),
            *rng.sample("pqrs", rng.randint(1, 2)),
        ]
        rng.shuffle(tokens)
        return pattern("only", " ".join(tokens))

    patterns = [anything() for _ in range(rng.randint(1, 25))]
    reader = Reader(patterns)
    assert reader.coverage(patterns) == 1
    assert reader.best("") is None


def test_renaming_changes_only_names():
    def scramble(name):
        return f"n{sum(name.encode()) * 7919 % 1000}{name[::-1]}"

    def renamed(part):
        if isinstance(part, Carrier):
            return part
        return Morpheme(tuple(map(scramble, reversed(part.slots))), scramble(part.value), part.words)

    def skeleton(patterns):
        return [
            (arc.source, arc.target, arc.word, arc.weight)
            for arc in compile_grammar(generalise(patterns)).arcs
        ]

    patterns = coffee_orders(100, seed=0) + COMMENTARY
    scrambled = [
        replace(said, intent=scramble(said.intent), parts=tuple(map(renamed, said.parts)))
        for said in patterns
    ]
    assert skeleton(scrambled) == skeleton(patterns)


def test_long_lists_stay_within_what_pyjsgf_reads():
    reader = Reader([pattern("call", f"call name=person{number}") for number in range(130)])
    assert jsgf.parse_grammar_string(reader.text).find_matching_rules("call person129")


def test_nothing_aligned_is_an_error():
    with pytest.raises(SluError, match="no example could be aligned"):
        generalise([Pattern("empty", ())])
