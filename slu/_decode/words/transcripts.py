"""What was said, as Whisper writes it with no grammar to hold it."""

from collections.abc import Iterator, Sequence

import numpy as np

from slu._acoustics.encoder import FRAME
from slu._decode.words.whisper import Whisper, log_softmax
from slu._types import Samples

_NO_SPEECH, _UNSURE = 0.6, -1.0
"""Whisper's own rule: there is no speech if it thinks so, and the text's mean log probability is this low."""
_SURE = -0.8
_CUTTING_FRAMES = 250  # A long recording is cut at the quietest of a window's last frames.


def transcribe(whisper: Whisper, speech: Samples, languages: Sequence[str]) -> str:
    """In the likeliest of `languages`, which are Whisper's codes."""
    parts = (_greedy(whisper, part, languages) for part in _windows(whisper, speech))
    texts = (text for text, score, no_speech in parts if score >= _UNSURE or no_speech <= _NO_SPEECH)
    return " ".join(filter(None, texts))


def sure_transcript(whisper: Whisper, speech: Samples, language: str) -> str:
    """Nothing unless Whisper knows the language, and is sure of what it writes."""
    if language not in whisper.prompts or len(speech) > whisper.longest_sound:
        return ""
    text, score, _ = _greedy(whisper, speech, [language])
    return text if score >= _SURE else ""


def _greedy(whisper: Whisper, speech: Samples, languages: Sequence[str]) -> tuple[str, float, float]:
    """The text, its tokens' mean log probability, and the probability that nobody spoke."""
    encoded = whisper.encode(speech)
    output, _, no_speech = whisper.begin(encoded, languages, most=1)
    tokens: list[int] = []
    score = 0.0
    for _ in range(whisper.most_tokens(encoded)):
        logits = output.logits[0, : whisper.end + 1]
        logits[whisper.suppressed] = -np.inf
        token = int(logits.argmax())
        score += log_softmax(logits)[token]
        if token == whisper.end:
            break
        tokens.append(token)
        output = whisper.step(encoded, [[token]], output.cache)
    text = b"".join(whisper.tokens[token] for token in tokens).decode(errors="ignore").strip()
    return text, score / (len(tokens) + 1), no_speech


def _windows(whisper: Whisper, speech: Samples) -> Iterator[Samples]:
    while len(speech) > whisper.longest_sound:
        powers = speech[: whisper.longest_sound].reshape(-1, FRAME).var(axis=1)[-_CUTTING_FRAMES:]
        cut = whisper.longest_sound - (len(powers) - int(powers.argmin()) - 1) * FRAME
        yield speech[:cut]
        speech = speech[cut:]
    yield speech
