import asyncio
import json
import socket
from ipaddress import ip_network

import numpy as np
import pytest
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.error import Error
from wyoming.event import Event
from wyoming.info import Describe, Info
from zeroconf import ServiceStateChange
from zeroconf.asyncio import AsyncServiceBrowser, AsyncZeroconf

from slu import Model, SluError
from slu._apps.service.discovery import SERVICE_TYPE, announced
from slu._apps.service.fallback import fallback_of
from slu._apps.service.limits import Limits
from slu._apps.service.wyoming_server import WyomingServer

PATIENCE = 60
STOP = AudioStop().event()


@pytest.fixture
def wyoming(start):
    def start_one(folder=None, allowed=(), fallback=None, **options):
        listener = socket.create_server(("127.0.0.1", 0))
        networks = [ip_network(name) for name in allowed]

        def beside(service):
            other = fallback and fallback_of(fallback, service, listener.getsockname())
            return [WyomingServer(service, networks, other).serving(listener)]

        running = start(folder, beside=beside, **options)
        running.speech = listener.getsockname()
        return running

    return start_one


def spoken(pcm, rate=16_000, channels=1, size=320):
    """As Home Assistant sends it, but for the last event."""
    chunks = [AudioChunk(rate, 2, channels, pcm[at : at + size]) for at in range(0, len(pcm), size)]
    return [part.event() for part in (Transcribe(language="en"), AudioStart(rate, 2, channels), *chunks)]


def answer(running, *steps):
    """Send the events, call the functions, and read one event."""

    async def converse():
        async with asyncio.timeout(PATIENCE), AsyncTcpClient(*running.speech) as client:
            for step in steps:
                await (asyncio.to_thread(step) if callable(step) else client.write_event(step))
            return await client.read_event()

    return asyncio.run(converse())


def transcript(running, *steps):
    return Transcript.from_event(answer(running, *steps, STOP)).text


def test_it_describes_itself_as_speech_to_text_and_nothing_else(wyoming):
    info = Info.from_event(answer(wyoming(), Event("unheard-of"), Describe().event()))
    [program] = info.asr
    assert program.installed and program.models[0].installed
    assert {"en", "de"} <= set(program.models[0].languages)
    assert not (info.satellite or info.handle or info.intent or info.wake or info.tts)


def test_a_command_is_transcribed_and_never_acted_on(wyoming, pcm):
    running, acted = wyoming(), []
    running.service.act_with(acted.append)
    stereo = np.repeat(np.frombuffer(pcm(0, 0, 48_000), "<i2"), 2).tobytes()
    text = transcript(running, *spoken(stereo, 48_000, 2, size=99_999))
    meaning = running.heard[0].result.meaning
    assert text.split() == ["play", *" ".join(map(str, meaning.slots.values())).split()]
    assert not acted


def test_what_is_no_command_can_go_on_to_another_server_or_be_transcribed(wyoming, pcm, demo_model, tmp_path):
    model = Model.load(demo_model).update(word_model="whisper-base", min_confidence={"blinds": 1})
    model.save(tmp_path / "model")
    other = wyoming(tmp_path / "model", fallback="transcript")
    running = wyoming(fallback="tcp://{}:{}".format(*other.speech))
    assert "blinds" in transcript(running, *spoken(pcm(1))) and not other.heard
    assert transcript(running, *spoken(pcm(25))) == "Did you remember to buy milk?"
    # A transcript must not carry a command past that command's own threshold.
    assert transcript(other, *spoken(pcm(1))) == ""
    other.stop()
    assert transcript(running, *spoken(pcm(25))) == ""


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("whisper:10300", "takes transcript or tcp://HOST:PORT"),
        ("tcp://127.0.0.1:port", "takes transcript or tcp://HOST:PORT"),
        ("tcp://localhost:10300", "this service itself"),
        ("transcript", "needs a word model"),
    ],
)
def test_a_fallback_that_cannot_work_is_refused_at_the_start(start, home_model, written, message):
    with pytest.raises(SluError, match=message):
        fallback_of(written, start(home_model).service, ("127.0.0.1", 10300))


def test_the_parse_is_done_before_the_stream_ends(wyoming, pcm, monkeypatch, until):
    running, parse, parsed = wyoming(), Model.parse_all, []
    monkeypatch.setattr(Model, "parse_all", lambda *a, **k: parsed.append(parse(*a, **k)) or parsed[-1])
    text = transcript(running, *spoken(pcm(1, 0.7)), lambda: until(lambda: parsed))
    assert text.startswith("blinds") and len(parsed) == 1


def test_a_pause_in_mid_command_loses_no_word(wyoming, pcm):
    running, first, second = wyoming(), pcm(1, 0.6), pcm(0, 0.7)
    transcript(running, *spoken(first + second, size=3200))
    [heard] = running.heard
    assert len(heard.samples) > len(first + second) // 2 - 16_000


def test_what_is_no_command_gives_an_empty_transcript(wyoming):
    running = wyoming()
    noise = np.random.default_rng(0).integers(-3000, 3000, 16_000, np.int16).tobytes()
    assert [transcript(running, *spoken(audio)) for audio in (noise, b"\0", b"")] == ["", "", ""]


def test_without_a_model_there_is_an_error(wyoming, tmp_path):
    assert "no model" in Error.from_event(answer(wyoming(tmp_path / "none"), *spoken(b"\0\0"))).text


def test_only_named_addresses_are_served(wyoming, caplog):
    assert Info.is_type(answer(wyoming(allowed=["127.0.0.0/30"]), Describe().event()).type)
    with socket.create_connection(wyoming(allowed=["127.0.0.2"]).speech, PATIENCE) as client:
        assert read_all(client) == b""
    assert "refused 127.0.0.1" in caplog.text


def read_all(client):
    try:
        return b"".join(iter(lambda: client.recv(4096), b""))
    except ConnectionResetError:
        return b""


def chunk(length, **data):
    header = {"type": "audio-chunk", "data": {"rate": 16_000, "width": 2, "channels": 1} | data}
    return json.dumps(header | {"payload_length": length}).encode() + b"\n"


def test_rubbish_and_stalls_end_only_their_own_connection(wyoming):
    running = wyoming(limits=Limits(stream_idle=0.5, utterance=0.1))
    told = {
        b"": b"",
        b"\xff\0 rubbish\n": b"",
        b"x" * 70_000: b"",
        chunk(100) + b"half": b"",
        chunk(-1): b"",
        b"[]\n": b"not a Wyoming event",
        b"[" * 20_000 + b"\n": b"not a Wyoming event",
        chunk("many"): b"not a Wyoming event",
        chunk(10**12): b"larger than the limit",
        chunk(0, rate=0): b"needs a rate",
        chunk(0) + chunk(0, rate=8000): b"format changed",
        chunk(4000) + bytes(4000): b"longer than the limit",
    }
    clients = {data: socket.create_connection(running.speech, PATIENCE) for data in told}
    for data, client in clients.items():
        client.sendall(data)
    assert Info.is_type(answer(running, Describe().event()).type)
    for data, client in clients.items():
        with client:
            assert told[data] in read_all(client)


def test_idlers_lock_nobody_out(wyoming):
    running = wyoming(limits=Limits(streams=1))
    with socket.create_connection(running.speech, PATIENCE) as idler:
        assert Info.is_type(answer(running, Describe().event()).type)
        assert read_all(idler) == b""


def test_it_is_discovered_and_withdrawn():
    async def watch(port):
        changes = asyncio.Queue()

        def changed(name, state_change, **_):
            if name.endswith(f"-{port}.{SERVICE_TYPE}") and state_change != ServiceStateChange.Updated:
                changes.put_nowait((state_change, name))

        async with (
            asyncio.timeout(PATIENCE),
            AsyncZeroconf(interfaces=["127.0.0.1"]) as zeroconf,
            AsyncServiceBrowser(zeroconf.zeroconf, SERVICE_TYPE, [changed]),
        ):
            async with announced("127.0.0.1", port):
                _, name = await changes.get()
                info = await zeroconf.async_get_service_info(SERVICE_TYPE, name, 1000 * PATIENCE)
                assert (info.parsed_addresses(), info.port) == (["127.0.0.1"], port)
            assert await changes.get() == (ServiceStateChange.Removed, name)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        asyncio.run(watch(listener.getsockname()[1]))
