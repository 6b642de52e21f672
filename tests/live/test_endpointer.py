import tracemalloc

import numpy as np
import pytest

from slu._audio.audio import load_audio
from slu._audio.endpointer import LONGEST, find_utterances
from slu._resources import resource_folder

RATE = 16_000


def talk():
    """Synthetic sentences with every pause cut out."""
    clips = [load_audio(resource_folder("audio") / "test" / f"{number:03}.ogg") for number in range(6)]
    frames = np.concatenate(
        [clip[: len(clip) // 160 * 160].reshape(-1, 160) / abs(clip).max() for clip in clips]
    )
    return frames[frames.std(axis=1) > 0.04].ravel()


TALK = talk()


def voice(seconds, level=0.3):
    return level * np.resize(TALK, round(seconds * RATE))


def quiet(seconds):
    return np.zeros(round(seconds * RATE))


def hiss(seconds, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE))


def stream(*parts, noise=0.001):
    samples = np.concatenate(parts)
    return (samples + hiss(len(samples) / RATE, noise)).astype(np.float32)


def places(samples, **options):
    return [(utterance.start, utterance.end) for utterance in find_utterances([samples], **options)]


TWO = stream(quiet(1), voice(1.5), quiet(2), voice(0.25), quiet(2))


def test_utterances_keep_a_margin_and_are_the_streams_own_samples():
    first, second = find_utterances([TWO])
    assert (first.start, first.end, second.start, second.end) == pytest.approx(
        (0.7, 2.7, 4.2, 4.95), abs=0.08
    )
    assert np.array_equal(second.samples, TWO[round(second.start * RATE) : round(second.end * RATE)])


@pytest.mark.parametrize("seed", range(5))
def test_block_sizes_make_no_difference(seed):
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(TWO), 4**seed))
    assert [(u.start, u.end) for u in find_utterances(np.split(TWO, cuts))] == places(TWO)


@pytest.mark.parametrize("gain", [0.003, 2.5])
def test_level_makes_no_difference(gain):
    assert np.array(places(TWO * gain)) == pytest.approx(np.array(places(TWO)), abs=0.04)


def test_a_pause_for_thought_does_not_end_an_utterance():
    hesitant = stream(quiet(1), voice(1), quiet(0.8), voice(1), quiet(2))
    assert len(places(hesitant)) == 1
    assert len(places(hesitant, pause=0.4)) == 2


def test_speech_at_the_very_start_and_end_is_kept():
    assert places(stream(voice(1.024))) == [(0, 1.024)]


def test_an_utterance_comes_as_soon_as_its_pause_is_over():
    blocks = iter(np.split(TWO, len(TWO) // 400))
    next(find_utterances(blocks))
    consumed = (len(TWO) - sum(map(len, blocks))) / RATE
    assert consumed == pytest.approx(2.5 + 1.0, abs=0.15)


def test_steps_in_the_noise_are_not_speech_and_do_not_hide_it():
    hum = 0.02 * sum(np.sin(2 * np.pi * 100 * k * np.arange(9 * RATE) / RATE) for k in (1, 2, 3, 4))
    fan = hiss(9, 0.02) + hum + np.concatenate([quiet(4), voice(1, 0.8), quiet(4)])
    found = places(stream(quiet(3), fan, quiet(3), voice(1, 0.02), quiet(3), noise=0.0001))
    assert np.array(found) == pytest.approx(np.array([(6.7, 8.2), (14.7, 16.2)]), abs=0.15)


def test_digital_silence_is_neither_speech_nor_a_noise_floor():
    assert places(stream(quiet(3), hiss(4, 0.01), quiet(3), noise=0)) == []
    assert len(places(stream(quiet(3), voice(1), quiet(3), noise=0))) == 1


def test_a_vowel_that_is_drawn_out_is_speech_to_its_end():
    time = np.arange(round(1.5 * RATE)) / RATE
    hum = 0.05 * sum(np.sin(2 * np.pi * 130 * harmonic * time) / harmonic for harmonic in range(1, 20))
    [(_, end)] = places(stream(quiet(1), voice(0.4), hum, quiet(2)))
    assert end == pytest.approx(3.1, abs=0.1)


def test_a_voice_is_found_in_a_crowd():
    crowd = sum(np.roll(voice(12, 0.03), 21_000 * talker) for talker in range(1, 7))
    found = places(crowd + stream(quiet(7), voice(1.5, 0.7), quiet(3.5)))
    assert any(place == pytest.approx((6.5, 8.7), abs=0.5) for place in found)


def test_clicks_are_not_speech():
    assert places(stream(*[quiet(0.7), hiss(0.01, 0.5)] * 6)) == []


@pytest.mark.parametrize("length", [0, 1, 319, 320, 1600])
def test_a_stream_too_short_for_speech(length):
    assert places(TWO[:length]) == []


def test_endless_talk_is_cut_without_loss():
    found = places(stream(voice(40)))
    assert all(end - start <= LONGEST for start, end in found)
    assert [start for start, _ in found] == [0, *(end for _, end in found[:-1])]
    assert found[-1][1] == 40


def test_memory_does_not_grow_with_the_stream():
    def peak(repeats):
        tracemalloc.start()
        assert sum(1 for _ in find_utterances([TWO] * repeats)) == 2 * repeats
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20) < 1.2 * peak(3)


def test_a_constant_offset_makes_no_difference():
    faint = TWO * 0.05 / abs(TWO).max()
    assert places(faint + 0.3) == places(faint) == places(TWO)
