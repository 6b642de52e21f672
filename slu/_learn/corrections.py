"""Make sure of the recordings that a model would still get wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, count

from slu._acoustics.base import Base
from slu._acoustics.scoring import Scorer, StateTable
from slu._acoustics.statistics import Said, Source, Statistics, added
from slu._decode.search import Search
from slu._grammar.graph import Arc, Graph
from slu._grammar.lexicon import MAX_PHONES, Lexicon
from slu._learn.adaptation import Aligned, frame_sums
from slu._learn.induction.export import phones_of, plain_spelling
from slu._learn.induction.patterns import Carrier, Pattern
from slu._learn.lesson import with_patterns
from slu._learn.recordings import Recording
from slu._model.parts import ModelParts

_WEIGHT = 3.0
"""Takes that a correction counts for."""


def with_accents(statistics: Statistics, misheard: Sequence[Aligned], lexicon: Lexicon) -> Statistics:
    """Each word of these recordings gains a way of being said, beside those that it had."""
    spellings = Counter(chain.from_iterable(lexicon.values()))
    for each in misheard:
        accent = _next_accent(statistics)
        own = (
            # Only a word that sounds like another keeps its accent to itself.
            {
                Source(
                    said._replace(owner=said.owner if spellings[said.phones] > 1 else None, accent=accent),
                    speaker,
                ): _WEIGHT * sums
            }
            for (said, speaker), sums in each.statistics.items()
        )
        statistics = added([statistics, *own])
    return statistics


def accents_of(each: Aligned) -> set[int]:
    """Those through which the recording was heard as a command that it is not."""
    if not each.free or each.free[0].meaning in (None, *each.recording.example.meanings):
        return set()
    firsts = {word.move.chain[0] for word in each.free[0].words}
    return {said.accent for said, chain in each.scorer.table.own.items() if chain[0] in firsts} - {0}


def without_accents(statistics: Statistics, accents: Set[int]) -> Statistics:
    return {source: sums for source, sums in statistics.items() if source.said.accent not in accents}


def with_whole_utterances(
    parts: ModelParts, statistics: Statistics, recordings: Sequence[Recording], base: Base
) -> tuple[ModelParts, Statistics]:
    """Each recording becomes one word, which has its meaning, or is a refusal if it has none."""
    lexicon, lines = dict(parts.lexicon), list(parts.refusals)
    patterns = []
    for recording in (each for each in recordings if 0 < len(each.heard.units) <= MAX_PHONES):
        stem = plain_spelling(recording.heard.units)
        word = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in lexicon)
        lexicon[word] = (phones_of(recording.heard.units),)
        statistics = added([statistics, *_own_sums(recording, word, lexicon, base, _next_accent(statistics))])
        if meanings := recording.example.meanings:
            patterns.append(
                Pattern(meanings[0].intent, (Carrier((word,)),), tuple(meanings[0].slots.items()))
            )
        else:
            lines.append(word)
    return with_patterns(replace(parts, refusals=tuple(lines), lexicon=lexicon), patterns, (), {}), statistics


def without_overruled_refusals(parts: ModelParts, commands: Sequence[Aligned]) -> ModelParts:
    """Less the recorded refusals that would silence these commands. The later lesson holds."""
    winners = (each.free[0] for each in commands if each.free and each.free[0].meaning is None)
    overruled = {path.words[0].move.arc.word for path in winners if len(path.words) == 1}
    return replace(parts, refusals=tuple(line for line in parts.refusals if line not in overruled))


def _next_accent(statistics: Statistics) -> int:
    return 1 + max((source.said.accent for source in statistics), default=0)


def _own_sums(
    recording: Recording, word: str, lexicon: Lexicon, base: Base, accent: int
) -> Iterator[Statistics]:
    table = StateTable([Said(lexicon[word][0])])
    search = Search(Graph((Arc(0, 1, word),), 2, 0, 1), lexicon, table)
    for path in search(Scorer(base, table, {})(recording.hearing)):
        for (said, speaker), sums in added(frame_sums(recording, path, search)).items():
            yield {Source(said._replace(accent=accent), speaker): _WEIGHT * sums}
