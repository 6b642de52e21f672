import json
import os
import time

from slu import Result, Span
from slu._apps.actions import dispatcher as dispatching

AWKWARD = "a b; $(touch owned) {room} ${HOME} 'é\"/?&#"


def said(intent, confidence=0.9, **slots):
    return Result(understood=True, intent=intent, slots=slots, confidence=confidence, text="some words")


def script(folder, name, text):
    (folder / name).write_text(f"#!/bin/sh\n{text}\n")
    (folder / name).chmod(0o755)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_program_gets_values_as_arguments_and_the_result_as_input(dispatcher, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("SLU_TOKEN", "not for programs")
    script(tmp_path, "note", 'printf "%s\\n" "$@" "$SLU_TOKEN" > arguments; cat > input; echo done')
    result = said("on", room=AWKWARD, level=40)
    with dispatcher(
        "actions:\n  on:\n    run: ./note {intent} {room} level={level} {speed|slow} {{x}}"
    ) as acting:
        acting.act(result)
    assert (tmp_path / "arguments").read_text().splitlines() == ["on", AWKWARD, "level=40", "slow", "{x}", ""]
    assert json.loads((tmp_path / "input").read_text()) == result.to_json()
    assert capfd.readouterr() == ("", "done\n")


def test_only_what_is_sure_and_complete_is_acted_on(dispatcher, caplog):
    told = []
    text = """actions:
      unlock: {run: [echo, {door}], min_confidence: 0.9}
      wake: []
      "*": {run: echo other}
    """
    with dispatcher(text, rehearse=told.append) as acting:
        for result in (
            said("unlock", 0.89, door="front"),
            said("unlock"),
            said("wake"),
            Result(confidence=1.0),
            said("unlock", door="back"),
            said("sing"),
        ):
            acting.act(result)
    assert [line.split()[-1] for line in told] == ["back", "other"]
    assert "under 0.9" in caplog.messages[0] and "no door was said" in caplog.messages[1]


def test_a_stuck_program_holds_up_nothing_else(dispatcher, tmp_path, site, caplog, monkeypatch):
    monkeypatch.setattr(dispatching, "MOST_UNFINISHED", 1)
    os.mkfifo(tmp_path / "gate")
    with dispatcher(f"actions: {{stuck: {{run: cat gate}}, ring: {{webhook: '{site.url}'}}}}") as acting:
        for intent in ("stuck", "stuck", "ring"):
            acting.act(said(intent))
        wait_until(lambda: site.requests)
        (tmp_path / "gate").write_text("")
    assert ["have not finished" in message for message in caplog.messages] == [True]


def test_failures_are_reported_and_never_tried_again(dispatcher, site, caplog):
    paths = ["/500", "/307", "/drop"]
    hooks = "".join(f"  - webhook: {site.url}{path}\n" for path in paths)
    with dispatcher(
        f"actions:\n  on:\n{hooks}  - run: false\n  - {{run: sleep 100, timeout: 0.05}}"
    ) as acting:
        acting.act(said("on"))
    assert sorted(path for _, path, _, _ in site.requests) == sorted(paths)
    for line, cause in enumerate(("500", "307", "disconnected", "status 1", "timeout of 0.05 s"), 3):
        assert (
            sum(f"actions.yaml:{line}:" in message and cause in message for message in caplog.messages) == 1
        )


def test_webhooks_keep_types_and_secrets_and_a_dry_run_sends_nothing(dispatcher, site, monkeypatch):
    monkeypatch.setenv("KEY", "hush")
    text = f"""actions:
      plain:
        webhook: {site.url}/${{KEY}}
      get:
        webhook: {site.url}/é/{{room}}?level={{level}}
        method: get
      shaped:
        webhook: {site.url}
        headers:
          Authorization: Bearer ${{KEY}}
        payload: {{id: "light.{{room}}", to: [{{level}}, 2, "2", on, true, null]}}
    """
    told = []
    for options in ({"rehearse": told.append}, {}):
        for intent in ("plain", "get", "shaped"):
            with dispatcher(text, **options) as acting:
                acting.act(said(intent, room='a/b"&', level=40))
    plain, get, shaped = site.requests
    assert (plain[1], json.loads(plain[3])["intent"]) == ("/hush", "plain")
    assert get[:2] == ("GET", "/%C3%A9/a%2Fb%22%26?level=40")
    assert shaped[2]["authorization"] == "Bearer hush"
    assert json.loads(shaped[3]) == {"id": 'light.a/b"&', "to": [40, 2, "2", "on", True, None]}
    assert len(told) == 3 and "hush" not in str(told)


def test_a_webhook_may_have_only_a_query_and_may_answer_see_other(dispatcher, site, caplog):
    with dispatcher(
        f"actions: {{a: {{webhook: '{site.url}?x=1'}}, b: {{webhook: '{site.url}/303'}}}}"
    ) as acting:
        acting.act(said("a"))
        acting.act(said("b"))
    assert [request[1] for request in site.requests] == ["/?x=1", "/303"]
    assert not caplog.messages


def test_a_webhook_goes_through_the_environments_proxy(dispatcher, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    with dispatcher(f"actions: {{a: {{webhook: '{site.url}/lamp'}}}}") as acting:
        acting.act(said("a"))
    assert [request[1] for request in site.requests] == [f"{site.url}/lamp"]  # Only a proxy is told the host.


def test_a_webhook_trusts_the_environments_authorities(dispatcher, site, secure_site, monkeypatch, caplog):
    for path in ("/stranger", "/trusted"):
        with dispatcher(
            f"actions: {{a: {{webhook: 'https://127.0.0.1:{secure_site.server_port}{path}'}}}}"
        ) as acting:
            acting.act(said("a"))
        monkeypatch.setenv("SSL_CERT_FILE", str(secure_site.certificate))
    assert [request[1] for request in site.requests] == ["/trusted"]
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text


def test_a_brokers_bad_certificate_is_named(dispatcher, secure_site, caplog):
    with dispatcher(f"broker: mqtts://127.0.0.1:{secure_site.server_port}\nactions: {{}}"):
        wait_until(lambda: caplog.messages)
    assert "has a certificate that is not trusted (self-signed certificate)" in caplog.messages[0]


def test_mqtt_messages_keep_their_order_and_their_topic(dispatcher, mosquitto, caplog):
    text = f"broker: {mosquitto.url}\nactions:\n  set:\n    mqtt: home/{{room}}\n    payload: {{level}}"
    with dispatcher(text) as acting:
        acting.act(said("set", room="hall/lock", level=0))
        for level in range(20):
            acting.act(said("set", room="hall", level=level))
    assert [mosquitto.next_message() for _ in range(20)] == [("home/hall", str(n)) for n in range(20)]
    assert ["cannot be part of a topic" in message for message in caplog.messages] == [True]


def test_hermes(dispatcher, mosquitto):
    result = Result(**vars(said("SetLevel", level=40)) | {"spans": (Span("level", 40, 0, 1, 0.8),)})
    with dispatcher(f"broker: {mosquitto.url}\nactions:\n  '*': {{hermes: attic}}") as acting:
        acting.act(result)
        acting.act(Result(confidence=0.1))
    topic, payload = mosquitto.next_message()
    content = json.loads(payload)
    assert (topic, content["siteId"], content["input"]) == ("hermes/intent/SetLevel", "attic", "some words")
    assert content["intent"] == {"intentName": "SetLevel", "confidenceScore": 0.9}
    [slot] = content["slots"]
    assert (slot["slotName"], slot["value"]["value"], slot["confidence"]) == ("level", 40, 0.8)
    assert mosquitto.next_message()[0] == "hermes/nlu/intentNotRecognized"


def test_a_broker_that_restarts_gets_new_commands_and_no_stale_one(dispatcher, mosquitto, caplog):
    topics = "{now: {mqtt: now, payload: '{n}', timeout: 60}, stale: {mqtt: stale, timeout: 0.05}}"
    with dispatcher(f"broker: {mosquitto.url}\nactions: {topics}") as acting:
        acting.act(said("now", n=1))
        assert mosquitto.next_message() == ("now", "1")
        mosquitto.stop()
        wait_until(lambda: "has gone" in caplog.text)
        acting.act(said("stale"))
        wait_until(lambda: "was dropped" in caplog.text)
        mosquitto.start()
        acting.act(said("now", n=2))
    assert mosquitto.next_message() == ("now", "2")


def test_a_broker_that_refuses_says_so(dispatcher, mosquitto, caplog):
    mosquitto.stop()
    mosquitto.start(anonymous="false")
    with dispatcher(f"broker: mqtt://me:hush@127.0.0.1:{mosquitto.port}\nactions: {{}}"):
        wait_until(lambda: caplog.messages)
    assert "Not authorized" in caplog.text and "hush" not in caplog.text
