"""What one matcher's learner found, in the grammar's words."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._example import Example
from slu._grammar.lexicon import Lexicon
from slu._grammar.walking import grammar_words
from slu._learn.induction.alignment import Alignment, Token
from slu._learn.induction.generalise import generalise
from slu._learn.induction.patterns import Pattern, Spellings, to_pattern
from slu._meaning import Meaning, Value
from slu._model.parts import ModelParts
from slu._templates.applying import merge_learned

_HALF_FIT_REGRET = 10.0


def fit_of(regret: float) -> float:
    return round(math.pow(0.5, regret / _HALF_FIT_REGRET), 3)


@dataclass(frozen=True)
class Induced:
    examples: Sequence[Example]
    alignments: Sequence[Alignment]
    """The best alignment of each example that has one. Only the trusted ones go into the grammar."""
    spellings: Spellings
    lexicon: Lexicon
    locate: Callable[[int, Token], tuple[float, float]]
    """A token's start and end in its utterance's own unit: seconds, words or phones."""

    @cached_property
    def patterns(self) -> list[Pattern]:
        return [to_pattern(alignment, self.spellings) for alignment in self.alignments if alignment.trusted]

    def records(self) -> list[AlignmentRecord]:
        best = {alignment.utterance: alignment for alignment in reversed(self.alignments)}
        return [self._record(example, best.get(number)) for number, example in enumerate(self.examples)]

    def _record(self, example: Example, alignment: Alignment | None) -> AlignmentRecord:
        if alignment is None:
            return AlignmentRecord(example, None, (), 0.0)
        fit = fit_of(alignment.regret)
        if not alignment.trusted:
            return AlignmentRecord(example, None, (), min(fit, 0.5))
        spans = [
            AlignedSpan(
                " ".join(self.spellings[token.entry]),
                *self.locate(alignment.utterance, token),
                slot=slot,
                value=json.loads(token.entry.owner) if isinstance(token.entry.owner, str) else None,
            )
            for token in alignment.tokens
            for slot in token.slots or (None,)
        ]
        return AlignmentRecord(example, alignment.candidate.meaning, tuple(spans), fit)


def with_induced(parts: ModelParts, induced: Induced) -> ModelParts:
    """Generalise the patterns and merge them into the grammar. Typed words are not yet in the lexicon."""
    offered = [meaning for example in induced.examples for meaning in example.meanings]
    return with_patterns(parts, induced.patterns, offered, induced.lexicon)


def with_patterns(
    parts: ModelParts, patterns: Sequence[Pattern], offered: Sequence[Meaning], lexicon: Lexicon
) -> ModelParts:
    if not patterns:
        return parts
    vocabulary: dict[tuple[str, str], list[Value]] = {}
    for meaning in dict.fromkeys(offered):
        for slot, value in meaning.slots.items():
            vocabulary.setdefault((meaning.intent, slot), []).append(value)
    grammar = generalise(patterns, vocabulary)
    used = grammar_words(grammar)
    words = {word: phones for word, phones in lexicon.items() if word in used}
    grammar = merge_learned(parts.grammar, grammar, parts.templates) if parts.grammar.rules else grammar
    return replace(parts, grammar=grammar, lexicon=with_words(parts.lexicon, words))


def with_words(lexicon: Lexicon, words: Lexicon) -> Lexicon:
    joined = {word: tuple(dict.fromkeys([*lexicon.get(word, ()), *own])) for word, own in words.items()}
    return {**lexicon, **joined}
