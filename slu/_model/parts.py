"""A model as one typed record. Only `storage` and its helpers know which file holds which field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from slu._acoustics.base import Arrays, Base
from slu._acoustics.calibration import Calibration, shipped_calibration
from slu._acoustics.statistics import Statistics
from slu._alignment_record import AlignmentRecord
from slu._decode.words.weights import WordWeights
from slu._grammar.forgotten import Forgotten
from slu._grammar.lexicon import Lexicon
from slu._grammar.tree import Grammar
from slu._language.codes import ENGLISH
from slu._language.wording import Wording
from slu._model.bars import Bars


@dataclass(frozen=True)
class Settings:
    """How a model was learned. An update goes on in the same way."""

    learner: str = "alignment"
    match: str = "sound"
    language: str = ENGLISH
    seed: int = 0
    effort: float = 1.0
    encoder: str | None = None
    word_model: str | None = None
    """The name or folder that it was fetched from."""
    other_languages: tuple[str, ...] | None = None
    """Those of templates that are not in `language`."""
    readable_words: tuple[str, ...] | None = None
    misread_words: tuple[str, ...] | None = None
    """The recorded words that the word model could read in their takes, and those that it could not."""
    loose_wording: bool = False
    """Whether the text parser may pass over a few words that the grammar lacks."""
    min_confidence: dict[str, float] | None = None
    imported_confidence: dict[str, float] | None = None
    """The user's thresholds for some commands, and those of the last import of a home. See `Thresholds`."""
    sphinx_lexicon: bool | None = None
    """Whether words that were learned from phones are fitted to PocketSphinx's second pass."""
    passes: int | None = None
    """The number of times that an online learner saw its latest examples."""
    units: str | None = None
    """Where an online learner's spoken words came from: the "segmenter", or another model's "lexicon"."""
    vocabulary: tuple[str, ...] | None = None
    """The words of that lexicon which the online learner listens for."""

    @property
    def languages(self) -> tuple[str, ...]:
        return self.language, *(self.other_languages or ())


@dataclass(frozen=True, eq=False)
class Acoustics:
    """What the adapted decoder needs besides the grammar and the lexicon."""

    base: Base
    statistics: Statistics
    calibration: Calibration

    @classmethod
    def of(cls, base: Base, statistics: Statistics = ()) -> "Acoustics":
        return cls(base, statistics, shipped_calibration(base.kind))


@dataclass(frozen=True, eq=False)
class Format1Acoustics:
    """The network of a format 1 model. It can be run and saved again, but not added to."""

    arrays: Arrays


@dataclass(frozen=True)
class LoadedFile:
    """A file that people may edit, kept so that saving again loses neither their edits nor their comments."""

    text: str
    content: object
    """The grammar or lexicon that the text was read as."""


@dataclass(frozen=True, eq=False)
class ModelParts:
    grammar: Grammar
    lexicon: Lexicon
    settings: Settings = field(default_factory=Settings)
    summary: dict[str, Any] = field(default_factory=dict)
    """What learning reported, as JSON values."""
    alignments: Sequence[AlignmentRecord] = ()
    """One record for each example. A loaded model reads them on first use."""
    acoustics: Acoustics | Format1Acoustics | None = None
    """None if PocketSphinx parses the model's speech."""
    word_model: WordWeights | None = None
    stand_ins: frozenset[str] = frozenset()
    """Words whose pronunciation is a guess."""
    forgotten: Forgotten | None = None
    """What the adapted decoder still listens for, only to refuse it."""
    refusals: tuple[str, ...] = ()
    """Sentences that were taught as no command."""
    skip_words: tuple[str, ...] = ()
    """Phrases that the templates declare harmless."""
    harmless: Lexicon | None = None
    """Pronunciations of the phrases that may stand around a spoken command. None until learning adds them."""
    sphinx_variants: Lexicon = field(default_factory=dict)
    """Further pronunciations that only PocketSphinx tries. They would make the adapted decoder less sure."""
    trigram: str | None = None
    """A language model of the typed examples, in the ARPA format."""
    templates: str | None = None
    """The templates that were learned from, as `write_stored` wrote them."""
    learner_state: str | None = None
    """An online learner, as `write_state` wrote it."""
    learner_drawing: str | None = None
    """A picture of that learner, in the Graphviz format."""
    receipt: str | None = None
    """What the model has learned of its teaching folder, as JSON."""
    bars: Bars = field(default_factory=Bars)
    changes: int = 0
    """How often it has been updated, made to forget or edited. Learning anew would lose those changes."""
    edited: tuple[str, ...] = ()
    """The files that have ever been edited by hand."""
    other_files: Mapping[str, str] = field(default_factory=dict)
    """The text of any other file that `model.json` lists, by name, so that saving again keeps it."""
    loaded_files: Mapping[str, LoadedFile] = field(default_factory=dict)
    """By file name; empty unless the model came from a folder."""

    @property
    def wording(self) -> Wording:
        return Wording(
            language=self.settings.language,
            skip_words=self.skip_words,
            refusals=self.refusals,
            loose=self.settings.loose_wording,
            overlapping=self.templates is not None,
        )
