import numpy as np
import pytest

from slu._decode.words.conversion import fetch_word_model
from slu._decode.words.timing import token_starts
from slu._decode.words.whisper import _Linear, log_softmax, whisper_of

TOKENS = [413, 6324, 44, 264, 12684, 281, 2625, 6856, 50257]
REFERENCE = [-1.50, -0.71, -1.22, -0.72, -0.44, -0.01, -0.02, -0.46, -0.02]
"""What Transformers' whisper-base gives for the clip, by `python scripts check-word-model`."""


def test_the_scores_are_those_of_the_reference_alone_and_in_a_batch(sound):
    whisper = whisper_of(fetch_word_model("whisper-base"))
    encoded = whisper.encode(sound("dim the lamp to 50 percent"))
    output, languages, no_speech = whisper.begin(encoded, ["de", "en"])
    assert list(languages) == ["en", "de"] and no_speech < 0.5
    scores = []
    for token in TOKENS:
        scores.append(log_softmax(output.logits[0, : whisper.end + 1])[token])
        output = whisper.step(encoded, [[token], [264]], output.cache)
    assert scores == pytest.approx(REFERENCE, abs=0.35)
    assert sum(scores) == pytest.approx(sum(REFERENCE), abs=0.5)


@pytest.mark.parametrize("inputs", [7, 512, 3072])
def test_integer_products_agree_with_plain_ones_and_never_overflow(inputs):
    chance = np.random.default_rng(inputs)
    weights = np.vstack([chance.integers(-127, 128, (9, inputs)), np.full(inputs, 127)]).astype(np.int8)
    layer = _Linear({"a.weight": weights, "a.scales": chance.random(10, np.float32)}, "a")
    rows = np.vstack([chance.normal(size=(3, inputs)), np.ones(inputs), np.zeros(inputs)]).astype(np.float32)
    np.testing.assert_allclose(layer(rows), layer.of_many(rows), rtol=1e-3, atol=inputs * 2e-3)


def test_tokens_start_where_their_attention_does():
    chance = np.random.default_rng(0)
    for _ in range(20):
        edges = np.cumsum([0, *chance.integers(2, 9, 5)])
        attention = chance.random((5, 3, edges[-1]), np.float32) / 20
        for token in range(5):
            attention[token, :, edges[token] : edges[token + 1]] += 1
        assert token_starts(attention).tolist() == edges[:-1].tolist()
