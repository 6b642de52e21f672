import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import jsgf
import pytest
from making.demo import split
from pocketsphinx import Decoder

import slu

CHECKOUT = Path(__file__).parents[2]


def test_the_demo_understands_unheard_sentences_and_rejects_chatter(demo_run):
    _, printed = demo_run
    assert float(re.search(r"Exact match +([\d.]+)%", printed)[1]) >= 94
    assert float(re.search(r"False accept rate +([\d.]+)%", printed)[1]) == 0
    assert re.search(r"degrees.* heat\(.*degrees: \d+", printed)


def test_the_model_keeps_a_number_a_number(demo_run, demo_corpus):
    model = slu.Model.load(demo_run[0])
    result = model.parse(demo_corpus / "test" / "002.ogg")
    assert result.slots["degrees"] == 19


def test_the_grammar_reads_as_words(demo_run, demo_corpus):
    text = slu.Model.load(demo_run[0]).parse(demo_corpus / "test" / "002.ogg").text
    assert "nineteen degrees" in text
    assert {"kitchen", "office", "classical", "switch", "please"} <= set(
        re.findall(r"(?<=[ (])[a-z]+(?=[\s)])", (demo_run[0] / "grammar.jsgf").read_text())
    )


def test_ambiguous_contexts_are_settled_as_what_was_said(demo_run):
    records = slu.Model.load(demo_run[0])._parts.alignments
    said = [sentence.meaning for sentence in split(random.Random(0))[0]]
    pairs = list(zip(records, said, strict=True))
    ambiguous = [record.meaning == truth for record, truth in pairs if len(record.example.meanings) > 1]
    assert sum(ambiguous) > 0.9 * len(ambiguous) > 0
    assert sum(record.meaning not in (None, truth) for record, truth in pairs) <= 2


@pytest.fixture(params=["just learned", "committed"])
def grammar_and_dictionary(request):
    if request.param == "committed":
        return CHECKOUT / "grammars" / "smart-home.jsgf", CHECKOUT / "grammars" / "smart-home.dict"
    folder = request.getfixturevalue("demo_run")[0]
    return folder / "grammar.jsgf", folder / "lexicon.dict"


def test_pyjsgf_and_plain_pocketsphinx_read_the_grammar(grammar_and_dictionary):
    grammar, dictionary = grammar_and_dictionary
    rules = jsgf.parse_grammar_string(grammar.read_text(encoding="utf-8")).rules
    assert [rule.name for rule in rules if rule.visible] == ["utterance"]
    decoder = Decoder(jsgf=str(grammar), dict=str(dictionary), loglevel="FATAL")
    assert decoder.get_fsg() is not None


def test_the_wheel_carries_the_corpus(tmp_path, demo_corpus):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    packed = tmp_path / "installed" / "slu" / "_data" / "audio"
    for name in "train.jsonl", "test.jsonl":
        examples = slu.read_examples(packed / name)
        assert len(examples) == len(slu.read_examples(demo_corpus / name))
        assert all(example.audio.is_file() for example in examples)
    assert sum(file.stat().st_size for file in packed.rglob("*.*")) < 5_000_000
