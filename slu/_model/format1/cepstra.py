"""PocketSphinx's own cepstra, which the stock model was trained on."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np
from pocketsphinx import Decoder

from slu._acoustics.pcm import to_pcm
from slu._phones import stock_model_path
from slu._types import Floats, Samples

COEFFICIENTS = 13

_extracting = Lock()


@cache
def _front_end() -> tuple[Decoder, TemporaryDirectory[str]]:
    # PocketSphinx gives its cepstra up only as log files, and only while it has a search, which `ds` idles.
    folder = TemporaryDirectory(prefix="slu-")
    decoder = Decoder(
        hmm=str(stock_model_path()), lm=None, dict=None, loglevel="FATAL", mfclogdir=folder.name, ds=1000
    )
    decoder.add_word("a", "AH")
    decoder.add_jsgf_string("idle", "#JSGF V1.0; grammar idle; public <idle> = a;")
    decoder.activate_search("idle")
    return decoder, folder


def cepstra(samples: Samples) -> Floats:
    """Mean-normalised cepstra, [10 ms frame, 13], of at least 50 ms of audio."""
    with _extracting:
        decoder, folder = _front_end()
        Path(folder.name).mkdir(
            exist_ok=True
        )  # A long-lived listener outlasts the sweeping of temporary files.
        decoder.reinit_feat()
        decoder.start_utt()
        decoder.process_raw(to_pcm(samples), no_search=True, full_utt=True)
        decoder.end_utt()
        (log,) = Path(folder.name).iterdir()
        frames = np.fromfile(log, ">f4", offset=4).reshape(-1, COEFFICIENTS).astype(np.float32)
        log.unlink()
    centred: Floats = frames - frames.mean(0)
    return centred


def with_deltas(frames: Floats) -> Floats:
    """The stock model's three streams side by side, [frame, 39]: cepstra, their slope and their curvature."""
    padded = np.pad(frames, ((3, 3), (0, 0)), "edge")
    at = {shift: padded[3 + shift : 3 + shift + len(frames)] for shift in range(-3, 4)}
    return np.hstack([frames, at[2] - at[-2], (at[3] - at[-1]) - (at[1] - at[-3])])
