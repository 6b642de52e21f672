"""Make the synthetic clips that the word model's tests use.

    python scripts make-test-clips

English is spoken by Piper (`pip install piper-tts`), and other languages by eSpeak NG. Clips that exist stay.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from piper_voices import VOICES, Voice

from slu._audio.audio import load_audio
from slu._grammar.names import tokenise
from slu._types import SAMPLE_RATE, Samples

FOLDER = Path(__file__).parents[2] / "tests" / "words" / "clips"
ENGLISH = (
    *("Up.", "Yeah.", "Sure.", "Call Anna.", "Unlock the back door.", "Did you unlock the back door?"),
    *("Do not unlock the back door.", "Set a timer for 40 seconds.", "Set a timer for 100 seconds."),
    *(
        "Dim the lamp to 50 percent.",
        "Turn off the lights in the dining room.",
        "Add ice to my shopping list.",
    ),
    *("Turn off the fan and dim the lamp to 20 percent.", "Turn on the kettle and the fan."),
    "Turn off the fan and feed the cat.",
)
OTHERS = (("de", "Stelle die Heizung auf 21 Grad."), ("ru", "Включи свет на кухне."))


def espeak(language: str, text: str) -> Samples:
    with TemporaryDirectory() as folder:
        subprocess.run(["espeak-ng", "-v", language, "-s", "145", "-w", f"{folder}/a.wav", text], check=True)
        return load_audio(f"{folder}/a.wav")


def main() -> None:
    voices = [Voice(name) for name in VOICES[:2]]
    FOLDER.mkdir(exist_ok=True)
    for number, (language, text) in enumerate([*(("en", text) for text in ENGLISH), *OTHERS]):
        path = FOLDER / f"{'-'.join(tokenise(text)) if language == 'en' else language}.ogg"
        if not path.exists():
            is_piper = language == "en" and text != "Yeah."  # Piper says "yay" or "bye" for that word alone.
            speech = voices[number % 2].say(text) if is_piper else espeak(language, text)
            soundfile.write(path, np.pad(speech / 2, SAMPLE_RATE // 5), SAMPLE_RATE, subtype="OPUS")
