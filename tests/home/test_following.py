"""The home decides what it understands, and a served model keeps up with it."""

import json
from dataclasses import replace

import pytest
from home_assistant.mock import DEBUG, TOKEN, mock_home
from template_grammars import Built

import slu
from slu import Meaning
from slu._apps.console.service import ConsoleService
from slu._apps.home_assistant.connection import TOKEN_VARIABLE
from slu._apps.home_assistant.importing import read_home_assistant
from slu._apps.learning import update
from slu._apps.service import following as follower
from slu._apps.service.following import following
from slu._apps.service.holder import ModelHolder
from slu._apps.teach.workbook import Workbook
from slu._templates.reading import read_templates

LAMP = Meaning("HassTurnOn", {"name": "Lamp 2"})
PAUSE = Meaning("HassMediaPause", {"area": None})


def imported(answers):
    with mock_home(answers) as url:
        return read_home_assistant(url)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """A service for a model that was imported from an address."""
    monkeypatch.setattr(follower, "_SETTLING", 0.01)
    services = []

    def of(url):
        slu.learn(templates=read_home_assistant(url), encoder="none", jobs=1).save(tmp_path / "model")
        holder = ModelHolder(tmp_path / "model")
        holder.refresh()
        services.append(ConsoleService(Workbook(tmp_path / "model"), holder))
        return services[-1]

    yield of
    for service in services:
        service.close()


def sent(service, meaning, said):
    return service.sentence_for(meaning, service.holder.model._parts.templates, said)


def test_a_home_with_our_sentences_gets_what_was_said(home):
    built = Built(imported(home()))
    assert built.sentence(PAUSE, "stop the music") == "stop the music"
    assert built.sentence(LAMP, "switch on my nora's old lamp") == "switch on my Nora's (old) lamp"
    assert built.sentence(LAMP, "lumos") == "turn on Lamp 2"
    dim = Meaning("HassLightSet", {"name": "Porch", "level": 100})
    assert built.sentence(dim, "dim porch to a hundred percent_sign") == "dim Porch to 100%"


def test_an_older_home_gets_only_what_it_was_seen_to_understand(home, caplog):
    built = Built(imported(home(is_older=True)))
    assert built.meanings("illuminate lamp 2") == {LAMP}
    assert {built.sentence(LAMP, said) for said in ("illuminate lamp 2", "switch on my lamp 2")} == {
        "turn on Lamp 2"
    }
    assert not built.meanings("surprise me")
    assert [message.split("left out ")[1] for message in caplog.messages] == [
        "a name said alone, which is no request: HassTurnOn",
        "commands for kinds of device that are not exposed: HassVacuumStart",
        "wordings that this version does not understand: HassNovelty",
    ]


def test_a_slow_home_is_not_tried_for_ever(home, monkeypatch, caplog):
    monkeypatch.setattr("slu._apps.home_assistant.checking._MOST_SECONDS", -1)
    assert Built(imported(home(is_older=True))).meanings("turn on lamp 2") == {LAMP}
    assert "6 sentences were not tried" in caplog.text


def test_triggers_are_imported_and_older_custom_sentences_find_their_rules(home, tmp_path, caplog):
    triggers = {"trigger_sentences": ["[it's ]party time", "note {text}", "broken (one"]}
    templates = imported(home() | {"conversation/sentences/list": triggers})
    (tmp_path / "a.yaml").write_text("intents: {Nudge: [nudge <name>]}")
    built = Built(templates + read_templates([tmp_path / "a.yaml"]))
    (party,) = built.meanings("it's party time")
    assert built.sentence(party, "it's party time") == "it's party time"
    assert built.sentence(Meaning("note {text}", {"text": "buy tea"}), "note buy tea") == "note buy tea"
    assert built.meanings("nudge the porch") == {Meaning("Nudge", {"name": "Porch"})}
    assert "sentences that cannot be read: a '(' is never closed in 'broken (one'" in caplog.text


def test_an_empty_name_is_not_replaced_by_the_original(home, caplog):
    answers = home()
    entries = answers["config/entity_registry/get_entries"]
    entries["light.kitchen"]["name"] = entries["light.strip"]["name"] = ""
    built = Built(imported(answers))
    assert built.meanings("turn on kitchen") and not built.meanings("turn on kitchen light")
    assert "no name that can be spoken: light.strip" in caplog.text


def test_the_service_asks_the_home_about_each_command(home, serve, until):
    answers, subscribers = home(is_older=True), []
    with mock_home(answers, subscribers=subscribers) as url:
        service = serve(url)
        assert sent(service, PAUSE, "stop") == "pause"
        with following(service, None, None):
            until(lambda: sent(service, PAUSE, "stop") == "stop")
            assert sent(service, PAUSE, "stop the music") == "pause"
            # This home would take these words for the opposite command.
            assert sent(service, LAMP, "switch on the lamp 2") == "turn on Lamp 2"
            answers[DEBUG] = {"results": [{"match": True, "intent": {"name": "HassTurnOff"}}]}
            assert sent(service, LAMP, "lumos") == ""
            answers[DEBUG]["results"][0]["source"] = "custom"
            assert sent(service, LAMP, "illuminate lamp 2") == "illuminate Lamp 2"
            del answers[DEBUG]
            assert sent(service, LAMP, "illuminate lamp 2") == "turn on Lamp 2"
    assert service.holder.version == 1


def test_a_renamed_entity_is_learned_and_a_failure_leaves_the_model(home, serve, until, caplog):
    answers, subscribers = home(), []
    with mock_home(answers, subscribers=subscribers) as url, following(service := serve(url), None, None):
        until(lambda: len(subscribers) >= len(follower._EVENTS))
        answers["config/entity_registry/get_entries"]["light.desk"]["name"] = "Desk"
        subscribers[0].send(json.dumps({"type": "event"}))
        until(lambda: service.holder.model.parse_text("turn on desk").understood)
        assert not service.holder.model.parse_text("turn on lamp 2").understood
        answers["get_states"] = 7
        subscribers[0].send(json.dumps({"type": "event"}))
        until(lambda: "does not answer as Home Assistant does; the model keeps" in caplog.text)
    assert slu.Model.load(service.holder.folder).parse_text("turn on desk").understood


def test_a_broken_custom_file_leaves_the_model_in_service(home, serve, until, tmp_path, caplog):
    (custom := tmp_path / "config" / "custom_sentences" / "en").mkdir(parents=True)
    (custom / "cat.yaml").write_text("intents: {Feed: [feed the cat")
    with mock_home(home()) as url, following(service := serve(url), None, None, tmp_path / "config"):
        until(lambda: "cat.yaml:1: not valid YAML" in caplog.text)
        assert sent(service, LAMP, "switch on lamp 2") == "switch on Lamp 2"
    assert service.holder.version == 1


def test_the_threshold_of_a_door_follows_its_name_and_yields_to_the_users(home, tmp_path):
    answers = home()
    slu.learn(templates=imported(answers), encoder="none").save(tmp_path / "model")
    model = slu.Model.load(tmp_path / "model")

    def obeys(name):
        assert model.parse_text(f"open {name}").understood
        reading = replace(model.parse_text(f"open {name}"), confidence=0.8)
        return model._read(model._choice(min_confidence=0), [reading]).understood

    assert (obeys("drive"), obeys("tom & ada blind"), obeys("shutter")) == (False, False, True)
    (gate,) = (state for state in answers["get_states"] if state["entity_id"] == "cover.gate")
    gate["attributes"]["friendly_name"] = "Portal"
    model = model.update(min_confidence={"HassSetPosition(name=tom & ada blind)": 0})
    model = update(model, templates=imported(answers))
    assert (obeys("portal"), obeys("tom & ada blind")) == (False, True)


def test_a_model_cannot_send_another_token_to_its_address(home, serve, until, monkeypatch, caplog):
    with mock_home(home()) as url:
        service = serve(url)
        monkeypatch.setattr(follower, "connected", lambda *_: pytest.fail("it connected"))
        monkeypatch.setenv(TOKEN_VARIABLE, "the token of another home")
        with following(service, None, None):
            until(lambda: "imported with another token" in caplog.text)
    assert TOKEN not in service.holder.model._parts.templates


@pytest.mark.parametrize(("token", "message"), [("wrong", "refused the token"), (TOKEN, "cannot be reached")])
def test_a_wrong_token_or_a_home_that_is_down_leaves_the_model(home, serve, until, caplog, token, message):
    with mock_home(home()) as gone:
        service = serve(gone)
    with mock_home(home()) as url, following(service, gone if token == TOKEN else url, token):
        until(lambda: message in caplog.text)
        assert sent(service, LAMP, "switch on lamp 2") == "switch on Lamp 2"
    assert service.holder.version == 1
