"""In a real browser: the page shows what the model obeys, and each action happens once and can be undone."""

import shutil
import time

import pytest

import slu
from slu import Meaning
from slu._apps.service.service import Heard
from slu._apps.teach.workbook import wave_of

expect = pytest.importorskip("playwright.sync_api").expect

LAMP = "[lamp]\nlight the (hall | attic){room} [at (night){time}]"
RULES = 'expansion_rules:\n  please: "(please|kindly)"\n'
USES_RULES = 'intents:\n  feed:\n    data:\n      - sentences: ["<please> feed the cat"]\n'
NEEDS_NAMES = 'intents:\n  start:\n    data:\n      - sentences: ["start the {name}"]\n'


def upload(user, name, content, label="Template file"):
    content = content if isinstance(content, bytes) else content.encode()
    user.page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def notice(user):
    return expect(user.page.get_by_role("complementary", name="Last change"))


def in_dialog(user, button, **fields):
    dialog = user.page.get_by_role("dialog")
    for label, value in fields.items():
        dialog.get_by_label(label.replace("_", " ")).first.fill(value)
    dialog.get_by_role("button", name=button, exact=True).click()


@pytest.fixture
def typed(start, visit, without_encoder):
    """A console that learns, for typed sentences alone, and somebody at its page."""
    console = start(learns=True)
    return console, visit(console.url)


def test_typed_commands_need_no_recording_and_removals_hold_at_once(typed, audit):
    console, user = typed
    page, dialog = user.page, user.page.get_by_role("dialog")
    user.add_command("open", "open the {room}")
    in_dialog(user, "Add", with_commas="hall, attic")
    expect(dialog).to_be_hidden()
    page.keyboard.type("next")
    expect(page.get_by_label("New command")).to_have_value("next")
    user.add_command("heat", "heat the {room} to {10..30:degrees}")
    user.add_command("note", "write down {words}")
    dialog.get_by_label("Its values are").select_option("any text")
    in_dialog(user, "Add")
    user.button("any text. Change it").wait_for()
    audit(page)

    user.go("Try")
    page.get_by_label("Type a sentence").fill("heat the attic to 25")
    user.button("Try it").click()
    expect(page.locator(".result .prompt")).to_have_text("heat degrees 25 room attic")
    assert console.settled()["prompts"] == []

    user.go("Commands")
    page.get_by_role("group", name="room in heat").get_by_role("button", name="attic").click()
    in_dialog(user, "Remove the value")
    notice(user).to_contain_text("Removed")
    assert console.hears("heat the attic to 25") is None and console.hears("open the attic")
    user.button("10 to 30. Change it").click()
    in_dialog(user, "Save", From="20", To="40")
    notice(user).to_contain_text("Changed the range")
    assert console.hears("heat the hall to 15") is None
    console.settled()
    assert console.hears("heat the hall to 35") == Meaning("heat", {"room": "hall", "degrees": 35})
    user.button("20 to 40. Change it").click()
    in_dialog(user, "Remove the range")
    notice(user).to_contain_text("Removed the range")
    assert console.hears("heat the hall to 35") is None


def test_free_text_and_the_transcript_come_from_the_word_model(start, visit, clip):
    console = start(learns=True)
    console.edit("add command", intent="play", sentence="play some {genre}")
    console.edit("add values", intent="play", slot="genre", free_text=True)
    user = visit(f"{console.url}/#try")
    upload(user, "said.wav", wave_of(clip("test/021")), "Upload a recording")
    expect(user.page.locator(".result .prompt")).to_have_text("play genre classical", ignore_case=True)
    expect(user.page.locator(".transcript")).to_contain_text("play some classical", ignore_case=True)


def test_an_imported_command_keeps_its_sentences_values_and_takes_apart(typed, audit):
    console, user = typed
    upload(user, "lamp.ini", LAMP)
    for form in 0, 1:
        user.button("Teach by voice: lamp").click()
        user.page.get_by_label("With these details").select_option(index=form)
        in_dialog(user, "Teach by voice")
        expect(user.page.get_by_role("dialog")).to_be_hidden()
    assert console.workbook.commands == {"lamp": {"room": ["hall", "attic"], "time": ["night"]}}
    user.button("Remove lamp").click()
    notice(user).to_contain_text("Removed")
    console.settled()
    assert console.hears("light the attic") == Meaning("lamp", {"room": "attic"})

    user.button("Values: lamp").click()
    user.button("Remove room: attic").click()
    user.button("Put back room: attic").wait_for()
    audit(user.page)
    assert console.hears("light the attic") is None and console.hears("light the hall")
    user.button("Put back room: attic").click()
    user.button("Remove room: attic").wait_for()
    assert console.hears("light the attic")
    user.page.keyboard.press("Escape")

    console.http.post(
        "/examples", json={"text": "lamp on", "meanings": ["lamp(room: hall)"]}
    ).raise_for_status()
    user.button("Remove the imported lamp").click()
    notice(user).to_contain_text("and 1 take")
    assert console.hears("light the hall") is None
    user.button("Put back: lamp").click()
    notice(user).to_contain_text("Put back")
    assert (
        len(console.settled()["takes"]) == 1 and console.hears("light the hall") and console.hears("lamp on")
    )


def test_imports_say_what_they_lack_and_work_in_any_order(typed):
    console, user = typed
    upload(user, "a.yaml", USES_RULES)
    notice(user).to_contain_text("none of it can be used yet")
    upload(user, "b.yaml", RULES)
    user.button("Teach by voice: feed").wait_for()
    upload(user, "c.yaml", NEEDS_NAMES)
    notice(user).to_contain_text("needs {name}")
    console.edit("add values", intent="start", slot="name", typed="fan")
    console.settled()
    assert console.hears("kindly feed the cat") and console.hears("start the fan")

    user.button("Remove the import b.yaml").click()
    notice(user).to_contain_text("<please>")
    assert (
        console.settled()["learning"]["status"] == "current" and console.hears("kindly feed the cat") is None
    )


def test_slips_get_plain_words(start, visit):
    console = start()
    console.add_commands({"stop": {}})
    user = visit(console.url)
    user.button("Language: automatic").click()
    in_dialog(user, "Save", Language="Elvish?")
    expect(user.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("such as German")
    in_dialog(user, "Save", Language="German")
    user.button("Language: de").wait_for()
    upload(user, "empty.yaml", b"")
    notice(user).to_contain_text("the file is empty")
    user.go("Record")
    upload(user, "empty.wav", b"", "Upload")
    notice(user).to_contain_text("That file is empty")


def test_a_model_from_elsewhere_is_corrected_checked_and_learned_afresh(
    start, visit, demo_model, clip, tmp_path
):
    console = start(shutil.copytree(demo_model, tmp_path / "demo"), learns=True)
    intents = slu.Model.load(demo_model).intents
    user = visit(f"{console.url}/#try")
    page = user.page
    upload(user, "a.wav", wave_of(clip("test/007")), "Upload a recording")
    user.button("It meant…").click()
    choices = page.get_by_role("dialog").get_by_label("Command")
    assert sorted(choices.locator("option").all_inner_texts()) == ["(no command)", *intents]
    choices.select_option("stop")
    user.button("Learn this").click()
    expect(page.get_by_text("Learned.")).to_be_visible()
    upload(user, "b.wav", wave_of(clip("test/002")), "Upload a recording")
    user.button("That\u2019s right").dblclick()
    expect(page.get_by_text("Learned.")).to_be_visible()
    assert len(console.workbook.takes()) == 2

    # The same sound under another label: the model can get only one of the two right.
    console.send(clip("test/002") * 0.9, "stop", checked=True)
    console.edit("add command", intent="never recorded")
    user.go("Health")
    user.button("Learn afresh").click()
    expect(page.get_by_role("listitem").filter(has_text="never recorded")).to_contain_text("Record it")
    user.wait_until_ready()
    takes = zip(console.workbook.examples(), console.workbook.recorded(), strict=True)
    misread = [
        each for each, label in takes if console.service.holder.model.parse(each.audio).meaning != label
    ]
    expect(page.locator("section", has_text="Takes that it gets wrong").locator("li")).to_have_count(
        len(misread)
    )
    expect(page.locator(".verdict h2")).not_to_have_text("It is doing well")
    assert misread and slu.Model.load(tmp_path / "demo").intents == intents


def test_a_double_click_is_one_action_and_ctrl_z_works_on_every_view(start, visit, clip):
    console = start()
    console.add_commands({"stop": {}})
    console.edit("choose", settings={"review": True})
    for _ in range(3):
        console.send(clip(), "stop")
        console.service.tell(Heard("wyoming", slu.Result(confidence=0.2), clip()))
    user = visit(f"{console.url}/#review")
    page = user.page
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be told that a late click is the second of two")

    def slow_double_click(name, count):
        """The second click comes after the list has moved up."""
        (button := user.button(name, exact=False).first).hover()
        for click in 1, 2:
            page.mouse.down(click_count=click)
            page.mouse.up(click_count=click)
            expect(page.get_by_role("heading", name=count)).to_be_visible()
        assert button.is_visible()

    slow_double_click("No command", "2 utterances")
    slow_double_click("Delete the utterance", "1 utterance")
    user.button("Undo").click()
    expect(page.get_by_role("heading", name="2 utterances")).to_be_visible()
    user.go("Record")
    slow_double_click("Delete the take of stop", "3 takes")
    for view, takes in ("Health", 4), ("Try", 3), ("Commands", 2), ("Review", 1), ("Record", 0):
        user.go(view)
        page.keyboard.press("Control+z")
        notice(user).to_contain_text("Undone")
        assert len(console.workbook.takes()) == takes
    assert len(console.state()["review"]) == 3

    user.button("Changes").click()
    user.button("Make all final").click()
    expect(user.button("Cancel")).to_be_focused()
    assert console.state()["changes"] and any(console.workbook.clips.iterdir())
    user.button("Make them final").click()
    notice(user).to_contain_text("gone for good")
    assert not console.state()["changes"] and not any(console.workbook.clips.iterdir())


def test_a_change_whose_answer_was_lost_is_sent_again_and_done_once(start, visit):
    console = start()
    user = visit(console.url)
    user.page.route("**/console/edit?*", lambda route: (route.fetch(), route.abort()), times=1)
    user.add_command("stop")
    notice(user).to_contain_text("Added")
    assert len(console.state()["changes"]) == 1


def test_a_pending_redo_follows_a_rename_and_a_slow_upload_arrives(start, visit, clip):
    console = start()
    console.add_commands({"stop": {}})
    console.send(clip(), "stop")
    user = visit(f"{console.url}/#record")
    page, held = user.page, []
    user.button("Redo the take of stop").click()
    console.edit("rename", intent="stop", name="halt")
    expect(page.locator("#prompt")).to_have_text("halt")

    # The page's own time limits are read, not waited for.
    page.evaluate(
        "{ const real = AbortSignal.timeout; window.limits = [];"
        "AbortSignal.timeout = (ms) => (limits.push(ms), real(ms)) }; 0"
    )
    page.route("**/console/takes?*", lambda route: held.append((route, max(page.evaluate("limits")))))
    page.route("**/console/state?*", lambda route: None)
    upload(user, "again.wav", wave_of(clip()), "Upload")
    while not held:
        page.wait_for_timeout(20)
    console.edit("rename", intent="halt", name="end")
    held[0][0].continue_()
    while console.workbook.examples()[0].audio.name == "0001.wav":
        time.sleep(0.02)
    assert held[0][1] >= 1000 * console.service.limits.transfer
    assert console.workbook.recorded() == [Meaning("end")] and list(console.workbook.commands) == ["end"]


def test_a_take_is_served_by_ranges_as_safari_needs(start, visit, clip):
    console = start()
    take = console.send(clip(), "stop").json()["id"]
    script = """async (url) => {
        const answer = await fetch(url, { headers: { range: "bytes=0-3" } });
        return [answer.status, await answer.text()];
    }"""
    assert visit(console.url).page.evaluate(script, f"console/takes/sound?take={take}") == [206, "RIFF"]


def test_the_microphone_works_once_the_server_is_back_and_space_works_on_every_view(start, visit, clip):
    console = start()
    console.add_commands({"stop": {}})
    user = visit(console.url)
    page = user.page
    unsafe = 'Object.defineProperty(window, "isSecureContext", { value: false, writable: true })'
    page.add_init_script(unsafe)  # So the page cannot fetch its recorder ahead of need.
    page.reload()
    user.go("Record")
    console.stop()
    page.evaluate("isSecureContext = true")
    user.button("Record").click()
    expect(page.get_by_text("Try again when it is back")).to_be_visible()
    console = start(port=console.port)
    user.say(clip())
    expect(page.get_by_role("heading", name="1 take")).to_be_visible()

    for view in "Commands", "Record", "Try", "Review", "Health":
        user.go(view)
        page.keyboard.press("Space")
        page.locator(".speak[aria-pressed=true]").wait_for()
        page.keyboard.press("Escape")
