"""Compare the word model's scores with those of Transformers' Whisper, which hears the whole 30 s window.

Needs `torch` and `transformers`, which slu does not install:

    python scripts check-word-model CLIP... [--word-model whisper-base] [--language en]

For each clip it prints the reference's transcript, and the log probability of each token by both.
"""

import argparse
import importlib
from pathlib import Path
from typing import Any

import numpy as np

from slu._audio.audio import load_audio
from slu._decode.words.conversion import fetch_word_model
from slu._decode.words.whisper import Whisper, log_softmax
from slu._types import SAMPLE_RATE, Floats, Samples

_MOST_TOKENS = 60


def reference_scores(
    network: Any, whisper: Whisper, samples: Samples, language: str
) -> tuple[list[int], Floats]:
    """Its likeliest token at each step, and the log probabilities [step, token]."""
    torch, transformers = importlib.import_module("torch"), importlib.import_module("transformers")
    bands = transformers.WhisperFeatureExtractor()(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    prompt = [network.config.decoder_start_token_id, *whisper.prompts[language]]
    tokens: list[int] = []
    scores = []
    with torch.no_grad():
        heard = network.model.encoder(bands.input_features)
        while whisper.end not in tokens and len(tokens) < _MOST_TOKENS:
            logits = network(encoder_outputs=heard, decoder_input_ids=torch.tensor([prompt + tokens])).logits
            scores.append(log_softmax(logits[0, -1, : whisper.end + 1].numpy()))
            tokens.append(int(scores[-1].argmax()))
    return tokens, np.array(scores)


def own_scores(whisper: Whisper, samples: Samples, language: str, tokens: list[int]) -> Floats:
    """The log probabilities [step, token] on the way through `tokens`."""
    encoded = whisper.encode(samples)
    outputs = [whisper.begin(encoded, [language])[0]]
    for token in tokens[:-1]:
        outputs.append(whisper.step(encoded, [[token]], outputs[-1].cache))
    return np.array([log_softmax(output.logits[0, : whisper.end + 1]) for output in outputs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--word-model", default="whisper-base")
    parser.add_argument("--language", default="en")
    options = parser.parse_args()
    whisper = Whisper(fetch_word_model(options.word_model))
    networks = importlib.import_module("transformers").WhisperForConditionalGeneration
    network = networks.from_pretrained(f"openai/{options.word_model}").eval()
    for clip in options.clips:
        samples = load_audio(clip)
        samples *= 0.5 / np.abs(samples).max()
        tokens, theirs = reference_scores(network, whisper, samples, options.language)
        ours = own_scores(whisper, samples, options.language, tokens)
        print(b"".join(whisper.tokens[token] for token in tokens[:-1]).decode(errors="replace"), tokens)
        for name, scores in ("reference", theirs), ("slu", ours):
            print(f"  {name:10}", " ".join(f"{score:.2f}" for score in scores[range(len(tokens)), tokens]))
        print(
            f"  Kullback-Leibler divergence a token: {(np.exp(theirs) * (theirs - ours)).sum(1).mean():.4f}"
        )
