"""The accuracy gate's verdict, on made-up figures."""

import pytest
from benchmarks.gate import report
from benchmarks.limits import LIMITS
from benchmarks.tasks import TASKS


@pytest.mark.parametrize("is_test", [False, True])
def test_a_figure_beyond_its_limit_fails_the_gate(is_test, capsys):
    exact, wrong = (LIMITS["barista"][name][is_test] for name in ("exact", "wrong"))

    assert report("barista", [{"exact": exact + 1, "wrong": wrong}], is_test=is_test)
    assert not report("barista", [{"exact": exact - 1, "wrong": wrong}], is_test=is_test)
    assert not report("barista", [{"exact": exact + 1, "wrong": wrong + 1}], is_test=is_test)
    assert capsys.readouterr().out.count("FAILED") == 2


def test_every_task_has_limits():
    assert LIMITS.keys() == TASKS.keys()
