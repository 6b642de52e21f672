"""Spell proposed forms as the words that were said, where the word model can read the takes.

The phone learner finds which stretch of a take means what, but cuts and spells it by sound alone, as in "may
kid to nineteen degrees". Here a few takes are transcribed. Each transcript is aligned with its take's phones,
and its words vote on how to spell the phrases that they fall in.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from slu._acoustics.base import speech_of
from slu._audio.audio import load_audio
from slu._decode.words.transcripts import sure_transcript
from slu._decode.words.weights import WordWeights
from slu._decode.words.whisper import whisper_code, whisper_of
from slu._grammar.lexicon import Lexicon
from slu._grammar.names import tokenise
from slu._language.codes import ENGLISH, base_language
from slu._language.confusions import usual_confusions
from slu._language.harmless import articles
from slu._language.pronunciation import pronounce
from slu._language.spoken_forms import Words, spoken_forms
from slu._learn.induced import with_words
from slu._learn.induction.patterns import Carrier, Morpheme, Part, Pattern
from slu._learn.sound.proposals import Proposal
from slu._learn.sound.takes import Take
from slu._meaning import value_key
from slu._phones import PHONE_INDEX
from slu._progress import track
from slu._types import Phones

_MOST_TAKES = 48
_FIRST_TAKES = 4  # If the word model reads fewer than half of the takes after these, it is given no more.
_SETTLED = 2  # A spelling that leads by so many votes needs no further take.
_LEAST_SHARED = 0.5  # Of the phones of a spelling and of the form that it replaces, this share must be alike.


class _Phrase(NamedTuple):
    """A value's form, or the words between two values."""

    owner: str
    words: Words


_Spelt: TypeAlias = tuple[tuple[str, Phones], ...]
"""Words, each with the phones that were heard for it."""


def spelt_as_said(
    proposals: Mapping[Take, Proposal], weights: WordWeights, language: str, known: Lexicon
) -> dict[Take, Proposal]:
    """A phrase stays as it is if its words are all `known`, or if the word model cannot read it."""
    phrases = {take: _phrases(own.pattern) for take, own in proposals.items()}
    uses = Counter(each for own in phrases.values() for each in own if not known.keys() >= set(each.words))
    votes: defaultdict[_Phrase, Counter[Words]] = defaultdict(Counter)
    sounds: dict[tuple[_Phrase, Words], _Spelt] = {}
    readings = Counter[_Phrase]()

    def worth(take: Take) -> float:
        """It falls with each reading, so a phrase that never settles leaves some takes for the others."""
        unsettled = (each for each in phrases[take] if _lead(votes[each]) < _SETTLED)
        return sum(uses[each] / 4 ** readings[each] for each in unsettled)

    left, read = list(proposals), 0
    for tried in track(range(min(_MOST_TAKES, len(left))), "Reading the takes", min(_MOST_TAKES, len(left))):
        take = max(left, key=worth)
        if worth(take) < 1 or (tried >= _FIRST_TAKES and read < tried / 2):
            break
        left.remove(take)
        readings.update(phrases[take])
        lexicon = proposals[take].lexicon
        forms = [tuple(chain(*(lexicon[word][0] for word in each.words))) for each in phrases[take]]
        found = _cut(_transcript(weights, take, language), forms, language)
        read += any(found)
        for phrase, spelt in zip(phrases[take], found, strict=False):
            if spelt and phrase in uses:
                words = tuple(word for word, _ in spelt)
                votes[phrase][words] += 1
                sounds.setdefault((phrase, words), spelt)
    if read < (len(proposals) - len(left)) / 2:
        return dict(proposals)
    chosen = {phrase: own.most_common(1)[0][0] for phrase, own in votes.items() if _lead(own)}
    chosen = _distinct(chosen, [own.pattern for own in proposals.values()])
    spellings = {phrase: _pronounced(sounds[phrase, words], language) for phrase, words in chosen.items()}
    respelt = [_respelt(own, chosen, spellings) for own in proposals.values()]
    patterns = _without_strays([own.pattern for own in respelt], set(chosen.values()), language)
    return {
        take: own._replace(pattern=new) for take, own, new in zip(proposals, respelt, patterns, strict=True)
    }


def _transcript(weights: WordWeights, take: Take, language: str) -> str:
    example = take.example
    speech, _ = speech_of(load_audio(example.audio or "", example.start, example.end))
    return sure_transcript(whisper_of(weights), speech, whisper_code(language))


def _phrases(pattern: Pattern) -> list[_Phrase]:
    def owner(part: Part) -> str:
        return (
            value_key(part.value) if isinstance(part, Morpheme) else repr((pattern.intent, pattern.constants))
        )

    return [_Phrase(owner(part), part.words) for part in pattern.parts]


def _lead(votes: Counter[Words]) -> int:
    first, second, *_ = *(count for _, count in votes.most_common(2)), 0, 0
    return first - second


def _cut(transcript: str, forms: Sequence[Phones], language: str) -> list[_Spelt | None]:
    """The transcript's words for each form, or None if they do not sound like it.

    A number in the transcript is read aloud in the way that fits best.
    """
    sayings = (tokenise(" ".join(form)) for form in spoken_forms(transcript, language))
    cuts = [list(_aligned(words, forms, language)) for words in sayings if words]
    best = max(cuts, key=lambda cut: sum(shared for _, shared in cut), default=[])
    return [spelt if shared >= _LEAST_SHARED else None for spelt, shared in best]


def _aligned(words: Words, forms: Sequence[Phones], language: str) -> Iterator[tuple[_Spelt, float]]:
    """Each form's words, which have most of their phones in it, and the share of phones that are alike."""
    sounds = [pronounce(word, language).phones[0] for word in words]
    word_at = [number for number, phones in enumerate(sounds) for _ in phones]
    form_at = [number for number, phones in enumerate(forms) for _ in phones]
    confusions = usual_confusions()
    homes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    # For each phone of each form, the word that it is nearest to.
    facing: list[list[int]] = [[] for _ in forms]
    alike = Counter[int]()
    numbers = (tuple(PHONE_INDEX[phone] for phone in chain(*each)) for each in (sounds, forms))
    word = len(words) - 1
    for said, heard in confusions.pairs(*numbers):  # From the end.
        word = word if said is None else word_at.pop()
        if heard is not None:
            facing[form := form_at.pop()].insert(0, word)
            if said is not None:
                homes[word][form] += 1
                alike[word] += confusions.scores[said, heard] > 0
    home = {word: own.most_common(1)[0][0] for word, own in homes.items()}
    for form, phones in enumerate(forms):
        inside = [word for word in range(len(words)) if home.get(word) == form]
        # A short word that the form slurs over belongs to it if it lies between two that do.
        own = range(inside[0], inside[-1] + 1) if inside else range(0)
        shares = np.clip(facing[form], own.start, own.stop - 1)
        spelt = tuple((words[word], tuple(compress(phones, shares == word)) or sounds[word]) for word in own)
        yield (
            spelt,
            sum(alike[word] for word in own) / max(len(phones), sum(len(sounds[word]) for word in own)),
        )


def _distinct(chosen: Mapping[_Phrase, Words], patterns: Sequence[Pattern]) -> dict[_Phrase, Words]:
    """Without the spellings that would make two values, or two commands, read the same."""
    readers: defaultdict[object, set[tuple[_Phrase, ...]]] = defaultdict(set)
    for pattern in patterns:
        pairs = list(zip(pattern.parts, _phrases(pattern), strict=True))
        wording = tuple(p.slots if isinstance(p, Morpheme) else chosen.get(f, f.words) for p, f in pairs)
        if carriers := tuple(phrase for part, phrase in pairs if not isinstance(part, Morpheme)):
            readers[wording].add(carriers)
        for part, phrase in pairs:
            if isinstance(part, Morpheme):
                readers[chosen.get(phrase, phrase.words)].add((phrase,))
    clashing = (own for own in readers.values() if len({phrases[0].owner for phrases in own}) > 1)
    barred = {phrase for own in clashing for phrase in chain(*own)}
    return {phrase: words for phrase, words in chosen.items() if phrase not in barred}


def _pronounced(spelt: _Spelt, language: str) -> Lexicon:
    """As it was heard, and as the English dictionary has it. The learning loop keeps those in use."""
    lexicon: Lexicon = {}
    for word, heard in spelt:
        entry = pronounce(word, language)
        is_known = base_language(language) == ENGLISH and not entry.guessed
        lexicon = with_words(lexicon, {word: (heard, *(entry.phones if is_known else ()))})
    return lexicon


def _respelt(
    proposal: Proposal, chosen: Mapping[_Phrase, Words], sounds: Mapping[_Phrase, Lexicon]
) -> Proposal:
    parts = []
    lexicon: Lexicon = {}
    for part, phrase in zip(proposal.pattern.parts, _phrases(proposal.pattern), strict=True):
        parts.append(replace(part, words=chosen.get(phrase, part.words)))
        lexicon = with_words(
            lexicon, sounds.get(phrase) or {word: proposal.lexicon[word] for word in part.words}
        )
    return Proposal(replace(proposal.pattern, parts=tuple(parts)), lexicon)


def _without_strays(patterns: Sequence[Pattern], spelt: Collection[Words], language: str) -> list[Pattern]:
    """Give the first word of a `spelt` value back to the carrier before it, if it more often ends carriers.

    A form that was cut inside "it" would otherwise give "make it it nineteen".
    """
    pairs = [
        pair for pattern in patterns for pair in pairwise(pattern.parts) if isinstance(pair[1], Morpheme)
    ]
    ends = Counter(before.words[-1] for before, _ in pairs if isinstance(before, Carrier))
    values = [part for pattern in patterns for part in pattern.parts if isinstance(part, Morpheme)]
    ends.subtract(word for value in values for word in value.words)
    strays = {word for word, count in ends.items() if count > 0} - set(articles(language))
    owners = {value.words: value.value for value in values}

    def mended(parts: Sequence[Part]) -> Iterator[Part]:
        carrier: Words = ()
        for part in parts:
            if isinstance(part, Carrier):
                carrier = part.words
                continue
            first, rest = part.words[0], part.words[1:]
            if (
                rest
                and part.words in spelt
                and first in strays
                and owners.get(rest, part.value) == part.value
            ):
                carrier, part = carrier + (first,) * (carrier[-1:] != (first,)), replace(part, words=rest)
            yield from [Carrier(carrier)] if carrier else []
            yield part
            carrier = ()
        yield from [Carrier(carrier)] if carrier else []

    return [replace(pattern, parts=tuple(mended(pattern.parts))) for pattern in patterns]
