"""Cut phone strings into words of one vocabulary, so that ambiguous contexts are settled as for text.

An alignment must find every value of its candidate, and knows only its own predicate's carriers. So a wrong
candidate invents forms for itself, and two predicates cannot tell that they claim the same words. Here the
learner's forms are pooled, kept only while they shorten the description of the strings, and read off with no
candidate in mind.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log
from statistics import median
from typing import NamedTuple

from slu._learn.induction.alignment import Form, LexicalEntry, Predicate, Window
from slu._learn.induction.learner import Learner
from slu._learn.induction.matchers.spoken import SpokenMatcher, spread
from slu._learn.induction.routes import Link, Network

_ANY_PREDICATE = Predicate("")
_ROUNDS = 3
_TOKENS_JUDGED = 24
_OFFERED_BONUS = 3.0
"""Nats for a form of a value that the context offers. Enough to decide between near misses, and no more."""
_POOR_FIT = 0.5
"""A token that earns less than this share of the usual score for a phone may be a word not yet known."""
_WORD_COST = 1.5
"""Nats for each phone of a word in the vocabulary."""


class Word(NamedTuple):
    form: Form
    place: Window


def read_words(learner: Learner, matcher: SpokenMatcher) -> list[list[Word]]:
    """Each utterance's words. Phones that no word fits are left out."""
    offered: list[set[Form]] = [set() for _ in matcher.heard]
    for referent, entries in learner.morphemes.items():
        for utterance in learner.contexts.utterances_of[referent]:
            offered[utterance].update(entry.form for entry in entries)
    counts = Counter(token.entry.form for alignment in learner.alignments for token in alignment.tokens)

    def read() -> list[list[Word]]:
        links = _links(counts)
        return [
            _words(matcher, [_favoured(link, own) for link in links], Window(utterance, 0, heard.length))
            for utterance, (heard, own) in enumerate(zip(matcher.heard, offered, strict=True))
        ]

    for last in (*[False] * (_ROUNDS - 1), True):
        sentences = read()
        counts = _worth_keeping(matcher, sentences)
        if not last:
            counts.update(matcher.carriers(list(_unexplained(matcher, sentences)), ()) * 2)
    return read()


def _links(counts: Counter[Form]) -> list[Link]:
    total = counts.total()
    return [Link(LexicalEntry(_ANY_PREDICATE, form), log(count / total)) for form, count in counts.items()]


def _favoured(link: Link, offered: set[Form]) -> Link:
    return (
        link._replace(weight=min(link.weight + _OFFERED_BONUS, 0.0)) if link.entry.form in offered else link
    )


def _words(matcher: SpokenMatcher, links: Sequence[Link], window: Window) -> list[Word]:
    route = Network(matcher, links).search(matcher.scores(window.utterance))
    tokens = route.tokens if route else ()
    return [Word(token.entry.form, window._replace(start=token.start, end=token.end)) for token in tokens]


def _places(sentences: Sequence[Sequence[Word]]) -> Mapping[Form, list[Window]]:
    places = defaultdict(list)
    for sentence in sentences:
        for form, place in sentence:
            places[form].append(place)
    return places


def _worth_keeping(matcher: SpokenMatcher, sentences: Sequence[Sequence[Word]]) -> Counter[Form]:
    """The words' counts, less those whose tokens the others explain nearly as well. The rarest go first."""
    places = _places(sentences)
    counts = Counter({form: len(own) for form, own in places.items()})
    for form in sorted(places, key=lambda form: (counts[form], -len(form))):
        judged = spread(places[form], _TOKENS_JUDGED)
        others = Network(matcher, [link for link in _links(counts) if link.entry.form != form])
        routes = [others.search(matcher.scores(utterance)[start:end]) for utterance, start, end in judged]
        own = float(matcher.spot([form], judged).mean()) + log(counts[form] / counts.total())
        gain = own - sum(route.score for route in routes if route) / len(judged)
        if gain * counts[form] < _WORD_COST * len(form):
            del counts[form]
            counts.update(token.entry.form for route in routes if route for token in route.tokens)
    return counts


def _unexplained(matcher: SpokenMatcher, sentences: Sequence[Sequence[Word]]) -> Iterator[Window]:
    """The stretches between the words that fit well."""
    fits = {
        place: float(fit) / len(form)
        for form, places in _places(sentences).items()
        for place, fit in zip(places, matcher.spot([form], places)[0], strict=True)
    }
    least = _POOR_FIT * median(fits.values()) if fits else 0.0
    for utterance, sentence in enumerate(sentences):
        edges = [edge for _, place in sentence if fits[place] >= least for edge in place[1:]]
        edges = [0, *edges, matcher.heard[utterance].length]
        stretches = zip(edges[::2], edges[1::2], strict=True)
        yield from (Window(utterance, start, end) for start, end in stretches if end - start > 1)
