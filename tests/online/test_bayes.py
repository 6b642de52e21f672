"""M-WO and M-B against the paper's equations and effects."""

import math
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from online import generated
from online.word_order import MODELS, TRAINING, Unscored, acquisition, intended, order_chances

from slu import Meaning
from slu._research.bayes.learner import BayesLearner
from slu._research.bayes.likelihood import log_likelihood
from slu._research.bayes.order import START, WordOrder
from slu._research.bayes.settings import PAPER, BayesSettings
from slu._research.referents import value_referent


def enumerated(words, event, links, known, transition, settings):
    """Equations 2 to 7 as they are printed, over every subset of the words."""

    def p_r(word, referent):
        names = [name for name, named in links if named == referent]
        return (word in names) / len(names) if names else 0.0

    def preceded(before, role):
        if before is None:
            return transition(START, role)
        return sum(p_r(before, held) / len(event) * transition(other, role) for other, held in event.items())

    total = 0.0
    for referring in product([True, False], repeat=len(words)):
        chance, before = 1.0, None
        for word, refers in zip(words, referring, strict=True):
            if refers:
                chance *= settings.gamma * sum(
                    p_r(word, held) / len(event) * preceded(before, role) for role, held in event.items()
                )
                before = word
            else:
                in_lexicon = word in known or any(word == name for name, _ in links)
                chance *= (1 - settings.gamma) * (settings.kappa if in_lexicon else 1)
        total += chance
    return total


@pytest.mark.parametrize("word_order", [True, False])
def test_the_likelihood_equals_brute_force_enumeration(word_order):
    random = Random(0)
    for _ in range(300):
        settings = BayesSettings(gamma=random.uniform(0.1, 0.95), kappa=random.uniform(0.05, 1))
        words = tuple(random.choices("abcde", k=random.randint(0, 6)))
        event = {
            role: random.choice("WXYZ") for role in random.sample(["r", "s", "t", "u"], random.randint(1, 4))
        }
        links = random.sample(list(product("abcde", "WXYZ")), random.randint(0, 8))
        chances = {pair: random.random() if word_order else 1.0 for pair in product([START, *event], event)}
        situation = words, event, links, random.sample("abcde", 2), lambda a, b, c=chances: c[a, b], settings
        assert log_likelihood(*situation) == pytest.approx(math.log(enumerated(*situation)))


def test_a_long_utterance_does_not_underflow():
    score = log_likelihood(("a", "b") * 2000, {"r": "X"}, [("a", "X")], (), lambda *_: 0.5, BayesSettings())
    assert -20_000 < score < -1000


def test_transitions_follow_equation_13():
    order = WordOrder(beta=1.0)
    order.meet("abc")
    assert order.chance("a", "b") == pytest.approx(1 / 3)
    for roles in "abc", "ab", "ac":
        order.count(roles)
    assert [order.chance("a", role) for role in "abc"] == pytest.approx([1 / 6, 3 / 6, 2 / 6])
    assert order.chance(START, "a") == pytest.approx(4 / 6)


@pytest.mark.parametrize("order", generated.ORDERS)
def test_every_word_order_is_learned(order):
    learner = BayesLearner()
    intended(learner, generated.d1(0, order=order, size=250))
    chances = dict(zip(generated.ORDERS, order_chances(learner), strict=True))
    assert chances.pop(order) > 3 * max(chances.values())
    said = {"S": "girl", "V": "pushes", "O": "boy"}
    meant = generated.meaning("pushes", agent="girl", theme="boy")
    assert learner.produce(meant) == tuple(said[letter] for letter in order)
    assert learner.parse(learner.produce(meant)).meaning == meant


@pytest.mark.parametrize("model", MODELS)
def test_the_papers_search_learns_far_less_with_a_random_number_for_the_posterior(model):
    gains = []
    for make in TRAINING.values():
        situations = make(0)[:200]
        scored, unscored = BayesLearner(MODELS[model]), Unscored(MODELS[model], 0)
        for learner in scored, unscored:
            intended(learner, situations)
        gold = generated.gold_lexicon(situations)
        gains.append(acquisition(scored, gold) - acquisition(unscored, gold))
        if model == "M-WO":
            assert order_chances(scored)[0] > 2 * order_chances(unscored)[0]
    assert sum(gains) / len(gains) > 0.1


@pytest.mark.parametrize("search", [PAPER, BayesSettings()], ids=["published", "defaults"])
def test_word_order_helps_one_shot_learning_and_inferring_the_event(search):
    scores, events = Counter(), Counter()
    for model in MODELS:
        trained = BayesLearner(replace(search, word_order=model == "M-WO"))
        intended(trained, generated.d1(0, size=300))
        assert acquisition(trained, generated.gold_lexicon(generated.d1(0))) > (
            0.9 if search.guided else 0.85
        )
        for seed in range(5):
            learner = deepcopy(trained)
            intended(learner, generated.d4(seed))
            scores[model] += acquisition(learner, generated.gold_lexicon(generated.d4(seed))) / 5
            events[model] += sum(intended(learner, generated.d6(seed))) / 25
    assert scores["M-WO"] > scores["M-B"] + 0.2
    if search.guided:  # With the paper's search, the lead comes and goes with the seed.
        assert events["M-WO"] > events["M-B"] + 0.1


def test_synonyms_are_kept():
    learner, random = BayesLearner(), Random(0)
    for situation in generated.d1(0):
        words = tuple(random.choice(["dog", "puppy"]) if word == "dog" else word for word in situation.words)
        learner.observe(words, situation.meanings)
    assert set(learner.memory.lexicon.words(value_referent("DOG"))) == {"dog", "puppy"}


def test_memory_does_not_grow_with_the_situations():
    learner, situations = BayesLearner(), generated.d1(0, size=1200)
    intended(learner, situations)
    assert len(learner.to_json()["links"]) < 1.5 * len(generated.gold_lexicon(situations))


def test_a_scene_may_be_empty():
    learner = BayesLearner()
    assert learner.infer(("hello",), []) is None
    assert learner.infer((), [Meaning("greet")]) is None
    assert learner.to_json()["links"] == []


def test_the_generators_follow_the_papers_table_1():
    d1, d2, d3 = generated.d1(0), generated.d2(0), generated.d3(0)
    assert d1 == generated.d1(0) != generated.d1(1)
    assert len(d1) == 500 and len(generated.gold_lexicon(d1)) == 10 + 20
    assert [one.meanings for one in d2] == [one.meanings for one in d1]
    added = Counter(len(b.words) - len(a.words) for a, b in zip(d1, d2, strict=True))
    assert set(added) == {0, 2} and 200 < added[2] < 300
    assert [one.words for one in d3] == [one.words for one in d1]
    assert {one.meanings[0].intent for one in d3 if len(one.meanings) == 2} == {
        "DROPS",
        "FEEDS",
        "TAKES",
        "GIVES",
    }
    assert [len(make(0)) for make in (generated.d4, generated.d5, generated.d6)] == [10, 5, 5]
