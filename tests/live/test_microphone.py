"""`slu listen` through sounddevice and PortAudio."""

import json
import signal
import subprocess

import numpy as np

# ALSA's virtual devices take any format, so the refusals of a fussy card are added in front of one.
ONLY_STEREO_AT_48_KHZ = """
import sounddevice
class Fussy(sounddevice.InputStream):
    def __init__(self, **options):
        if (options["samplerate"], options["channels"]) != (48_000, 2):
            raise sounddevice.PortAudioError("Invalid sample rate", -9997)
        super().__init__(**options)
sounddevice.InputStream = Fussy
"""
NO_PORTAUDIO = """
import ctypes.util
find = ctypes.util.find_library
ctypes.util.find_library = lambda name: None if "portaudio" in name else find(name)
"""


def test_commands_are_heard_until_ctrl_c(alsa, demo_model, speech):
    alsa.will_hear(speech.stream(1, "light", 2, None, 2, "heat", 3))
    process = alsa.start("listen", demo_model)
    assert [alsa.next_meaning(process) for _ in range(3)] == speech.meanings("light", None, "heat")
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()
    assert process.returncode == 0
    assert b"Traceback" not in stderr


def test_a_device_with_one_format_and_a_reader_that_leaves(alsa, demo_model, speech):
    alsa.will_hear(np.column_stack([speech.stream(1, "play", 3, rate=48_000)] * 2))
    process = alsa.start("listen", demo_model, "--device", "DEF", prelude=ONLY_STEREO_AT_48_KHZ)
    assert [alsa.next_meaning(process)] == speech.meanings("play")
    process.stdout.close()
    assert process.wait(timeout=120) == 0
    assert b"Traceback" not in process.stderr.read()


def test_a_terminal_shows_a_meter_and_readable_lines(alsa, demo_model, speech):
    alsa.will_hear(speech.stream(1, "light", 2, "stop", 2, "heat", 3))
    terminal = alsa.terminal("listen", demo_model, "--wake", "stop")
    for text in ("dB", "say the wake phrase first", "stop", "heat", speech.of("heat")[0].slots["room"]):
        terminal.expect_exact(text)
    terminal.sendintr()
    assert "Traceback" not in terminal.read()
    assert terminal.wait() == 0


def test_a_muted_input_is_pointed_out(alsa, demo_model):
    alsa.will_hear(np.zeros(16_000 * 5, np.int16))
    process = alsa.start("listen", demo_model)
    process.stderr.readline()
    assert b"unmute" in process.stderr.readline()


def test_devices_are_listed_and_a_wrong_name_shows_the_choices(alsa, demo_model):
    alsa.will_hear(np.zeros(10, np.int16))
    assert json.loads(alsa.run("listen", "--list-devices")[1])["name"] == "default"
    status, _, stderr = alsa.run("listen", demo_model, "--device", "headset")
    assert status == 2
    assert "no input matches 'headset'; choose from 0 (default)" in stderr


def test_without_portaudio(alsa, demo_model):
    status, _, stderr = alsa.run("listen", demo_model, prelude=NO_PORTAUDIO)
    assert status == 2
    assert "apt install libportaudio2" in stderr


def test_a_sound_system_that_fails(alsa, demo_model):
    failing = """
import sounddevice
def fail():
    raise sounddevice.PortAudioError("Host error")
sounddevice.query_devices = fail
"""
    status, _, stderr = alsa.run("listen", demo_model, prelude=failing)
    assert status == 2
    assert "cannot list its microphones: Host error" in stderr and "Traceback" not in stderr


def test_without_a_device(alsa, demo_model):
    status, _, stderr = alsa.run("listen", demo_model)
    assert status == 2
    assert "no microphone found" in stderr


def test_push_to_talk_in_real_time_and_then_the_device_vanishes(alsa, pulse, demo_model, speech):
    terminal = alsa.terminal("listen", demo_model, "--push-to-talk")
    terminal.expect("Space to talk")
    terminal.send(" ")
    terminal.expect("recording")
    player = ["pacat", "--rate=16000", "--channels=1", "--format=s16le"]
    subprocess.run(
        player, input=speech.stream(0.5, "blinds", 1.5).tobytes(), env=alsa.environment, check=True
    )
    terminal.send(" ")
    assert terminal.expect(["blinds", "not understood"]) == 0
    pulse.kill()
    terminal.expect("stopped sending sound")
    assert "Traceback" not in terminal.read()
    assert terminal.wait() == 2
