"""Hear a learned form as English words, so that people can read the grammar."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import log
from pathlib import Path

import numpy as np
from pocketsphinx import Config, LogMath, NGramModel, get_model_path

from slu._acoustics.states import phone_chain
from slu._decode.beam_search import Beam, fill_span
from slu._decode.search_space import Move, Space, spell_out
from slu._grammar.graph import Arc, Graph
from slu._learn.induction.alignment import Form, LexicalEntry, Window
from slu._learn.induction.matchers.sound import SoundMatcher
from slu._learn.induction.patterns import Wording, phones_of
from slu._phones import PHONE_INDEX
from slu._types import Floats, Phones

_RAREST = log(3e-8)
_FREQUENCY_WEIGHT = 0.3
"""How much a word's log frequency counts against the sound of an average token."""
_NEW_WORD = 1.5
"""A penalty for each word, so that a rare word is not heard as several common ones."""
_WORST_LOSS = 1.5
"""Words stand for a learned form only if they fit worse by less than this for each phone."""
_ENGLISH_LOSS, _ONE_WORD = 0.7, 2.0
"""Speech is English if its words lose less than the first for each phone, beyond the second for each form."""
_BEAM, _MOST_ACTIVE = 25.0, 1000
_SWALLOWED, _SWALLOWING = ("T", "D", "V"), -0.7
"""Phones that speakers leave off the end of a word, and the weight of doing so."""


def dictionary_words(
    matcher: SoundMatcher, tokens: Mapping[LexicalEntry, Sequence[Window]]
) -> dict[LexicalEntry, Wording | None]:
    """None where no words fit an entry's tokens nearly as well as its form does.

    Some English words come near to any sound. If they fit badly on the whole, the speech is in another
    language, and forms keep their own phones.
    """
    fits = {entry: _best_words(matcher, entry.form, own) for entry, own in tokens.items() if own}
    excess = sum(
        len(tokens[e]) * (loss - _ONE_WORD - _ENGLISH_LOSS * len(e.form)) for e, (_, loss) in fits.items()
    )
    near = {e: words for e, (words, loss) in fits.items() if excess < 0 and loss < _WORST_LOSS * len(e.form)}
    return {entry: near.get(entry) or dictionary_word(entry.form) for entry in tokens}


def _best_words(matcher: SoundMatcher, form: Form, tokens: Sequence[Window]) -> tuple[Wording | None, float]:
    """The words that fit the tokens best, and how much worse they fit than the form does."""
    chain, average = matcher.spell(form), _average_token(matcher, form, tokens)
    space, moves = _word_loop()
    own = average[np.arange(len(average)), chain[fill_span(average, chain, chain)]].sum()
    beam = Beam(space, _BEAM, _MOST_ACTIVE)
    beam.advance(average)
    for score, rows in beam.best():
        return [(moves[move].arc.word or "", moves[move].phones) for move in rows[:, 0]], float(
            own - score - _NEW_WORD * len(rows)
        )
    return None, _WORST_LOSS * len(form)


def dictionary_word(form: Form) -> Wording | None:
    """The commonest word that is pronounced just so."""
    word = _words_by_sound().get(phones_of(form))
    return [(word, phones_of(form))] if word else None


@cache
def _words_by_sound() -> dict[Phones, str | None]:
    return {move.phones: move.arc.word for move in sorted(_word_loop()[1], key=lambda move: move.arc.weight)}


def _average_token(matcher: SoundMatcher, form: Form, tokens: Sequence[Window]) -> Floats:
    """[frame, phone state]: the mean scores in each state of the form, for its mean duration."""
    chain = matcher.spell(form)
    spans = [matcher.scores(utterance)[start:end] for utterance, start, end in tokens]
    places = np.concatenate([fill_span(span, chain, chain) for span in spans])
    frames = np.concatenate(spans)
    means = np.array([frames[places == place].mean(0) for place in range(len(chain))])
    return np.repeat(means, np.ceil(np.bincount(places) / len(tokens)).astype(int), axis=0)


@cache
def _word_loop() -> tuple[Space, list[Move]]:
    logs = LogMath()
    model = NGramModel(Config(loglevel="FATAL"), logs, get_model_path("en-us/en-us.lm.bin"))
    sounds: dict[Arc, list[Phones]] = {}
    for line in Path(get_model_path("en-us/cmudict-en-us.dict")).read_text(encoding="utf-8").splitlines():
        entry, phones = line.split(" ", 1)
        word = entry.partition("(")[0]
        if word.replace("'", "").isalpha() and word[0] != "'" != word[-1]:
            chance = logs.log_to_ln(model.prob([word]))
            if chance > _RAREST:
                whole, arc = tuple(phones.split()), Arc(0, 0, word, _FREQUENCY_WEIGHT * chance - _NEW_WORD)
                sounds.setdefault(arc, []).append(whole)
                if len(whole) > 2 and whole[-1] in _SWALLOWED:
                    sounds.setdefault(replace(arc, weight=arc.weight + _SWALLOWING), []).append(whole[:-1])
    return spell_out(
        Graph(tuple(sounds), 1, 0, 0),
        lambda arc: [(phones, phone_chain(map(PHONE_INDEX.__getitem__, phones))) for phones in sounds[arc]],
        (),
    )
