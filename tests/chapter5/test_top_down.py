"""The top-down step on misheard phones, where names share their first word."""

import random
from itertools import product

from chapter5.segmentation import well_cut_share
from phone_errors import with_phone_errors

from slu import Example, Meaning, Model
from slu._learn.alignment_learning import blank_parts
from slu._learn.induction.settings import LearnerSettings
from slu._research.phones.learning import learn_with_phones

PLAYERS = [f"{team}{number}" for team, number in product(("pink", "purple"), range(2, 12))]
PHRASINGS = [
    ("pass", "{} passes to {}"),
    ("pass", "{} kicks the ball out to {}"),
    ("turnover", "{} loses the ball to {}"),
    ("turnover", "{} was picked off by {}"),
]


def comment(rng):
    (intent, phrasing), players = rng.choice(PHRASINGS), rng.sample(PLAYERS, 2)
    return phrasing.format(*players), Meaning(intent, dict(zip(("arg1", "arg2"), players, strict=True)))


def commentary(count, rng):
    """Each comment's own meaning comes first, and another event after it."""
    for _ in range(count):
        text, meaning = comment(rng)
        yield Example(text=text, meanings=(meaning, comment(rng)[1]))


def test_without_errors_each_word_is_placed_on_its_own_phones():
    (example,), (places,) = with_phone_errors([Example(text="pink3 kicks", meanings=())], 0, random.Random(0))
    assert example.phones == "P IH NG K TH R IY K IH K S"
    assert places == [("pink", 0, 4), ("three", 4, 7), ("kicks", 7, 11)]


def test_top_down_rounds_cut_names_better():
    rng = random.Random(0)
    training, places = with_phone_errors(list(commentary(160, rng)), 0.4, rng)

    def learned(**changes):
        """The share of names that are cut well, and the number of comments given their own meaning."""
        settings = LearnerSettings(estimate_accuracy=False, **changes)
        model = Model(learn_with_phones(blank_parts(settings, "phones"), training, settings))
        settled = sum(record.meaning == record.example.meanings[0] for record in model._parts.alignments)
        return well_cut_share(model, dict(enumerate(places))), settled

    (well_cut, settled), (well_cut_before, settled_before) = learned(), learned(top_down_rounds=0)
    assert well_cut >= 0.6 and settled >= 115
    assert 0.35 < well_cut_before < well_cut - 0.1 and settled_before < settled
