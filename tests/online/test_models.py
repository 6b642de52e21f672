"""`slu learn --learner`, and the other commands on the models that it writes."""

import json
from dataclasses import replace

import pytest

import slu
from slu._language.pronunciation import pronounce

PLAY = {"genre": "jazz", "room": "garage"}


def test_parse_evaluate_and_report_accept_the_model(name, home, manifest, command, tmp_path):
    model, page = tmp_path / "model", tmp_path / "report.html"
    gold = manifest(
        "gold.jsonl",
        [slu.Example(text="play some jazz in the garage", meanings=(slu.Meaning("play", PLAY),))],
    )
    command("learn", manifest("home.jsonl", home), "-o", model, "--learner", name)

    assert (
        json.loads(command("parse", model, "--text", "play some jazz in the garage").stdout)["slots"] == PLAY
    )
    assert json.loads(command("evaluate", model, gold, "--json", "--jobs", 1).stdout)["exact"] == 1
    command("report", model, gold, "-o", page, "--jobs", 1)
    assert "reggae" in page.read_text()
    assert "reggae" in (model / "learner.dot").read_text()


def test_a_model_of_typed_commands_parses_speech(name, home, demo_corpus):
    result = slu.learn(home, learner=name).parse(demo_corpus / "test/009.ogg")
    assert (result.intent, result.slots) == ("light", {"room": "kitchen", "state": "off"})


def test_resuming_gives_the_model_of_an_unbroken_run(name, home, manifest, command, tmp_path):
    first, second = manifest("first.jsonl", home[:100]), manifest("second.jsonl", home[100:])
    options = "--learner", name, "--passes", 1, "--seed", 3
    command("learn", first, second, "-o", tmp_path / "whole", *options)
    command("learn", first, "-o", tmp_path / "resumed", *options)
    command("learn", second, "-o", tmp_path / "resumed", "--resume", "--passes", 1)
    for file in "learner.json", "grammar.jsgf", "alignments.jsonl":
        assert (tmp_path / "resumed" / file).read_text() == (tmp_path / "whole" / file).read_text()
    assert slu.Model.load(tmp_path / "resumed").summary["examples"] == len(home)


def test_passes_repeat_the_corpus_and_the_network_takes_two(home, tmp_path):
    def state(examples, **options):
        slu.learn(examples, learner="network", **options).save(tmp_path / "model")
        return (tmp_path / "model/learner.json").read_text()

    assert state(home[:60]) == state(home[:60] * 2, passes=1) != state(home[:60], passes=3)


def test_python_goes_on_from_a_models_folder(home, tmp_path):
    slu.learn(home, learner="network").save(tmp_path / "model")
    learner = slu.OnlineLearner.load(tmp_path / "model")
    assert learner.parse_text("lock the office door").intent is None
    learner.observe("lock the kitchen door", ["lock(room: kitchen)", "blinds(room: garage)"])
    result = learner.to_model().parse_text("lock the office door")
    assert (result.intent, result.slots) == ("lock", {"room": "office"})


def test_going_on_in_python_reads_the_earlier_examples_again(home, tmp_path):
    early = slu.learn(home[:10], learner="word-order")
    early.save(tmp_path / "model")
    learner = slu.OnlineLearner.load(tmp_path / "model")
    for example in home[10:]:
        learner.observe(example.text, example.meanings)
    assert learner.to_model().summary["explained"] > early.summary["explained"]


def test_a_learner_resumes_only_itself(home):
    model = slu.learn(home, learner="bayes")
    with pytest.raises(slu.SluError, match="learned by the bayes learner"):
        slu.learn(home, learner="network", resume=model)


@pytest.mark.parametrize("passes", [0, 1.5])
def test_passes_are_counted_from_one(passes, home):
    with pytest.raises(slu.SluError, match="whole number, at least 1"):
        slu.learn(home, learner="bayes", passes=passes)


def test_talk_without_meanings_can_follow_on_but_not_begin(home):
    talk = [replace(example, meanings=()) for example in home[:5]]
    model = slu.learn(talk, resume=slu.learn(home[:60], learner="network"))
    assert model.summary["examples"] == 65
    with pytest.raises(slu.SluError, match="nothing to learn"):
        slu.learn(talk, learner="network")


def test_text_cannot_resume_a_batch_model(home, demo_model):
    with pytest.raises(slu.SluError, match="no online learner to resume"):
        slu.learn(home, learner="network", resume=slu.Model.load(demo_model))
    with pytest.raises(slu.SluError, match="not learned by an online learner"):
        slu.OnlineLearner.load(demo_model)


def test_it_learns_from_phones_over_the_segmenters_units(name, home):
    def phones(text):
        return " ".join(phone for word in text.split() for phone in pronounce(word).phones[0])

    examples = [replace(example, text=None, phones=phones(example.text)) for example in home]
    model = slu.learn(examples[:200], learner=name, jobs=1)
    model = slu.learn(examples[200:], resume=model, jobs=1)
    assert model.parse_phones(phones("play some jazz in the garage")).meaning == slu.Meaning("play", PLAY)
    for example in [example for example in examples if len(example.meanings) == 1][:30]:
        assert model.parse_phones(example.phones).meaning == example.meanings[0]
    assert not model.parse_phones(phones("what a lovely day we are having")).understood


def test_it_learns_from_audio_over_a_learned_lexicon(demo_corpus, demo_model):
    train, test = (slu.read_examples(demo_corpus / file) for file in ("train.jsonl", "test.jsonl"))
    model = slu.learn(train[:120], learner="network", resume=slu.Model.load(demo_model), seed=5, jobs=1)
    assert model._parts.settings.seed == 5
    assert slu.evaluate(model, test[:16], jobs=1).exact >= 0.5
