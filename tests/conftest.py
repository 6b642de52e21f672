import os
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from typer.testing import CliRunner

from slu._cli.app import app
from slu._resources import resource_folder


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="fail if a test is skipped, as for lack of a program"
    )


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line(
            "\nA skipped test is a failure here. The summary says what each one lacks.", red=True
        )
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two processes take a file at a time. The demo is the longest, so it starts first, and what needs the
    learner's kernels or the demo's model comes last, when the demo has made them."""
    order = {"demo": -1, "induction": 1, "kernels": 1, "console": 2, "learning": 2}
    waiting = {item.path for item in items if "demo_run" in item.fixturenames}
    items.sort(key=lambda item: order.get(item.path.parent.name, 2 * (item.path in waiting)))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep first-pass results out of the user's cache, and the user's out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLU_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def demo_corpus():
    """The folder with train.jsonl and test.jsonl."""
    return resource_folder("audio")


@pytest.fixture(scope="session")
def demo_model():
    """The demo corpus as the first release of format 2 learned it, with `--encoder none`.

    Today's decoder runs it, and no test has to wait for learning. Never learn it again: every release must
    open it.
    """
    return Path(__file__).parent / "model" / "format-2-demo"


@pytest.fixture(scope="session")
def format_1_model():
    """What `slu demo` learned and stored in format 1. Never learn it again: every release must open it."""
    return Path(__file__).parent / "model" / "format-1-demo"


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The folder that today's `slu demo` writes, and what it prints. All test processes share one run."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    with FileLock(shared / "demo.lock", timeout=400):
        if not (shared / "demo.txt").exists():
            run = CliRunner().invoke(app, ["demo", "-o", str(shared / "demo"), "--jobs", "1"])
            assert run.exit_code == 0, run.output
            (shared / "demo.txt").write_text(run.stdout, encoding="utf-8")
    return shared / "demo", (shared / "demo.txt").read_text(encoding="utf-8")


@pytest.fixture
def without_encoder(monkeypatch):
    """A teaching folder is learned as with `--encoder none`, which is quicker where only text is parsed."""
    from slu._apps.teach import lessons

    monkeypatch.setattr(lessons, "learn", partial(lessons.learn, encoder="none"))
