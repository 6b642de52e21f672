"""`start/`: the starting model, which holds whatever the folder's takes and sentences cannot teach again.

A model may come from elsewhere, or be changed by hand, by `slu update` or by `slu forget`. The folder then
adopts it: the model is copied to `start/`, its commands join the folder's, and learning goes on from it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from slu._alignment_record import AlignmentRecord
from slu._apps.teach import edits
from slu._apps.teach.commands import Rename, following
from slu._apps.teach.receipt import Receipt, fingerprint, read_receipt
from slu._apps.teach.sentences import SOURCE
from slu._apps.teach.takes import digest
from slu._apps.teach.workbook import Draft, Workbook
from slu._errors import SluError
from slu._example import Example
from slu._grammar.commands import Commands, beyond, choice_key, commands_from_json, commands_to_json, merged
from slu._grammar.outline import outline_of
from slu._grammar.rewriting import with_children
from slu._grammar.tree import Expression, Grammar, IntentTag, Tagged
from slu._grammar.walking import children
from slu._meaning import Meaning
from slu._model.bars import Bars
from slu._model.model import Model
from slu._model.parts import Acoustics, Format1Acoustics, ModelParts
from slu._model.storage import GRAMMAR_FILE
from slu._model.thresholds import command_named, name_of
from slu._templates.library_file import read_stored, write_stored


def receipt_of(workbook: Workbook, model: Model) -> tuple[Receipt, bool]:
    """What the model has learned of the folder, and whether it holds nothing else that would be lost."""
    parts, stored = model._parts, read_receipt(model._parts.receipt)
    if stored and stored.folder and stored.folder == workbook.identity:
        return stored, stored.changes == parts.changes
    # The model has no receipt of this folder, or one from before receipts named their folder.
    takes = {fingerprint(take.example) for take in workbook.takes() if take.example}
    examples = {fingerprint(record.example): record.example for record in parts.alignments}
    own = [key for key in examples if key in takes or _is_clip_of(workbook, examples[key])]
    receipt = Receipt(examples=own, renames=len(workbook.wanted.renames))
    holds_more = bool(parts.edited) or len(own) < len(examples)
    if not stored or not (workbook.manifest.exists() or workbook.imports.names()):
        # `slu teach` once left no receipt. Its models are in format 1, which cannot be built on.
        return receipt, isinstance(parts.acoustics, Format1Acoustics) and bool(own) and not holds_more
    sources = (source.name for source in read_stored(parts.templates).templates.sources)
    receipt.sources = [name for name in sources if name == SOURCE or Path(name).parent.name == "templates"]
    receipt.added, receipt.checked, receipt.recipe = stored.added, stored.checked, stored.recipe
    content = digest([model.intents, len(parts.lexicon), len(parts.alignments), parts.templates])
    is_ours = bool(own or workbook.imports.names())
    return receipt, is_ours and not (holds_more or stored.edited) and stored.content == content


def obeyed_by(model: Model) -> Commands:
    return model._parts.bars.left_of(outline_of(model._parts.grammar).commands)


def adoption(workbook: Workbook, model: Model) -> tuple[Receipt, Commands, Commands]:
    """For a model that was changed from outside: its receipt as a starting model, and the commands that the
    folder gains and loses by it."""
    base, obeyed, allowed = receipt_of(workbook, model)[0], obeyed_by(model), workbook.allowed()

    def as_named_now(commands: Commands) -> Commands:
        renames = workbook.wanted.renames[base.renames :]
        return {following(renames, Meaning(intent)).intent: slots for intent, slots in commands.items()}

    now, before = as_named_now(obeyed), as_named_now(commands_from_json(base.obeyed))
    if base.folder:
        gone = beyond(before, now)
        gained = beyond(now, {i: beyond(before, gone).get(i, {}) for i in before})
        lost = _lost(allowed, before, now)
    else:
        left_out = workbook.imports.left_out()
        gained, lost = {i: slots for i, slots in beyond(now, allowed).items() if i not in left_out}, {}
    inherited = {intent: obeyed[intent] for intent in _inherited_intents(model._parts, base, obeyed)}
    changes = {
        "obeyed": commands_to_json(obeyed),
        "inherited": commands_to_json(inherited),
        "has_start": True,
    }
    return base.model_copy(update=changes), gained, lost


def adopt(workbook: Workbook, model: Model) -> None:
    """Make the folder's changed model its starting model. The caller holds the model's lock.

    The model's new receipt is written last, so after a kill this is simply done again.
    """
    receipt, gained, lost = adoption(workbook, model)

    def follow(draft: Draft) -> None:
        takes = draft.takes
        for intent, slots in lost.items():
            if not slots:
                edits.remove_command(draft, intent, imported=True)
            for slot, choices in slots.items():
                for choice in choices:
                    with suppress(SluError):  # Only the imports' own values can be left out one by one.
                        edits.remove_values(draft, intent, slot, choice_key(choice))
        if GRAMMAR_FILE in model._parts.edited:
            draft.takes = takes  # Unlike `slu forget`, an edit of the grammar says nothing about recordings.
        draft.wanted.commands = merged(draft.wanted.commands, gained)
        edits.choose(draft, {"use_start": True})
        draft.label = "Removed what the model was made to forget" if lost else None

    workbook.change(follow)
    receipt.folder = workbook.identity or ""
    receipt.put_into(model).save(workbook.start, force=True)
    receipt.put_into(model).save(workbook.model)


def starting_model(
    workbook: Workbook, receipt: Receipt, takes: Mapping[str, Example], allowed: Commands
) -> tuple[Model, set[str]]:
    """The starting model less what the folder no longer has, and the fingerprints of the takes that it knows.

    A take cannot be unlearned alone, so a command that has lost one is forgotten and then taught again.
    """
    parts, renames = Model.load(workbook.start)._parts, workbook.wanted.renames[receipt.renames :]

    def name_now(intent: str) -> str:
        return following(renames, Meaning(intent)).intent

    was_take = [fingerprint(record.example) in receipt.examples for record in parts.alignments]
    parts = replace(parts, bars=Bars(), templates=_without_sources(parts, receipt.sources))
    parts = _renamed(parts, renames, receipt.inherited) if renames else parts
    inherited = set(map(name_now, receipt.inherited))
    own = [record for record, is_take in zip(parts.alignments, was_take, strict=True) if is_take]
    stale = _intents_of(record for record in own if fingerprint(record.example) not in takes) - inherited
    parts = _without(parts, stale | ((inherited | _intents_of(own)) - allowed.keys()))
    return Model(parts), {fingerprint(record.example) for record in parts.alignments}


def with_start_thresholds(workbook: Workbook, model: Model) -> Model:
    """A threshold that guards a door must hold even for a model that is not built on the starting model."""
    with suppress(SluError):  # There may be no starting model, or a damaged one that was set aside.
        start = Model.load(workbook.start)._parts
        since = (read_receipt(start.receipt) or Receipt()).renames
        kept = _renamed(start, workbook.wanted.renames[since:], ()).settings.min_confidence
        model = Model(replace(model._parts, settings=replace(model._parts.settings, min_confidence=kept)))
    return model


def _without(parts: ModelParts, intents: set[str]) -> ModelParts:
    model = Model(parts)
    for intent in sorted(intents.intersection(model.intents)) if intents and parts.grammar.rules else ():
        if len(model.intents) == 1:
            return _blank(model._parts)
        with suppress(SluError):  # A model that cannot forget will have it barred.
            model = model.forget(intent=intent)
    return model._parts


def _is_clip_of(workbook: Workbook, example: Example) -> bool:
    audio = example.audio
    return audio is not None and audio.is_file() and audio.resolve().parent == workbook.clips.resolve()


def _lost(allowed: Commands, before: Commands, now: Commands) -> Commands:
    """What the folder allows, and the model no longer obeys. An intent without slots is lost whole."""
    never = beyond(allowed, before)
    missing = {i: slots for i, slots in beyond(allowed, now).items() if i in before}
    partly = {i: slots for i, slots in beyond(missing, never).items() if slots}
    return partly | {intent: {} for intent in missing if intent not in now}


def _inherited_intents(parts: ModelParts, base: Receipt, obeyed: Commands) -> list[str]:
    """Those of which the model knows more than the folder told it."""
    if GRAMMAR_FILE in parts.edited:
        return list(obeyed)
    known, told, others = set(base.examples), set[str | None](), set[str | None]()
    for record in parts.alignments:
        (told if fingerprint(record.example) in known else others).update(_intents_of([record]))
    for source in read_stored(parts.templates).templates.sources:
        (told if source.name in base.sources else others).update(block.intent for block in source.blocks)
    return [intent for intent in obeyed if intent in others or intent not in told]


def _intents_of(records: Iterable[AlignmentRecord]) -> set[str]:
    return {record.meaning.intent for record in records if record.meaning}


def _without_sources(parts: ModelParts, names: Collection[str]) -> str | None:
    """The next update then takes out whatever of these templates is not given again."""
    if not names:
        return parts.templates
    stored = read_stored(parts.templates)
    kept = tuple(source for source in stored.templates.sources if source.name not in names)
    return write_stored(replace(stored, templates=replace(stored.templates, sources=kept)))


def _renamed(parts: ModelParts, renames: Sequence[Rename], inherited: Collection[str]) -> ModelParts:
    """Only `inherited` commands are renamed in the grammar. The others are taught again under new names."""
    intents = Model(parts).intents

    def own_name(intent: str) -> str:
        return following(renames, Meaning(intent)).intent if intent in inherited else intent

    def meaning(old: Meaning) -> Meaning:
        return Meaning(own_name(old.intent), old.slots)

    def threshold_now(name: str) -> str:
        command = command_named(name, intents)
        return name if (now := following(renames, command)) == command else name_of(now)

    def renamed(thresholds: dict[str, float] | None) -> dict[str, float] | None:
        return thresholds and {threshold_now(name): value for name, value in thresholds.items()}

    alignments = [
        replace(
            record,
            example=replace(record.example, meanings=tuple(map(meaning, record.example.meanings))),
            meaning=record.meaning and meaning(record.meaning),
        )
        for record in parts.alignments
    ]
    settings = replace(
        parts.settings,
        min_confidence=renamed(parts.settings.min_confidence),
        imported_confidence=renamed(parts.settings.imported_confidence),
    )
    grammar = _with_intents(parts.grammar, own_name)
    return replace(parts, grammar=grammar, alignments=alignments, settings=settings)


def _with_intents(grammar: Grammar, name: Callable[[str], str]) -> Grammar:
    def rewritten(part: Expression) -> Expression:
        if isinstance(part, Tagged):
            tags = (IntentTag(name(tag.intent)) if isinstance(tag, IntentTag) else tag for tag in part.tags)
            return Tagged(rewritten(part.item), tuple(tags))
        return with_children(part, list(map(rewritten, children(part)))) if children(part) else part

    return Grammar({rule: rewritten(body) for rule, body in grammar.rules.items()}, grammar.root)


def _blank(parts: ModelParts) -> ModelParts:
    """It keeps the settings, the pronunciations and the refusals."""
    acoustics = replace(parts.acoustics, statistics=()) if isinstance(parts.acoustics, Acoustics) else None
    blank = replace(parts, grammar=Grammar({}, ""), alignments=(), templates=None, forgotten=None)
    settings = replace(parts.settings, learner="alignment")
    return replace(blank, acoustics=acoustics, settings=settings, loaded_files={})
