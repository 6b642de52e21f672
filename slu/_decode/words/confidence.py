"""One confidence from two sources of evidence: the word model's, and the phone search's.

A candidate's confidence is the chance that it fits the sound, times its share among its rivals.
`python scripts calibrate-words` fits the weights.
"""

import math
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
_FULL_DOUBT = -2.0  # From this gap on, the phone search has its full say.
_CLEAR_LEAD = 20.0  # in the phone search's scores
_LEAST_CHANCE = 0.005  # The phone search is never believed to be surer than this of a yes or a no.
_SILENT_PHONES = 0.7  # What the phone search is taken to say of free text and of several commands.
_RIVAL_SCALE = 1.2  # The lead in nats that makes one candidate e times as likely as another.
_PHONE_LEAD = 2.0  # What a candidate gains, in nats, if the phone search is certain of it.


class Evidence(NamedTuple):
    """A gap is a token's log probability less that of the token that Whisper would have chosen."""

    worst_gap: float
    """With Whisper's liking for common wording taken out."""
    prompted_score: float
    """Minus the root of what the text costs once Whisper has been shown it, so that its spelling is free."""
    clarity: float
    """The mean log probability of Whisper's own choices. In a mumble, anything fits nearly as well."""
    hesitation: float
    """The root of what Whisper's own text costs. If it was sure of that, a gap means other words."""
    phone_lead: float
    """From -1 to 1: how far the phones side with the candidate against that text."""
    phone_odds: float
    """The log odds that the phone search gives the same meaning. They count as far as Whisper is in doubt."""
    is_english_phrase: float
    """Both searches are at their best on several English words, so more is asked of those."""
    constant: float = 1.0


WEIGHTS = Evidence(
    worst_gap=0.64,
    prompted_score=0.89,
    clarity=5.03,
    hesitation=2.23,
    phone_lead=0.59,
    phone_odds=0.5,
    is_english_phrase=-2.29,
    constant=5.14,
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
    words = {fit.word for fit in fits} - {None}
    own_cost = max(0.0, sum(fit.gap - fit.log_probability for fit in fits))
    doubt = min(1.0, min(fit.gap for fit in fits) / _FULL_DOUBT)
    lead = math.tanh(candidate.findings.phone_lead / _CLEAR_LEAD)
    odds = math.log((phone_chance + _LEAST_CHANCE) / (1 - phone_chance + _LEAST_CHANCE))
    # The phone search could choose only the grammar's words, so its yes is void if others fit better.
    odds = min(odds, max(odds, 0.0) * (1 + lead))
    return Evidence(
        worst_gap=min(gaps),
        prompted_score=-math.sqrt(max(0.0, -sum(fit.prompted for fit in fits))),
        clarity=-own_cost / len(fits),
        # Doubt about free text must not excuse the words around it.
        hesitation=math.sqrt(own_cost if candidate.has_free_text else max(0.0, candidate.findings.free_cost)),
        phone_lead=lead,
        phone_odds=doubt * odds,
        is_english_phrase=candidate.language == "en" and (len(words) > 1 or candidate.has_free_text),
    )
