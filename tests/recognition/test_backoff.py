import json
import random
from dataclasses import replace

import numpy as np
import pytest

from slu import Meaning, Model, SluError
from slu._audio.audio import load_audio
from slu._decode.sphinx import Speech
from slu._decode.sphinx_search import trigram_search
from slu._grammar.jsgf_reader import read_jsgf
from slu._language.trigram import TRIGRAM_FILE, trigram_words, write_trigram
from slu._learn.spoken_text import with_speech_support
from slu._model.parts import ModelParts, Settings

# The clip says "make it nineteen degrees in the garage".
CLIP = "test/002.ogg"
TEXTS = ["make it 19 degrees in the garage", "make it 12 degrees in the attic", "stop"]


def model_of(sentence, **settings):
    grammar = f"""#JSGF V1.0; grammar g;
        public <utterance> = ({sentence}) {{intent-heat}} | stop {{intent-stop}};
        <degrees> = 12 {{value-twelve}} | 19 {{value-nineteen}};
        <room> = attic {{value-attic}} | garage {{value-garage}};"""
    return Model(with_speech_support(ModelParts(read_jsgf(grammar, "g"), {}, Settings(**settings)), TEXTS))


@pytest.fixture(scope="module")
def narrow():
    return model_of("<degrees> {slot-degrees} degrees", loose_wording=True)


def test_typed_numbers_are_heard_through_the_grammar(demo_corpus):
    model = model_of("make it <degrees> {slot-degrees} degrees in the <room> {slot-room}")
    assert model.parse(demo_corpus / CLIP).meaning == Meaning(
        "heat", {"degrees": "nineteen", "room": "garage"}
    )


def test_speech_beyond_the_grammar_falls_back_to_the_trigram(narrow, demo_corpus, tmp_path):
    assert not narrow.parse(demo_corpus / CLIP, decoder="pocketsphinx").understood
    narrow.save(tmp_path / "model")
    result = Model.load(tmp_path / "model").parse(demo_corpus / CLIP)
    assert result.meaning == Meaning("heat", {"degrees": "nineteen"})
    assert result.text == TEXTS[0]
    assert (
        0.2 < result.spans[0].start < result.spans[0].end < len(load_audio(demo_corpus / CLIP)) / 16_000 - 0.5
    )
    assert not narrow.parse(demo_corpus / CLIP, intents=["stop"]).understood


def test_other_speech_noise_and_silence_are_rejected(narrow, demo_corpus):
    lines = map(json.loads, (demo_corpus / "test.jsonl").read_text().splitlines())
    others = [line["audio"] for line in lines if "degrees" not in line["sentence"]][:6]
    sounds = [np.zeros(16_000), np.zeros(1), np.random.default_rng(0).normal(0, 0.1, 16_000)]
    for samples in [*(load_audio(demo_corpus / clip) for clip in others), *sounds]:
        assert not narrow.parse(samples, 16_000).understood


def test_a_damaged_trigram_is_named(narrow, demo_corpus):
    cut = narrow._parts.trigram[:-60]
    with pytest.raises(SluError, match=TRIGRAM_FILE):
        Model(replace(narrow._parts, trigram=cut)).parse(demo_corpus / CLIP)


def test_a_trigram_is_read_whole_or_refused():
    text, rng = write_trigram(sentence.split() for sentence in TEXTS), random.Random(0)
    assert trigram_words(text.replace("\n", "\r\n")) == set(" ".join(TEXTS).split())
    lines = [line for line in text.splitlines() if line]
    for _ in range(100):
        damaged, place = lines.copy(), rng.randrange(len(lines))
        damaged[place : place + 1] = rng.choice([[], [lines[place]] * 2, [lines[place] + " x"], ["nan a"]])
        with pytest.raises(SluError, match="damaged"):
            trigram_words("\n".join(damaged))


@pytest.mark.parametrize("lexicon", [{}, {"stop": (("S", "T", "AA", "P"),)}])
def test_the_smallest_trigram_runs(lexicon, demo_corpus):
    units = Speech(load_audio(demo_corpus / CLIP)).segments(
        trigram_search(write_trigram([["stop"]]), lexicon)
    )
    assert {unit.word for unit in units} <= {None, *lexicon} and bool(units) == bool(lexicon)
