"""The meanings that the word search found, each with the evidence that it was said."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.encoder import FRAME
from slu._decode.reading import read_path
from slu._decode.words.parsing import Command, Parse
from slu._decode.words.search import Hypothesis
from slu._decode.words.second_look import Findings, SecondLook
from slu._decode.words.timing import token_starts
from slu._decode.words.whisper import Whisper
from slu._meaning import Meaning
from slu._result import Result
from slu._types import SAMPLE_RATE, Seconds

_IN_THE_RUNNING = 6.0  # A text that trails the best by more nats than this is not worth a second look.
_MOST_CANDIDATES = 4


class TokenFit(NamedTuple):
    """How well one token that the grammar asked for fits the sound."""

    log_probability: float
    gap: float
    prior_lead: float
    prompted: float
    """These two are from the `Findings` of a second look."""
    word: str | None
    """The grammar's word that it is part of. None for a filler, punctuation or the end of the text."""


@dataclass(frozen=True)
class Candidate:
    results: tuple[Result, ...]
    """One for each command, with its `start` and `end`, and as yet with no confidence."""
    gist: tuple[Meaning | None, ...]
    score: float
    """The log probability of all the texts with this meaning, less the cost of their departures."""
    fits: tuple[TokenFit, ...]
    """Those of the best text, but for its free text."""
    findings: Findings
    has_free_text: bool
    language: str

    @property
    def is_closed(self) -> bool:
        """Whether the phone search could have found it too."""
        return len(self.results) == 1 and not self.has_free_text


def candidates_of(
    hypotheses: Sequence[Hypothesis], whisper: Whisper, look: SecondLook, times: NDArray[np.float64]
) -> list[Candidate]:
    """The best first. `times` says where each frame of the speech starts in the clip."""
    found: dict[object, Candidate] = {}
    for hypothesis in hypotheses:
        for parse in hypothesis.parses:
            if known := found.get(parse.gist):
                score = float(np.logaddexp(known.score, hypothesis.score - parse.cost))
                found[parse.gist] = replace(known, score=score)
            elif len(found) < _MOST_CANDIDATES:
                best = max((each.score for each in found.values()), default=-np.inf)
                findings = look(hypothesis, may_win=hypothesis.score - parse.cost > best - _IN_THE_RUNNING)
                found[parse.gist] = _candidate(hypothesis, parse, findings, whisper, times)
    return sorted(found.values(), key=lambda candidate: -candidate.score)


def _candidate(
    hypothesis: Hypothesis, parse: Parse, findings: Findings, whisper: Whisper, times: NDArray[np.float64]
) -> Candidate:
    written = list(accumulate((whisper.tokens[each.token] for each in hypothesis.choices[:-1]), initial=b" "))
    # The character at which each token starts. The last token ends the text.
    places = [len(text.decode(errors="ignore")) for text in written]
    frames = token_starts(np.array([each.attention for each in hypothesis.choices]))
    seconds = np.append(times, times[-1] + FRAME / SAMPLE_RATE).take(frames, mode="clip")

    def timed(command: Command) -> Result:
        def start_of(place: float) -> Seconds:
            return float(seconds[max(0, bisect_right(places, place) - 1)])

        def end_of(place: float) -> Seconds:
            return float(seconds[min(bisect_left(places, place), len(places) - 1)])

        steps = [replace(step, start=start_of(step.start), end=end_of(step.end)) for step in command.steps]
        start, end = round(start_of(command.start), 3), round(end_of(command.end), 3)
        return replace(read_path(steps, 0.0), start=start, end=end)

    return Candidate(
        tuple(map(timed, parse.commands)),
        parse.gist,
        hypothesis.score - parse.cost,
        tuple(_fits(hypothesis, parse, findings, places)),
        findings,
        any(command.free for command in parse.commands),
        hypothesis.language,
    )


def _fits(
    hypothesis: Hypothesis, parse: Parse, findings: Findings, places: Sequence[int]
) -> Iterator[TokenFit]:
    free = [token for command in parse.commands for token in command.free]
    steps = [step for command in parse.commands for step in command.steps if step.arc.word]
    for at, (choice, start) in enumerate(zip(hypothesis.choices, places, strict=True)):
        # A token may hold only the first bytes of a character.
        end = max([start + 1, *places[at + 1 : at + 2]])
        if not any(start < token.end and token.start < end for token in free):
            word = next((step.arc.word for step in steps if start < step.end and step.start < end), None)
            yield TokenFit(
                choice.log_probability, choice.gap, findings.prior_leads[at], findings.prompted[at], word
            )
