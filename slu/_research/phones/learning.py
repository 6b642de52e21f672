"""A grammar and its lexicon from strings of phones."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from slu._acoustics.first_pass import HeardPhone
from slu._example import Example
from slu._grammar.lexicon import Lexicon
from slu._learn.alignment_learning import NO_TEMPLATES, learn_by_alignment
from slu._learn.first_pass import first_pass
from slu._learn.induced import Induced
from slu._learn.induction.alignment import Alignment, Form, LexicalEntry, Token, Window
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.dictionary_words import dictionary_word
from slu._learn.induction.estimation import trust_dependable
from slu._learn.induction.learner import Learner
from slu._learn.induction.matchers.words import WordMatcher
from slu._learn.induction.patterns import Wording, name_entries, phones_of
from slu._learn.induction.settings import LearnerSettings
from slu._learn.induction.word_patterns import whole_patterns
from slu._model.parts import ModelParts
from slu._phones import parse_phones
from slu._research.phones.matcher import PhoneStringMatcher
from slu._research.phones.words import Word, read_words
from slu._templates.library import Templates

_LEAST_COVERED = 0.7
"""Of an utterance's phones. With fewer in known words, the word that mattered may be among the rest."""
_PHONES_A_WORD = 2.5
"""On average. Nearly any sound can be cut into shorter words."""


def learn_with_phones(
    earlier: ModelParts,
    examples: Sequence[Example],
    settings: LearnerSettings,
    templates: Templates = NO_TEMPLATES,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> ModelParts:
    """`learn_by_alignment`, for examples that are phones, or whose audio is to be judged by its phones."""

    def learn_phones(own: Sequence[Example], known: Lexicon) -> Induced:
        return _lesson(own, phone_strings(own, jobs, scheduler), settings, known)

    return learn_by_alignment(
        earlier, examples, settings, templates, jobs=jobs, scheduler=scheduler, learn_phones=learn_phones
    )


def phone_strings(
    examples: Sequence[Example], jobs: int | None, scheduler: str | None = None
) -> list[list[HeardPhone]]:
    """The first pass's phones for audio. Phones that were typed are timed by their places."""
    strings = first_pass(examples, jobs, scheduler)
    for number, example in enumerate(examples):
        if example.phones is not None:
            phones = parse_phones(example.phones)
            strings[number] = [HeardPhone(phone, at, at + 1) for at, phone in enumerate(phones)]
    return [strings[number] for number in range(len(examples))]


def _lesson(
    examples: Sequence[Example],
    strings: Sequence[Sequence[HeardPhone]],
    settings: LearnerSettings,
    known: Lexicon,
) -> Induced:
    matcher = PhoneStringMatcher([tuple(heard.phone for heard in string) for string in strings])
    learner = Learner(matcher, Contexts([example.meanings for example in examples]), settings)
    learner.run()
    if learner.contexts.ambiguous:
        alignments = _aligned_as_words(read_words(learner, matcher), matcher, learner.contexts, settings)
    else:
        alignments = [
            replace(a, trusted=a.trusted and bool(a.tokens)) for a in trust_dependable(learner.alignments)
        ]
    heard: defaultdict[LexicalEntry, Counter[Form]] = defaultdict(Counter)
    for alignment in alignments:
        for token in alignment.tokens:
            heard[token.entry][matcher.units(Window(alignment.utterance, token.start, token.end))] += (
                alignment.trusted
            )
    commonest = sorted(heard, key=lambda entry: -heard[entry].total())
    wordings = {entry: _wording(entry.form, heard[entry], known) for entry in commonest}
    spellings, lexicon = name_entries(wordings, known)
    for entry, variants in heard.items():
        if len(spellings[entry]) == 1:
            forms = dict.fromkeys([entry.form, *(form for form, count in variants.most_common() if count)])
            lexicon[spellings[entry][0]] = tuple(map(phones_of, forms))[: settings.variants]

    def locate(utterance: int, token: Token) -> tuple[float, float]:
        return round(strings[utterance][token.start].start, 3), round(
            strings[utterance][token.end - 1].end, 3
        )

    return Induced(examples, alignments, spellings, lexicon, locate)


def _wording(form: Form, variants: Counter[Form], known: Lexicon) -> Wording | None:
    """A form is cut into dictionary words only if it was never heard otherwise: variants are of the whole."""
    if variants[form] < max(2, variants.total()):
        return dictionary_word(form)
    cuts: dict[int, Wording] = {0: []}
    for end in range(1, len(form) + 1):
        options = [[*cut, *word] for start, cut in cuts.items() if (word := dictionary_word(form[start:end]))]
        if options:
            cuts[end] = min(options, key=lambda cut: (len(cut), sum(word not in known for word, _ in cut)))
    words = cuts.get(len(form))
    return words if words and len(form) >= _PHONES_A_WORD * len(words) else dictionary_word(form)


def _aligned_as_words(
    sentences: Sequence[Sequence[Word]],
    phones: PhoneStringMatcher,
    contexts: Contexts,
    settings: LearnerSettings,
) -> list[Alignment]:
    """Learn from `sentences` as from text, and give the alignments in phones."""
    learner = Learner(
        WordMatcher([[" ".join(phones_of(word.form)) for word in sentence] for sentence in sentences]),
        contexts,
        settings,
    )
    learner.run()
    alignments = []
    for alignment in whole_patterns(learner):
        sentence, tokens = sentences[alignment.utterance], []
        for token in alignment.tokens:
            words = sentence[token.start : token.end]
            for run in [words] if token.slots else [[word] for word in words]:
                entry = LexicalEntry(token.entry.owner, tuple(phone for word in run for phone in word.form))
                tokens.append(Token(entry, token.slots, run[0].place.start, run[-1].place.end))
        covered = sum(token.end - token.start for token in tokens)
        explained = covered >= _LEAST_COVERED * phones.heard[alignment.utterance].length
        alignments.append(replace(alignment, tokens=tuple(tokens), trusted=alignment.trusted and explained))
    return alignments
