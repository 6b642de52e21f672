"""A teaching folder that an earlier release wrote, with takes, a range, an import and its model."""

import shutil
from pathlib import Path

from slu._apps.teach.workbook import wave_of

STORED = Path(__file__).parent / "stored-folder"


def test_it_opens_parses_as_before_and_learns_more(start, clip, tmp_path):
    console = start(shutil.copytree(STORED, tmp_path / "home"), learns=True)

    def heard(name):
        return console.http.post("/parse", content=wave_of(clip(f"test/{name}"))).json()["intent"]

    def typed(text):
        return console.http.post("/parse", json={"text": text}).json()["slots"]

    assert len(console.settled()["takes"]) == 9
    assert [heard(name) for name in ("017", "001", "009", "007")] == ["quiet", "blinds", "light", None]
    assert typed("heat to twenty seven degrees") == {"degrees": 27}

    console.http.post(
        "/examples", params={"meaning": "chat"}, content=wave_of(clip("test/007"))
    ).raise_for_status()
    assert console.settled()["learning"]["status"] == "current"
    assert [heard(name) for name in ("017", "001", "009", "007")] == ["quiet", "blinds", "light", "chat"]
    assert typed("heat to twenty seven degrees") == {"degrees": 27}
    assert (console.folder / "examples.jsonl").read_text().startswith((STORED / "examples.jsonl").read_text())
