"""Learning a teaching folder, and knowing what of it a model has yet to learn."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from slu._acoustics.encoder_weights import DownloadError
from slu._apps.learning import learn, update
from slu._apps.teach.health import heard_as
from slu._apps.teach.receipt import Receipt, digest_of, fingerprint
from slu._apps.teach.sentences import typed_source
from slu._apps.teach.settings import SETTINGS_FILE
from slu._apps.teach.start import adopt, receipt_of, starting_model, with_start_thresholds
from slu._apps.teach.takes import digest
from slu._apps.teach.workbook import Workbook, is_model
from slu._corpus.reading import read_examples
from slu._errors import SluError
from slu._example import Example
from slu._grammar.commands import Commands, beyond, commands_from_json, commands_to_json, merged
from slu._grammar.numbers import NumberRange
from slu._grammar.outline import outline_of
from slu._model.bars import Bars
from slu._model.folder import locked, remove_folder
from slu._model.model import Model
from slu._resources import resource_folder
from slu._templates.library import Templates

Step = Literal["rest", "update", "learn", "polish"]
Takes = Literal["none", "corrections", "all"]

_FEW_EXAMPLES = 24
"""So few are learned afresh about as soon as they are updated, and better."""
_MOST_ADDED = 0.25
"""The share of examples that may come by updates before all are learned afresh."""
_WARMING_EXAMPLES = 4


@dataclass(frozen=True)
class Lesson:
    """The folder at one moment."""

    workbook: Workbook
    examples: dict[str, Example]
    """The takes that can be learned from, by fingerprint."""
    checked: list[str]
    """Those whose label somebody has vouched for. It holds even if they sound like another command."""
    allowed: Commands
    templates: Templates
    start: Receipt | None
    has_content: bool
    receipt: Receipt
    """That of a model which has learned all of this."""

    @classmethod
    def of(cls, workbook: Workbook) -> "Lesson":
        return workbook.remembered("lesson", lambda: _read(workbook))

    def step_for(self, receipt: Receipt) -> Step:
        """What would bring a model with this receipt nearer to the folder."""
        if not self.has_content and self.workbook.start.exists():
            return "update" if receipt.allowed != self.receipt.allowed or receipt.obeyed else "rest"
        new, own = self._unlearned(receipt), self.receipt
        if (
            (receipt.recipe, receipt.renames, receipt.has_start) != (own.recipe, own.renames, own.has_start)
            or not self.examples.keys() >= set(receipt.examples)
            or (len(self.examples) <= _FEW_EXAMPLES and set(new).difference(self.checked))
            or not self.has_content
        ):
            return "learn"
        if new or receipt.allowed != own.allowed:
            return "update"
        # An update believes every label, which suits a correction but not a take that may be a slip.
        has_unchecked = set(receipt.added).difference(self.checked)
        is_patched = has_unchecked or len(receipt.added) > _MOST_ADDED * len(self.examples)
        return "polish" if is_patched and not self.start else "rest"

    def learn(self, *, effort: float = 1.0, jobs: int | None = None) -> Model:
        """A new model, from the folder's files alone."""
        receipt, templates = self.receipt.model_copy(), self.templates
        if self.start:
            model, known = starting_model(self.workbook, self.start, self.examples, self.allowed)
            receipt.added = [key for key in self.examples if key not in known]
            if receipt.added or templates:
                model = update(
                    model, [self.examples[key] for key in receipt.added], templates=templates, jobs=jobs
                )
        else:
            examples, options = (
                list(self.examples.values()),
                {"effort": effort, **self.workbook.settings.weights},
            )
            try:
                model = learn(
                    examples, templates=templates, language=templates.language, jobs=jobs, **options
                )
            except DownloadError as error:
                advice = f'For a teaching folder, these are "encoder" and "word_model" in {SETTINGS_FILE}'
                raise SluError(f"{error}. {advice}") from error
            model = with_start_thresholds(self.workbook, model)
        # Learning doubts a take that sounds like another command, but an update believes it.
        vouched = (self.examples[key] for key in self.checked)
        if misread := [each for each in vouched if heard_as(model, each) not in (each.meanings or [None])]:
            model = update(model, misread, jobs=1)
        return receipt.put_into(model)

    def updated(self, model: Model, receipt: Receipt, takes: Takes) -> Model:
        """`model` with the `takes` that it lacks, and refusing whatever the folder does not allow."""
        wanted = {"none": [], "corrections": self.checked, "all": list(self.examples)}[takes]
        new = [key for key in self._unlearned(receipt) if key in wanted]
        if new and self.has_content:
            model = update(model, [self.examples[key] for key in new], jobs=1)
        added = [key for key in new if key not in receipt.examples]
        expressed = outline_of(model._parts.grammar).commands
        bars = Bars.between(expressed, self.allowed if self.has_content else {})
        changes = {
            "folder": self.workbook.identity,
            "examples": receipt.examples + added,
            "added": receipt.added + added,
            "checked": receipt.checked if takes == "none" else self.checked,
            "allowed": self.receipt.allowed,
            "obeyed": commands_to_json(bars.left_of(expressed)),
        }
        return receipt.model_copy(update=changes).put_into(Model(replace(model._parts, bars=bars)))

    def bars_hold(self, model: Model, receipt: Receipt) -> bool:
        """Whether the model refuses just what the folder does not allow."""
        if receipt.allowed == self.receipt.allowed:
            return True
        is_within = receipt.obeyed and not beyond(commands_from_json(receipt.obeyed), self.allowed)
        return bool(is_within) and not model._parts.bars.barred

    def is_corrected(self, receipt: Receipt) -> bool:
        """Whether the model has learned every correction."""
        return set(self.checked).isdisjoint(self._unlearned(receipt))

    def _unlearned(self, receipt: Receipt) -> list[str]:
        learned = set(receipt.examples) - set(self.checked).difference(receipt.checked)
        return [key for key in self.examples if key not in learned]


def own_model(workbook: Workbook, model: Model | None = None) -> Model | None:
    """The folder's model, adopted first if it was changed from outside. The caller holds its lock.

    `model` saves loading it, if the caller has just done so.
    """
    if not is_model(workbook.model):
        return None
    model = model or Model.load(workbook.model)
    if receipt_of(workbook, model)[1]:
        return model
    adopt(workbook, model)
    return Model.load(workbook.model)


def save_over(workbook: Workbook, old: Model | None, new: Model, takes: Takes) -> Model:
    """Bring `new` up to the folder as it is now, and put it in place of `old`. The caller holds the lock."""
    receipt = receipt_of(workbook, new)[0]
    workbook.identify()
    new = Lesson.of(workbook).updated(new, receipt, takes)
    new = Model(new._parts, old._seen if old else None)
    new.save(workbook.model)
    return new


def learn_afresh(workbook: Workbook, *, effort: float = 1.0, jobs: int | None = None) -> Model | None:
    """Learn the folder and save its model. None if there is nothing to learn.

    Corrections and removals need not wait for this: the lock is held only at the start and at the end.
    """
    while True:
        with locked(workbook.model):
            own_model(workbook)
            workbook.identify()
            lesson, start = Lesson.of(workbook), workbook.start_stamp()
            if not lesson.has_content:
                if not workbook.start.exists():
                    remove_folder(workbook.model)
                return None
        model = lesson.learn(effort=effort, jobs=jobs)
        with locked(workbook.model):
            old = own_model(workbook)
            if workbook.start_stamp() == start:
                return save_over(workbook, old, model, "corrections")


@cache
def warm_up(**weights: Any) -> None:
    """The first learning on a machine fetches weights and compiles, which takes longer than recording."""
    examples = read_examples(resource_folder("audio") / "train.jsonl")
    with suppress(SluError):  # Real learning will meet the same fault, and report it.
        learn([each for each in examples if len(each.meanings) == 1][:_WARMING_EXAMPLES], jobs=1, **weights)


def _read(workbook: Workbook) -> Lesson:
    usable = [
        (take, take.example) for take in workbook.takes() if take.example and not workbook.fault_of(take)
    ]
    examples = {fingerprint(example): example for _, example in usable}
    checked = list(dict.fromkeys(fingerprint(example) for take, example in usable if take.is_checked))
    commands, sentences, allowed = workbook.commands, workbook.wanted.sentences, workbook.allowed()
    language, start, inherited = workbook.settings.language, workbook.start_receipt(), workbook.inherited()
    imported, left_out = workbook.imports.read(language), workbook.imports.left_out()

    # A range can be said wherever takes have shown where its slot stands.
    heard = {slot for example in examples.values() for meaning in example.meanings for slot in meaning.slots}
    spoken = merged(*({"": commands[intent]} for intent in commands if intent not in sentences)).get("", {})
    ranges = {
        slot: found
        for slot in sorted(heard.intersection(spoken))
        if (found := tuple(choice for choice in spoken[slot] if isinstance(choice, NumberRange)))
    }
    extended = beyond({intent: commands[intent] for intent in commands if intent in inherited}, inherited)
    added = merged(imported.additions(commands), extended)
    typed = typed_source(sentences, commands, merged(added, {"": ranges}))
    sources = [
        replace(source, blocks=tuple(block for block in source.blocks if block.intent not in left_out))
        for source in imported.templates.sources
    ]
    sources += [typed] if typed.blocks or typed.lists or (start and start.sources) else []

    files = workbook.imports.digests()
    recipe: list[object] = [files, repr(ranges), language] if files or ranges else []
    if typed.blocks or added:
        recipe += [sentences, commands_to_json({i: commands[i] for i in [*sentences, *added]}), language]
    recipe += workbook.settings.weights.items()
    recipe += sorted(inherited.keys() - allowed.keys())
    has_content = bool(
        any(example.meanings for example in examples.values())
        or typed.blocks
        or workbook.imported().outline.forms.keys() - left_out
        or inherited.keys() & allowed.keys()
    )
    receipt = Receipt(
        folder=workbook.identity or "",
        examples=list(examples),
        checked=checked,
        recipe=digest(recipe) if recipe else "",
        sources=[source.name for source in sources],
        renames=len(workbook.wanted.renames),
        allowed=digest_of(allowed),
        has_start=start is not None,
    )
    templates = Templates(tuple(sources), imported.templates.language or language)
    return Lesson(workbook, examples, checked, allowed, templates, start, has_content, receipt)
