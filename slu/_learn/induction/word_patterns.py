"""The final patterns of text. Each keeps all its words, and must express its predicate (definition 11)."""

from collections import Counter
from dataclasses import replace

from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Token, Window
from slu._learn.induction.association import association
from slu._learn.induction.learner import Learner

_RIVAL_RATIO = 3.0
"""A pattern is given up where the same words go with another predicate or mapping this much more strongly."""


def whole_patterns(learner: Learner) -> list[Alignment]:
    matcher = learner.matcher
    alignments, patterns = [], []
    for alignment in learner.alignments:
        gaps = [gap for _, gap, _ in alignment.gaps(matcher.heard[alignment.utterance].length)]
        predicate = alignment.candidate.predicate
        carriers = [
            Token(LexicalEntry(predicate, matcher.units(gap)), (), gap.start, gap.end)
            for gap in gaps
            if gap.end > gap.start
        ]
        tokens = tuple(sorted([*alignment.morphemes, *carriers], key=lambda token: token.start))
        alignments.append(replace(alignment, tokens=tokens, trusted=bool(tokens)))
        patterns.append(matcher.pattern(alignment.utterance, tokens))
    if not learner.contexts.ambiguous:
        return alignments
    hiding = _hiding(learner, alignments)
    expressing = _expressing(alignments, patterns)
    return [
        replace(alignment, trusted=alignment.trusted and expressing[number] and number not in hiding)
        for number, alignment in enumerate(alignments)
    ]


def _expressing(alignments: list[Alignment], patterns: list[tuple[Form, ...]]) -> list[bool]:
    """Whether each pattern expresses its predicate. Only identical sentences are compared."""
    readings = [(a.candidate.predicate, tuple(token.slots for token in a.morphemes)) for a in alignments]
    together = Counter(zip(patterns, readings, strict=True))
    pattern_counts, reading_counts = Counter(patterns), Counter(readings)
    strengths = [
        association(together[pattern, reading], pattern_counts[pattern], reading_counts[reading])
        for pattern, reading in zip(patterns, readings, strict=True)
    ]
    sentences = [tuple(token.entry.form for token in alignment.tokens) for alignment in alignments]
    strongest: dict[tuple[Form, ...], float] = {}
    for sentence, strength in zip(sentences, strengths, strict=True):
        strongest[sentence] = max(strength, strongest.get(sentence, 0.0))
    return [s * _RIVAL_RATIO >= strongest[sentence] for sentence, s in zip(sentences, strengths, strict=True)]


def _firm_forms(learner: Learner) -> list[Form]:
    """The morphemes whose words are, more often than not, aligned as those morphemes."""
    counts = Counter(token.entry.form for alignment in learner.alignments for token in alignment.morphemes)
    if not counts:
        return []
    utterances = [Window(number, 0, heard.length) for number, heard in enumerate(learner.matcher.heard)]
    heard = (learner.matcher.spot(list(counts), utterances) > 0).sum(1)
    return [
        form for (form, count), total in zip(counts.items(), heard, strict=True) if count > max(total / 2, 2)
    ]


def _hiding(learner: Learner, alignments: list[Alignment]) -> set[int]:
    """The alignments that have a value's words in a carrier. Their context may lack the right meaning."""
    carriers = [
        (number, Window(alignment.utterance, token.start, token.end))
        for number, alignment in enumerate(alignments)
        for token in alignment.tokens
        if not token.slots
    ]
    found = learner.matcher.spot(_firm_forms(learner), [window for _, window in carriers]) > 0
    return {carriers[column][0] for column in found.nonzero()[1].tolist()}
