"""The one global hypothesis: links between words and referents, and conflict resolution among them."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any

from slu._research.bayes.settings import BayesSettings
from slu._research.referents import Referent, is_intent, is_value


@dataclass
class Link:
    """Situations since the link was proposed. Nothing is counted for pairs outside the lexicon."""

    both: int = 0
    word_alone: int = 0
    referent_alone: int = 0


@dataclass
class LinkLexicon:
    settings: BayesSettings
    by_word: dict[str, dict[Referent, Link]] = field(default_factory=dict)
    by_referent: dict[Referent, dict[str, Link]] = field(default_factory=dict)

    def strength(self, word: str, referent: Referent) -> float:
        """The share of situations with either of the two that had both; 0 outside the lexicon."""
        link = self.by_word.get(word, {}).get(referent)
        if link is None:
            return 0.0
        return link.both / (link.both + link.word_alone + link.referent_alone + self.settings.doubt)

    def referents(self, word: str) -> dict[Referent, float]:
        return {referent: self.strength(word, referent) for referent in sorted(self.by_word.get(word, ()))}

    def words(self, referent: Referent) -> dict[str, float]:
        return {word: self.strength(word, referent) for word in sorted(self.by_referent.get(referent, ()))}

    def is_reliable(self, word: str, referent: Referent) -> bool:
        """Whether the referent has been there more often than not when the word was said."""
        link = self.by_word[word][referent]
        return link.both > link.word_alone

    def acquisition(self, word: str, referent: Referent) -> float:
        """P(referent | word), the paper's acquisition score."""
        strengths = self.referents(word)
        return strengths[referent] / sum(strengths.values()) if referent in strengths else 0.0

    def integrate(
        self, links: Iterable[tuple[str, Referent]], words: set[str], referents: set[Referent]
    ) -> None:
        """Add a mini-lexicon, count the situation, and settle the conflicts that it touches."""
        for word, referent in links:
            self._add(word, referent, Link())
        for word in words:
            for referent, link in self.by_word.get(word, {}).items():
                link.both += referent in referents
                link.word_alone += referent not in referents
        for referent in referents:
            for word, link in self.by_referent.get(referent, {}).items():
                link.referent_alone += word not in words

        beaten: set[tuple[str, Referent]] = set()
        for word in words:
            strengths = self.referents(word)
            least = self.settings.homonym_range * max(strengths.values(), default=0.0)
            beaten |= {
                (word, referent)
                for referent in strengths
                if self._falls_short(word, referent, least) or self._is_refuted(word, referent)
            }
        for referent in referents:
            strengths = self.words(referent)
            least = self.settings.synonym_range * max(strengths.values(), default=0.0)
            beaten |= {(word, referent) for word in strengths if self._falls_short(word, referent, least)}
        for word, referent in beaten:
            self._remove(word, referent)

    def _falls_short(self, word: str, referent: Referent, least: float) -> bool:
        """Even with one more sighting, or a new link could never outlive the situation that proposed it."""
        both = self.by_word[word][referent].both
        return self.strength(word, referent) * (both + 1) / both < least

    def _is_refuted(self, word: str, referent: Referent) -> bool:
        """With no rival to beat it, "the" would keep some referent, and kappa would make it take more."""
        link, lenience = self.by_word[word][referent], self.settings.lenience
        return link.both + lenience < self.settings.least_presence * (link.both + link.word_alone + lenience)

    def _add(self, word: str, referent: Referent, link: Link) -> None:
        self.by_referent.setdefault(referent, {})[word] = self.by_word.setdefault(word, {}).setdefault(
            referent, link
        )

    def _remove(self, word: str, referent: Referent) -> None:
        for index, key, entry in ((self.by_word, word, referent), (self.by_referent, referent, word)):
            del index[key][entry]
            if not index[key]:
                del index[key]

    def to_json(self) -> list[Any]:
        return sorted(
            [word, referent, *astuple(link)]
            for word, links in self.by_word.items()
            for referent, link in links.items()
        )

    @classmethod
    def from_json(cls, settings: BayesSettings, links: list[Any]) -> "LinkLexicon":
        lexicon = cls(settings)
        for word, referent, *counts in links:
            link = Link(*map(int, counts))
            if not (is_intent(referent) or is_value(referent)) or link.both < 1 or min(astuple(link)) < 0:
                raise ValueError(f"the link of {word!r} to {referent!r} is impossible")
            lexicon._add(str(word), referent, link)
        return lexicon
