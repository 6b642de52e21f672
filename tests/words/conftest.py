from pathlib import Path

import pytest

import slu
from slu._audio.audio import load_audio

HOME = """#JSGF V1.0;
grammar home;
public <unlock> = unlock the (front | back){door} door;
public <on> = turn on the <thing>;
public <off> = turn off the <thing>;
public <dark> = turn off the lights [in the (living room | office){room}];
public <call> = call (anna | hannah){contact};
public <up> = up;
public <down> = down;
public <yes> = yes | yeah | sure;
<thing> = (fan | kettle | lamp){thing};
"""
NUMBERS = """
intents:
  timer: ["set a timer for {1..90:seconds} seconds"]
  dim: ["dim the lamp to {1..100:level} percent"]
  shop: ["add {item} to my shopping list"]
lists:
  item: {wildcard: true}
"""


@pytest.fixture(scope="session")
def clip():
    """Synthetic speech, which `python scripts make-test-clips` makes. A clip is named after its words."""
    return lambda words: Path(__file__).parent / "clips" / f"{words.replace(' ', '-')}.ogg"


@pytest.fixture(scope="session")
def sound(clip):
    return lambda words: load_audio(clip(words))


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    (folder / "home.jsgf").write_text(HOME)
    (folder / "numbers.yaml").write_text(NUMBERS)
    return sorted(folder.iterdir())


@pytest.fixture(scope="session")
def folder(templates, tmp_path_factory):
    """A model that was only typed. No test changes it."""
    folder = tmp_path_factory.mktemp("typed") / "model"
    slu.learn(templates=templates).save(folder)
    return folder


@pytest.fixture(scope="session")
def model(folder):
    return slu.Model.load(folder)
