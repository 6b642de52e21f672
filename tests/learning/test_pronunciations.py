"""Choosing pronunciations by how well PocketSphinx hears them."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from written_models import parts_of

import slu
from slu._acoustics.base import Base, base_arrays
from slu._acoustics.triphones import definition, triphone_table
from slu._alignment_record import AlignedSpan, AlignmentRecord
from slu._learn.pronunciations import COST_UNIT, spot, with_sphinx_pronunciations
from slu._model.parts import Acoustics

RULES = """
public <command> = (play some <genre> {slot-genre} in the <room> {slot-room} [please]) {intent-play}
    | (turn off the <room> {slot-room} light) {intent-light};
<genre> = country {value-country} | classical {value-classical} | jazz {value-jazz};
<room> = kitchen {value-kitchen} | office {value-office};
"""


def test_a_misheard_word_is_mended_and_earlier_words_stay(demo_corpus):
    earlier = parts_of(RULES)
    examples = [slu.read_examples(demo_corpus / "test.jsonl")[number] for number in (14, 20)]
    records = [AlignmentRecord(e, e.meanings[0], (AlignedSpan("kitchen", 0, 1),), 1.0) for e in examples]
    grown = replace(earlier, lexicon=earlier.lexicon | {"kitchen": (("T", "IY", "SH"),)}, alignments=records)
    del earlier.lexicon["kitchen"]
    mended = with_sphinx_pronunciations(grown, earlier, examples)
    before, after = (slu.Model(parts).parse(demo_corpus / "test" / "009.ogg") for parts in (grown, mended))
    assert after.slots == {"room": "kitchen"} and after.confidence > before.confidence + 0.1
    assert {word: own for word, own in mended.lexicon.items() if word != "kitchen"} == earlier.lexicon

    adapted = replace(grown, acoustics=Acoustics.of(Base(base_arrays({}))))
    mended = with_sphinx_pronunciations(adapted, earlier, examples)
    assert mended.lexicon == adapted.lexicon and list(mended.sphinx_variants) == ["kitchen"]
    heard = slu.Model(mended).parse(demo_corpus / "test" / "009.ogg", decoder="pocketsphinx")
    assert heard.confidence > before.confidence


@pytest.mark.parametrize("form", [[3], [7, 20]])
def test_spotting_agrees_with_trying_every_path(form):
    rng, table, frames = np.random.default_rng(0), triphone_table(), 9
    costs = rng.integers(0, 255, (definition().senone_count, 2 * frames), np.uint8)
    background, contexts = rng.uniform(5, 20, 2 * frames).astype(np.float32), np.array([(1, 2), (39, 5)])
    gains = spot(
        costs, background, np.array([0, frames, 2 * frames]), contexts, table, np.array(form, np.int32)
    )
    for token, (left, right) in enumerate(contexts):
        phones = [left, *form, right]
        positions = [3] if len(form) == 1 else [1, 2]
        chain = np.ravel(
            [table[p, phones[at + 1], phones[at], phones[at + 2]] for at, p in enumerate(positions)]
        )
        earned = (background - COST_UNIT * costs[chain])[:, token * frames : (token + 1) * frames]
        best = max(
            sum(earned[state, start:end].sum() for state, (start, end) in enumerate(pairwise(edges)))
            for edges in combinations(range(frames + 1), len(chain) + 1)
        )
        assert gains[token] == pytest.approx(best, abs=1e-3)
