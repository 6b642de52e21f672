"""Checking examples for faults before any slow work starts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from slu._audio.audio import audio_blocks
from slu._corpus import limits
from slu._corpus.meanings import brief, parse_meaning
from slu._corpus.problems import Problems
from slu._errors import SluError
from slu._example import Example
from slu._meaning import Meaning
from slu._phones import parse_phones
from slu._progress import track
from slu._types import SAMPLE_RATE


def check_examples(examples: Sequence[Example]) -> None:
    """Raise one `SluError` that lists everything that keeps these examples from being learned from."""
    if not examples:
        raise SluError("there are no examples to learn from")
    problems = Problems()
    add_problems(examples, problems)
    problems.raise_if_any()


def add_problems(examples: Sequence[Example], problems: Problems) -> None:
    for number, example in enumerate(track(examples, "Checking examples", len(examples)), 1):
        if not isinstance(example, Example):
            problems.add(f"example {number}", f"must be an Example, not {brief(example)}")
            continue
        place = example.source or f"example {number}"
        with problems.at("" if place == str(example.audio) else place):
            check_utterance(example)
        for cause in _context_faults(example):
            problems.add(place, cause)


def check_utterance(example: Example) -> None:
    """Raise if the utterance cannot be read, or is over its limit."""
    if [example.audio, example.text, example.phones].count(None) != 2:
        raise SluError("needs exactly one of audio, text and phones")
    if example.audio is not None:
        _check_clip(example, Path(example.audio))
    elif example.text is not None:
        _check_count(len(example.text), limits.MOST_CHARACTERS, "characters")
        _check_count(len(example.text.split()), limits.MOST_WORDS, "words")
    elif example.phones is not None:
        _check_count(len(example.phones.split()), limits.MOST_PHONES, "phones")
        parse_phones(example.phones)


def _check_clip(example: Example, path: Path) -> None:
    """Decode the clip up to the limit, because a header may be wrong and damage may be anywhere."""
    count = 0
    for block in audio_blocks(path, example.start, example.end):
        count += len(block)
        if count > limits.LONGEST_CLIP * SAMPLE_RATE:
            raise SluError(
                f"{path}: the clip is longer than the limit of {limits.LONGEST_CLIP:g} s; "
                "give its start and end, or cut it into utterances with `slu pair`"
            )


def _check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SluError(f"the utterance has {count:,} {things}; the limit is {limit:,}")


def _context_faults(example: Example) -> Iterator[str]:
    if len(example.meanings) > limits.MOST_CANDIDATES:
        yield f"has {len(example.meanings):,} candidate meanings; the limit is {limits.MOST_CANDIDATES}"
        return
    for meaning in example.meanings:
        try:
            check_meaning(meaning)
        except SluError as error:
            yield str(error)


def check_meaning(meaning: Meaning) -> None:
    if not isinstance(meaning, Meaning):
        raise SluError(f"a candidate must be a Meaning, not {brief(meaning)}")
    if len(meaning.slots) > limits.MOST_SLOTS:
        raise SluError(f"a meaning has {len(meaning.slots):,} slots; the limit is {limits.MOST_SLOTS}")
    parse_meaning(meaning.to_json())
    for symbol in map(str, (meaning.intent, *meaning.slots, *meaning.slots.values())):
        if len(symbol) > limits.MOST_CHARACTERS:
            raise SluError(
                f"{brief(symbol)} has {len(symbol):,} characters; the limit is {limits.MOST_CHARACTERS:,}"
            )
