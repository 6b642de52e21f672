"""The report as one HTML page that needs nothing outside itself."""

import base64
import hashlib
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from slu._apps.report import wording
from slu._apps.report.diagrams import Draughtsman, by_chance
from slu._apps.report.doubts import is_doubtful, worst_first
from slu._apps.report.exhibits import Curator
from slu._apps.report.figures import figures_at, read_summary
from slu._apps.report.trial import Trial, differences
from slu._apps.report.vocabulary import Entry, Vocabulary, read_vocabulary
from slu._grammar.tree import Alternatives, IntentTag, Reference, Tagged
from slu._learn.summary import ENOUGH_TOKENS
from slu._model.model import Model
from slu._progress import track

# These keep the page to some megabytes, whatever the size of the corpus.
_WORST_SHOWN = 8
_MOST_SINGLED_OUT = 50
_ERRORS_WITH_MEDIA = 200
_CARRIERS_WITH_SOUND = 300
_EXCERPTS_EACH = 3
_EXCERPTS_IN_ALL = 600

_logger = logging.getLogger("slu")


@dataclass(frozen=True)
class Card:
    entry: Entry
    anchor: str
    excerpts: list[str]


def write_page(model: Model, name: str, trial: Trial | None, *, audio: bool) -> str:
    """The page for a model called `name`, and for its trial on gold examples if there was one."""
    parts = model._parts
    summary = read_summary(parts.summary, name)
    vocabulary = read_vocabulary(parts)
    curator = Curator(audio=audio)
    morphemes, carriers = _cards(vocabulary, curator)
    word_anchors = {
        word: card.anchor
        for card in reversed([*morphemes, *carriers])
        for form in card.entry.forms
        for word in form.split()
    }
    draughtsman = Draughtsman(parts.grammar, word_anchors)
    shares = _construction_shares(model)
    rules = [
        draughtsman.rule(rule) for rule in parts.grammar.rules if rule != parts.grammar.root or not shares
    ]
    labelled = [record for record in parts.alignments if record.example.meanings]
    ranked = worst_first(labelled)
    doubtful = sum(map(is_doubtful, ranked))
    singled_out = sum(record.meaning is None or is_doubtful(record) for record in ranked)
    worst = [
        (record, curator.exhibit(record.example, record.spans))
        for record in ranked[: _WORST_SHOWN + min(singled_out, _MOST_SINGLED_OUT)]
    ]
    if gone := len(curator.missing):
        _logger.warning(
            "%s could not be read; their sound is left out", wording.counted(gone, "training file")
        )
    cases = trial.errors if trial else []
    errors = [
        (case, curator.exhibit(case.example, case.reading.spans, media=number < _ERRORS_WITH_MEDIA))
        for number, case in enumerate(track(cases, "Drawing errors", len(cases)))
    ]
    return _render(
        name=name,
        model=model,
        parts=parts,
        summary=summary,
        enough_tokens=ENOUGH_TOKENS,
        audio=audio,
        gone=gone,
        shares=shares,
        rule_anchors=draughtsman.anchors,
        rules=[rule for rule in rules if rule.name not in vocabulary.value_rules],
        value_rules=[rule for rule in rules if rule.name in vocabulary.value_rules],
        morphemes=_grouped(morphemes, [", ".join(card.entry.slots) for card in morphemes]),
        carriers=_grouped(
            carriers, [max(c.entry.intents, key=c.entry.intents.__getitem__, default="") for c in carriers]
        ),
        vocabulary=vocabulary,
        labelled=labelled,
        spoken=any(record.example.audio for record in labelled),
        worst=worst,
        doubtful=doubtful,
        worst_shown=min(doubtful, _MOST_SINGLED_OUT) or _WORST_SHOWN,
        trial=trial,
        figures=list(map(figures_at, trial.trades)) if trial else [],
        errors=errors,
        errors_with_media=_ERRORS_WITH_MEDIA,
    )


def _cards(vocabulary: Vocabulary, curator: Curator) -> tuple[list[Card], list[Card]]:
    carriers = sorted(vocabulary.carriers, key=lambda entry: -len(entry.tokens))
    morphemes = vocabulary.morphemes
    each = min(_EXCERPTS_EACH, max(1, _EXCERPTS_IN_ALL // (len(morphemes) + len(carriers) or 1)))
    cards = [
        Card(
            entry,
            f"entry-{n}",
            curator.excerpts(entry.tokens, each * (n < len(morphemes) + _CARRIERS_WITH_SOUND)),
        )
        for n, entry in enumerate(
            track([*morphemes, *carriers], "Cutting excerpts", len(morphemes) + len(carriers))
        )
    ]
    return cards[: len(morphemes)], cards[len(morphemes) :]


def _grouped(cards: Sequence[Card], headings: Sequence[str]) -> dict[str, list[Card]]:
    groups = defaultdict(list)
    for card, heading in zip(cards, headings, strict=True):
        groups[heading].append(card)
    return {
        heading: sorted(group, key=lambda card: -len(card.entry.tokens)) for heading, group in groups.items()
    }


def _construction_shares(model: Model) -> dict[str, tuple[str, float]]:
    """Each construction's intent and chance, if the public rule only chooses one, as a learned one does."""
    grammar = model._parts.grammar
    root = grammar.rules[grammar.root]
    shares = {}
    for chance, item in by_chance(root) if isinstance(root, Alternatives) else [(1.0, root)]:
        match item:
            case Tagged(Reference(rule), (IntentTag(intent),)) if rule not in shares:
                shares[rule] = intent, chance
            case _:
                return {}
    return shares


def _render(**facts: object) -> str:
    environment = Environment(
        loader=PackageLoader("slu._apps.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"label": wording.label, "percent": wording.percent, "counted": wording.counted}
    environment.globals |= {"differences": differences, "is_doubtful": is_doubtful}
    style, script = (
        (files("slu._apps.report") / "templates" / n).read_text("utf-8") for n in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("page.html").render(
        facts, style=Markup(style), script=Markup(script), script_digest=Markup(digest)
    )
