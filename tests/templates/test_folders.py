"""Rhasspy's and Home Assistant's folders, given whole, and the sentences in a home's configuration."""

from textwrap import dedent

import pytest
from template_grammars import Built
from typer.testing import CliRunner

from slu import Meaning, Model, SluError
from slu._cli.app import app
from slu._templates.reading import is_template, read_templates

PROFILE = {
    "profile.json": '{"speech_to_text": {"system": "kaldi"}}',
    "sentences.ini": "[Licht]\nfarbe = rot | blau\nlicht auf (1..30){stufe} $raum{raum}",
    "intents/mehr.ini": "[Farbe]\nalles <Licht.farbe>{farbe}",
    "slots/raum": "flur",
    "grammars/Licht.gram": "what Rhasspy generated",
    "sounds/beep.wav": "",
}
CONFIGURATION = {
    "configuration.yaml": """
        default_config:
        http: {api_key: !secret key}
        automation: !include automations.yaml
        automation extra: !include_dir_merge_list more/
        homeassistant:
          packages:
            garden: !include garden.yaml
        conversation:
          intents:
            Bins: ["when are the bins [emptied]"]
    """,
    "automations.yaml": """
        - alias: Party
          triggers:
            - {trigger: state, entity_id: light.a}
            - trigger: conversation
              command: ["[it's ]party time", "play {song} loudly"]
            - {trigger: conversation, command: sing, enabled: false}
          actions: [{action: shell_command.go, data: {command: never}}]
        - use_blueprint: {path: a.yaml}
    """,
    "more/old.yaml": "- trigger: {platform: conversation, command: 'count to {1..5:n}'}",
    "garden.yaml": "conversation: {intents: {Bins: [bin day]}}",
    "secrets.yaml": "key: [not read",
    "custom_sentences/en/pets/cat.yaml": "language: en\nintents: {Feed: {data: [{sentences: [feed puss]}]}}",
    "custom_sentences/en/replies.yaml": "language: en\nresponses: {intents: {Feed: {default: Done}}}",
    "custom_sentences/de/katze.yaml": "language: de\nintents: {Feed: {data: [{sentences: [katze]}]}}",
    "www/bell.mp3": "",
}
REPOSITORY = {
    "intents.yaml": "HassTurnOn: {description: Turns on}",
    "sentences/en/_common.yaml": "language: en\nskip_words: [please]",
    "sentences/en/HassTurnOn/domain_only.yaml": "data: [{sentences: [<wake> lamps], inferred_domain: light}]",
    "sentences/en/HassTurnOn/name_only.yaml": "data: [{sentences: ['<wake> {name}'], name_domains: default}]",
    "sentences/fr/HassTurnOn/domain_only.yaml": "data: [{sentences: [allume]}]",
    "rules/en/verbs.yaml": "expansion_rules: {wake: (wake|rouse)}",
    "lists/en/names.yaml": """
        lists:
          name:
            values: [{in: heater, context: {domain: switch}}, {in: gate, context: {domain: lock}}]
    """,
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text), encoding="utf-8")
    return folder


@pytest.mark.parametrize("given", ["profiles", "profiles/de"])
def test_a_rhasspy_profile_gives_its_sentences_slots_and_language(tmp_path, given):
    write(tmp_path / "profiles" / "de", PROFILE)
    assert is_template(tmp_path / given)
    built = Built(read_templates([tmp_path / given]))
    assert built.meanings("licht auf zwölf flur") == {Meaning("Licht", {"stufe": 12, "raum": "flur"})}
    assert built.meanings("alles rot") == {Meaning("Farbe", {"farbe": "rot"})}


def test_a_homes_folder_gives_its_custom_sentences_and_triggers(tmp_path, caplog):
    assert is_template(write(tmp_path, CONFIGURATION))
    built = Built(read_templates([tmp_path], "en"))
    assert {(text, str(meaning)) for text, meaning in built.walker.language() if "count" not in text} == {
        ("feed puss", "Feed()"),
        ("bin day", "Bins()"),
        ("when are the bins", "Bins()"),
        ("when are the bins emptied", "Bins()"),
        ("party time", "[it's ]party time()"),
        ("it's party time", "[it's ]party time()"),
        ("play ANY_TEXT loudly", "play {song} loudly(song: *)"),
    }
    assert built.sentence(Meaning("count to {1..5:n}", {"n": 4}), "count to four") == "count to 4"
    assert not caplog.messages


def test_a_folder_of_several_languages_needs_one_to_be_chosen(tmp_path):
    folder = write(tmp_path, CONFIGURATION) / "custom_sentences"
    with pytest.raises(SluError, match="has sentences in de, en, so choose one with --language"):
        read_templates([folder])
    assert Built(read_templates([folder], "de-AT")).walker.language() == {("katze", Meaning("Feed"))}


def test_an_include_stays_within_the_configurations_folder(tmp_path, caplog):
    files = {"a/configuration.yaml": "automation: !include ../b.yaml\nconversation: {intents: {x: [go]}}"}
    write(tmp_path, files | {"b.yaml": "- triggers: [{trigger: conversation, command: private}]"})
    assert Built(read_templates([tmp_path / "a"])).walker.language() == {("go", Meaning("x"))}
    assert "configuration.yaml:1: left out ../b.yaml, which is in another folder" in caplog.text


@pytest.mark.parametrize("given", [".", "sentences/en"])
def test_the_layout_of_the_intents_repository(tmp_path, given):
    built = Built(read_templates([write(tmp_path, REPOSITORY) / given], "en"))
    assert built.meanings("wake lamps") == {Meaning("HassTurnOn", {"domain": "light", "area": None})}
    assert built.meanings("rouse heater") == {Meaning("HassTurnOn", {"name": "heater"})}
    assert built.meanings("rouse gate") == built.meanings("allume") == set()


@pytest.mark.parametrize("examples", ["on/1.wav", "examples.jsonl", "train.csv"])
def test_a_folder_of_examples_stays_one_though_it_holds_yaml(tmp_path, examples):
    assert not is_template(write(tmp_path, {examples: "", "actions.yaml": "actions: {}"}))


def test_the_command_line_learns_a_folder_and_a_broken_file_leaves_the_model(tmp_path):
    text = (
        "language: en\nintents: {Close: {data: [{sentences: [shut up shop], slots: {kinds: [light, fan]}}]}}"
    )
    folder, model = write(tmp_path / "custom_sentences", {"en/shop.yaml": text}), tmp_path / "model"
    assert (
        CliRunner().invoke(app, ["learn", str(folder), "--encoder", "none", "-o", str(model)]).exit_code == 0
    )
    write(folder, {"en/shop.yaml": "intents: {Close: [}"})
    with pytest.raises(SluError, match=r"shop\.yaml:1: not valid YAML"):
        Model.load(model).update(templates=[folder])
    assert Model.load(model).parse_text("shut up shop").to_json()["slots"] == {"kinds": ["light", "fan"]}


def test_yaml_from_a_web_page_may_have_no_break_spaces(read):
    built = Built(read({"a.yaml": "language:\xa0en\nintents:\n\xa0\xa0Tea:\n\xa0\xa0\xa0\xa0-\xa0make tea"}))
    assert built.meanings("make tea") == {Meaning("Tea")}
