import io
import pickle
import signal
import struct

import numpy as np
import pytest
import soundfile
from inputs.sounds import RATE, babble

from slu import SluError
from slu._apps.live.intake import peak_level, to_stream
from slu._audio.audio import audio_blocks, load_audio, to_samples
from slu._audio.endpointer import find_utterances
from slu._audio.patched_file import Patch, PatchedFile

SOUND = babble(5)


def likeness(samples, reference=SOUND):
    assert len(samples) == pytest.approx(len(reference), abs=2)
    count = min(len(samples), len(reference))
    return np.corrcoef(samples[:count], reference[:count])[0, 1]


@pytest.mark.parametrize(
    ("name", "container", "subtype", "rate"),
    [
        ("a.wav", "WAV", "PCM_U8", 8_000),
        ("a.WAV", "WAV", "ULAW", 8_000),
        ("a.wav", "WAVEX", "PCM_24", 96_000),
        ("a.wav", "WAV", "PCM_32", 22_050),
        ("a.wav", "WAV", "FLOAT", 44_100),
        ("a.Flac", "FLAC", "PCM_24", 48_000),
        ("a.ogg", "OGG", "VORBIS", 44_100),
        ("a.opus", "OGG", "OPUS", 48_000),
        ("a.MP3", "MP3", "MPEG_LAYER_III", 44_100),
        ("a.mp3", "MP3", "MPEG_LAYER_III", 16_000),
        ("misnamed.wav", "MP3", "MPEG_LAYER_III", 32_000),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, name, container, subtype, rate):
    soundfile.write(tmp_path / name, babble(5, rate=rate), rate, subtype, format=container)
    assert likeness(load_audio(tmp_path / name)) > 0.97
    assert likeness(load_audio(tmp_path / name, 2.5, 4), SOUND[40_000:64_000]) > 0.95


@pytest.mark.parametrize("gains", [(0, 1), (1, 0), (1, -1), (1, 1), (0, 0, 0, 1)])
def test_dead_or_inverted_channels_leave_the_sound(tmp_path, gains):
    soundfile.write(tmp_path / "a.wav", np.outer(SOUND, gains), RATE)
    assert likeness(load_audio(tmp_path / "a.wav")) > 0.999


@pytest.mark.parametrize("stated", [0, 2, 1001, 40_000, 10**7, 0xFFFFFFFF])
def test_a_wav_header_with_the_wrong_length_is_overruled(tmp_path, stated):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, 4, min(stated + 36, 0xFFFFFFFF))
    struct.pack_into("<I", data, data.index(b"data") + 4, stated)
    path.write_bytes(data)
    assert likeness(load_audio(path)) > 0.999


@pytest.mark.parametrize("tail", [b"LIST" + struct.pack("<I", 400) + b"x" * 400, b"TAG" + b"x" * 125])
def test_metadata_after_the_samples_is_not_sound(tmp_path, tail):
    path = tmp_path / "a.wav"
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes() + tail)
    assert len(load_audio(path)) == len(SOUND)


@pytest.mark.parametrize("stated", [0, 1000, 10**8])
def test_a_flac_header_with_the_wrong_length_is_overruled(tmp_path, stated):
    path = tmp_path / "a.flac"
    soundfile.write(path, SOUND, RATE)
    data = bytearray(path.read_bytes())
    struct.pack_into(">I", data, 22, stated)
    path.write_bytes(data)
    assert likeness(load_audio(path)) > 0.999


@pytest.mark.parametrize("name", ["a.flac", "a.wav", "a.mp3", "a.ogg"])
def test_a_file_that_was_cut_off_gives_what_it_has(tmp_path, name):
    path = tmp_path / name
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes()[: -path.stat().st_size // 10])
    samples = load_audio(path)
    assert len(SOUND) / 2 < len(samples) < len(SOUND)
    assert likeness(samples, SOUND[: len(samples)]) > 0.97


@pytest.mark.parametrize(("rate", "channels"), [(8_000, 1), (16_000, 2), (44_100, 1), (48_000, 2)])
def test_an_mp3_with_no_length_or_too_short_a_one_is_read_to_its_end(tmp_path, rate, channels):
    path = tmp_path / "a.mp3"
    sound = np.concatenate([babble(1, rate=rate), np.zeros(4 * rate)])
    soundfile.write(
        path, np.outer(sound, [1] * channels), rate, bitrate_mode="VARIABLE", compression_level=0.2
    )
    whole = path.read_bytes()
    path.write_bytes(b"ID3\3\0\0\0\0\1\0" + bytes(128) + whole[whole.index(whole[:2], 50) :])
    assert len(load_audio(path)) == pytest.approx(5 * RATE, abs=RATE / 4)
    assert len(load_audio(path, 3, 4)) == RATE
    path.write_bytes(whole + whole)
    assert len(load_audio(path)) == pytest.approx(10 * RATE, abs=RATE / 2)


def test_a_patched_file_reads_as_the_patched_bytes():
    chance = np.random.default_rng(0)
    for _ in range(200):
        original, data = chance.bytes(20), chance.bytes(chance.integers(6))
        offset, start, count = map(int, chance.integers((15, 30, 30)))
        file = PatchedFile(io.BytesIO(original), Patch(offset, data))
        file.seek(start)
        assert file.read(count) == (original[:offset] + data + original[offset + len(data) :])[start:][:count]


@pytest.mark.parametrize("name", ["a.flac", "a.mp3"])
def test_ctrl_c_while_decoding_is_not_taken_for_the_end_of_the_file(tmp_path, monkeypatch, name):
    soundfile.write(tmp_path / name, np.tile(SOUND, 4), RATE)
    blocks, read = audio_blocks(tmp_path / name), PatchedFile.readinto
    next(blocks)
    monkeypatch.setattr(
        PatchedFile, "readinto", lambda *call: signal.raise_signal(signal.SIGINT) or read(*call)
    )
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(blocks)
    finally:
        signal.signal(signal.SIGINT, usual)


def test_a_flac_file_with_a_tag_after_it_is_whole(tmp_path):
    path = tmp_path / "a.flac"
    soundfile.write(path, SOUND, RATE)
    path.write_bytes(path.read_bytes() + b"TAG" + b"x" * 125)
    assert likeness(load_audio(path)) > 0.999


def test_blocks_are_short_and_join_up(tmp_path):
    soundfile.write(tmp_path / "a.wav", babble(5, rate=44_100), 44_100, "FLOAT")
    blocks = list(audio_blocks(tmp_path / "a.wav"))
    assert max(map(len, blocks)) < 3 * RATE
    np.testing.assert_allclose(np.concatenate(blocks), to_samples(babble(5, rate=44_100), 44_100), atol=1e-4)


@pytest.mark.parametrize("rate", [RATE, 44_100])
def test_a_constant_offset_adds_no_click_and_hides_no_speech(tmp_path, rate):
    quiet = np.pad(babble(1, rate=rate) / 8, rate)
    expected = to_samples(quiet, rate)
    [speech] = find_utterances([expected])
    soundfile.write(tmp_path / "a.wav", quiet + 0.3, rate, "FLOAT")
    streamed = np.concatenate(list(to_stream(np.array_split(quiet + 0.3, 60), rate)))
    for samples in (load_audio(tmp_path / "a.wav"), to_samples(quiet + 0.3, rate), streamed):
        np.testing.assert_allclose(samples - 0.3, expected, atol=1e-3)
        assert [(found.start, found.end) for found in find_utterances([samples])] == [
            (speech.start, speech.end)
        ]
    assert peak_level(streamed[:800]) < -85


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("my memo.m4a", b"\0\0\0\x20ftypM4A " + bytes(100), "never finished"),
        ("a.wav", b"", "the file is empty"),
        ("a.mp3", b"just some text" * 20, "not an audio file"),
        ("a.wav", b"RIFF\0\0\0\0WAVEjunk", "damaged"),
        ("a.wav", None, "no such file"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SluError, match=f"{name}: .*{cause}") as raised:
        load_audio(tmp_path / name)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg"])
def test_randomly_damaged_files_give_sound_or_a_message(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    soundfile.write(path, SOUND[:4000], RATE)
    whole, chance = path.read_bytes(), np.random.default_rng(0)
    for _ in range(60):
        data = bytearray(whole[: chance.integers(60, len(whole) * 2)])
        for at in chance.integers(0, 60, 2):
            data[at] = chance.integers(256)
        path.write_bytes(data)
        try:
            assert np.isfinite(load_audio(path)).all()
        except SluError as error:
            assert str(path) in str(error)


@pytest.mark.parametrize(
    "array",
    [
        SOUND.astype(np.float64),
        (SOUND * 32768).astype(np.int16),
        (SOUND * 32768).astype(int).tolist(),
        (SOUND * 128 + 128.5).astype(np.uint8),
        np.stack([SOUND, SOUND]),
        np.stack([SOUND, SOUND], axis=1),
    ],
)
def test_arrays_of_any_type_and_shape_come_to_one_scale(array):
    np.testing.assert_allclose(to_samples(array, RATE), SOUND, atol=0.01)


@pytest.mark.parametrize(
    ("array", "rate"), [(SOUND, 0), (SOUND, None), (["a"], RATE), (np.zeros((2, 2, 2)), RATE)]
)
def test_what_is_not_sound_is_refused(array, rate):
    with pytest.raises(SluError):
        to_samples(array, rate)
