"""Algorithm 2: verb-general paths, and novel verbs read by their frames."""

from copy import deepcopy

import pytest
from online.generated import child_directed, meaning
from online.verbs import CHAPTER_4, cross_situational, parsing_by_frame, zooming_lens

from slu import Model
from slu._model.parts import ModelParts
from slu._research.network.associations import Associations
from slu._research.network.learner import ConstructionNetwork
from slu._research.network.settings import NetworkSettings
from slu._research.network.verb_retrieval import general_construction
from slu._research.network.verbs import VERB

SETTINGS = {"published": CHAPTER_4, "defaults": NetworkSettings()}
MOOPED = meaning("moop", agent="papa", theme="ball")


@pytest.fixture(scope="module")
def grown():
    networks = {name: ConstructionNetwork(settings) for name, settings in SETTINGS.items()}
    for network in networks.values():
        for situation in child_directed(0):
            network.observe(situation.words, situation.meanings)
    return networks


@pytest.fixture(params=SETTINGS)
def network(request, grown):
    return deepcopy(grown[request.param])


def observe(network, text, *meanings, times=1):
    for _ in range(times):
        network.observe(tuple(text.split()), meanings)


def read(network, text):
    reading = network.parse(tuple(text.split()))
    return reading and reading.meaning


def transitive_path(network):
    agent, theme = map(network.layers.sets.number, ("mom", "ball"))
    return agent, VERB, theme


def overhear_moop(network):
    observe(network, "mom moop eve", times=8)
    observe(network, "find moop", meaning("moop", agent="mom", theme="eve"), meaning("moop", agent="mom"))


@pytest.mark.parametrize("transitive", [True, False])
def test_the_tasks_are_solved_with_experience_and_not_without(network, transitive):
    for task, solved, unsolved in (
        (cross_situational, 1, 0),
        (zooming_lens, transitive, 0.5),
        (parsing_by_frame, 1, 0),
    ):
        assert task(deepcopy(network), transitive=transitive) == solved
        assert task(ConstructionNetwork(network.settings), transitive=transitive) == unsolved


def test_a_novel_verb_is_parsed_in_the_frame_that_a_verb_holds_and_no_other(network):
    overhear_moop(network)
    assert read(network, "papa moop ball") == MOOPED
    assert network.produce(MOOPED) == ("papa", "moop", "ball")
    assert Model(ModelParts(network.grammar(), {})).parse_text("papa moop ball").meaning == MOOPED
    assert read(network, "papa moop") is None
    network.layers.verbs.frames = Associations()
    assert read(network, "papa moop ball") is None


def test_a_word_in_a_verbs_place_means_nothing_until_it_is_heard_with_an_action(network):
    observe(network, "wave", meaning("wave", agent="mom", theme="eve"))
    observe(network, "mom moop eve")
    assert read(network, "mom moop eve") is None


def test_a_novel_verb_is_not_given_slots_that_its_action_never_had(network):
    observe(network, "mom moop eve", times=8)
    observe(network, "find moop", meaning("moop"))
    assert read(network, "papa moop ball") is None


def test_a_general_path_serves_a_known_verb_never_heard_in_it(network):
    assert read(network, "eve put") == meaning("put", agent="eve")


def test_a_general_path_gains_weight_with_use(network):
    def rating():
        return general_construction(network.layers, transitive_path(network)).rating

    observe(network, "mom get ball", times=5)
    doubted = rating()
    observe(network, "mom get ball", meaning("get", agent="mom", theme="ball"), times=20)
    assert rating() > doubted


def test_a_general_paths_mapping_is_revised_by_later_examples(network):
    assert read(network, "mom sit eve") == meaning("sit", agent="mom", theme="eve")
    for situation in child_directed(1, 400):
        if len(situation.words) == 3:
            network.observe(situation.words[::-1], situation.meanings)
    assert read(network, "mom sit eve") == meaning("sit", agent="eve", theme="mom")


def test_as_published_the_merged_paths_are_deleted_and_their_counts_kept(grown):
    layers = grown["published"].layers
    assert not any(verb in form for form in layers.paths.paths for verb in layers.verbs.members)
    kept = [*layers.paths.paths.values(), *layers.verbs.general.paths.values()]
    assert sum(path.count for path in kept) == 500


def test_a_new_noun_joins_its_set_through_a_general_path(network):
    observe(network, "mom get kite", meaning("get", agent="mom", theme="kite"), times=10)
    assert read(network, "eve take kite") == meaning("take", agent="eve", theme="kite")


def test_by_default_a_verb_keeps_its_exceptions(grown):
    network = deepcopy(grown["defaults"])
    observe(network, "eve put")
    observe(network, "mom look ball", meaning("see", agent="mom", theme="ball"), times=3)
    assert read(network, "papa put") is None
    assert read(network, "eve look cup") == meaning("see", agent="eve", theme="cup")


def test_by_default_a_novel_verbs_sentence_that_proves_to_be_no_command_is_dropped(grown):
    network = deepcopy(grown["defaults"])
    overhear_moop(network)
    observe(network, "mom moop eve")
    assert read(network, "papa moop ball") is None
