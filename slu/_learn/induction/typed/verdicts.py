"""From the values' claims to alignments: which span fills which slot, and which labels to doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise, product

from slu._learn.induction.alignment import (
    Alignment,
    Candidate,
    Form,
    LexicalEntry,
    Predicate,
    Referent,
    Role,
    Token,
)
from slu._learn.induction.typed.sentences import TAKEN, Corpus, Sentence

_OUTVOTED = 3
"""A label is doubted if the same words have another this many times as often."""
_DEFAULT_SHARE = 0.1
"""A value without words is believed if it has this many examples for each one that says another value."""
_WRONG_LABEL_REGRET = 30.0
_EDGE = TAKEN
"""Stands for the start or end of a sentence, and is no word's number."""

_Span = tuple[int, int]
_Neighbour = tuple[str, str, bool, int]
"""An intent and a slot, with the word before (False) or after (True) its value."""


def alignments_of(corpus: Corpus) -> list[Alignment]:
    """For each utterance, those of its candidates that are best borne out."""
    choices = {sentence: _choices(corpus, sentence) for sentence in corpus.sentences}
    neighbours = Counter(
        neighbour
        for sentence, spans in choices.items()
        for slot, options in spans.items()
        if len(options) == 1
        for neighbour in _neighbours(sentence, slot, options[0])
    )
    aligned = {sentence: _align(sentence, spans, neighbours) for sentence, spans in choices.items()}
    doubted = _doubted(aligned) | _cut_short(aligned)
    by_utterance: dict[int, list[Alignment]] = defaultdict(list)
    for sentence, alignment in aligned.items():
        for utterance in sentence.utterances:
            regret = _WRONG_LABEL_REGRET * (sentence in doubted)
            by_utterance[utterance].append(
                replace(alignment, utterance=utterance, regret=regret, trusted=not regret)
            )
    alignments: list[Alignment] = []
    for _, rivals in sorted(by_utterance.items()):
        top = max((rival.trusted, rival.score) for rival in rivals)
        best = [rival for rival in rivals if (rival.trusted, rival.score) == top]
        alignments += best if len(best) == 1 else (replace(each, share=1 / len(best)) for each in best)
    return alignments


def _choices(corpus: Corpus, sentence: Sentence) -> dict[str, list[_Span]]:
    """The spans that each slot may take. Values that only this sentence has share all their spans."""
    lone = [r for r in sentence.claims if len(corpus.holders[r]) == 1 and r not in sentence.spelled]
    pooled = sorted(span for referent in lone for span in sentence.claims[referent])
    return {
        slot: pooled if referent in lone else sentence.claims[referent]
        for referent, slots in sentence.slots.items()
        if referent in sentence.claims
        for slot in slots
    }


def _neighbours(sentence: Sentence, slot: str, span: _Span) -> Iterator[_Neighbour]:
    """The words around a span. It looks two words back, since an article tells nothing."""
    for is_after, at in (False, span[0] - 2), (False, span[0] - 1), (True, span[1]):
        yield (
            sentence.meaning.intent,
            slot,
            is_after,
            sentence.words[at] if 0 <= at < len(sentence.words) else _EDGE,
        )


def _align(sentence: Sentence, choices: dict[str, list[_Span]], neighbours: Counter[_Neighbour]) -> Alignment:
    """Each slot takes the span with its usual neighbours. One that is left without shares its twin's."""
    referents = {slot: referent for referent, slots in sentence.slots.items() for slot in slots}
    pairs = [(slot, span) for slot, spans in choices.items() for span in spans]
    if any(len(spans) > 1 for spans in choices.values()):
        pairs.sort(key=lambda pair: -sum(neighbours[each] for each in _neighbours(sentence, *pair)))
    filled: dict[_Span, list[str]] = {}
    waiting = dict.fromkeys(choices)
    for may_share in False, True:
        for slot, span in pairs:
            if slot in waiting and (
                span not in filled or (may_share and referents[filled[span][0]] == referents[slot])
            ):
                filled.setdefault(span, []).append(slot)
                del waiting[slot]

    said = {slot for slots in filled.values() for slot in slots}
    constants = sorted((slot, referent) for slot, referent in referents.items() if slot not in said)
    predicate = Predicate(sentence.meaning.intent, tuple(constants))
    tokens, roles = [], []
    for start, end in pairwise(sorted({0, len(sentence.words), *(edge for span in filled for edge in span)})):
        slots = tuple(filled.get((start, end), ()))
        tokens.append(
            Token(
                LexicalEntry(referents[slots[0]] if slots else predicate, sentence.words[start:end]),
                slots,
                start,
                end,
            )
        )
        roles += [Role(slots, referents[slots[0]])] if slots else []
    candidate = Candidate(sentence.meaning, predicate, tuple(roles))
    return Alignment(0, candidate, tuple(tokens), score=len(said) - len(constants))


def _doubted(aligned: dict[Sentence, Alignment]) -> set[Sentence]:
    """The sentences that name another value, and those whose wording usually means something else."""
    meanings: dict[Form, Counter[object]] = defaultdict(Counter)
    owners: dict[Form, Counter[tuple[str, Referent]]] = defaultdict(Counter)
    for sentence, alignment in aligned.items():
        meanings[sentence.words][sentence.meaning] += len(sentence.utterances)
        for token in alignment.morphemes:
            owners[token.entry.form][token.slots[0], str(token.entry.owner)] += len(sentence.utterances)
    lengths = sorted({len(form) for form in owners})
    return {
        sentence
        for sentence, alignment in aligned.items()
        if sentence.contradicted
        or max(meanings[sentence.words].values()) >= _OUTVOTED * len(sentence.utterances)
        or _hides_a_value(sentence, alignment.candidate.predicate.constants, owners, lengths)
    }


def _hides_a_value(
    sentence: Sentence,
    constants: Sequence[tuple[str, Referent]],
    owners: dict[Form, Counter[tuple[str, Referent]]],
    lengths: Sequence[int],
) -> bool:
    """Whether a slot has no words for its value, while the sentence has those of another of its values."""
    unsaid = dict(constants)
    return bool(unsaid) and any(
        unsaid.get(slot, referent) != referent and count > len(sentence.utterances)
        for form in sentence.ngrams(lengths)
        for (slot, referent), count in owners.get(form, {}).items()
    )


def _cut_short(aligned: dict[Sentence, Alignment]) -> set[Sentence]:
    """Those with a value that nothing in their words accounts for, such as "go to" labelled `colour: blue`.

    Many other examples have the same carrier words and go on to say another value. A value that is often
    left out in this way is a default, and one that comes with words of its own ("full blast") is an idiom.
    """
    saying: dict[tuple[str, str, int], set[Sentence]] = defaultdict(set)
    unsaid: Counter[tuple[str, str, Referent]] = Counter()
    for sentence, alignment in aligned.items():
        intent, constants = alignment.candidate.predicate
        unsaid.update({(intent, *constant): len(sentence.utterances) for constant in constants})
        for slot, word in product(sentence.meaning.slots.keys() - dict(constants), [_EDGE, *sentence.words]):
            saying[intent, slot, word].add(sentence)

    @cache
    def is_outvoted(intent: str, slot: str, referent: Referent, carriers: frozenset[int]) -> bool:
        longer = set.intersection(*sorted((saying[intent, slot, word] for word in carriers), key=len))
        others = sum(len(each.utterances) for each in longer if slot not in each.slots.get(referent, ()))
        return unsaid[intent, slot, referent] < _DEFAULT_SHARE * others

    def is_idiom(sentence: Sentence, alignment: Alignment, slot: str) -> bool:
        unspelled = (token for token in alignment.tokens if token.entry.owner not in sentence.spelled)
        return not all(
            saying[sentence.meaning.intent, slot, w] for each in unspelled for w in each.entry.form
        )

    return {
        sentence
        for sentence, alignment in aligned.items()
        for slot, referent in alignment.candidate.predicate.constants
        if not is_idiom(sentence, alignment, slot)
        and is_outvoted(sentence.meaning.intent, slot, referent, frozenset([_EDGE, *sentence.free]))
    }
