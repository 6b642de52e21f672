"""The construction network against the thesis's equations, examples and effects."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from slu import Meaning, Model, SluError
from slu._corpus.meanings import parse_meaning
from slu._model.parts import ModelParts
from slu._research.network.associations import Associations
from slu._research.network.learner import ConstructionNetwork
from slu._research.network.settings import THESIS, NetworkSettings
from slu._research.network.words import WordLayer
from slu._research.referents import intent_referent

NAMES = ("mia", "tim", "eve", "bob", "ann")


def observe(network, text, *meanings):
    network.observe(tuple(text.split()), [parse_meaning(meaning) for meaning in meanings])


def read(network, text):
    reading = network.parse(tuple(text.split()))
    return reading and reading.meaning


def trained(patterns, settings=None, count=200):
    """Each pattern is a sentence and its context, with {0}, {1} and {2} for different people."""
    network, random = ConstructionNetwork(settings), Random(0)
    for _ in range(count):
        people = random.sample(NAMES, 3)
        observe(network, *(part.format(*people) for part in random.choice(patterns)))
    return network


BASICS = [("{0} sleeps", "sleep({0})"), ("{0} runs", "run({0})"), ("{0} sees {1}", "see({0}, {1})")]


@pytest.mark.parametrize("silent_pairs", [True, False])
def test_the_update_is_equation_3_8(silent_pairs):
    random, settings = Random(0), NetworkSettings(learning_rate=0.2, silent_pairs=silent_pairs)
    network, weights = Associations(), np.zeros((6, 5))
    network.add_forms(range(6))
    network.add_meanings(range(5))
    for _ in range(60):
        forms, meanings = random.sample(range(6), 2), random.sample(range(5), random.randint(1, 3))
        network.update(forms, meanings, settings)
        x, y = np.isin(range(6), forms) * 1.0, np.isin(range(5), meanings) * 1.0
        recalled_x, recalled_y = np.minimum(weights @ y, 1), np.minimum(x @ weights, 1)
        for i, j in np.ndindex(6, 5):
            if silent_pairs or x[i] or y[j]:
                change = 0.2 * (x[i] - recalled_x[i]) * (y[j] - recalled_y[j])
                weights[i, j] = min(max(weights[i, j] + change, 0), 1)
    assert network.weights == pytest.approx(weights)


def test_entropy_is_a_share_of_the_most_possible():
    network = Associations()
    network.add_meanings("abcd")
    for form, meanings in ("sure", "a"), ("torn", "ab"), ("lost", "abcd"):
        network.update([form], meanings, THESIS)
    network.weights[0, 1:] = network.weights[1, 2:] = 0
    network.weights[1, :2] = network.weights[2] = 0.1
    assert [network.relative_entropy(form) for form in network.forms] == pytest.approx([0, 0.5, 1])


@pytest.mark.parametrize("settings", [THESIS, NetworkSettings()], ids=["published", "defaults"])
def test_a_new_verb_is_understood_from_one_ambiguous_example(settings):
    """The thesis's example 9."""
    network = trained(BASICS, settings, 400)
    observe(network, "mia takes tim", "take(mia, tim)", "see(mia, eve)")
    assert read(network, "bob takes ann") == parse_meaning("take(bob, ann)")


def test_the_mapping_does_not_follow_the_order_of_the_slots():
    network = trained([*BASICS, ("{1} is seen by {0}", "see({0}, {1})")])
    assert (
        read(network, "mia is seen by tim") == read(network, "tim sees mia") == parse_meaning("see(tim, mia)")
    )


@pytest.mark.parametrize("syntactic", [True, False])
def test_words_that_change_nothing_become_interchangeable(syntactic):
    extra = [
        ("{0} eats a huge pie", "eat({0})"),
        ("{0} eats a large pie", "eat({0})"),
        ("{0} has a huge hat", "wear({0})"),
    ]
    network = trained(BASICS + extra, NetworkSettings(syntactic=syntactic))
    assert read(network, "mia has a large hat") == (parse_meaning("wear(mia)") if syntactic else None)


@pytest.mark.parametrize(
    ("pattern", "setting"),
    [
        (("{0} saves it", "defend({0}, {0})"), {"constants": False}),
        (("{0} whispers", "speak({0}, softly)"), {"constants": False}),
        (("{0} aims at {1} but hits {2}", "hit({0}, {2})"), {"bystanders": False}),
    ],
    ids=["shared", "constant", "bystander"],
)
def test_slots_and_fillers_need_not_pair_up(pattern, setting):
    text, meaning = (part.format("eve", "bob", "tim") for part in pattern)

    def grown(settings):
        network = trained(BASICS, settings)
        for people in NAMES[:3], NAMES[1:4], NAMES[::-2]:
            observe(network, *(part.format(*people) for part in pattern))
        return network

    network = grown(NetworkSettings())
    assert read(network, text) == parse_meaning(meaning)
    result = Model(ModelParts(network.grammar(), {})).parse_text(text)
    assert (Meaning(result.intent, result.slots), result.confidence) == (parse_meaning(meaning), 1)
    assert read(grown(NetworkSettings(**setting)), text) is None


def test_chatter_gets_no_meaning_from_a_chance_context():
    network = trained(BASICS)
    observe(network, "mia is great", "run(mia)")
    for _ in range(5):
        observe(network, "mia is great", "sleep(tim)")
    assert read(network, "mia is great") is None


def test_extra_words_lower_the_confidence():
    network = trained(BASICS)
    exact, padded = network.parse(("mia", "sees", "tim")), network.parse(("mia", "really", "sees", "tim"))
    assert padded.meaning == exact.meaning
    assert padded.confidence < exact.confidence
    assert [span.start for span in padded.spans] == [0, 3]


def test_production_uses_the_commonest_pattern():
    network = trained([*BASICS, BASICS[2], BASICS[2], ("{1} is seen by {0}", "see({0}, {1})")])
    assert network.produce(parse_meaning("see(ann, bob)")) == ("ann", "sees", "bob")


def fast_mapping_trials(settings):
    """Golinkoff's four trials after learning 100 words: the share of three blocks with the right choice."""
    random, layer = Random(0), WordLayer(settings)
    familiar = [f"word{number}" for number in range(100)]

    def chooses(word, objects):
        layer.observe((word,), [Meaning(name) for name in objects])
        weights = {name: layer.network.weight(word, intent_referent(name)) for name in objects}
        return all(weights[word] > weight for name, weight in weights.items() if name != word)

    for _ in range(2000):
        objects = random.sample(familiar, 3)
        layer.observe((objects[0],), [Meaning(name) for name in objects])
    blocks = []
    for block in range(3):
        first, second, foil, other_foil = (f"new{block}{letter}" for letter in "abcd")
        trials = [
            (first, [first]),
            (first, [first, foil]),
            (second, [first, second]),
            (second, [second, other_foil]),
        ]
        blocks.append([chooses(word, new + random.sample(familiar, 4 - len(new))) for word, new in trials])
    return [float(share) for share in np.mean(blocks, axis=0)]


def test_fast_mapping_picks_the_unnamed_object():
    assert fast_mapping_trials(THESIS) == [1, 1, 1, 1]
    assert fast_mapping_trials(replace(THESIS, fast_mapping=False))[0] < 0.5


@pytest.mark.parametrize("proven_sets", [True, False])
def test_as_published_a_set_takes_in_units_where_it_has_filled_no_slot(proven_sets):
    network = trained(BASICS, replace(THESIS, proven_sets=proven_sets), 400)
    for _ in range(10):
        observe(network, "red", "team(reds)")
    for name in NAMES:
        observe(network, f"{name} scores", "goal(blues)")
    observe(network, "red scores", "goal(reds)")
    assert ("red" in network.layers.sets.set_of) != proven_sets
    assert not THESIS.proven_sets


def test_the_drawing_shows_sets_paths_and_frames_and_quotes_names():
    network = trained([*BASICS, ("{0} shouts", "shout({0})")])
    network.observe(("mia", "yells"), [Meaning('a "b" \\N &lt;', {"arg1": "mia"})])
    drawing = network.draw()
    for part in "mia → mia", "SE1 sees SE1", "see(arg1, arg2)", 'a \\"b\\" \\\\N &amp;lt;':
        assert part in drawing


def test_a_full_network_refuses_more_and_stays_as_it_was():
    network = ConstructionNetwork()
    words, meanings = tuple(f"w{n}" for n in range(2000)), [Meaning(f"i{n}") for n in range(2000)]
    with pytest.raises(SluError, match="the network is full"):
        network.observe(words, meanings)
    assert network.to_json() == ConstructionNetwork().to_json()
