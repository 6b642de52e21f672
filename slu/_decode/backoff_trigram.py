"""Word recognition with the trigram model of the training text."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import pocketsphinx

from slu._decode.sphinx import SETTINGS, HeardUnit, heard_units
from slu._grammar.lexicon import Lexicon, entry_name
from slu._language.trigram import TRIGRAM_FILE, trigram_words
from slu._phones import stock_model_path
from slu._types import Samples

_SETTINGS = SETTINGS | {
    # A second, flat pass would score every state again.
    "fwdflat": False,
    # A trigram keeps far more paths alive than a grammar, so it gets PocketSphinx's own narrower beams.
    "beam": 1e-48,
    "pbeam": 1e-48,
    "wbeam": 7e-29,
}


class TrigramRecogniser:
    def __init__(self, trigram: str, lexicon: Lexicon) -> None:
        self._entries = {
            entry_name(word, variant): (word, phones)
            for word in sorted(trigram_words(trigram))
            for variant, phones in enumerate(lexicon.get(word, ()))
        }
        self._decoder = pocketsphinx.Decoder(
            hmm=str(stock_model_path()), lm=None, dict=None, loglevel="FATAL", **_SETTINGS
        )
        for name, (_, phones) in self._entries.items():
            self._decoder.add_word(name, " ".join(phones), update=False)
        with TemporaryDirectory() as folder:
            Path(folder, TRIGRAM_FILE).write_text(trigram, encoding="utf-8")
            self._decoder.add_lm_file("trigram", str(Path(folder, TRIGRAM_FILE)))
        self._decoder.activate_search("trigram")
        self._decoding = Lock()

    def hear(self, samples: Samples) -> list[HeardUnit]:
        """The likeliest words in any order, with the pauses between them."""
        if not self._entries:
            return []
        with self._decoding:
            return heard_units(self._decoder, samples, self._entries)
