"""Choose the pronunciations of learned words by how well PocketSphinx hears them.

This is Viterbi training of the lexicon. PocketSphinx aligns each recording with the paths that have its
meaning. Each word's phones are then edited for as long as that raises the likelihood of its tokens under
PocketSphinx's own triphones, and the recordings are aligned again.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slu._acoustics.pcm import speech_bounds, to_pcm
from slu._acoustics.triphones import STATES_PER_PHONE, definition, triphone_table
from slu._alignment_record import AlignmentRecord
from slu._audio.audio import load_audio
from slu._decode.sphinx_search import Segment, grammar_search
from slu._example import Example
from slu._grammar.compiler import compile_grammar
from slu._grammar.graph import Graph
from slu._grammar.lexicon import Lexicon
from slu._grammar.meanings import restrict_to_meaning
from slu._kernel import kernel
from slu._model.parts import ModelParts
from slu._phones import PHONE_INDEX, PHONES, SILENCE, UNITS
from slu._progress import track
from slu._types import SAMPLE_RATE, Floats, Ints, Phones

_TOKENS = 8
"""Of each word. More would cost time and memory, and change little."""
_MOST_SECONDS = 600
"""Of speech in all. Its senone scores take 0.5 MB a second."""
COST_UNIT = 1024 * math.log(1.0001)
"""Nats in one step of PocketSphinx's senone scores."""
_UNEXPLAINED = 1.5
"""Nats, beyond the token's own mean, for each of its frames that a pronunciation leaves out."""
_PHONE_COST = 3.0
"""Nats for each phone in each token, which is about what its state transitions cost."""
_DESCRIPTION_COST = 12.0
"""Nats that each phone must earn over all the tokens together."""
_SWEEPS = 3
_SCREENING_TOKENS, _SHORTLIST = 4, 12
"""Every edit is tried on a few tokens, and only the best edits on all of them."""
_PAUSE = UNITS.index(SILENCE)
_NEVER = -1e6

_Form: TypeAlias = tuple[int, ...]
"""Phones, by their place in `UNITS`."""


class Reach(NamedTuple):
    """How far a word may move from where it was learned."""

    rounds: int
    margin: int
    """Frames beside a token that its word may grow over, if it fits them better than its neighbour."""


_FROM_SOUND = Reach(rounds=2, margin=6)
_FROM_PHONES = Reach(rounds=3, margin=40)
"""A form that was learned from misheard phones is often only half of its word."""


@dataclass
class _Utterance:
    pcm: bytes
    paths: Graph
    """The paths that have its meaning."""
    costs: NDArray[np.uint8] = field(default_factory=lambda: np.zeros((0, 0), np.uint8))
    """[frame, senone]: how far each trails the frame's best, in `COST_UNIT`. The first alignment fills it."""


class _Token(NamedTuple):
    costs: NDArray[np.uint8]
    """[frame, senone], with the margins."""
    background: Floats
    """[frame]: the nats that each frame costs if the word does not cover it."""
    left: int
    right: int
    """The phones beside it."""


def with_sphinx_pronunciations(
    parts: ModelParts, earlier: ModelParts, examples: Sequence[Example]
) -> ModelParts:
    """For the words that are new since `earlier`, from the recordings among the new `examples`.

    They replace those that were learned from phones. The adapted decoder keeps its own, since its statistics
    belong to them.
    """
    clips = {(each.audio, each.start) for each in examples if each.audio}
    records = [each for each in parts.alignments if (each.example.audio, each.example.start) in clips]
    words = parts.lexicon.keys() - earlier.lexicon.keys()
    if not (words and records):
        return parts
    reach = _FROM_SOUND if parts.acoustics else _FROM_PHONES
    chosen = sphinx_pronunciations(compile_grammar(parts.grammar), parts.lexicon, records, words, reach)
    if not parts.acoustics:
        return replace(parts, lexicon={**parts.lexicon, **chosen})
    kept = {word: own for word, own in parts.sphinx_variants.items() if word in earlier.lexicon}
    new = {word: own for word, own in chosen.items() if own[0] not in parts.lexicon[word]}
    return replace(parts, sphinx_variants=kept | new)


def sphinx_pronunciations(
    graph: Graph, lexicon: Lexicon, records: Sequence[AlignmentRecord], words: Collection[str], reach: Reach
) -> Lexicon:
    """The best pronunciations for those of `words` that are said in the recordings of `records`."""
    utterances = list(_utterances(graph, records, words))
    chosen: dict[str, tuple[Phones, ...]] = {}
    for _ in track(range(reach.rounds), "Choosing pronunciations", reach.rounds):
        tokens: defaultdict[str, list[_Token]] = defaultdict(list)
        current = {**lexicon, **chosen}
        for utterance in utterances:
            for word, token in _tokens(utterance, _align(utterance, current), reach.margin):
                tokens[word].append(token)
        for word in sorted(tokens.keys() & words):
            chosen[word] = (_best_form(tokens[word], current[word]),)
    return chosen


def _utterances(
    graph: Graph, records: Sequence[AlignmentRecord], words: Collection[str]
) -> Iterator[_Utterance]:
    """Those with a word that still lacks tokens. Rare words go first, and bring common ones along."""
    counts: Counter[str] = Counter()
    seconds = 0.0
    spoken = [
        (record, [w for span in record.spans for w in span.words.split() if w in words]) for record in records
    ]
    totals = Counter(word for _, said in spoken for word in said)
    for record, said in sorted(spoken, key=lambda pair: min(map(totals.__getitem__, pair[1]), default=0)):
        example = record.example
        if not (example.audio and record.meaning) or all(counts[word] >= _TOKENS for word in said):
            continue
        if seconds < _MOST_SECONDS and (paths := restrict_to_meaning(graph, record.meaning)):
            samples = load_audio(example.audio, example.start, example.end)
            samples = samples[slice(*speech_bounds(samples))]
            counts.update(said)
            seconds += len(samples) / SAMPLE_RATE
            yield _Utterance(to_pcm(samples), paths)


def _align(utterance: _Utterance, lexicon: Lexicon) -> list[Segment]:
    if utterance.costs.size:
        return grammar_search(utterance.paths, lexicon, compallsen=False).segments(utterance.pcm)
    with TemporaryDirectory(prefix="slu-") as folder:  # PocketSphinx gives senone scores only as a log file.
        segments = grammar_search(utterance.paths, lexicon, senlogdir=folder).segments(utterance.pcm)
        log = next(Path(folder).iterdir()).read_bytes()
    start = log.index(b"endhdr\n") + len(b"endhdr\n") + 4
    rows = np.frombuffer(log, np.int16, offset=start).reshape(-1, 1 + definition().senone_count)
    utterance.costs = np.minimum(rows[:, 1:], 255).astype(np.uint8)
    return segments


def _tokens(utterance: _Utterance, segments: Sequence[Segment], margin: int) -> Iterator[tuple[str, _Token]]:
    forms = [tuple(PHONE_INDEX[phone] for phone in segment.phones) or (_PAUSE,) for segment in segments]
    lefts = [_PAUSE, *(form[-1] for form in forms)][:-1]
    rights = [*(form[0] for form in forms), _PAUSE][1:]
    path_costs = np.zeros(len(utterance.costs), np.float32)
    for segment, form, left, right in zip(segments, forms, lefts, rights, strict=True):
        span = slice(segment.start, segment.end)
        path_costs[span] = _mean_cost(utterance.costs[span], form, left, right)
    for segment, left, right in zip(segments, lefts, rights, strict=True):
        if segment.word is not None:
            background = path_costs.copy()
            background[segment.start : segment.end] += _UNEXPLAINED
            window = slice(max(0, segment.start - margin), segment.end + margin)
            yield segment.word, _Token(utterance.costs[window], background[window], left, right)


def _mean_cost(costs: NDArray[np.uint8], form: _Form, left: int, right: int) -> float:
    """Nats for each frame, if the form covers them all. A background dearer than any senone sees to that."""
    dear = 256 * COST_UNIT
    token = _Token(costs, np.full(len(costs), dear, np.float32), left, right)
    return dear - _Fit([token])(form) / len(costs)


class _Fit:
    """Scores a form against the tokens of one word."""

    def __init__(self, tokens: Sequence[_Token]) -> None:
        self._costs = np.ascontiguousarray(np.concatenate([token.costs for token in tokens]).T)
        self._background = np.concatenate([token.background for token in tokens])
        self._bounds = np.cumsum([0, *(len(token.costs) for token in tokens)])
        self._contexts = np.array([(token.left, token.right) for token in tokens])

    def __call__(self, form: _Form) -> float:
        """The nats by which the form beats the background, over the tokens that it fits at all."""
        phones = np.array(form, np.int32)
        gains = spot(self._costs, self._background, self._bounds, self._contexts, triphone_table(), phones)
        return float(np.maximum(gains - _PHONE_COST * len(form), 0).sum())


@kernel
def spot(
    costs: NDArray[np.uint8],
    background: Floats,
    bounds: NDArray[np.int64],
    contexts: NDArray[np.int64],
    triphones: NDArray[np.uint16],
    form: Ints,
) -> Floats:
    """[token]: the Viterbi score of the form's best stretch in each token, against the background.

    The tokens lie end to end in `costs` [senone, frame] and `background` [frame], and `bounds` says where
    each begins. `contexts` is [token, (left phone, right phone)].
    """
    gains = np.full(len(contexts), _NEVER, np.float32)
    chain = np.empty(STATES_PER_PHONE * len(form), np.int64)
    for token in range(len(contexts)):
        for at in range(len(form)):
            is_first, is_last = at == 0, at == len(form) - 1
            left = contexts[token, 0] if is_first else form[at - 1]
            right = contexts[token, 1] if is_last else form[at + 1]
            for state in range(STATES_PER_PHONE):
                chain[STATES_PER_PHONE * at + state] = triphones[
                    is_first + 2 * is_last, form[at], left, right, state
                ]
        frames = slice(bounds[token], bounds[token + 1])
        earned, scores = background[frames], np.zeros(bounds[token + 1] - bounds[token] + 1, np.float32)
        for senone in chain:
            own, score, entering = costs[senone, frames], np.float32(_NEVER), scores[0]
            scores[0] = _NEVER
            for frame in range(len(own)):
                score = max(score, entering) + (earned[frame] - np.float32(COST_UNIT) * own[frame])
                entering, scores[frame + 1] = scores[frame + 1], score
        gains[token] = scores.max()
    return gains


def _best_form(tokens: Sequence[_Token], known: Sequence[Phones]) -> Phones:
    """Start from the best of the `known` pronunciations, and make the best edit at each place in turn."""
    fit, screen = _Fit(_spread(tokens, 2 * _TOKENS)), _Fit(_spread(tokens, _SCREENING_TOKENS))

    @cache
    def worth(form: _Form) -> float:
        return fit(form) - _DESCRIPTION_COST * len(form)

    form = max((tuple(PHONE_INDEX[phone] for phone in phones) for phones in known), key=worth)
    for _ in range(_SWEEPS):
        before, at = form, 0
        while at <= len(form):
            best = max(
                (form, *heapq.nlargest(_SHORTLIST, sorted(set(_edits(form, at))), key=screen)), key=worth
            )
            form, at = best, at + (best == form)
        if form == before:
            break
    return tuple(PHONES[phone] for phone in form)


def _spread(tokens: Sequence[_Token], most: int) -> Sequence[_Token]:
    return [tokens[place * len(tokens) // most] for place in range(most)] if len(tokens) > most else tokens


def _edits(form: _Form, at: int) -> Iterator[_Form]:
    """With a phone inserted before this place, or the phone there replaced or deleted."""
    for phone in range(len(PHONES)):
        yield (*form[:at], phone, *form[at:])
        yield (*form[:at], phone, *form[at + 1 :])
    if len(form) > 1:
        yield (*form[:at], *form[at + 1 :])
