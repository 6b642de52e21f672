"""What ambiguous contexts can make of speech, and how it is put right."""

from slu import Meaning
from slu._learn.induction.alignment import Alignment, LexicalEntry, Token
from slu._learn.induction.candidates import Contexts
from slu._learn.induction.companions import reframed
from slu._phones import PHONE_INDEX

GO, HALL, HOME = "G OW T UW", "HH AO L", "B AE K HH OW M"


def form(phones):
    return tuple(PHONE_INDEX[phone] for phone in phones.split())


def aligned(rows):
    """Each row is a carrier, a value's word, and a context whose first meaning they are aligned with."""
    contexts, alignments = Contexts([context for _, _, context in rows]), []
    for number, (carrier, word, context) in enumerate(rows):
        candidate, cut = contexts.candidate(context[0], ()), len(form(carrier))
        ((slots, referent),) = candidate.roles
        tokens = (
            Token(LexicalEntry(candidate.predicate, form(carrier)), (), 0, cut),
            Token(LexicalEntry(referent, form(word)), slots, cut, cut + len(form(word))),
        )
        alignments.append(Alignment(number, candidate, tokens, 0.0))
    return contexts, alignments


def go(room):
    return Meaning("go", {"to": room})


def test_a_phrasing_goes_to_the_rarer_meaning_that_always_comes_with_it():
    both = [go("hall"), Meaning("return", {"place": "hall"})]
    rows = [(HOME, HALL, both)] * 5 + [(GO, HALL, both)] * 2 + [(GO, HALL, both[:1])] * 8
    contexts, alignments = aligned(rows)
    settled = reframed(alignments, contexts, ())
    assert [a.candidate.meaning.intent for a in settled] == ["return"] * 5 + ["go"] * 10
    assert settled[0].morphemes[0].slots == ("place",)
