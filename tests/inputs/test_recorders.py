"""What phones, browsers, telephones and field recorders save."""

import io
import socket
import struct
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from inputs.sounds import RATE, babble, encoded

from slu import SluError
from slu._apps.batch.tasks import gather_tasks
from slu._audio.audio import AudioTooLong, decode_audio, load_audio

SOUND = babble(5)


def resemblance(samples, reference):
    """The correlation at the best lag, since some formats keep their encoder's delay."""
    size = 2 * max(len(samples), len(reference))
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(reference, size).conj())
    return products.max() / np.linalg.norm(samples) / np.linalg.norm(reference)


@pytest.mark.parametrize(
    ("name", "container", "codec", "rate", "options"),
    [
        ("memo.m4a", "ipod", "aac", 44_100, {}),
        ("lossless.m4a", "ipod", "alac", 16_000, {}),
        ("memo.qta", "mov", "aac", 16_000, {}),
        ("safari.mp4", "mp4", "aac", 16_000, {"movflags": "empty_moov", "frag_duration": "500000"}),
        ("a.aac", "adts", "aac", 16_000, {}),
        ("a.3gp", "3gp", "aac", 8_000, {}),
        ("chrome.webm", "webm", "libopus", 48_000, {"live": "1"}),
        ("a.caf", "caf", "alac", 16_000, {}),
        ("ima.caf", "caf", "adpcm_ima_qt", 16_000, {}),
        ("a.wma", "asf", "wmav2", 16_000, {"bit_rate": 48_000}),
        ("thin.mp3", "mp3", "libmp3lame", 44_100, {"bit_rate": 32_000}),
    ],
)
def test_a_recording_is_found_and_read_whole_or_from_a_start(tmp_path, name, container, codec, rate, options):
    data = encoded(babble(5, rate=rate), rate, container, codec, **options)
    (tmp_path / name).write_bytes(data)
    [task] = gather_tasks([tmp_path])
    whole = load_audio(task.path)
    assert len(whole) == pytest.approx(len(SOUND), abs=0.15 * RATE)
    assert resemblance(whole, SOUND) > 0.8
    np.testing.assert_array_equal(decode_audio(data, longest=6), whole)
    for start in (1, 3.5):
        part, expected = load_audio(task.path, start, start + 1), whole[round(start * RATE) :][:RATE]
        assert len(part) == RATE
        # WebM stamps its frames to the millisecond.
        assert max(np.corrcoef(np.roll(part, lag), expected)[0, 1] for lag in range(-16, 17)) > 0.97
    with pytest.raises(SluError, match="no sound after 9 s"):
        load_audio(task.path, 9)


@pytest.mark.parametrize("start", [0.5, 2.013, 3.3])
def test_a_thin_mp3_gives_the_same_samples_from_any_start(tmp_path, start):
    noisy = SOUND + np.random.default_rng(0).normal(0, 0.02, len(SOUND)).astype(np.float32)
    (tmp_path / "a.mp3").write_bytes(encoded(noisy, RATE, "mp3", "libmp3lame", bit_rate=16_000))
    whole = load_audio(tmp_path / "a.mp3")
    np.testing.assert_allclose(load_audio(tmp_path / "a.mp3", start), whole[round(start * RATE) :], atol=1e-4)


@pytest.mark.parametrize("subtype", ["GSM610", "G721_32"])
def test_a_telephone_wav_is_read_from_a_start(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", SOUND, RATE, subtype)
    whole = load_audio(tmp_path / "a.wav")
    np.testing.assert_array_equal(load_audio(tmp_path / "a.wav", 2.5, 4), whole[40_000:64_000])


def test_a_stall_in_a_browsers_recording_keeps_later_times_true(tmp_path):
    (tmp_path / "a.webm").write_bytes(encoded(SOUND, RATE, "webm", "libopus", stall=3))
    whole = load_audio(tmp_path / "a.webm")
    assert len(whole) == pytest.approx(8 * RATE, abs=400)
    assert not whole[2 * RATE : 3 * RATE].any()
    assert resemblance(load_audio(tmp_path / "a.webm", 6, 7), whole[6 * RATE : 7 * RATE]) > 0.97


def test_amr_keeps_its_times_through_the_silence_that_it_leaves_out():
    chance = np.random.default_rng(0)
    speech, silence = b"".join(b"\x3c" + chance.bytes(31) for _ in range(50)), b"\x7c" * 50  # RFC 4867
    samples = decode_audio(b"#!AMR\n" + 2 * (silence + speech), longest=5)
    assert len(samples) == 4 * RATE
    assert [second[2000:-2000].std() > 1e-4 for second in samples.reshape(4, RATE)] == [False, True] * 2


def test_joined_mp3s_of_different_rates_keep_their_pitch():
    parts = [encoded(babble(5, rate=rate), rate, "mp3", "libmp3lame") for rate in (RATE, 44_100)]
    samples = decode_audio(b"".join(parts), longest=11)
    assert resemblance(samples[-len(SOUND) :], SOUND) > 0.9


@pytest.mark.parametrize("stated", [0, 32_000, 2**31])
@pytest.mark.parametrize(
    ("container", "magic", "chunk", "offset", "number"),
    [
        ("RF64", b"RF64", b"ds64", 16, "<Q"),
        ("RF64", b"BW64", b"ds64", 16, "<Q"),
        ("AIFF", b"FORM", b"SSND", 4, ">I"),
        ("CAF", b"caff", b"data", 4, ">Q"),
        ("W64", b"riff", b"data", 16, "<Q"),
    ],
)
def test_a_stale_length_is_overruled(container, magic, chunk, offset, number, stated):
    file = io.BytesIO()
    soundfile.write(file, SOUND, RATE, "PCM_16", format=container)
    data = bytearray(magic + file.getvalue()[4:])
    struct.pack_into(number, data, data.index(chunk) + offset, stated)
    np.testing.assert_allclose(decode_audio(bytes(data), longest=6), SOUND, atol=1e-4)


def test_an_upload_past_the_limit_is_refused_and_one_at_it_is_not():
    file = io.BytesIO()
    soundfile.write(file, SOUND, RATE, format="FLAC")
    assert len(decode_audio(file, longest=5)) == len(SOUND)
    with pytest.raises(AudioTooLong, match=r"memo: longer than the limit of 4\.9 s"):
        decode_audio(file, longest=4.9, name="memo")


def test_a_playlist_opens_neither_files_nor_addresses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.aac").write_bytes(encoded(SOUND[:RATE], RATE, "adts", "aac"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("private.aac", f"http://127.0.0.1:{server.getsockname()[1]}/a.aac"):
            for text in (
                f"ffconcat version 1.0\nfile {target}\n",
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
            ):
                with pytest.raises(SluError, match="not an audio file"):
                    decode_audio(text.encode(), longest=5)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("container", "codec"), [("ipod", "aac"), ("webm", "libopus"), ("mp3", "libmp3lame"), ("caf", "alac")]
)
def test_randomly_damaged_uploads_give_sound_or_a_message(container, codec):
    whole, chance = encoded(SOUND[:8000], RATE, container, codec), np.random.default_rng(0)
    for _ in range(40):
        data = bytearray(whole[: chance.integers(60, len(whole) * 4)])
        for at in chance.integers(0, len(data), 8):
            data[at] = chance.integers(256)
        try:
            assert np.isfinite(decode_audio(bytes(data), longest=5)).all()
        except SluError as error:
            assert str(error).startswith("the audio: ")


def test_a_plain_file_does_not_wait_for_ffmpeg_to_load(tmp_path):
    soundfile.write(tmp_path / "a.flac", SOUND, RATE)
    program = "import sys, slu._audio.audio as a; a.load_audio(sys.argv[1]); sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.flac"], check=True, timeout=120)
