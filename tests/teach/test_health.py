import json
from pathlib import Path

import pytest

from slu import Meaning
from slu._apps.teach.health import Trial, confusion_prompts, health_of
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
    assert health_of(trials(*[(STOP, STOP)] * right, *others)).verdict == verdict


def test_few_takes_promise_little():
    few, many = (health_of(trials(*[(STOP, STOP)] * count)).at_least for count in (15, 150))
    assert (few, many) == pytest.approx((0.847, 0.982), abs=0.001)


def test_both_sides_of_a_confusion_are_asked_for_but_not_for_ever():
    def asked(*later):
        found = trials((HILL, HILL), (STOP, None), (HALL, HILL), *later)
        return [meaning for meaning, _ in confusion_prompts(found, [trial.take for trial in found], 3)]

    assert asked() == [HALL, HILL, HALL, HILL]
    assert asked((HALL, HALL), (HILL, HILL), (HALL, HALL)) == [HILL]
    assert asked(*[(HILL, HALL), (HALL, HILL)] * 11) == []
