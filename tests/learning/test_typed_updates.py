"""`slu learn`, `update` and `forget` on typed examples and templates, as a user runs them."""

import csv
import json
import pickle
import random
import shutil
from pathlib import Path

import pytest
from graph_walks import Walker
from typer.testing import CliRunner
from written_models import HOME, grammar_of

import slu
from slu import Example, Meaning, Model, SluError
from slu._apps.batch.tasks import Task
from slu._cli.app import app
from slu._cli.result_table import ResultTable
from slu._grammar.compiler import compile_grammar
from slu._grammar.corrections import corrected_graph, with_corrections

ROOMS = "hall", "kitchen", "garage"
FAN = """
language: en
intents: {fan: {data: [{sentences: ["(start|run) the fan in the {room}"]}]}}
lists: {room: {values: [attic]}}
"""


def taught(text, intent=None, **slots):
    return Example(text=text, meanings=(Meaning(intent, slots),) if intent else ())


LOCK = taught("lock up", "lock")
EXAMPLES = [
    *(
        taught(f"turn {to} the {room} light", "light", room=room, to=to)
        for room in ROOMS
        for to in ("on", "off")
    ),
    *(taught(f"open the {room} door", "open", room=room) for room in ROOMS),
    *(taught(f"heat to {degrees}", "heat", degrees=degrees) for degrees in (18, 20, 22)),
    *(taught(f"call {who}", "call", who=who) for who in ("Sean", "Shawn", "Zoë")),
    taught("stop", "stop"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    templates = tmp_path_factory.mktemp("templates") / "fan.yaml"
    templates.write_text(FAN)
    return slu.learn(EXAMPLES, templates=[templates], encoder="none")


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def lock_file(tmp_path):
    (tmp_path / "lock.jsonl").write_text('{"text": "lock up", "meanings": ["lock"]}')
    return tmp_path / "lock.jsonl"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def misread(model, examples):
    return [e.text for e in examples if model.parse_text(e.text).meaning != next(iter(e.meanings), None)]


@pytest.mark.parametrize(
    "correction",
    [
        taught("turn on the hall light", "light", room="kitchen", to="on"),
        taught("turn on the hall light", "light", room="landing", to="on"),
        taught("open the garage door", "light", room="garage", to="on"),
        taught("Please open the garage door!", "unlock"),
        taught("heat to 21", "heat", degrees=21.5),
        taught("heat to 20", "cool", degrees=20),
        taught("run the fan in the attic", "fan", room="hall"),
        taught("stop", "pause"),
        taught("stop now", "halt"),
        taught("turn on the hall light"),
    ],
    ids=lambda example: example.text,
)
def test_a_correction_holds_for_its_sentence_alone_and_outlasts_other_updates(model, correction, tmp_path):
    model.update([correction]).save(tmp_path / "model")
    later = Model.load(tmp_path / "model").update([LOCK, taught("open the shed door", "open", room="shed")])
    others = [*EXAMPLES, taught("start the fan in the attic", "fan", room="attic")]
    assert not misread(later, [correction, *(each for each in others if each.text != correction.text)])


def test_the_latest_correction_holds_and_the_first_meaning_needs_none(model, caplog):
    first = EXAMPLES[0]
    for lesson in taught(first.text, "wake"), taught(first.text), taught(first.text, "sleep"), first:
        model = model.update([lesson])
        assert not misread(model, [lesson])
    assert "meant wake(), and now means sleep()" in caplog.text
    assert "CORRECTIONS" not in model._parts.grammar.rules
    assert model.parse_text(first.text).spans


def test_a_corrected_sentence_needs_every_word(model):
    corrected = model.update([taught("turn on the hall light", "light", room="landing", to="on")])
    assert corrected.parse_text("please turn on hall light").slots["room"] == "landing"
    assert not misread(corrected, [taught("turn on the light"), taught("turn the hall light")])


def test_a_correction_can_be_forgotten(model):
    left = model.update([taught("stop", "pause")]).forget(intent="pause")
    assert left.parse_text("stop").intent == "stop"


def test_a_correction_is_heard_too(demo_corpus):
    said = "make it 19 degrees in the garage"
    model = slu.learn(taught(said.replace("19", str(n)), "heat", degrees=n) for n in (12, 19))
    assert model.parse(demo_corpus / "test/002.ogg").intent == "heat"
    assert model.update([taught(said, "thaw")]).parse(demo_corpus / "test/002.ogg").meaning == Meaning("thaw")


@pytest.mark.parametrize("encoder", ["none", None])
def test_a_refusal_is_heard_even_if_written_by_hand(encoder, demo_corpus, tmp_path):
    examples = [taught(f"make it {n} degrees in the garage", "heat", degrees=n) for n in (12, 19)]
    model = slu.learn([*examples, taught("make tea")], encoder=encoder)
    assert model.parse(demo_corpus / "test/002.ogg").understood
    model.save(tmp_path / "model")
    (tmp_path / "model" / "refusals.txt").write_bytes(b"Make it 19 degrees in the garage!\r\nmake soup\r\n")
    edited = Model.load(tmp_path / "model")
    assert not edited.parse(demo_corpus / "test/002.ogg").understood
    assert encoder or "soup" in edited._decoders.vocabulary.lexicon


def test_a_new_command_spoils_no_sentence_that_was_taught(model):
    new = [taught(f"open the {room} door", "unlock", room=room) for room in ("shed", "barn", "shed")]
    assert not misread(model.update(new), [*EXAMPLES, *new])


def test_corrections_change_no_other_sentence():
    grammar = grammar_of(HOME)
    before = Walker(compile_grammar(grammar)).language(6)
    for seed in range(5):
        chosen = random.Random(seed).sample(sorted({text for text, _ in before}), 4)
        new = {text: Meaning("new", {"n": n}) for n, text in enumerate(chosen)}
        corrected = with_corrections(grammar, {tuple(text.split()): new[text] for text in new})
        after = Walker(corrected_graph(corrected)).language(6)
        assert after == {(text, new.get(text, meaning)) for text, meaning in before}


def test_an_update_repeats_nothing_that_the_grammar_has(model):
    once = model.update([LOCK])
    twice = once.update([LOCK, taught("heat to 19", "heat", degrees=19)])
    assert [name for name in twice._parts.grammar.rules if "number" in name] == ["degrees_number"]
    assert twice.update([taught("heat to 30", "heat", degrees=30)]).parse_text("heat to 27").understood


def test_an_update_elsewhere_keeps_edits_and_replaces_others_only_by_force(folder, lock_file, tmp_path):
    grammar = folder / "grammar.jsgf"
    grammar.write_text(edited := grammar.read_text("utf-8").replace("value-garage", "value-shed"), "utf-8")
    update = ["update", folder, lock_file, "-o", tmp_path / "new"]
    assert run(*update).exit_code == 0
    assert grammar.read_text("utf-8") == edited
    with (tmp_path / "new" / "grammar.jsgf").open("a") as file:
        file.write("// mine\n")
    assert "--force" in run(*update).output
    assert run(*update, "--force").exit_code == 0
    new = pickle.loads(pickle.dumps(Model.load(tmp_path / "new")))
    assert not misread(new, [LOCK, taught("open the garage door", "open", room="shed")])


def test_a_typed_model_in_format_1_grows(lock_file, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "model" / "format-1", tmp_path / "old")
    assert run("update", folder, lock_file).exit_code == 0
    assert not misread(
        Model.load(folder), [LOCK, taught("set to forty attic", "set", level=40, room="attic")]
    )


@pytest.mark.parametrize(("value", "cause"), [("degrees=NaN", "degrees"), ("degrees=21", "grammar.jsgf")])
def test_a_value_that_cannot_be_forgotten_is_explained(folder, value, cause):
    result = run("forget", folder, "--value", value)
    assert (result.exit_code, cause in result.output) == (2, True)


@pytest.mark.parametrize(
    ("code", "advice"), [("xx", "such as de"), ("German", "write de"), ("de/", "such as")]
)
def test_an_unknown_language_is_refused(code, advice):
    with pytest.raises(SluError, match=f"unknown language '{code}'.*{advice}"):
        slu.learn([LOCK], language=code, encoder="none")


@pytest.mark.parametrize("code", ["de", "DE_ch", "sr-Latn", "und"])
def test_a_language_may_have_a_region_or_no_code(code):
    assert not misread(slu.learn([LOCK], language=code, encoder="none"), [LOCK])


def test_values_that_sound_alike_are_named(model):
    assert model.summary["sound_alike"] == [["Sean", "Shawn"]]


def test_tables_show_partial_commands_and_alternatives(model, folder, tmp_path, capsys):
    text = "turn on the jacuzzi light"
    run(
        "parse",
        folder,
        "--text",
        text,
        "--text",
        "call Zoë up",
        "--alternatives",
        1,
        "-o",
        tmp_path / "out.csv",
    )
    unclear, doubtful = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert json.loads(unclear["partial"])["unclear"] == ["room"]
    assert '"who": "Zoë"' in doubtful["alternatives"]
    table = ResultTable([Task(text=text)], parsed=True)
    for each in text, "call Zoë up":
        table.print({"input": each} | model.parse_text(each, alternatives=1).to_json())
    shown = capsys.readouterr().out
    assert "not understood: light(to: on), room unclear" in shown
    assert "or call(who: Zoë)" in shown
