"""What was said, as Whisper writes it with no grammar to hold it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slu._acoustics.encoder import FRAME
from slu._decode.words.whisper import Encoded, Whisper, log_softmax
from slu._types import Samples

_NO_SPEECH, _UNSURE = 0.6, -1.0
"""Whisper's own rule: there is no speech if it thinks so, and the text's mean log probability is this low."""
_SURE = -0.8  # A text with a lower mean log probability is too often made up to spell anything.
_CUTTING_FRAMES = 250  # A long recording is cut at the quietest of a window's last frames.


class FreeText(NamedTuple):
    text: str
    cost: float
    """Minus its log probability."""
    mean_score: float
    """Its tokens' mean log probability."""
    no_speech: float
    """The probability that nobody spoke."""


def transcribe(whisper: Whisper, speech: Samples, languages: Sequence[str]) -> str:
    """In the likeliest of `languages`, which are Whisper's codes."""
    parts = (free_text(whisper, whisper.encode(part), languages) for part in _windows(whisper, speech))
    texts = (part.text for part in parts if part.mean_score >= _UNSURE or part.no_speech <= _NO_SPEECH)
    return " ".join(filter(None, texts))


def sure_transcript(whisper: Whisper, speech: Samples, language: str) -> str:
    """Nothing unless Whisper knows the language, and is sure of what it writes."""
    if language not in whisper.prompts or len(speech) > whisper.longest_sound:
        return ""
    found = free_text(whisper, whisper.encode(speech), [language])
    return found.text if found.mean_score >= _SURE else ""


def free_text(whisper: Whisper, encoded: Encoded, languages: Sequence[str]) -> FreeText:
    """By a greedy search."""
    output, _, no_speech = whisper.begin(encoded, languages, most=1)
    tokens: list[int] = []
    score = 0.0
    for _ in range(whisper.most_tokens(encoded)):
        logits = output.logits[0, : whisper.end + 1]
        logits[whisper.suppressed] = -np.inf
        token = int(logits.argmax())
        score += float(log_softmax(logits)[token])
        if token == whisper.end:
            break
        tokens.append(token)
        output = whisper.step(encoded, [[token]], output.cache)
    return FreeText(whisper.text_of(tokens), -score, score / (len(tokens) + 1), no_speech)


def _windows(whisper: Whisper, speech: Samples) -> Iterator[Samples]:
    while len(speech) > whisper.longest_sound:
        powers = speech[: whisper.longest_sound].reshape(-1, FRAME).var(axis=1)[-_CUTTING_FRAMES:]
        cut = whisper.longest_sound - (len(powers) - int(powers.argmin()) - 1) * FRAME
        yield speech[:cut]
        speech = speech[cut:]
    yield speech
