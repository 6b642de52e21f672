"""Finding out whether a log's clock is off, by cross-correlating its events with the utterances."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slu._corpus.pairing import Stretch
from slu._types import Seconds

STEP: Seconds = 0.25
REACTION: Seconds = 3.0
"""The spread of the delay between a command and its event, or between an event and the comment on it."""
FARTHEST: Seconds = 26 * 3600
"""The largest shift that is tried. No two time zones differ by more."""
SIGNIFICANCE = 1.5
"""A shift must line up this many standard deviations more events than no shift does."""
FEWEST_MATCHES = 4
LEAST_SHARE = 0.6
"""The share of the events, or of the utterances if they are fewer, that a shift must line up."""


def clock_offset(
    utterances: Sequence[Stretch], times: Sequence[Seconds], before: Seconds, after: Seconds
) -> Seconds | None:
    """What to add to the events' times, if that lines up clearly more of them than the window does now."""
    if not utterances:
        return None
    starts, ends = np.array(utterances).T
    events = np.array([time for time in times if -FARTHEST <= time <= ends[-1] + FARTHEST])
    if len(events) < FEWEST_MATCHES:
        return None
    usual_length = float(np.median(ends - starts))
    # Commands are timed by their end, and commentary by its start.
    kinds = [(ends, -before - usual_length, after, 0.0), (starts, -before, after + usual_length, -REACTION)]
    as_it_is, best, shift = 0.0, 0.0, 0.0
    for anchors, earliest, latest, expected in kinds:
        lags, counts = _matches_by_lag(anchors, events)
        inside = (lags >= earliest - STEP) & (lags <= max(latest - REACTION, earliest) + STEP)
        as_it_is = max(as_it_is, counts[inside].max(initial=0))
        if counts.max() > best:
            best = counts.max()
            peaks = lags[counts == best]
            nearest = peaks[np.abs(peaks).argmin()]
            shift = expected - float(np.median(peaks[np.abs(peaks - nearest) <= REACTION]))
    enough = max(FEWEST_MATCHES, LEAST_SHARE * min(len(events), len(utterances)))
    return shift if best >= enough and best - as_it_is > SIGNIFICANCE * math.sqrt(best) else None


def _matches_by_lag(
    anchors: NDArray[np.float64], events: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each lag, how many anchors have an event from that lag to `REACTION` later. Both are sorted."""
    width = round(REACTION / STEP)
    anchor_steps, event_steps = np.round(anchors / STEP).astype(int), np.round(events / STEP).astype(int)
    origin = event_steps[0] - width
    followed = np.zeros(event_steps[-1] - origin + 1)
    followed[(event_steps[:, None] - origin - np.arange(width + 1)).ravel()] = 1
    mirrored = np.bincount(anchor_steps[-1] - anchor_steps)
    count = len(followed) + len(mirrored) - 1
    size = 1 << count.bit_length()
    matches = np.fft.irfft(np.fft.rfft(followed, size) * np.fft.rfft(mirrored, size), size)[:count]
    return (np.arange(count) + origin - anchor_steps[-1]) * STEP, matches.round()
