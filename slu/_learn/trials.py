"""Readings of recordings that the states were not learned from: as they are, and made into hard negatives."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from slu._acoustics.base import Hearing
from slu._decode.calibration import Evidence
from slu._decode.evidence import weigh
from slu._decode.owners import intent_owner, value_owner
from slu._decode.search import Path, Search, barred
from slu._learn.adaptation import Aligned
from slu._meaning import Meaning
from slu._progress import track

_MOST_RECORDINGS = 200
_SYLLABLE = 8
"""Frames."""


class Kind(Enum):
    RIGHT = auto()
    UNTAUGHT_COMMAND = auto()
    UNTAUGHT_VALUE = auto()
    OTHER = auto()
    """Talk, half a command, two commands, or a command inside talk."""


class Trial(NamedTuple):
    kind: Kind
    is_noisy: bool
    evidence: Evidence


def make_trials(search: Search, aligned: Sequence[Aligned], seed: int) -> list[Trial]:
    rng = np.random.default_rng(seed)
    usable = [each for each in aligned if each.trusted or not each.recording.example.meanings]
    chosen = [usable[number] for number in rng.permutation(len(usable))[:_MOST_RECORDINGS]]
    return [
        Trial(kind, is_noisy, weigh(path, own.scorer))
        for turn, own in enumerate(track(chosen, "Calibrating", len(chosen)))
        for kind, is_noisy, path in _readings(search, own, chosen[turn - 1], turn, rng)
        if path.meaning
    ]


def _readings(
    search: Search, own: Aligned, other: Aligned, turn: int, rng: np.random.Generator
) -> Iterator[tuple[Kind, bool, Path]]:
    scorer, hearing, meaning = own.scorer, own.recording.hearing, own.meaning
    takes = {
        is_noisy: scorer(take)
        for is_noisy, take in zip((False, True), (hearing, *own.recording.copies), strict=False)
    }
    if meaning is None or own.path is None:
        yield from ((Kind.OTHER, False, path) for take in takes.values() for path in search(take))
        return
    owners = [(Kind.UNTAUGHT_VALUE, value_owner(value)) for value in meaning.slots.values()]
    owners += [(Kind.UNTAUGHT_COMMAND, intent_owner(meaning.intent))]
    for is_noisy, take in takes.items():
        paths = search(take) if is_noisy else own.free[:1]
        yield from ((Kind.RIGHT, is_noisy, path) for path in paths if path.meaning == meaning)
        kind, owner = owners[rng.integers(len(owners))]
        chains = (chain for said, chain in scorer.table.own.items() if said.owner == owner)
        paths = search(barred(take, [column for chain in chains for column in chain]))
        yield from ((kind, is_noisy, path) for path in paths if path.meaning != meaning)
    start, end = max(own.path.words[0].start, 0), own.path.words[-1].end
    middle, talk = (start + end) // 2, _other_talk(other.recording.hearing, rng)
    sound = [
        hearing[:middle] if turn % 8 else hearing[middle:],
        hearing + other.recording.hearing,
        talk,
        talk[: 2 * _SYLLABLE] + hearing[start:end] + talk[-_SYLLABLE:],
    ][turn % 4]
    for path in search(scorer(sound)) if len(sound) else ():
        if not _may_be_meant(path.meaning, meaning, is_half=turn % 4 == 0):
            yield Kind.OTHER, False, path


def _other_talk(hearing: Hearing, rng: np.random.Generator) -> Hearing:
    """The same voice saying nothing that was taught: its loud frames backwards, in shuffled syllables."""
    loud = np.flatnonzero(hearing.powers >= np.median(hearing.powers))[::-1]
    pieces = np.array_split(loud, max(len(loud) // _SYLLABLE, 1))
    return hearing[np.concatenate([pieces[place] for place in rng.permutation(len(pieces))])]


def _may_be_meant(read: Meaning | None, said: Meaning, *, is_half: bool) -> bool:
    """Half of a command may be a shorter one, and two may make a longer one, as digits do."""
    if read is None or not read.slots or read.intent != said.intent:
        return False
    if is_half:
        return set(read.slots.values()) <= set(said.slots.values())
    return len(read.slots) > len(said.slots)
