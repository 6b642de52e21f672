"""Utterances and excerpts made ready for the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._apps.report.media import sound_address, spectrogram_address
from slu._audio.audio import load_audio
from slu._audio.endpointer import find_utterances
from slu._errors import SluError
from slu._example import Example
from slu._grammar.names import tokenise
from slu._result import Span
from slu._types import SAMPLE_RATE, Samples, Seconds

_EXCERPT_MARGIN: Seconds = 0.04  # Alignment is exact only to a frame or two.
_LONGEST: Seconds = 30.0


@dataclass(frozen=True)
class Mark:
    """A span, placed as shares of the exhibit's width, and timed from the exhibit's start."""

    span: Span | AlignedSpan
    left: float
    width: float
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class Exhibit:
    """One utterance: its sound with marks, or else its tokens, grouped by the span that holds them."""

    name: str
    spans: Sequence[Span | AlignedSpan]
    sound: str | None = None
    spectrogram: str | None = None
    seconds: Seconds = 0.0
    marks: list[Mark] = field(default_factory=list)
    phrases: list[tuple[str, Span | AlignedSpan | None]] = field(default_factory=list)
    text: str = ""
    """As it was typed."""


class Curator:
    """Reads recordings, and remembers which ones have gone."""

    def __init__(self, *, audio: bool) -> None:
        self.audio = audio
        self.missing: set[Path] = set()

    def excerpts(self, tokens: Sequence[tuple[AlignmentRecord, AlignedSpan]], count: int) -> list[str]:
        """Typical tokens: of the usual length, from examples that fitted well."""
        spoken = [(record, span) for record, span in tokens if record.example.audio and self.audio]
        if not spoken:
            return []
        usual = median(span.end - span.start for _, span in spoken) or 1.0
        spoken.sort(key=lambda token: abs(token[1].end - token[1].start - usual) / usual - token[0].fit)
        found: list[str] = []
        for record, span in spoken:
            if len(found) == count:
                break
            assert record.example.audio is not None
            start = max(0.0, span.start - _EXCERPT_MARGIN)
            if (samples := self._load(record.example.audio, start, span.end + _EXCERPT_MARGIN)) is not None:
                found.append(sound_address(samples))
        return found

    def exhibit(
        self, example: Example, spans: Sequence[Span | AlignedSpan], *, media: bool = True
    ) -> Exhibit:
        source = Path(example.source)
        place = source.name if source.is_absolute() else _shortened(source)
        if example.audio is None:
            tokens = tokenise(example.text) if example.text is not None else (example.phones or "").split()
            slotted = any(span.slot is not None for span in spans)
            return Exhibit(
                place, spans, phrases=_phrases(tokens, spans) if slotted else [], text=_typed(example)
            )
        name = _shortened(example.audio) + (f" at {example.start:g} s" if example.start else "")
        name = name if example.source in ("", str(example.audio)) else f"{place}: {name}"
        samples = self._load(example.audio, example.start, example.end) if media and self.audio else None
        if samples is None:
            return Exhibit(name, spans)
        offset = example.start or 0.0
        first, last = _speech_bounds(samples, [(span.start - offset, span.end - offset) for span in spans])
        samples = samples[round(first * SAMPLE_RATE) : round(last * SAMPLE_RATE)]
        offset, seconds = offset + first, last - first
        marks = [
            Mark(span, start / seconds, (end - start) / seconds, start, end)
            for span in spans
            if (start := max(0, span.start - offset)) < (end := min(seconds, span.end - offset))
        ]
        return Exhibit(name, spans, sound_address(samples), spectrogram_address(samples), seconds, marks)

    def _load(self, path: Path, start: Seconds | None, end: Seconds | None) -> Samples | None:
        if path not in self.missing:
            try:
                latest = (start or 0.0) + _LONGEST
                return load_audio(path, start, min(end or latest, latest))
            except SluError:
                self.missing.add(path)
        return None


def _shortened(path: Path) -> str:
    """The folders above could name the user, and the page is made to be shared."""
    return "/".join(path.parts[-2:])


def _typed(example: Example) -> str:
    return example.text or example.phones or ""


def _speech_bounds(samples: Samples, spans: list[tuple[Seconds, Seconds]]) -> tuple[Seconds, Seconds]:
    length = len(samples) / SAMPLE_RATE
    heard = [(utterance.start, utterance.end) for utterance in find_utterances([samples])]
    if not heard:
        return 0.0, length
    starts, ends = zip(*heard, *spans, strict=True)
    return max(0.0, min(starts)), min(length, max(ends))


def _phrases(
    tokens: Sequence[str], spans: Sequence[Span | AlignedSpan]
) -> list[tuple[str, Span | AlignedSpan | None]]:
    phrases: list[tuple[str, Span | AlignedSpan | None]] = []
    position = 0
    for span in sorted(spans, key=lambda span: span.start):
        start, end = int(span.start), int(span.end)
        if span.slot is not None and start >= position:
            phrases += [(" ".join(tokens[position:start]), None), (" ".join(tokens[start:end]), span)]
            position = end
    phrases.append((" ".join(tokens[position:]), None))
    return [(text, span) for text, span in phrases if text]
