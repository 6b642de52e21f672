import itertools
import random

import pytest
from pocketsphinx import Config, LogMath, NGramModel

from slu._grammar.tree import Grammar, Sequence, Word
from slu._language.trigram import write_trigram
from slu._learn.spoken_text import with_speech_support
from slu._model.parts import ModelParts


def chances_from(sentences, folder):
    (folder / "lm").write_text(write_trigram(sentences))
    logs = LogMath()
    model = NGramModel(Config(lw=1.0, wip=1.0), logs, str(folder / "lm"))
    return lambda word, *history: logs.exp(model.prob([word, *reversed(history)]))


@pytest.mark.parametrize("seed", range(5))
def test_pocketsphinx_reads_a_distribution_after_every_history(seed, tmp_path):
    rng = random.Random(seed)
    sentences = [rng.choices("abcd", k=rng.randint(1, 5)) for _ in range(1 + 6 * seed)]
    chance, words = chances_from(sentences, tmp_path), sorted(set().union(*sentences))
    for history in [("<s>",), *itertools.product(["<s>", *words], words)]:
        assert sum(chance(word, *history) for word in [*words, "</s>"]) == pytest.approx(1, abs=0.01)


def test_two_words_of_history_count(tmp_path):
    chance = chances_from([["turn", "it", "on"], ["shut", "it", "off"]] * 3, tmp_path)
    assert chance("on", "turn", "it") > 0.7 and 0 < chance("on", "shut", "it") < 0.15


def test_speech_support_keeps_entries_and_lists_guesses():
    grammar = Grammar({"go": Sequence((Word("pair"), Word("zigbee"), Word("lamp2")))}, "go")
    parts = with_speech_support(ModelParts(grammar, {"pair": (("P", "AA"),)}), ["Pair it, please!", "..."])
    assert parts.lexicon.keys() == {"pair", "zigbee", "lamp2", "it", "please"}
    assert parts.lexicon["pair"] == (("P", "AA"),)
    assert parts.summary["guessed_pronunciations"] == ["zigbee"] and parts.stand_ins == {"zigbee"}
    assert "pair it please" in parts.trigram
