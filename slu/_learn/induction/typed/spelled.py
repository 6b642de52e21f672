"""Values that stand in their sentences as they are spelt or read aloud, such as 45 in "forty five"."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from slu._language.spoken_forms import spoken_keys
from slu._learn.induction.alignment import Form, Referent
from slu._learn.induction.typed.sentences import Corpus, Sentence

_USUALLY = 0.75
"""Names that are mere labels may be spelt in a sentence by chance. So a spelling must stand in this share of
its value's sentences, or else come with its value in this share of its own."""


def claim_by_spelling(corpus: Corpus, language: str) -> None:
    letters = [spoken_keys(word, language)[0] for word in corpus.vocabulary]
    found: dict[tuple[Referent, Form], list[Sentence]] = defaultdict(list)
    for referent, holders in corpus.holders.items():
        keys = [key for key in spoken_keys(str(json.loads(referent)), language) if key]
        for sentence in holders:
            for form in dict.fromkeys(_spellings(sentence.words, letters, keys)):
                found[referent, form].append(sentence)

    spelled: dict[Referent, set[Sentence]] = defaultdict(set)
    for (referent, _), sentences in found.items():
        spelled[referent].update(sentences)
    rare = {
        referent for referent, own in spelled.items() if len(own) < _USUALLY * len(corpus.holders[referent])
    }
    counts = corpus.count({form for referent, form in found if referent in rare})
    # The longest first: "Desk lamp" before "Desk".
    for (referent, form), sentences in sorted(found.items(), key=lambda item: -len(item[0][1])):
        intents = {sentence.meaning.intent for sentence in sentences}
        if (
            len(sentences) >= _USUALLY * sum(counts[intent][form] for intent in intents)
            or referent not in rare
        ):
            for sentence in sentences:
                sentence.claim(referent, form)
                sentence.spelled = tuple(sentence.claims)


def _spellings(words: Form, letters: Sequence[str], keys: Sequence[str]) -> Iterator[Form]:
    """The runs of `words` whose letters are one of `keys`."""
    text = "".join(letters[word] for word in words)
    offsets = accumulate((len(letters[word]) for word in words), initial=0)
    word_at = {offset: place for place, offset in enumerate(offsets)}
    for key in keys:
        if key in text:
            for offset, start in word_at.items():
                if text.startswith(key, offset) and offset + len(key) in word_at:
                    yield words[start : word_at[offset + len(key)]]
