"""The page in real Chromium, in all that needs no learning."""

import json

import numpy as np
import pytest

import slu
from slu._apps.console.certificate import own_certificate
from slu._apps.service.access import Access
from slu._apps.service.sockets import Tls
from slu._apps.teach.workbook import wave_of
from slu._audio.audio import load_audio

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)>"
TOKEN = "a-token-for-this-test"


def test_commands_by_keyboard_alone_in_two_tabs(start, visit, audit):
    console = start()
    user = visit(console.url)
    page, other = user.page, visit(console.url, beside=True)
    page.bring_to_front()

    def reach(name):
        target = page.get_by_role("button", name=name).or_(page.get_by_role("textbox", name=name)).first
        for _ in range(40):
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    other.page.get_by_label("New command").fill("half typed")
    reach("New command").type(f"{MARKUP}\n")
    reach("Add a detail").press("Enter")
    page.keyboard.type("level")
    reach("Values, with commas").type("1.0, 1\u060c מטבח")
    audit(page)
    page.keyboard.press("Enter")
    expect(user.button("Add a detail", exact=False)).to_be_focused()
    assert json.dumps(console.workbook.commands) == json.dumps({MARKUP: {"level": [1.0, 1, "מטבח"]}})

    reach("1.0: 0 of 3").press("Enter")
    page.keyboard.type("1\n")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("already has the value")
    page.keyboard.press("Escape")
    reach("Remove <img").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Removed")
    assert page.evaluate("document.activeElement !== document.body")
    page.keyboard.press("Control+z")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    expect(other.page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(other.page.get_by_label("New command")).to_have_value("half typed")
    assert page.locator("main img").count() == 0


def test_takes_survive_a_dead_server_and_a_reload_on_a_phone(start, visit, audit, clip):
    console = start()
    console.add_commands({"أطفئ": {"غرفة": ["المطبخ"]}, "stop": {}})
    user = visit(f"{console.url}/#record", color_scheme="dark", **PHONE)
    page = user.page
    command, detail = (page.locator(f"#prompt .{part}").bounding_box() for part in ("intent", "slot"))
    assert command["x"] > detail["x"]

    user.say(clip("test/009"))
    (first,) = console.workbook.examples()
    assert first.meanings == (slu.Meaning("أطفئ", {"غرفة": "المطبخ"}),)
    assert 0 < len(load_audio(first.audio)) < len(clip("test/009")) + 16_000
    audit(page)

    console.stop()
    assert user.prompt() == "stop"
    user.say(clip())
    expect(page.get_by_text("1 take will be sent")).to_be_visible()
    assert user.prompt() == "أطفئ"
    page.goto("about:blank")

    stranger = start(console.folder.with_name("other"), port=console.port)
    page.goto(console.url)
    user.add_command("unrelated")
    stranger.stop()
    assert stranger.workbook.takes() == []

    console = start(port=console.port)
    user.go("Record")
    expect(page.get_by_role("heading", name="2 takes")).to_be_visible()
    assert [meaning.intent for meaning in console.workbook.recorded()] == ["أطفئ", "stop"]


def test_hands_free_then_play_redo_delete_and_undo(start, visit, clip):
    console = start()
    console.add_commands({"stop": {}, "off": {}})
    console.edit("choose", settings={"takes": 1})
    user = visit(f"{console.url}/#record")
    page = user.page
    page.get_by_role("switch", name="Hands-free").check()
    user.say(*[clip()] * 8)  # On a busy machine, one may be said while the last is being saved.
    expect(page.get_by_role("heading", name="All recorded")).to_be_visible()
    stop, off = console.workbook.examples()
    assert (stop.meanings, off.meanings) == ((slu.Meaning("stop"),), (slu.Meaning("off"),))

    user.button("Play the take of off").click()
    user.button("Stop the take of off").wait_for()
    user.button("Redo the take of stop").click()
    too_loud = {"name": "loud.wav", "mimeType": "audio/wav", "buffer": wave_of(np.clip(clip() * 12, -1, 1))}
    page.get_by_label("Upload").set_input_files(too_loud)
    expect(page.get_by_role("status")).to_contain_text("clipped")
    assert [example.audio.name for example in console.workbook.examples()] == ["0002.wav", "0003.wav"]

    user.button("Delete the take of off").click()
    expect(page.locator("#prompt")).to_have_text("off")
    user.button("Changes").click()
    user.button("Undo: Recorded a take again").click()
    user.button("Undo: Deleted a take", exact=False).click()
    user.button("Redo: Deleted a take", exact=False).wait_for()
    assert {example.audio for example in console.workbook.examples()} == {stop.audio, off.audio}


def test_imports_ranges_and_a_meaning_of_ones_own_choice(start, visit, audit, clip):
    console = start()
    user = visit(console.url)
    page, dialog = user.page, user.page.get_by_role("dialog")
    sentences = b"[heat]\nheat the (hall | attic){room} [at (night){time}]"
    page.get_by_label("Template file").set_input_files(
        {"name": "a.ini", "mimeType": "text/plain", "buffer": sentences}
    )
    user.button("Teach by voice: heat").click()
    dialog.get_by_label("With these details").select_option(
        "\u2068room\u2069: \u2068hall\u2069, \u2068attic\u2069"
    )
    dialog.get_by_role("button", name="Teach by voice").click()
    user.button("Add a detail to heat").click()
    dialog.get_by_label("What varies").fill("degrees")
    dialog.get_by_label("Its values are").select_option("a range of numbers")
    dialog.get_by_label("In steps of").fill("0.5")
    dialog.get_by_role("button", name="Add").click()
    user.button("0 to 100, by 0.5", exact=False).wait_for()
    audit(page)

    user.go("Record")
    page.get_by_text("Recording options").click()
    page.get_by_label("Who is speaking").fill("Zoë")
    user.button("Another meaning").click()
    dialog.get_by_label("room").select_option("attic")
    dialog.get_by_label("degrees").select_option("a number, 0 to 100, by 0.5")
    dialog.get_by_label("Which number").fill("21.5")
    user.button("Record this").click()
    page.get_by_label("Upload").set_input_files(
        {"name": "a.wav", "mimeType": "audio/wav", "buffer": wave_of(clip())}
    )
    page.get_by_role("heading", name="1 take").wait_for()
    assert console.workbook.recorded("Zoë") == [slu.Meaning("heat", {"room": "attic", "degrees": 21.5})]


def test_a_microphone_that_cannot_be_used_is_explained(start, visit, tmp_path):
    access = Access(TOKEN, ("home.test",))
    plain = start(access=access)
    plain.add_commands({"stop": {}})
    user = visit(f"http://home.test:{plain.port}/login#{TOKEN}", permissions=[])
    user.go("Record")
    expect(user.page.get_by_role("alert").filter(has_text="not secure")).to_contain_text("--https")

    secure = start(access=access, tls=Tls(own_certificate(tmp_path / "tls", access.names).path))
    user = visit(f"https://home.test:{secure.port}/login#{TOKEN}", permissions=[], ignore_https_errors=True)
    user.go("Record")
    user.button("Record").click()
    expect(user.page.get_by_text("The microphone was refused")).to_be_visible()

    user.page.context.grant_permissions(["microphone"])
    user.microphone.will_hear([])
    user.button("Record").click()
    expect(user.page.get_by_text("gives only silence")).to_be_visible()
    assert secure.workbook.takes() == []
