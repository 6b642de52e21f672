import json
from pathlib import Path

import pytest

from slu import Meaning
from slu._apps.teach.health import Trial, confusion_prompts, score_of, verdict_of, weaknesses_of
from slu._apps.teach.takes import read_takes

HALL, HILL, STOP = Meaning("light", {"room": "hall"}), Meaning("light", {"room": "hill"}), Meaning("stop")


def trials(*pairs):
    lines = (
        json.dumps({"audio": f"{n}.wav", "meanings": [label.to_json()] if label else []})
        for n, (label, _) in enumerate(pairs)
    )
    takes = read_takes("\n".join(lines), Path("examples.jsonl"))
    return [Trial(take, heard) for take, (_, heard) in zip(takes, pairs, strict=True)]


@pytest.mark.parametrize(
    ("right", "others", "verdict"),
    [
        (5, [], "untested"),
        (14, [(STOP, None), (None, None)], "good"),
        (14, [(STOP, HALL)], "fair"),
        (15, [(None, STOP)], "fair"),
        (13, [(STOP, HALL)] * 2, "poor"),
        (9, [(STOP, None)] * 6, "poor"),
    ],
)
def test_a_wrong_reading_counts_for_more_than_none(right, others, verdict):
    assert score_of(trials(*[(STOP, STOP)] * right, *others)).verdict == verdict


def test_few_takes_promise_little():
    few, many = (score_of(trials(*[(STOP, STOP)] * count)).at_least for count in (15, 150))
    assert (few, many) == pytest.approx((0.847, 0.982), abs=0.001)


def test_both_sides_of_a_confusion_are_asked_for_but_not_for_ever():
    def asked(*later):
        found = trials((HILL, HILL), (STOP, None), (HALL, HILL), *later)
        return [meaning for meaning, _ in confusion_prompts(found, [trial.take for trial in found], 3)]

    assert asked() == [HALL, HILL, HALL, HILL]
    assert asked((HALL, HALL), (HILL, HILL), (HALL, HALL)) == [HILL]
    assert asked(*[(HILL, HALL), (HALL, HILL)] * 11) == []


def test_weak_commands_are_named_and_spoil_a_good_verdict():
    allowed = {"stop": {}, "light": {"room": ["hall", "hill", "shed"]}, "heat": {}, "typed": {}}
    obeyed = {"stop": {}, "light": {"room": ["hall", "hill"]}, "typed": {}}
    to_record = {intent: allowed[intent] for intent in ("stop", "light", "heat")}

    def problems(*more):
        found = trials(*[(STOP, STOP), (HALL, HALL), (HILL, HILL)] * 3, *more)
        weak = list(weaknesses_of(allowed, obeyed, to_record, found, 3))
        assert verdict_of(score_of(found), score_of([]), weak) != "good"
        return {each.intent: each.problem for each in weak}

    assert problems() == {"light": "It does not understand room: shed.", "heat": "It is not understood yet."}
    assert problems((HALL, STOP)).items() >= {
        ("stop", "It is heard in 1 of the takes that mean something else."),
        ("light", "It gets 1 of its 7 takes wrong."),
    }
