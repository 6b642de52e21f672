import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosedError

import slu
from slu._apps.service.limits import Limits

END = '{"end": true}'


def answers(running, messages, query=""):
    with running.listen(query) as socket:
        for message in messages:
            socket.send(message)
        return [json.loads(answer) for answer in socket]


def test_streams_at_once_each_get_what_slu_listen_gives(demo, pcm):
    def compare(number, rate):
        audio = pcm(number, 0, rate)
        pieces = [b"", audio[:1], *(audio[at : at + 9_999] for at in range(1, len(audio), 9_999))]
        expected = [result.to_json() for result in slu.listen(demo.holder.model, pieces, rate)]
        assert answers(demo, [*pieces, END], f"rate={rate}") == expected
        return expected[0]["intent"]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(compare, (0, 1), (16_000, 48_000))) == ["play", "blinds"]
    assert [heard.source for heard in demo.heard] == ["listen"] * 2


def test_messages_change_what_is_allowed_and_bad_ones_change_nothing(demo, pcm):
    bad = ['{"intents": ["dance"]}', '{"intent": null}', "hello"]
    got = answers(demo, [*bad, pcm(0), '{"intents": null}', pcm(0), END], "intents=stop&act=false")
    assert all("error" in answer for answer in got[:3])
    assert [answer["intent"] for answer in got[3:]] == [None, "play"]
    assert not demo.heard


def test_events_are_sent_only_if_asked_for_and_an_interim_reading_never_acts(demo, pcm):
    speech, interim, result = answers(demo, [pcm(0), END], "events=true")
    assert speech == {"event": "speech"} and interim == {"event": "interim", "so_far": result}
    assert result["intent"] == "play" and len(demo.heard) == 1


def test_a_value_that_is_not_allowed_gives_a_partial_result(demo, pcm):
    messages = [pcm(2), '{"values": {"room": ["office"]}}', pcm(2), END]
    free, barred = answers(demo, messages, "alternatives=2")
    assert free["slots"] == {"degrees": 19, "room": "garage"} and "alternatives" in free
    assert not barred["understood"]
    assert barred["partial"] == {
        "intent": "heat",
        "slots": {"degrees": 19},
        "unclear": ["room"],
        "missing": [],
    }


def test_half_an_utterance_from_a_client_that_left_is_not_acted_on(demo, pcm, until):
    with demo.listen() as socket:
        socket.send(pcm(0, 0)[:-16_000])  # It stops before the speaker pauses.
    until(lambda: not demo.server.server_state.tasks)
    assert not demo.heard


@pytest.mark.parametrize("query", ["rate=3", "pause=0", "wake=hello", "intents=dance", "speed=2"])
def test_bad_options_are_explained(demo, query):
    with demo.listen(query) as socket:
        assert "error" in json.loads(socket.recv(60))
        with pytest.raises(ConnectionClosedError, match="1008"):
            socket.recv(60)


def test_limits_of_number_size_and_silence(start):
    running = start(limits=Limits(streams=1, message_bytes=100))
    with running.listen() as first, running.listen() as second:
        assert "the limit" in second.recv(60)
        first.send(bytes(101))
        with pytest.raises(ConnectionClosedError, match="1009"):
            first.recv(60)
    with start(limits=Limits(stream_idle=0.05)).listen() as socket:
        assert "nothing came" in socket.recv(60)
