"""Take out of a lesson what the user's own states show to be mislabelled or needless.

The learner hears through the base alone, so it gives an accent or a slur a form of its own. Each such form
takes frames from its word, and is one more thing that an untaught word can sound like.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from dataclasses import replace

from slu._decode.calibration import Calibration
from slu._decode.confidence import is_clear
from slu._decode.search import Path, barred
from slu._grammar.lexicon import Lexicon
from slu._learn.adaptation import Aligned
from slu._learn.induction.alignment import Alignment
from slu._learn.lesson import Lesson

_PHONE_COST = 8.0
"""What each phone of a word must earn over all its recordings, as its description length."""
_WORD_COST = 2
"""Phones that a word costs besides."""


def without_mislabelled(lesson: Lesson, aligned: Sequence[Aligned], calibration: Calibration) -> Lesson:
    """A recording that plainly says another command must not add a way of saying its own."""
    wrong = {
        id(each.recording.example)
        for each in aligned
        if each.free
        and each.free[0].meaning not in each.recording.example.meanings
        and is_clear(each.free[0], each.scorer, calibration)
    }
    return _without(
        lesson,
        lambda alignment: id(lesson.examples[alignment.utterance]) in wrong,
        lambda alignment: {token.entry.owner for token in alignment.tokens},
    )


def without_needless_forms(lesson: Lesson, aligned: Sequence[Aligned], calibration: Calibration) -> Lesson:
    words = set(_needless_words(lesson.lexicon, aligned, calibration))
    needless = {entry for entry, spelling in lesson.spellings.items() if not words.isdisjoint(spelling)}

    def shown(alignment: Alignment) -> set[Hashable]:
        order = alignment.candidate.frame, tuple(token.slots for token in alignment.tokens)
        entries = {token.entry for token in alignment.tokens}
        return {order, *(entry.owner for entry in entries), *(entries - needless)}

    return _without(lesson, lambda alignment: any(t.entry in needless for t in alignment.tokens), shown)


def _without(
    lesson: Lesson, is_doubted: Callable[[Alignment], bool], shown: Callable[[Alignment], Set[Hashable]]
) -> Lesson:
    """A doubted alignment stays if it shows something that no undoubted one does."""
    known = {
        item for alignment in lesson.alignments if not is_doubted(alignment) for item in shown(alignment)
    }
    return replace(
        lesson, alignments=[a for a in lesson.alignments if not (is_doubted(a) and shown(a) <= known)]
    )


def _needless_words(lexicon: Lexicon, aligned: Sequence[Aligned], calibration: Calibration) -> Iterator[str]:
    """Those whose recordings are understood nearly as well in other words. The rarest are tried first."""
    chains = defaultdict(list)
    for said, chain in aligned[0].scorer.table.own.items():
        chains[said.phones].append(chain)
    paths: dict[int, Path] = {}
    users: defaultdict[str | None, set[int]] = defaultdict(set)

    def adopt(new: dict[int, Path]) -> None:
        paths.update(new)
        for number, path in new.items():
            for word in path.words:
                users[word.move.arc.word].add(number)

    adopt({number: each.path for number, each in enumerate(aligned) if each.path and each.trusted})
    dropped: list[int] = []
    for word in sorted(lexicon, key=lambda word: len(users[word])):
        columns = [*dropped, *(c for phones in lexicon[word] for chain in chains[phones] for c in chain)]
        budget, others = _PHONE_COST * (len(lexicon[word][0]) + _WORD_COST), {}
        for number in sorted(users[word]):
            each = aligned[number]
            found = each.search(barred(paths[number].scored, columns)) if each.search else []
            budget -= paths[number].score - found[0].score if found else float("inf")
            if budget < 0 or not is_clear(found[0], each.scorer, calibration):
                break
            others[number] = found[0]
        else:
            dropped = columns
            adopt(others)
            yield word
