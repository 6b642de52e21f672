"""`model.stream`."""

import gc
import threading
import tracemalloc
import weakref

import numpy as np
import pytest

import slu
from slu._apps.live.parse_options import ParseOptions


def events_of(stream, blocks):
    return [*(event for block in blocks for event in stream.feed(block)), *stream.end()]


def test_an_utterance_gives_speech_then_an_interim_reading_then_the_result_of_listen(model, speech):
    samples = speech.stream(1, "light", 2, None, 0.1)
    events = events_of(model.stream(16_000), np.array_split(samples, 77))
    assert [event.kind for event in events] == ["speech", "interim", "result", "speech", "result"]
    assert [event.result for event in events if event.kind == "result"] == list(slu.listen(model, [samples]))
    assert events[1].result.meaning == events[2].result.meaning == speech.meanings("light")[0]
    assert events_of(model.stream(16_000), [samples.tobytes()]) == events


def test_two_commands_with_a_short_pause_give_two_results(model, speech):
    events = events_of(model.stream(48_000), [speech.stream(1, "light", 0.2, "heat", 1, rate=48_000)])
    first, second = (event.result for event in events if event.kind == "result")
    assert [first.meaning, second.meaning] == speech.meanings("light", "heat")
    assert 0.5 < first.start < first.end <= second.start <= second.spans[0].start < second.end


def test_an_interim_reading_tells_nothing_before_the_wake_phrase(model, speech):
    events = events_of(model.stream(16_000, wake="stop"), [speech.stream(1, "light", 2)])
    assert [event.result.intent for event in events if event.result] == [None, None]


def test_what_is_allowed_can_change_between_blocks(model, speech):
    stream, samples = model.stream(16_000, intents=["heat"]), speech.stream(1, "light", 2)
    assert not stream.feed(samples)[-1].result.understood
    stream.intents = None
    assert stream.feed(samples)[-1].result.intent == "light"


@pytest.mark.parametrize("block", ["hello", ["a"], 3, [[1], [1, 2]], np.zeros((2, 2, 2))], ids=str)
def test_a_bad_block_is_refused_and_the_stream_goes_on(model, block):
    stream = model.stream(44_100)
    with pytest.raises(slu.SluError):
        stream.feed(block)
    assert events_of(stream, [b"", np.zeros(9000)]) == []
    with pytest.raises(slu.SluError, match="has ended"):
        stream.feed(np.zeros(10))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": "fast"}, "sample rate"),
        ({"wakeword": "stop"}, "no option 'wakeword'"),
        ({"intents": 3}, "intents"),
    ],
)
def test_a_bad_option_gets_a_clear_error(model, options, message):
    with pytest.raises(slu.SluError, match=message):
        model.stream(**options)


def test_memory_does_not_grow_with_the_stream(model, speech):
    stream, samples = model.stream(wake="stop"), speech.stream(None, "stop", "light", 3)

    def held_after(repeats):
        for _ in range(repeats):
            assert stream.feed(samples)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = held_after(2)
        assert held_after(4) - before < samples.nbytes
    finally:
        tracemalloc.stop()


def test_a_model_that_was_replaced_is_not_kept_alive(model):
    stream = model.with_values({"room": ["attic"]}).stream(wake="stop")
    old, stream.model = weakref.ref(stream.model), model
    gc.collect()
    assert old() is None


def test_a_restriction_from_another_thread_outlives_a_change_of_model(model, monkeypatch):
    stream, rehearse = model.stream(), ParseOptions.rehearse
    other = threading.Thread(target=setattr, args=(stream, "intents", ["stop"]))

    def slowly(options, model):
        if not other.ident:
            other.start()
            other.join(0.3)
        rehearse(options, model)

    monkeypatch.setattr(ParseOptions, "rehearse", slowly)
    stream.model = model
    other.join()
    assert list(stream.intents) == ["stop"]


def test_a_restriction_that_comes_during_a_parse_holds_for_it(model, speech, monkeypatch):
    stream, parse_all = model.stream(), slu.Model.parse_all

    def interrupted(*arguments, **options):
        found = parse_all(*arguments, **options)
        if found[0].understood and stream.intents is None:
            stream.intents = sorted(set(model.intents) - {found[0].intent})
        return found

    monkeypatch.setattr(slu.Model, "parse_all", interrupted)
    events = events_of(stream, [speech.stream(1, "light", 2)])
    assert stream.intents and not any(event.result.understood for event in events if event.result)
