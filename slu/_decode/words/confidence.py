"""One confidence from two sources of evidence: the word model's, and the phone search's.

A candidate's confidence is the chance that it fits the sound, times its share among its rivals.
`python scripts calibrate-words` fits the weights.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slu._decode.decoder import THRESHOLD
from slu._decode.words.candidates import Candidate
from slu._meaning import Meaning
from slu._result import Result

_Numbers: TypeAlias = NDArray[np.float64]

_PRIOR_SHARE, _MOST_PRIOR = 0.5, 6.0  # How much of a token's lead by the text alone is taken out of its gap.
_LEAST_CHANCE = 0.005  # The phone search is never believed to be surer than this of a yes or a no.
_SILENT_PHONES = 0.7  # What the phone search is taken to say of free text and of several commands.
_RIVAL_SCALE = 1.2  # The lead in nats that makes one candidate e times as likely as another.
_PHONE_LEAD = 2.0  # What a candidate gains, in nats, if the phone search is certain of it.


class Evidence(NamedTuple):
    """A gap is a token's log probability less that of the token that Whisper would have chosen."""

    worst_gap: float
    """With Whisper's liking for common wording taken out."""
    worst_common_gap: float
    """In a word that is a single token. Whisper may only be unsure how to spell the others."""
    worst_gap_outside: float
    """At a filler or at the end of the text, where Whisper heard more than the command."""
    mean_score: float
    phone_odds: float
    """The log odds that the phone search gives the same meaning."""
    is_english_phrase: float
    """Both searches are at their best on several English words, so more is asked of those."""
    constant: float = 1.0


WEIGHTS = Evidence(
    worst_gap=0.37,
    worst_common_gap=0.2,
    worst_gap_outside=0.88,
    mean_score=1.62,
    phone_odds=0.26,
    is_english_phrase=-1.18,
    constant=5.05,
)


def chances(
    candidates: Sequence[Candidate], phones: Sequence[Result], weights: Sequence[float] = WEIGHTS
) -> tuple[_Numbers, _Numbers]:
    """For each candidate, the chance that it fits, and its share. `phones` is from the phone search."""
    evidence, shares = weigh(candidates, phones)
    return 0.5 + 0.5 * np.tanh(evidence @ np.array(weights) / 2), shares


def weigh(candidates: Sequence[Candidate], phones: Sequence[Result]) -> tuple[_Numbers, _Numbers]:
    """The `Evidence` for each candidate as a row, and each one's share."""
    # Only the best reading counts, so that asking for alternatives changes nothing.
    agreed = np.array([_phone_chance(candidate, phones[:1]) for candidate in candidates])
    scores = np.array([candidate.score for candidate in candidates])
    scores += (
        _PHONE_LEAD * np.array([candidate.is_closed for candidate in candidates]) * (2 * agreed - 1).clip(0)
    )
    shares = np.exp((scores - scores.max()) / _RIVAL_SCALE)
    return np.array(list(map(_evidence, candidates, agreed))), shares / shares.sum()


def is_read_as(candidates: Sequence[Candidate], meaning: Meaning) -> bool:
    """Whether the word model understands this meaning, with no help from the phone search."""
    if not candidates:
        return False
    fits, shares = chances(candidates, ())
    return [each.meaning for each in candidates[0].results] == [meaning] and fits[0] * shares[0] >= THRESHOLD


def _phone_chance(candidate: Candidate, phones: Sequence[Result]) -> float:
    if not (phones and candidate.is_closed):
        return _SILENT_PHONES
    return (phones[0].confidence or 0.0) * (phones[0].meaning == candidate.results[0].meaning)


def _evidence(candidate: Candidate, phone_chance: float) -> Evidence:
    fits = candidate.fits
    leads = [min(max(fit.prior_lead, -_MOST_PRIOR), _MOST_PRIOR) for fit in fits]
    leads[0] = max(leads[0], 0.0)  # With no sound, no command is a likely way to begin.
    gaps = [min(0.0, fit.gap - _PRIOR_SHARE * lead) for fit, lead in zip(fits, leads, strict=True)]
    lengths = Counter(fit.word for fit in fits)
    return Evidence(
        worst_gap=min(gaps),
        worst_common_gap=min(fit.gap for fit in fits if fit.word is None or lengths[fit.word] == 1),
        worst_gap_outside=min(fit.gap for fit in fits if fit.word is None),
        mean_score=sum(fit.log_probability for fit in fits) / len(fits),
        phone_odds=math.log((phone_chance + _LEAST_CHANCE) / (1 - phone_chance + _LEAST_CHANCE)),
        is_english_phrase=candidate.language == "en"
        and (len(lengths.keys() - {None}) > 1 or candidate.has_free_text),
    )
