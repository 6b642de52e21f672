import json
import re
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import slu
from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._apps.report.page import write_page
from slu._apps.report.vocabulary import read_vocabulary
from slu._cli.app import app
from slu._corpus.manifest import example_to_json
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.tree import (
    Alternatives,
    Grammar,
    IntentTag,
    Reference,
    Sequence,
    SlotTag,
    Tagged,
    ValueTag,
    Word,
)
from slu._model.parts import ModelParts

MARKUP = '</script><b id="x">\'&amp;{{7*7}}'


def report(folder, *arguments, status=0):
    path = folder / "report.html"
    run = CliRunner().invoke(app, ["report", *map(str, arguments), "-o", str(path), "-j", "1"])
    assert run.exit_code == status, (run.output, run.exception)
    return path


def write_gold(path, examples):
    path.write_text("".join(json.dumps(example_to_json(example)) + "\n" for example in examples))
    return path


@pytest.fixture(scope="module")
def gold(tmp_path_factory, demo_corpus):
    """Some test clips; then a command with the wrong room, one marked as no command, and a typed one."""
    examples = slu.read_examples(demo_corpus / "test.jsonl")
    heat = examples[2].meanings[0]
    wrong_room = replace(examples[2], meanings=(slu.Meaning(heat.intent, {**heat.slots, "room": "cellar"}),))
    typed = slu.Example(text="stop it now", meanings=(slu.Meaning("stop"),))
    chosen = [*examples[:3], wrong_room, replace(examples[2], meanings=()), typed]
    return write_gold(tmp_path_factory.mktemp("gold") / "gold.jsonl", chosen)


@pytest.fixture(scope="module")
def demo_report(tmp_path_factory, demo_model, gold):
    return report(tmp_path_factory.mktemp("report"), demo_model, gold)


def tiles(page):
    return page.locator("#test .tile dt + dd").all_inner_texts()


def evaluated(model, gold, threshold):
    scores = slu.evaluate(slu.Model.load(model), gold, min_confidence=threshold, jobs=1)
    rates = (scores.exact, scores.precision, scores.f1, scores.intent_accuracy, scores.slot_error_rate)
    return [f"{rate:.1%}" for rate in (*rates, scores.false_accept_rate)]


def test_the_figures_are_those_of_evaluate(visit, demo_report, demo_model, gold):
    page = visit(demo_report)
    assert "minimum confidence of 0.50" in page.locator("#test > p").inner_text()
    assert tiles(page) == evaluated(demo_model, gold, 0.5)


def test_the_slider_shows_what_a_minimum_confidence_would_give(visit, demo_report, demo_model, gold):
    page = visit(demo_report)
    page.locator("#threshold").press("Home")
    expected = evaluated(demo_model, gold, 0)
    shown = page.locator(".legend [data-figure]").all_inner_texts()
    assert (shown[0], shown[-1], tiles(page)) == ("0.00", expected[-1], expected)
    page.goto("about:blank")
    page.go_back()
    thumb = float(page.locator("#threshold").input_value())
    page.locator(".legend li", has_text=f"{thumb:.2f}").wait_for(timeout=20_000)


def test_an_error_has_its_spectrogram_spans_sound_and_confusion(visit, demo_report):
    page = visit(demo_report)
    error = page.locator("#errors .utterance", has_text="cellar")
    assert error.locator("img").evaluate("image => image.naturalWidth") > 100
    assert error.locator(".meaning .differs").all_text_contents() == ["room cellar", "room garage"]
    assert page.locator("#errors .badge", has_text="false accept").count() == 1
    assert page.locator(".words tr", has_text="cellar").inner_text().split() == [
        "room",
        "cellar",
        "garage",
        "1",
    ]
    mark = error.locator(".mark", has_text="garage")
    page.locator("audio").evaluate("audio => audio.onplaying = () => (audio.began ??= audio.currentTime)")
    mark.press("Enter")
    mark.and_(page.locator("[aria-pressed=false]")).wait_for()
    began, ended = page.locator("audio").evaluate("audio => [audio.began, audio.currentTime]")
    assert float(mark.get_attribute("data-start")) - 0.01 <= began
    assert ended >= float(mark.get_attribute("data-end"))


def test_on_a_phone_the_span_that_differs_is_marked_and_no_label_is_cut(visit, demo_report):
    page = visit(demo_report)
    page.set_viewport_size({"width": 320, "height": 700})
    error = page.locator("#errors .utterance", has_text="cellar")
    assert error.locator(".mark.differs").all_inner_texts() == ["garage"]
    assert error.locator(".mark bdi").evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")


def test_a_morpheme_can_be_found_and_heard_by_keyboard(visit, demo_report):
    page = visit(demo_report)
    page.get_by_label("Find").fill("kitchen")
    entry = page.locator(".entry:visible").first
    assert entry.locator("h4").inner_text() == "kitchen"
    assert re.fullmatch(r"[A-Z ·]+", entry.locator(".phones li").first.inner_text())
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    entry.locator(".play:first-child[aria-pressed=false]").wait_for()
    assert 0.2 < page.locator("audio").evaluate("audio => audio.played.end(0)") < 1.5


def test_a_slot_in_a_diagram_leads_to_its_weighted_values(visit, demo_report):
    page = visit(demo_report)
    page.locator(".diagram .slot a", has_text="room").first.press("Enter")
    values = page.locator(".rule:target")
    values.wait_for()
    assert "kitchen" in values.text_content()
    assert "%" in values.text_content()


@pytest.mark.parametrize("width", [320, 1280])
def test_the_page_fits_the_screen(visit, demo_report, width):
    page = visit(demo_report)
    page.set_viewport_size({"width": width, "height": 700})
    assert page.locator("html").evaluate("page => page.scrollWidth") <= width


def test_no_audio_leaves_out_every_trace_of_a_voice(tmp_path, demo_model, gold):
    html = report(tmp_path, demo_model, gold, "--no-audio").read_text()
    assert ";base64," not in html
    assert "cellar" in html


def test_training_audio_that_has_gone(tmp_path, demo_model):
    parts = slu.Model.load(demo_model)._parts
    moved = [replace(r, example=replace(r.example, audio=tmp_path / "gone.wav")) for r in parts.alignments]
    slu.Model(replace(parts, alignments=moved)).save(tmp_path / "model")
    assert "no longer where they were" in report(tmp_path, tmp_path / "model").read_text()


def test_an_edited_summary_gives_a_report_or_a_message(demo_model):
    parts = replace(slu.Model.load(demo_model)._parts, alignments=())

    def page(summary):
        return write_page(slu.Model(replace(parts, summary=summary)), "m", None, audio=False)

    assert "75%" in page({"held_out": {"exact": 0.75, "examples": 4}})
    for summary in ({"held_out": {"exact": 1}}, {"held_out": 3}, {"scarce_values": [1]}, {"sound_alike": 1}):
        with pytest.raises(slu.SluError, match=r'model\.json: the "summary" is damaged'):
            page(summary)


def test_a_file_that_is_no_page_is_not_replaced(demo_model, gold):
    before = gold.read_bytes()
    assert CliRunner().invoke(app, ["report", str(demo_model), "-o", str(gold)]).exit_code == 2
    assert gold.read_bytes() == before


def test_labels_and_file_names_stay_text(visit, tmp_path, demo_corpus):
    clip = shutil.copy(demo_corpus / "test/002.ogg", tmp_path / '<b id="x">.ogg')
    value = Tagged(Tagged(Word("garage"), (ValueTag(MARKUP),)), (SlotTag(MARKUP),))
    grammar = Grammar({"root": Tagged(Sequence((Word("heat"), value)), (IntentTag(MARKUP),))}, "root")
    meaning = slu.Meaning(MARKUP, {MARKUP: MARKUP})
    spoken = slu.Example(audio=clip, meanings=(meaning,))
    typed = slu.Example(text=MARKUP, meanings=(meaning,))
    records = [
        AlignmentRecord(spoken, meaning, (AlignedSpan("garage", 0.5, 1.0, MARKUP, MARKUP),), 0.5),
        AlignmentRecord(typed, None, (), 0.1),
    ]
    lexicon = {"heat": (("HH", "IY", "T"),), "garage": (("G", "ER", "AA", "ZH"),)}
    slu.Model(ModelParts(grammar, lexicon, alignments=records)).save(tmp_path / "<b id=x>")
    missing = replace(spoken, audio=tmp_path / '<b id="x">.wav')
    gold = write_gold(tmp_path / "gold.jsonl", [spoken, typed, missing, slu.Example(text="heat garage")])

    page = visit(report(tmp_path, tmp_path / "<b id=x>", gold, status=1))
    assert page.locator("#x").count() == 0
    for section in ("#constructions", "#morphemes", "#worst", "#confusions", "#errors"):
        assert MARKUP in page.locator(section).text_content()
    assert '<b id="x">.ogg' in page.locator("#worst").text_content()


@pytest.fixture(scope="module")
def wordy_report(tmp_path_factory):
    """Twelve intents with long names, and values in several scripts."""
    folder = tmp_path_factory.mktemp("wordy")
    values = {
        "twelve": 12,
        "lounge": "living room",
        "hello": "שלום!",
        "台所の電気をつけて": "リビングルームの照明",
    }
    place = Alternatives(
        tuple(Tagged(Word(word), (ValueTag(value),)) for word, value in values.items()), (1,) * 4
    )
    intents = [f"{number:02}" + "n" * (198 if number else 23) for number in range(12)]
    commands = [
        Tagged(Sequence((Word(word), Tagged(Reference("place"), (SlotTag("place"),)))), (IntentTag(intent),))
        for word, intent in zip("abcdefghijkl", intents, strict=True)
    ]
    grammar = Grammar({"root": Alternatives(tuple(commands), (1,) * 12), "place": place}, "root")
    lexicon = dict.fromkeys([*"abcdefghijkl", *values], (("AH",),))
    slu.Model(ModelParts(grammar, lexicon)).save(folder / "model")
    gold = [slu.Example(text="a twelve", meanings=(slu.Meaning(it, {"place": "12"}),)) for it in intents]
    return report(folder, folder / "model", write_gold(folder / "gold.jsonl", gold))


@pytest.mark.parametrize("width", [320, 1280])
def test_counts_stay_in_view_beside_long_names(visit, wordy_report, width):
    page = visit(wordy_report)
    page.set_viewport_size({"width": width, "height": 700})
    tables = page.locator("#confusions .scroll")
    assert tables.evaluate_all("all => all.map(it => it.scrollWidth <= it.clientWidth)") == [True, True]
    assert page.locator(".words tr", has_text="place").inner_text().split() == ["place", '"12"', "12", "1"]


def test_find_looks_at_names_alone_however_they_are_joined(visit, wordy_report):
    page = visit(wordy_report)
    for wanted, found in (("12", ["12"]), ("Living_room", ["living room"]), ("times", [])):
        page.get_by_label("Find").fill(wanted)
        assert page.locator(".entry:visible h4").all_inner_texts() == found


def test_other_scripts_keep_their_order_and_their_room_in_a_diagram(visit, wordy_report):
    page = visit(wordy_report)
    page.locator("details").evaluate_all("all => all.forEach(it => (it.open = true))")
    mark_is_leftmost = """text => {
        const left = (character) => text.getExtentOfChar(text.textContent.indexOf(character)).x;
        return left("!") < left("ש");
    }"""
    assert page.locator(".diagram text", has_text="שלום").evaluate(mark_is_leftmost)
    box = page.locator(".diagram .terminal", has_text="台所").locator("rect")
    assert float(box.get_attribute("width")) > 13.5 * len("台所の電気をつけて")


def test_the_vocabulary_follows_a_grammar_edited_by_hand():
    grammar = read_jsgf(
        """#JSGF V1.0; grammar edited;
        public <root> = (move <place> {slot-from} <place> {slot-to} <more>) {intent-move};
        <more> = quickly {value-fast} {slot-speed} | please <more>;
        <place> = (hall | front room) {value-hall} | attic {value-attic};""",
        "edited",
    )
    meaning = slu.Meaning("move", {"from": "hall", "to": "cellar"})
    spans = (
        AlignedSpan("move", 0, 1),
        AlignedSpan("front room", 1, 3, "from", "hall"),
        AlignedSpan("cellar", 3, 4, "to", "cellar"),
    )
    record = AlignmentRecord(slu.Example(text="move front room cellar"), meaning, spans, 1.0)
    vocabulary = read_vocabulary(ModelParts(grammar, {}, alignments=[record]))
    assert [(e.value, e.forms, list(e.slots), len(e.tokens)) for e in vocabulary.morphemes] == [
        ("hall", ["front room", "hall"], ["from", "to"], 1),
        ("attic", ["attic"], ["from", "to"], 0),
    ]
    assert {e.forms[0]: len(e.tokens) for e in vocabulary.carriers} == {"move": 1, "quickly": 0, "please": 0}
