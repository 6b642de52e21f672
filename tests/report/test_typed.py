"""Reports on typed examples, which need no sound."""

from dataclasses import replace
from itertools import product

import pytest
from written_models import HOME, model_of

import slu
from slu import Example, Meaning, Result
from slu._alignment_record import AlignmentRecord
from slu._apps.report.doubts import is_doubtful, worst_first
from slu._apps.report.trial import Case, Trial
from slu._apps.report.wording import label

ROOMS = ("attic", "cellar", "porch", "study")


def home_examples():
    lights = [
        (f"switch the {room} lamp {state}", Meaning("lamp", {"room": room, "state": state}))
        for room, state in product(ROOMS, ("on", "off"))
    ]
    doors = [(f"lock the {room} door", Meaning("lock", {"room": room})) for room in ROOMS]
    rare = [("switch to the radio", Meaning("radio"))]
    return [
        Example(text=text, meanings=(meaning,), source=f"a.jsonl:{line}")
        for line, (text, meaning) in enumerate(3 * (lights + doors) + rare, 1)
    ]


def test_wrong_labels_come_first_with_what_the_others_make_of_them(tmp_path):
    examples = home_examples()
    wrong = {
        0: Meaning("lamp", {"room": "study", "state": "on"}),
        15: Meaning("lamp", {"room": "cellar", "state": "on"}),
        34: Meaning("lamp", {"room": "attic", "state": "off"}),
    }
    given = [replace(it, meanings=(wrong[at],)) if at in wrong else it for at, it in enumerate(examples)]
    slu.learn(given).save(tmp_path / "model")
    ranked = worst_first(slu.Model.load(tmp_path / "model")._parts.alignments)
    assert {record.example.source: record.heard for record in ranked[:3]} == {
        examples[at].source: examples[at].meanings[0] for at in wrong
    }
    assert sum(map(is_doubtful, ranked)) == 3


def test_a_recording_is_doubtful_only_if_it_was_heard_as_something_else(tmp_path):
    stop, go = Meaning("stop"), Meaning("go")
    example = Example(audio=tmp_path / "a.wav", meanings=(stop,))
    unclear, faint, wrong = (
        AlignmentRecord(example, stop, (), fit, heard) for fit, heard in ((0.1, None), (0.2, stop), (0.4, go))
    )
    model_of(HOME, alignments=[faint, unclear, wrong]).save(tmp_path / "model")
    assert worst_first(slu.Model.load(tmp_path / "model")._parts.alignments) == [wrong, unclear, faint]
    assert [is_doubtful(record) for record in (unclear, faint, wrong)] == [False, False, True]


def test_an_unreadable_clip_is_no_right_rejection():
    trial = Trial([Case(Example(text="a"), None, result, 0.5) for result in (Result(error="gone"), Result())])
    assert trial.intent_pairs == {(None, None): 1}
    assert trial.trades[50].others == 1


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (12, "12"),
        ("12", '"12"'),
        ("true", '"true"'),
        ("on ", '"on "'),
        ("a\u202eb", '"a\\u202eb"'),
        ("é", "é"),
    ],
)
def test_values_that_differ_look_different(value, shown):
    assert label(value) == shown
