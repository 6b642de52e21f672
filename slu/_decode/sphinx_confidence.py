"""Confidence in PocketSphinx's reading: how little worse than free phones the grammar explains the sound."""

import math
from threading import Lock

from pocketsphinx import Decoder

from slu._acoustics.first_pass import phone_decoder
from slu._phones import PHONE_INDEX

_NATS = 1024
"""PocketSphinx reports the 1024th root of an acoustic likelihood."""

_EVEN_GAP = 3.0
"""Nats a frame. Commands trail free phones by about 0, or up to 2 in noise; other speech by 3 to 6."""
_GAP_SCALE = 0.6

_decoding = Lock()


def recognise(decoder: Decoder, pcm: bytes) -> list[tuple[str, int, int, float]]:
    """Each unit heard, its first and past-the-last frame, and its misfit.

    The misfit is the nats by which it trails each frame's best state. Two searches' misfits compare only
    with `compallsen`, since the best is otherwise taken among the states that each has active.
    """
    decoder.reinit_feat()  # Otherwise the noise statistics of the last utterance carry over.
    decoder.start_utt()
    decoder.process_raw(pcm, full_utt=True)
    decoder.end_utt()
    return [
        (unit.word, unit.start_frame, unit.end_frame + 1, -_NATS * math.log(unit.ascore))
        for unit in decoder.seg() or ()
        if unit.word != "(NULL)"
    ]


def confidence_against_phones(pcm: bytes, misfit: float, word_frames: float) -> float:
    """From 0 to 1, for a reading of `pcm` with this misfit in all, whose words last `word_frames`."""
    with _decoding:
        units = recognise(phone_decoder(all_senones=True), pcm)
    speech_frames = sum(end - start for phone, start, end, _ in units if phone in PHONE_INDEX)
    if not speech_frames:
        return 0.0
    # By the shorter of the two, so that neither speech taken for a pause nor words laid over one is diluted.
    gap = (misfit - sum(free_misfit for *_, free_misfit in units)) / min(word_frames, speech_frames)
    return (1 + math.tanh((_EVEN_GAP - gap) / (2 * _GAP_SCALE))) / 2
