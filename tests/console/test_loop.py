"""The whole loop, with learning."""

import pytest
import soxr

import slu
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
    user.microphone.will_hear([said("blinds", 3)])
    page.keyboard.press("Space")
    expect(page.locator(".interim")).to_contain_text("blinds")
    result = page.get_by_role("region", name="Result")
    expect(result.locator(".prompt")).to_have_text("blinds")
    audit(page)

    page.get_by_label("Upload a recording").set_input_files(file_of(said("test/021", 1)))
    expect(result).to_contain_text("Not understood")
    user.button("It meant…").click()
    page.get_by_role("dialog").get_by_label("Command").select_option("quiet")
    user.button("Learn this").click()
    expect(result).to_contain_text("Now understood as")
    expect(result.locator(":focus")).to_have_count(1)
    expect(result.locator(".prompt")).to_have_text("quiet")

    console.send(said("light", 3), "blinds")
    user.go("Health")
    doubt = page.get_by_role("listitem").filter(has_text="Labelled blinds")
    expect(doubt).to_contain_text("Read as light")
    assert any(prompt["rival"] for prompt in console.settled()["prompts"])
    audit(page)
    doubt.get_by_role("button", name="It meant that").click()
    expect(doubt).to_be_hidden()
    state = console.settled()
    assert state["learning"] == {"status": "current", "problem": None}
    assert console.hears(said("light", 3)) == slu.Meaning("light")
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


def test_a_correction_holds_when_all_is_learned_afresh(start, said):
    console = start()
    for intent in "quiet", "light":
        for take in range(2):
            console.send(said(intent, take), intent)
    alike = said("test/008", 1)  # Another sentence about the light.
    console.send(alike, "quiet", checked=True)
    console.service.tutor.catch_up()
    heard = console.http.post("/console/try", content=wave_of(alike)).json()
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


def test_a_range_gives_numbers_that_were_never_taught(start, without_encoder):
    console = start(learns=True)
    console.add_commands({"heat": {}})
    console.edit("add values", intent="heat", slot="degrees", range={"from": 10, "to": 30})
    for words, number in ("twelve", 12), ("nineteen", 19):
        example = {"text": f"heat to {words} degrees", "meanings": [f"heat(degrees: {number})"]}
        console.http.post("/examples", json=example).raise_for_status()
    console.settled()
    assert console.hears("heat to twenty seven degrees") == slu.Meaning("heat", {"degrees": 27})
