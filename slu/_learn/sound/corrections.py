"""What one take can add to a model by itself, and how that is taken back.

A take that the usual states do not recognise adds a variant of each of its words. A take that is no command,
but is heard as one, adds that sentence as a refusal, with a new word where the two differ. So only that place
decides between them later. If either is not enough, the whole take becomes one word.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, count

import numpy as np

from slu._acoustics.scoring import Scorer, StateTable
from slu._acoustics.statistics import Statistics, WordKey, WordSums
from slu._decode.search import Search
from slu._grammar.corrections import with_corrections
from slu._grammar.graph import Arc, Graph
from slu._grammar.lexicon import MAX_PHONES
from slu._grammar.walking import grammar_words
from slu._learn.induction.patterns import phones_of, plain_spelling
from slu._learn.sound.alignment import AlignedWord, NearMiss, Outcome, aligned_words, estimate
from slu._learn.sound.takes import Take
from slu._model.parts import Acoustics, ModelParts

_WEIGHT = 3.0  # A variant is learned from one take, which counts for this many.


def acoustics_of(parts: ModelParts) -> Acoustics:
    assert isinstance(parts.acoustics, Acoustics)
    return parts.acoustics


def with_statistics(parts: ModelParts, statistics: Statistics) -> ModelParts:
    return replace(parts, acoustics=replace(acoustics_of(parts), statistics=statistics))


def with_remedies(
    parts: ModelParts, failed: Mapping[Take, Outcome], failures: Counter[Take], newest: Set[str]
) -> ModelParts:
    """Apply the next remedy for each take, given how often it has failed. `newest` are this run's digests."""
    variants, new_words, rivals = {}, {}, set[int]()
    for take, outcome in failed.items():
        tries = failures[take] + (not (outcome.forced or outcome.near_miss))
        if not tries and outcome.forced:
            variants[take] = outcome.forced.words
        elif not tries and outcome.near_miss:
            new_words[take] = outcome.near_miss
        elif tries == 1:
            new_words[take] = NearMiss([], slice(0, len(take.frames)), [])
        elif outcome.reading != take.label:  # An earlier correction fits it as well. The later label holds.
            rivals.update(word.variant for word in outcome.words if word.variant)
    parts = without_rows(parts, lambda row: row.word.variant in rivals and row.take not in newest)
    return _with_new_words(_with_variants(parts, variants), new_words)


def _with_variants(parts: ModelParts, aligned: Mapping[Take, Sequence[AlignedWord]]) -> ModelParts:
    """Each word of each take gains a set of states, beside those that it had."""
    earlier, spellings = acoustics_of(parts).statistics, Counter(chain.from_iterable(parts.lexicon.values()))
    last = max((row.word.variant for row in earlier), default=0)
    variants = {take.digest: variant for variant, take in enumerate(aligned, last + 1)}

    def as_variant(row: WordSums) -> WordSums:
        # The variant serves every meaning of its word, unless another word sounds the same.
        owner = row.word.owner if spellings[row.word.phones] > 1 else None
        word = WordKey(row.word.phones, owner, variants[row.take or ""])
        return replace(row, word=word, sums=_WEIGHT * row.sums)

    return with_statistics(parts, [*earlier, *map(as_variant, estimate(aligned, earlier))])


def _with_new_words(parts: ModelParts, places: Mapping[Take, NearMiss]) -> ModelParts:
    """A part of each take becomes one word. Its sentence has the take's label, or else is a refusal."""
    lexicon, aligned, sentences = dict(parts.lexicon), {}, {}
    for take, (before, frames, after) in places.items():
        inside = take.heard.between(*np.searchsorted(take.speech, [frames.start, frames.stop]))
        form = take.heard.units[inside.start : inside.stop]
        if not 0 < len(form) < MAX_PHONES:
            continue
        while any(phones_of(form) in pronunciations for pronunciations in lexicon.values()):
            form += form[-1:]  # Words with the same phones would share their states.
        stem, phones = plain_spelling(form), phones_of(form)
        name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in lexicon)
        table = StateTable([WordKey(phones)], {})
        search = Search(Graph((Arc(0, 1, name),), 2, 0, 1), {name: (phones,)}, table)
        for path in search(Scorer(acoustics_of(parts).base, table, ())(take.frames[frames])):
            aligned[take] = [word._replace(frames=frames.start + word.frames) for word in aligned_words(path)]
            lexicon[name], sentences[take] = (phones,), (*before, name, *after)
    grammar = with_corrections(parts.grammar, {words: t.label for t, words in sentences.items() if t.label})
    refusals = (*parts.refusals, *(" ".join(words) for take, words in sentences.items() if not take.label))
    return _with_variants(replace(parts, grammar=grammar, lexicon=lexicon, refusals=refusals), aligned)


def without_rows(parts: ModelParts, is_gone: Callable[[WordSums], bool]) -> ModelParts:
    """Without these statistics, and without any word that one take added and that has now lost its states."""
    statistics = acoustics_of(parts).statistics
    kept = [row for row in statistics if not is_gone(row)]
    silent = {row.word.phones for row in statistics if row.word.variant} - {row.word.phones for row in kept}
    words = {word for word, pronunciations in parts.lexicon.items() if silent.issuperset(pronunciations)}
    if not words:
        return with_statistics(parts, kept)
    grammar = with_corrections(parts.grammar, {(word,): None for word in words})
    words -= grammar_words(grammar)
    refusals = tuple(line for line in parts.refusals if words.isdisjoint(line.split()))
    lexicon = {word: phones for word, phones in parts.lexicon.items() if word not in words}
    return with_statistics(replace(parts, grammar=grammar, refusals=refusals, lexicon=lexicon), kept)
