"""Values that are said otherwise than they are spelt: each takes the n-gram that goes best with it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from slu._learn.induction.alignment import Form, Referent
from slu._learn.induction.association import association
from slu._learn.induction.typed.edges import Carriers
from slu._learn.induction.typed.sentences import Corpus, Sentence

_LENGTHS = range(1, 5)
"""Of a form's core. It then grows to any length."""
_LEVELS = (0.95, 0.7, 0.4, 0.0)
"""The association that a core needs, round by round."""
_MOST_ROUNDS = 12
_LEAST_LIFT = 0.6
"""How far from chance towards certainty a core must make its value."""


class _Core(NamedTuple):
    association: float
    referent: Referent
    form: Form
    sentences: list[Sentence]


def claim_by_association(corpus: Corpus) -> None:
    """Whatever is still wanted afterwards has no words of its own."""
    frequency = Counter(word for sentence in corpus.sentences for word in sentence.words)
    barren: set[tuple[Referent, Form]] = set()
    levels = list(_LEVELS)
    for _ in range(_MOST_ROUNDS):
        cores = _best_cores(corpus, frequency, barren)
        if not cores:
            return
        while cores[0].association < levels[0]:
            levels.pop(0)
        guesses = defaultdict(list)
        for core in cores:
            for sentence in core.sentences:
                guesses[sentence].append(core.form)
        carriers, owners = Carriers(corpus, guesses), _owners(corpus)
        for core in cores:
            if core.association >= levels[0] and not _claim(core, carriers, owners):
                barren.add((core.referent, core.form))
        levels = levels[1:] or levels


def _best_cores(
    corpus: Corpus, frequency: Mapping[int, int], barren: set[tuple[Referent, Form]]
) -> list[_Core]:
    """One for each value that some sentences still want, the strongest first."""
    wanting = defaultdict(list)
    for sentence in corpus.sentences:
        for referent in sentence.wanted:
            wanting[referent].append(sentence)
    together = {
        referent: Counter(form for sentence in sentences for form in sentence.ngrams(_LENGTHS))
        for referent, sentences in wanting.items()
    }
    counts = corpus.count({form for forms in together.values() for form in forms})
    cores = []
    for referent, sentences in wanting.items():
        # Only the value's own intents count: "on" may be a value in one and a carrier in another.
        intents = dict.fromkeys(sentence.meaning.intent for sentence in sentences)
        chance = len(sentences) / sum(corpus.intent_sizes[intent] for intent in intents)
        least = chance + _LEAST_LIFT * (1 - chance)
        merits = {
            form: round(association(count, heard, len(sentences)), 6)
            for form, count in (together[referent].items() if chance < 1 else ())
            if count >= least * (heard := sum(counts[intent][form] for intent in intents))
            and (referent, form) not in barren
        }
        if best := max(merits.values(), default=0):
            tied = (form for form, merit in merits.items() if merit == best)
            form = min(tied, key=lambda form: (max(map(frequency.__getitem__, form)), len(form), form))
            cores.append(
                _Core(best, referent, form, [s for s in sentences if any(True for _ in s.find(form))])
            )
    return sorted(cores, key=lambda core: -core.association)


def _owners(corpus: Corpus) -> dict[tuple[str, Form], Counter[Referent]]:
    """How often each form of each slot has stood for each value."""
    owners: dict[tuple[str, Form], Counter[Referent]] = defaultdict(Counter)
    for sentence in corpus.sentences:
        for referent, ((start, end), *_) in sentence.claims.items():
            for slot in sentence.slots[referent]:
                owners[slot, sentence.words[start:end]][referent] += len(sentence.utterances)
    return owners


def _claim(core: _Core, carriers: Carriers, owners: Mapping[tuple[str, Form], Counter[Referent]]) -> bool:
    """Whether the core gave a form. One that is more often another value's marks a wrong label."""
    form = carriers.fit(core.form, core.sentences)
    if not form or all(form == s.words and carriers.are_usual(s.meaning.intent) for s in core.sentences):
        return False
    uses = _uses(core.sentences)
    for sentence in core.sentences:
        rivals = (owners.get((slot, form), Counter()) for slot in sentence.slots[core.referent])
        if any(
            count > uses and rival != core.referent for counts in rivals for rival, count in counts.items()
        ):
            sentence.contradicted = True
        else:
            sentence.claim(core.referent, form)
    return True


def _uses(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.utterances) for sentence in sentences)
