"""Forms that the user's states make needless are dropped, and other wordings are not."""

from dataclasses import replace

import numpy as np
import soundfile
import soxr

import slu
from slu import Example, Meaning
from slu._audio.audio import load_audio
from slu._learn import sound_learning
from slu._learn.sound_lesson import learn_sounds


def with_a_slurred_form(*arguments, **options):
    """The lesson, had the first word of its first take been heard with another first phone."""
    lesson = learn_sounds(*arguments, **options)
    (first, *others), (token, *rest) = lesson.alignments, lesson.alignments[0].tokens
    entry = token.entry._replace(form=(0, *token.entry.form))
    phones = lesson.lexicon[lesson.spellings[token.entry][0]][0]
    return replace(
        lesson,
        alignments=[replace(first, tokens=(token._replace(entry=entry), *rest)), *others],
        spellings={**lesson.spellings, entry: ("slurred",)},
        lexicon={**lesson.lexicon, "slurred": (("HH", *phones[1:]),)},
    )


def test_a_slur_loses_its_form_and_a_wording_heard_once_keeps_its_own(demo_corpus, tmp_path, monkeypatch):
    clips = [each.audio for each in slu.read_examples(demo_corpus / "test.jsonl") if each.meanings]
    rng, examples = np.random.default_rng(0), []
    for clip, intent, takes in (clips[0], "a", 5), (clips[1], "b", 5), (clips[2], "a", 1):
        for _ in range(takes):
            sound = soxr.resample(load_audio(clip), 16000, 16000 * rng.uniform(0.95, 1.05))
            path = tmp_path / f"{len(examples)}.wav"
            soundfile.write(path, sound / 2, 16000)
            examples.append(Example(audio=path, meanings=(Meaning(intent),)))
    monkeypatch.setattr(sound_learning, "learn_sounds", with_a_slurred_form)

    model = slu.learn(examples, language="de", jobs=1)

    assert "slurred" not in model._parts.lexicon
    assert [model.parse(each.audio).meaning for each in examples] == [each.meanings[0] for each in examples]
