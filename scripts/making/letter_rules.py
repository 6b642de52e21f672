"""Learn the letter-to-sound rules of slu/_language/guessing.py from PocketSphinx's English dictionary.

It first reports how well rules from nine tenths of the words read the other tenth.
"""

import argparse
import gzip
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from chapter5.word_errors import error_rate
from pocketsphinx import get_model_path

from slu._files import write_atomically
from slu._language.guessing import RULES_FILE, context_of, guess_phones
from slu._types import Phones

Entry = tuple[str, Phones]
Costs = Mapping[tuple[str, Phones], float]
"""The negative log probability that a letter gives these phones."""

_UNSEEN = (4.0, 10.0, 20.0)  # The cost of a pairing that is not known yet, by its number of phones.
_ROUNDS, _WORDS_A_ROUND = 3, 8_000


def dictionary() -> list[Entry]:
    """The first pronunciation of each word that has only letters."""
    text = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text(encoding="utf-8")
    return [(word, tuple(phones.split())) for word, phones in re.findall(r"^([a-z]+) (.*)", text, re.M)]


def aligned(word: str, phones: Phones, costs: Costs) -> list[Phones]:
    """Up to two phones for each letter. It is empty for an abbreviation with more phones than that."""
    best: dict[int, tuple[float, list[Phones]]] = {0: (0.0, [])}
    for letter in word:
        before, best = best, {}
        for start, (cost, path) in before.items():
            for end in range(start, min(start + 2, len(phones)) + 1):
                total = cost + costs.get((letter, phones[start:end]), _UNSEEN[end - start])
                if end not in best or total <= best[end][0]:
                    best[end] = total, [*path, phones[start:end]]
    return best[len(phones)][1] if len(phones) in best else []


def alignment_costs(entries: Sequence[Entry]) -> Costs:
    """Viterbi training, which starts from the words that have one phone for each letter."""
    words = [(word, [(each,) for each in phones]) for word, phones in entries if len(word) == len(phones)]
    sample = Random(0).sample(entries, _WORDS_A_ROUND)
    costs = _costs(words)
    for _ in range(_ROUNDS):
        costs = _costs([(word, aligned(word, phones, costs)) for word, phones in sample])
    return costs


def _costs(words: Sequence[tuple[str, Sequence[Phones]]]) -> Costs:
    pairs = Counter(pair for word, sounds in words for pair in zip(word, sounds, strict=False))
    letters = Counter(letter for word, _ in words for letter in word)
    return {pair: -math.log(count / letters[pair[0]]) for pair, count in pairs.items()}


def rules_from(words: Sequence[tuple[str, Sequence[Phones]]]) -> dict[str, str]:
    """A context gets a rule only where its usual phones differ from those of the next shorter context."""
    cases = [
        (context_of(word, place, sum(sounds[place + 1 :], ())), " ".join(own))
        for word, sounds in words
        for place, own in enumerate(sounds)
    ]
    rules: dict[str, str] = {}

    def split(cases: list[tuple[str, str]], length: int, inherited: str | None) -> None:
        groups = defaultdict(list)
        for case in cases:
            groups[case[0][:length]].append(case)
        for context, group in groups.items():
            counts = Counter(phones for _, phones in group)
            usual = max(counts, key=lambda phones: (counts[phones], phones == inherited))
            if usual != inherited:
                rules[context] = usual
            if len(counts) > 1 and context != group[0][0]:
                split(group, length + 1, usual)

    split(cases, 1, None)
    return rules


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    entries = dictionary()
    Random(0).shuffle(entries)
    costs, held = alignment_costs(entries), len(entries) // 10
    words = [(word, aligned(word, phones, costs)) for word, phones in entries]
    trial = rules_from(words[held:])
    guesses = [(phones, guess_phones(word, trial)) for word, phones in entries[:held]]
    right = sum(phones == guess for phones, guess in guesses) / held
    print(f"{held:,} unseen words: {right:.1%} exactly right, {error_rate(guesses):.1%} phone errors")
    lines = "".join(f"{context} {phones}\n" for context, phones in sorted(rules_from(words).items()))
    write_atomically(RULES_FILE, gzip.compress(lines.encode(), mtime=0))
