"""The whole loop, with learning."""

import pytest
import soxr

import slu
from slu._apps.teach.lessons import Lesson
from slu._apps.teach.workbook import wave_of

expect = pytest.importorskip("playwright.sync_api").expect

CLIPS = {"quiet": "test/017", "blinds": "test/001", "light": "test/009"}
SENTENCES = "[light]\nturn (on | off){state} the kitchen light\n[quiet]\nbe quiet please"


@pytest.fixture(scope="module")
def said(clip):
    """One synthetic sentence, faster or slower at each take."""
    return lambda name, take: soxr.resample(clip(CLIPS.get(name, name)), 16_000, 15_400 + 400 * take)


def file_of(samples):
    return {"name": "said.wav", "mimeType": "audio/wav", "buffer": wave_of(samples)}


def test_from_an_empty_folder_to_an_answer_and_corrections(start, visit, audit, said):
    console = start(learns=True)
    user = visit(console.url)
    page = user.page
    for intent in CLIPS:
        user.add_command(intent)
    user.go("Record")
    for take in range(9):
        expect(page.get_by_text(f"{9 - take} to go")).to_be_visible()
        if take == 0:
            user.say(said(user.prompt(), 0))
        else:
            page.get_by_label("Upload").set_input_files(file_of(said(user.prompt(), take // 3)))
    expect(page.get_by_role("heading", name="9 takes")).to_be_visible()
    user.go("Try")
    user.wait_until_ready()
    user.say(said("blinds", 3), button="Speak")
    result = page.get_by_role("region", name="Result")
    expect(result.locator(".prompt")).to_have_text("blinds")
    audit(page)

    page.get_by_label("Upload a recording").set_input_files(file_of(said("test/021", 1)))
    expect(result).to_contain_text("Not understood")
    user.button("It meant…").click()
    page.get_by_role("dialog").get_by_label("Command").select_option("quiet")
    user.button("Learn this").click()
    expect(result).to_contain_text("Now understood as")
    expect(result.locator(".prompt")).to_have_text("quiet")

    console.send(said("light", 3), "blinds")
    user.go("Health")
    doubt = page.get_by_role("listitem").filter(has_text="Labelled blinds")
    expect(doubt).to_contain_text("Sounded like light")
    assert any(prompt["rival"] for prompt in console.settled()["prompts"])
    audit(page)
    doubt.get_by_role("button", name="It meant that").click()
    expect(doubt).to_be_hidden()
    state = console.settled()
    assert state["learning"] == {"status": "current", "problem": None}
    assert state["takes"][-1]["heard"]["intent"] == "light"
    user.button("Show the report").click()
    expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_contain_text("home")

    console.edit("choose", settings={"review": True})
    console.http.post("/parse", content=wave_of(said("test/007", 1)))
    user.go("Review")
    user.button("No command").wait_for()
    audit(page)
    user.button("No command").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert console.workbook.takes()[-1].meanings == ()


def test_the_console_goes_on_from_a_model_of_slu_teach_and_keeps_its_edits(start, said):
    idle = start()
    for intent in "quiet", "light":
        for take in range(2):
            idle.send(said(intent, take), intent)
    Lesson.of(idle.workbook, idle.workbook.examples()).learn(jobs=1).save(idle.workbook.model)
    idle.stop()
    console = start(idle.folder.rename(idle.folder.with_name("moved")), learns=True)
    assert console.state()["learning"]["status"] == "current"

    grammar = console.workbook.model / "grammar.jsgf"
    grammar.write_text(grammar.read_text().replace("intent-quiet", "intent-hush"))
    answer = console.http.post("/examples", params={"meaning": "blinds"}, content=wave_of(said("blinds", 0)))
    assert answer.json()["after"]["intent"] == "blinds" and len(console.workbook.takes()) == 5
    console.edit("remove command", intent="light")
    assert console.settled()["learning"]["status"] == "edited"
    assert slu.Model.load(console.workbook.model).intents == ("blinds", "hush", "light")
    console.http.post("/console/learn", params={"afresh": True})
    assert console.settled()["learning"]["status"] == "current"
    assert slu.Model.load(console.workbook.model).intents == ("blinds", "quiet")


def test_a_correction_holds_when_all_is_learned_afresh(start, said):
    console = start()
    for intent in "quiet", "light":
        for take in range(2):
            console.send(said(intent, take), intent)
    console.send(said("light", 3), "quiet", checked=True)
    console.service.tutor.catch_up()
    heard = console.http.post("/console/try", content=wave_of(said("light", 3))).json()
    assert heard["meaning"]["intent"] == "quiet"
    assert console.state()["learning"]["status"] == "current"


def test_imports_are_learned_and_the_model_goes_with_the_last_of_them(start, clip):
    console = start(learns=True)
    console.http.post("/console/imports/file", params={"name": "home.ini"}, content=SENTENCES)
    console.edit("remove command", intent="quiet")
    console.settled()
    assert console.service.holder.model.intents == ("light",)
    heard = console.http.post("/console/try", content=wave_of(clip("test/009"))).json()
    assert heard["meaning"] == {"intent": "light", "slots": [["state", '"off"']]}
    console.edit("remove import", name="home.ini")
    assert console.settled()["model"] is None and not console.workbook.model.exists()


def test_a_range_gives_numbers_that_were_never_taught(start):
    console = start(learns=True)
    console.workbook.add_commands({"heat": {}})
    console.edit("add values", intent="heat", slot="degrees", range={"from": 10, "to": 30})
    for words, number in [("twelve", 12), ("nineteen", 19)] * 2:
        meaning = slu.Meaning("heat", {"degrees": number})
        console.workbook.add_take(slu.Example(text=f"heat to {words} degrees", meanings=(meaning,)), None)
    console.http.post("/console/learn")
    console.settled()
    answer = console.http.post("/parse", json={"text": "heat to twenty seven degrees"})
    assert answer.json()["slots"] == {"degrees": 27}
