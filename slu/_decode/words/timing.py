"""When each token was said, from where the decoder attended, as Whisper's own word timestamps are found."""

import numpy as np

from slu._types import Floats, Ints


def token_starts(attention: Floats) -> Ints:
    """[token]: its first frame, by dynamic time warping over `attention`, which is [token, head, frame]."""
    shares = attention / (attention.sum(axis=2, keepdims=True) + 1e-20)
    fits = ((shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-20)).mean(axis=1)
    before = np.pad(np.cumsum(fits, axis=1), ((0, 0), (1, 0)))
    # gains[token][frame] + before[token, end] is the best fit if the token lasts from that frame to `end`.
    gains, best = [], before[0]
    for own in before[1:]:
        gains.append(best - own)
        best = np.maximum.accumulate(gains[-1]) + own
    starts = [fits.shape[1]]
    for gain in reversed(gains):
        starts.append(int(gain[: starts[-1] + 1].argmax()))
    return np.array([0, *reversed(starts[1:])], np.int32)
