"""A model's decoders and parsers, each built when it is first needed."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from slu._acoustics.base import Base, base_arrays
from slu._decode.decoder import THRESHOLD, Reader, SingleReader
from slu._decode.words.trust import Trust
from slu._errors import SluError
from slu._grammar.commands import Commands
from slu._grammar.corrections import corrected_graph, corrected_sentences
from slu._grammar.forgotten import with_forgotten
from slu._grammar.graph import Graph, OpenSlots
from slu._grammar.lexicon import Lexicon
from slu._grammar.names import tokenise
from slu._grammar.outline import outline_of
from slu._grammar.paths import words_of
from slu._grammar.widening import with_refusals
from slu._grammar.wildcards import without_wildcards
from slu._language.confusions import usual_confusions
from slu._language.harmless import harmless_phrases
from slu._model.parts import Acoustics, ModelParts
from slu._result import Result
from slu._types import Samples

# The decoders are imported late: each pays for libraries that the others do without.
if TYPE_CHECKING:
    from slu._decode.adapted import AdaptedDecoder, Outlook, SearchGrammar
    from slu._decode.phones import PhoneParser
    from slu._decode.sphinx import SphinxDecoder
    from slu._decode.text.parser import TextParser
    from slu._decode.words.decoder import WordDecoder
    from slu._decode.words.matching import Matcher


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
    def _closed_graph(self) -> Graph:
        """Only the word model can hear free text."""
        return without_wildcards(self.graph)

    @cached_property
    def slots(self) -> list[str]:
        """Every slot that a result can have, sorted."""
        events = (event for arc in self.graph.arcs for event in arc.events)
        return sorted({slot for event in events if isinstance(event, OpenSlots) for slot in event.slots})

    @cached_property
    def commands(self) -> Commands:
        """For each intent, what may fill each of its slots."""
        return outline_of(self._parts.grammar).commands

    @cached_property
    def _refusals(self) -> dict[tuple[str, ...], None]:
        sentences = map(tokenise, self._parts.refusals)
        return dict.fromkeys(filter(None, sentences))

    def unrefused(self, readings: list[Result]) -> list[Result]:
        """PocketSphinx and the phone parser do not listen for refusals, and the grammar may have one."""
        kept = [each for each in readings if tokenise(each.text or "") not in self._refusals]
        return kept if kept[:1] == readings[:1] else [Result(confidence=0.0)]

    @cached_property
    def vocabulary(self) -> "SearchGrammar":
        from slu._decode.adapted import SearchGrammar

        parts = self._parts
        harmless = parts.harmless or {}
        # A refusal that was written by hand may have words that the lexicon lacks.
        unknown = {word for sentence in self._refusals for word in sentence} - parts.lexicon.keys()
        lexicon = {
            **parts.lexicon,
            **{word: _guessed(word, parts.settings.language) for word in sorted(unknown)},
        }
        fillers = [phones for pronunciations in harmless.values() for phones in pronunciations]
        if not parts.forgotten:
            return SearchGrammar(self._closed_graph, lexicon, fillers, list(self._refusals))
        before = without_wildcards(corrected_graph(parts.forgotten.grammar))
        lexicon = {**parts.forgotten.lexicon, **lexicon}
        return SearchGrammar(self._closed_graph, lexicon, fillers, list(self._refusals), before)

    @cached_property
    def _text_parsers(self) -> list["TextParser"]:
        """One for each language, since each has its own numbers and harmless words."""
        from slu._decode.text.parser import TextParser

        parts = self._parts
        wording = replace(parts.wording, corrected=corrected_sentences(parts.grammar))
        languages = parts.settings.languages
        return [TextParser(self._closed_graph, wording=replace(wording, language=each)) for each in languages]

    @property
    def text_parser(self) -> "TextParser":
        return self._text_parsers[0]

    def read_text(self, text: str, count: int) -> list[Result]:
        """Text is read as free text only where the grammar's own words do not explain it."""
        found = (parser.readings(text, count) for parser in self._text_parsers)
        readings = max(found, key=lambda readings: readings[0].confidence or 0.0)
        if self._closed_graph is self.graph or (readings[0].confidence or 0.0) >= THRESHOLD:
            return readings
        from slu._decode.words.free_text import read_free_text

        free = read_free_text(self._text_matchers, text)
        return [free] if free else readings

    @cached_property
    def _text_matchers(self) -> list["Matcher"]:
        """With no lexicon, a word cannot be taken for another that sounds the same."""
        return self._matchers({})

    def _matchers(self, lexicon: Lexicon) -> list["Matcher"]:
        from slu._decode.words.matching import Matcher

        parts, graph = self._parts, self.graph
        if parts.forgotten:
            graph = with_forgotten(graph, corrected_graph(parts.forgotten.grammar))
        graph = with_refusals(graph, self._refusals)
        usual = (
            (*harmless_phrases(parts.settings.language), *parts.skip_words) if parts.harmless is None else ()
        )
        fillers = [phrase.replace("_", " ") for phrase in parts.harmless or usual]
        return [
            Matcher(graph, lexicon, fillers, each, parts.wording.overlapping)
            for each in parts.settings.languages
        ]

    @cached_property
    def words(self) -> "WordDecoder":
        from slu._decode.words.decoder import WordDecoder

        parts = self._parts
        if parts.word_model is None:
            raise SluError(
                "a transcript needs a word model, and this model has none; "
                "`slu update MODEL --word-model whisper-base` adds one"
            )
        base = parts.acoustics.base if isinstance(parts.acoustics, Acoustics) else None
        return WordDecoder(parts.word_model, self._matchers(parts.lexicon), base)

    @cached_property
    def trust(self) -> Trust:
        parts, words = self._parts, words_of(self.graph)
        statistics = parts.acoustics.statistics if isinstance(parts.acoustics, Acoustics) else ()
        sounds = {row.word.phones for row in statistics}
        recorded = frozenset(word for word, own in parts.lexicon.items() if not sounds.isdisjoint(own))
        return Trust(
            words,
            recorded,
            frozenset(parts.settings.readable_words or ()),
            frozenset(parts.settings.misread_words or ()),
            has_recorded_refusals=any(recorded.intersection(each) - words for each in self._refusals),
        )

    @cached_property
    def phone_parser(self) -> "PhoneParser":
        from slu._decode.phones import PhoneParser

        return PhoneParser(self._closed_graph, self._parts.lexicon, usual_confusions())

    def for_audio(self, name: str | None) -> Reader:
        check_decoder(name)
        if name == "pocketsphinx":
            return SingleReader(self._sphinx)
        return self._joined(self._adapted if name == "adapted" or self._parts.acoustics else self._stock)

    def _joined(self, phones: Reader) -> Reader:
        """A model whose words were all recorded is left to the phone search."""
        if self._parts.word_model is None or self._is_all_recorded:
            return phones
        from slu._decode.words.reader import JoinedReader

        return JoinedReader(phones, self.words, self.trust, self._parts.lexicon)

    @cached_property
    def _is_all_recorded(self) -> bool:
        return self.trust.is_needless(self.trust.words)

    @cached_property
    def _stock(self) -> Reader:
        from slu._decode.sphinx import BackoffDecoder

        if self._parts.settings.match == "phones" and not self._parts.settings.sphinx_lexicon:
            from slu._decode.phones import PhoneDecoder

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
            return self.phone_search
        from slu._model.format1.decoder import Format1Decoder

        return SingleReader(Format1Decoder(self._closed_graph, self._parts.lexicon, acoustics.arrays))

    @cached_property
    def phone_search(self) -> "AdaptedDecoder":
        """Live input follows every model with it. One that has no base of its own borrows the simplest."""
        from slu._decode.adapted import AdaptedDecoder

        own = self._parts.acoustics
        own = own if isinstance(own, Acoustics) else Acoustics.of(Base(base_arrays({})))
        return AdaptedDecoder(self.vocabulary, own.base, own.statistics, own.calibration)

    def outlook(self, samples: Samples) -> "Outlook":
        """Whether speech may go on. The phone search knows no free text, which can follow any first words."""
        outlook = self.phone_search.outlook(samples)
        if self._closed_graph is not self.graph:
            from slu._decode.words.free_text import read_free_text

            if read_free_text(self._text_matchers, f"{outlook.text} something"):
                return outlook._replace(lead_over_longer=0.0)
        return outlook

    @cached_property
    def _sphinx(self) -> "SphinxDecoder":
        from slu._decode.sphinx import SphinxDecoder

        variants = self._parts.sphinx_variants
        lexicon = {word: (*own, *variants.get(word, ())) for word, own in self._parts.lexicon.items()}
        return SphinxDecoder(self._closed_graph, lexicon)


def _guessed(word: str, language: str) -> tuple[tuple[str, ...], ...]:
    from slu._language.pronunciation import pronounce

    return pronounce(word, language).phones
