"""Importing from a mock home, and sentences that hassil reads as Home Assistant would."""

import logging
import random

import hassil
import home_assistant_intents
import pytest
from hassil.util import remove_punctuation
from home_assistant.mock import TOKEN, mock_home
from small_home import answers_of_a_home
from template_grammars import Built
from typer.testing import CliRunner

from slu import Meaning, Model, SluError
from slu._apps.home_assistant.connection import TOKEN_VARIABLE, connected, environment_token
from slu._apps.home_assistant.home import read_home
from slu._apps.home_assistant.importing import read_home_assistant
from slu._cli.app import app
from slu._decode.reading import read_path
from slu._grammar.graph import Step
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.pruning import without_intent
from slu._model.parts import Settings
from slu._model.thresholds import Thresholds
from slu._templates.library_file import read_stored


def imported(answers, **options):
    with mock_home(answers) as url:
        return read_home_assistant(url, **options)


def home_of(answers, token=TOKEN):
    with mock_home(answers) as url, connected(url, token or environment_token()) as connection:
        return read_home(connection)


@pytest.fixture(scope="module")
def built():
    return Built(imported(answers_of_a_home(), token=TOKEN))


def on(**slots):
    return Meaning("HassTurnOn", slots)


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("turn on Nora's old lamp", {on(name="Lamp 2")}),
        ("turn on the lounge lights", {on(area="Living Room", domain="light")}),
        ("turn on the lights", {on(area=None, domain="light")}),
        ("turn on the strip", {on(name="Strip")}),
        ("turn on hub socket", {on(name="Hub Socket")}),
        ("turn on the porch", {on(name="Porch")}),
        ("turn on TZ3000 E27", set()),
        ("turn on the boiler", set()),
        ("open the porch", set()),
        ("the porch", set()),
        ("movie night", {on(name="Movie Night")}),
        ("turn on the big light", {on(name="Big Light")}),
        ("lock the front door", {on(name="Front Door", domain="lock")}),
        ("turn on the front door", {on(name="Front Door", domain="light")}),
        ("set a timer for forty seven minutes", {Meaning("HassStartTimer", {"minutes": 47})}),
    ],
)
def test_a_home_answers_to_its_exposed_names(built, text, meanings):
    assert built.meanings(text) == meanings


def test_a_lamp_is_likelier_than_the_area_that_its_name_mentions(built):
    paths = built.walker.paths("turnonthekitchenlight")
    best = max(paths, key=lambda steps: sum(step.arc.weight for step in steps))
    assert read_path(best, 1.0).meaning == on(name="Kitchen Light")


def random_meanings(walker, count):
    choose = random.Random(0).choice
    for _ in range(count):
        node, steps = walker.graph.start, []
        while node != walker.graph.final:
            arc, at = choose(walker.leaving[node]), steps[-1].end if steps else 0
            node, steps = arc.target, [*steps, Step(arc, at, at + (arc.word is not None))]
        yield read_path(steps, 1.0).meaning


def test_hassil_reads_every_sentence_as_its_meaning(built):
    home = home_of(answers_of_a_home())
    intents = hassil.Intents.from_dict(home_assistant_intents.get_intents("en"))
    things = {
        "name": [(name, {"domain": each.domain}) for each in home.entities for name in each.names],
        "area": [(name, {}) for names in home.areas for name in names],
        "floor": [(name, {}) for names in home.floors for name in names],
    }
    lists = {
        kind: hassil.TextSlotList.from_tuples(
            [(remove_punctuation(name), name, context) for name, context in names], allow_template=False
        )
        for kind, names in things.items()
    }
    satellite = {"area": {"value": "here", "text": "here"}}
    meanings, wrong = set(random_meanings(built.walker, 200)), []
    # No wording of this question says which of the two is meant.
    meanings -= {
        Meaning("HassGetState", {"name": name, "domain": domain})
        for name in ("Front Door", "Cellar")
        for domain in ("light", "lock", "cover")
    }
    for meaning in meanings:
        sentence = built.sentence(meaning)
        found = hassil.recognize_best(
            sentence, intents, lists, intent_context=satellite, best_slot_name="name"
        )
        slots = {slot: entity.value for slot, entity in found.entities.items()} if found else {}
        if "domain" in meaning.slots and found:
            slots.setdefault("domain", found.context.get("domain"))
        wanted = {slot: "here" if value is None else value for slot, value in meaning.slots.items()}
        if not found or (found.intent.name, slots) != (meaning.intent, wanted):
            wrong.append((str(meaning), sentence, found and found.intent.name, slots))
    assert len(meanings) > 80
    assert wrong == []


def test_a_refresh_replaces_the_names_and_keeps_recordings_and_edits(built):
    taught = built.taught(
        """
        public <command> = (lumos <name> {slot-name}) {intent-HassTurnOn};
        <name> = stripey {value-Strip} | stoop {value-Porch};
        """
    )
    edited = read_jsgf(taught.text.replace("lounge", "parlour"), "grammar.jsgf")
    answers = answers_of_a_home()
    answers["config/entity_registry/get_entries"]["light.desk"]["original_name"] = "Desk"
    fresh = taught.updated(imported(answers, token=TOKEN), without_intent(edited, "HassGetCurrentTime"))
    assert fresh.meanings("turn on desk") == fresh.meanings("lumos desk") == {on(name="Desk")}
    assert fresh.meanings("turn on lamp 2") == fresh.meanings("lumos lamp 2") == set()
    assert fresh.meanings("turn on stripey") == fresh.meanings("lumos stripey") == {on(name="Strip")}
    assert fresh.meanings("turn on the parlour lights") == {on(area="Living Room", domain="light")}
    assert fresh.meanings("lumos front door") <= {on(name="Front Door")}
    assert built.meanings("what time is it") and not fresh.meanings("what time is it")


def test_older_versions_answer_to_the_friendly_name_as_well():
    answers = answers_of_a_home()
    answers["config/entity_registry/get_entries"] = {"light.desk": {"aliases": ["reader"]}}
    assert {("Lamp 2", "reader"), ("Hub Strip",)} <= {entity.names for entity in home_of(answers).entities}


def test_the_token_may_be_in_a_file_and_is_never_logged(tmp_path, monkeypatch, caplog):
    (tmp_path / "token").write_text(f"{TOKEN}\r\n")
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    monkeypatch.setenv(f"{TOKEN_VARIABLE}_FILE", str(tmp_path / "token"))
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.INFO, "websockets.server")
    assert home_of(answers_of_a_home(), token=None).entities
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("change", "token", "message"),
    [
        ({}, None, f"put it in {TOKEN_VARIABLE}"),
        ({}, "wrong", "refused the token"),
        ({"homeassistant/expose_entity/list": None}, TOKEN, "administrator"),
        ({"get_states": 7}, TOKEN, "does not answer as Home Assistant does"),
        ({"get_config": {"language": "tlh"}}, TOKEN, "no sentences in 'tlh'"),
    ],
)
def test_a_failed_import_says_why(monkeypatch, change, token, message):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    monkeypatch.delenv(f"{TOKEN_VARIABLE}_FILE", raising=False)
    answers = {command: answer for command, answer in (answers_of_a_home() | change).items() if answer}
    with pytest.raises(SluError, match=message):
        imported(answers, token=token)


def test_the_token_does_not_follow_a_redirect():
    with (
        mock_home(answers_of_a_home()) as elsewhere,
        mock_home({}, moved_to=elsewhere) as url,
        pytest.raises(SluError, match="does not answer as Home Assistant does"),
    ):
        read_home_assistant(url, token=TOKEN)


def test_the_command_line_learns_a_home_and_saves_no_token(tmp_path):
    with mock_home(answers_of_a_home()) as url:
        arguments = ["learn", "--home-assistant", url, "--encoder", "none", "-o", str(tmp_path / "model")]
        run = CliRunner().invoke(app, arguments, env={TOKEN_VARIABLE: TOKEN}, catch_exceptions=False)
    assert run.exit_code == 0
    assert not any(TOKEN.encode() in file.read_bytes() for file in (tmp_path / "model").iterdir())
    assert Model.load(tmp_path / "model").parse_text("turn on lamp two").meaning == on(name="Lamp 2")


def test_only_what_opens_a_door_needs_a_higher_confidence(built):
    (source,) = read_stored(built.stored).templates.sources
    thresholds = Thresholds(Settings(imported_confidence=source.min_confidence), ())
    opening = ["unlock the front door", "unlock way in 1", "open the drive", "open the gate in the kitchen"]
    opening += ["open the cellar", "open tom & ada blind to ten percent"]
    others = ["lock the front door", "turn off the front door", "turn on the cellar", "close the drive"]
    others += ["open the shutter", "open the kitchen blinds", "turn on the lights", "turn off lamp 2"]
    needed = {text: set(map(thresholds.of, built.meanings(text))) for text in opening + others}
    assert needed == {text: {0.9 if text in opening else 0} for text in needed}
    assert thresholds.of(Meaning("HassTurnOff", {"name": "WAY, IN (1)"})) == 0.9


def test_a_recording_that_is_labelled_with_an_alias_gets_a_sentence(built):
    sentence = built.sentence(Meaning("HassTurnOff", {"name": "nora's old lamp"}), "lumos")
    assert "Nora's (old) lamp" in sentence
    assert built.meanings(sentence) == {Meaning("HassTurnOff", {"name": "Lamp 2"})}
