"""A model's decoders and parsers, each built when it is first needed."""

import logging
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from slu._decode.decoder import Reader, SingleReader
from slu._errors import SluError
from slu._grammar.corrections import corrected_graph, corrected_sentences
from slu._grammar.graph import Graph, OpenSlots
from slu._grammar.names import tokenise
from slu._language.confusions import usual_confusions
from slu._model.parts import Acoustics, ModelParts
from slu._model.storage import REFUSALS_FILE
from slu._result import Result

# The decoders are imported late: each pays for libraries that the others do without.
if TYPE_CHECKING:
    from slu._decode.adapted import Vocabulary
    from slu._decode.sphinx import SphinxDecoder
    from slu._decode.symbolic_phones import PhoneParser
    from slu._decode.symbolic_text import TextParser

_log = logging.getLogger("slu")


def check_decoder(name: str | None) -> None:
    if name not in (None, "adapted", "pocketsphinx"):
        raise SluError(f"unknown decoder {name!r}; the decoders are adapted and pocketsphinx")


class Decoders:
    def __init__(self, parts: ModelParts) -> None:
        self._parts = parts

    @cached_property
    def graph(self) -> Graph:
        return corrected_graph(self._parts.grammar)

    @cached_property
    def slots(self) -> list[str]:
        """Every slot that a result can have, sorted."""
        events = (event for arc in self.graph.arcs for event in arc.events)
        return sorted({slot for event in events if isinstance(event, OpenSlots) for slot in event.slots})

    @cached_property
    def _refusals(self) -> dict[tuple[str, ...], None]:
        sentences = map(tokenise, self._parts.refusals)
        return dict.fromkeys(filter(None, sentences))

    def unrefused(self, readings: list[Result]) -> list[Result]:
        """PocketSphinx and the phone parser do not listen for refusals, and the grammar may have one."""
        kept = [each for each in readings if tokenise(each.text or "") not in self._refusals]
        return kept if kept[:1] == readings[:1] else [Result(confidence=0.0)]

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from slu._decode.adapted import Vocabulary

        parts = self._parts
        harmless = parts.harmless or {}
        for word in sorted({word for sentence in self._refusals for word in sentence} - parts.lexicon.keys()):
            _log.warning("%s: %r is not in the lexicon, so its lines refuse only text", REFUSALS_FILE, word)
        fillers = [phones for pronunciations in harmless.values() for phones in pronunciations]
        return Vocabulary(self.graph, parts.lexicon, fillers, list(self._refusals))

    @cached_property
    def text_parser(self) -> "TextParser":
        from slu._decode.symbolic_text import TextParser

        parts = self._parts
        wording = replace(parts.wording, corrected=corrected_sentences(parts.grammar))
        return TextParser(self.graph, wording=wording)

    @cached_property
    def phone_parser(self) -> "PhoneParser":
        from slu._decode.symbolic_phones import PhoneParser

        return PhoneParser(self.graph, self._parts.lexicon, usual_confusions())

    def for_audio(self, name: str | None) -> Reader:
        check_decoder(name)
        if name == "pocketsphinx":
            return SingleReader(self._sphinx)
        return self._adapted if name == "adapted" or self._parts.acoustics else self._stock

    @cached_property
    def _stock(self) -> Reader:
        from slu._decode.backoff import BackoffDecoder

        if self._parts.settings.match == "phones":
            from slu._decode.symbolic_phones import PhoneDecoder

            return SingleReader(PhoneDecoder(self.phone_parser))
        if trigram := self._parts.trigram:
            return SingleReader(BackoffDecoder(self._sphinx, trigram, self._parts.lexicon, self.text_parser))
        return SingleReader(self._sphinx)

    @cached_property
    def _adapted(self) -> Reader:
        acoustics = self._parts.acoustics
        if acoustics is None:
            raise SluError(
                "this model has no adapted acoustics, which come with the encoder, or from learning on audio "
                "with --match sound; leave the decoder at its default"
            )
        if isinstance(acoustics, Acoustics):
            from slu._decode.adapted import AdaptedDecoder

            return AdaptedDecoder(
                self.vocabulary, acoustics.base, acoustics.statistics, acoustics.calibration
            )
        from slu._model.format1.decoder import Format1Decoder

        return SingleReader(Format1Decoder(self.graph, self._parts.lexicon, acoustics.arrays))

    @cached_property
    def _sphinx(self) -> "SphinxDecoder":
        from slu._decode.sphinx import SphinxDecoder

        return SphinxDecoder(self.graph, self._parts.lexicon)
