import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest
import soxr

import slu
from slu._audio.audio import load_audio

PATIENCE = 180
"""Seconds. Whatever a test has started is killed after this, so that no read waits for ever."""


class Speech:
    """Test clips of the demo corpus that the model gets right, and streams made of them."""

    def __init__(self, model, corpus):
        self.model = model
        self.examples = slu.read_examples(corpus / "test.jsonl")
        self.found = {}

    def of(self, intent):
        """The meaning and samples of a command, or of chatter for None."""
        if intent not in self.found:
            for example in self.examples:
                gold = example.meanings[0] if example.meanings else None
                if (gold and gold.intent) == intent:
                    result = self.model.parse(example.audio)
                    if result.meaning == gold:
                        self.found[intent] = gold, load_audio(example.audio)
                        break
        return self.found[intent]

    def stream(self, *parts, rate=16_000):
        """16-bit samples of intents and seconds of quiet, over a faint hiss."""
        pieces = [np.zeros(round(p * 16_000)) if isinstance(p, int | float) else self.of(p)[1] for p in parts]
        samples = soxr.resample(np.concatenate(pieces), 16_000, rate)
        return (samples * 32767 + np.random.default_rng(0).normal(0, 8, len(samples))).astype(np.int16)

    def meanings(self, *intents):
        return [self.of(intent)[0] for intent in intents]


@pytest.fixture(scope="session")
def model(demo_model):
    return slu.Model.load(demo_model)


@pytest.fixture(scope="session")
def speech(model, demo_corpus):
    return Speech(model, demo_corpus)


class Machine:
    """A computer whose only sound devices are those that a test gives it."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"ALSA_CONFIG_PATH": str(folder / "alsa.conf"), "TERM": "xterm"}
        self.configure("pcm.default { type file }")  # Configured, as on any Linux, but nothing opens.
        self.started = []

    def configure(self, text):
        (self.folder / "alsa.conf").write_text(text)

    def will_hear(self, samples):
        """ALSA's file plugin: the microphone plays this from the start whenever it is opened, unpaced."""
        source = self.folder / "microphone.raw"
        source.write_bytes(samples.tobytes())
        nowhere = 'slave.pcm { type null } file "/dev/null"'
        self.configure(f'pcm.default {{ type file {nowhere} infile "{source}" format raw }}')

    def start(self, *arguments, prelude="", **options):
        program = f"{prelude}\nfrom slu._cli import main\nmain()"
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-c", program, *map(str, arguments)]
        self.started.append(subprocess.Popen(command, env=self.environment, **pipes | options))
        return self.started[-1]

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        return process.returncode, stdout.decode(), stderr.decode()

    def terminal(self, *arguments):
        import pexpect

        program = str(Path(sys.executable).with_name("slu"))
        child = pexpect.spawn(program, list(map(str, arguments)), env=self.environment, encoding="utf-8")
        child.timeout = PATIENCE
        self.started.append(child)
        return child

    def kill_all(self):
        for process in self.started:
            process.kill(*() if isinstance(process, subprocess.Popen) else (signal.SIGKILL,))

    @staticmethod
    def next_meaning(process):
        result = json.loads(process.stdout.readline())
        return slu.Meaning(result["intent"], result["slots"]) if result["understood"] else None


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    # A script's background job ignores SIGINT, and so would its children. A handler is not handed down.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    watchdog = threading.Timer(PATIENCE, machine.kill_all)
    watchdog.start()
    yield machine
    watchdog.cancel()
    signal.signal(signal.SIGINT, before)
    for process in machine.started:
        if isinstance(process, subprocess.Popen):
            with process:
                process.kill()
        else:
            process.close(force=True)


@pytest.fixture
def alsa(machine):
    if sys.platform != "linux" or not find_library("portaudio"):
        pytest.skip("the virtual microphone needs Linux and PortAudio (Debian's libportaudio2)")
    return machine


@pytest.fixture
def pulse(alsa, tmp_path_factory):
    """A private sound server, whose microphone runs in real time and can be taken away."""
    if not shutil.which("pulseaudio") or not any(Path("/usr/lib").glob("**/alsa-lib/*pcm_pulse.so")):
        pytest.skip("the real-time microphone needs Debian's pulseaudio and libasound2-plugins")
    home = tmp_path_factory.mktemp("pulse")
    socket = home / "socket"
    private = {
        "HOME": home,
        "XDG_RUNTIME_DIR": home,
        "XDG_CONFIG_HOME": home,
        "PULSE_SERVER": f"unix:{socket}",
    }
    alsa.environment |= {name: str(value) for name, value in private.items()}
    alsa.configure("pcm.default { type pulse }")
    modules = ["module-null-sink", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
    command = [
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--log-level=info",
        *(f"--load={m}" for m in modules),
    ]
    server = subprocess.Popen(command, env=alsa.environment, stderr=subprocess.PIPE, text=True)
    alsa.started.append(server)
    assert any("startup complete" in line for line in server.stderr)
    return server
