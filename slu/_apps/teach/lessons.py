"""Learning a folder, and knowing what of it a model has yet to learn."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from slu._apps.learning import learn
from slu._apps.teach.imports import range_lists, ranges_of
from slu._apps.teach.takes import digest
from slu._apps.teach.workbook import Workbook
from slu._audio.audio import load_audio
from slu._corpus.reading import read_examples
from slu._errors import SluError
from slu._example import Example
from slu._grammar.numbers import NumberRange
from slu._model.model import Model
from slu._resources import resource_folder
from slu._types import SAMPLE_RATE

_WARMING_EXAMPLES = 4


class Receipt(BaseModel):
    """Kept in the model: what of the folder it has learned."""

    examples: list[str]
    recipe: str = ""
    """A digest of all else that it was learned from."""
    added: list[str] = []
    """The examples that came by updates, and so were never left out and tested."""
    checked: list[str] = []
    edited: bool = False
    """Whether it holds work that the folder does not, which learning afresh would lose."""
    content: str = ""
    """A digest of the model, which `slu update` and `slu forget` would change."""


@dataclass(frozen=True)
class Lesson:
    """The folder at one moment."""

    workbook: Workbook
    examples: dict[str, Example]
    """By fingerprint."""
    checked: list[str]
    """Those whose label somebody has vouched for. It holds even if they sound like another command."""
    ranges: dict[str, tuple[NumberRange, ...]]
    """Of the slots that some example fills; no other has a place in a sentence yet."""
    recipe: str

    @classmethod
    def of(cls, workbook: Workbook, examples: Iterable[Example]) -> "Lesson":
        keyed = {fingerprint(example): example for example in examples}
        heard = {slot for example in keyed.values() for meaning in example.meanings for slot in meaning.slots}
        ranges = {
            slot: found for slot, found in sorted(ranges_of(workbook.commands).items()) if slot in heard
        }
        paths = workbook.imports.paths()
        files = [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
        recipe = digest([files, repr(ranges), workbook.settings.language]) if files or ranges else ""
        vouched = {fingerprint(take.example) for take in workbook.takes() if take.example and take.is_checked}
        return cls(workbook, keyed, [key for key in keyed if key in vouched], ranges, recipe)

    @property
    def has_content(self) -> bool:
        if any(example.meanings for example in self.examples.values()):
            return True
        imports = self.workbook.imports
        try:
            return bool(imports.outline(self.workbook.settings.language).forms.keys() - imports.left_out())
        except SluError:
            return True  # Learning will say what is wrong.

    def learn(self, *, effort: float = 1.0, jobs: int | None = None) -> Model | None:
        """None if there is nothing to learn."""
        if not self.has_content:
            return None
        imports, examples = self.workbook.imports, list(self.examples.values())
        templates = imports.read(self.workbook.settings.language) + range_lists(self.ranges)
        model = learn(examples, templates=templates, language=templates.language, effort=effort, jobs=jobs)
        # Learning doubts a take that sounds like another command, but an update believes it.
        if misread := [self.examples[key] for key in self.checked if _misreads(model, self.examples[key])]:
            model = Model(replace(model.update(misread, jobs=1)._parts, alignments=model._parts.alignments))
        taught = {meaning.intent for example in examples for meaning in example.meanings}
        for intent in sorted(set(imports.left_out()).intersection(model.intents) - taught):
            model = model.forget(intent=intent)
        return _with_receipt(
            model, Receipt(examples=list(self.examples), checked=self.checked, recipe=self.recipe)
        )

    def update(self, model: Model) -> Model:
        """Add the examples that `model` lacks, which is quick, and keeps edits made by hand."""
        receipt = self.receipt_of(model)
        new = self.unlearned(receipt)
        updated = model.update([self.examples[key] for key in new], jobs=1)
        added = [key for key in new if key not in receipt.examples]
        receipt.examples, receipt.added = receipt.examples + added, receipt.added + added
        receipt.checked = self.checked
        return _with_receipt(updated, receipt)

    def unlearned(self, receipt: Receipt) -> list[str]:
        learned = set(receipt.examples) - set(self.checked).difference(receipt.checked)
        return [key for key in self.examples if key not in learned]

    def has_outgrown(self, receipt: Receipt) -> bool:
        """Whether something has gone or changed, which only learning afresh can follow."""
        return receipt.recipe != self.recipe or not self.examples.keys() >= set(receipt.examples)

    def receipt_of(self, model: Model) -> Receipt:
        """For the model in the folder, whoever learned it."""
        by_hand = bool(model._parts.edited)
        if receipt := receipt_in(model):
            receipt.edited |= by_hand or receipt.content != _content_of(model)
            return receipt
        examples = {fingerprint(record.example): record.example for record in model._parts.alignments}
        gone = (examples[key].audio for key in examples.keys() - self.examples.keys())
        clips = self.workbook.clips.resolve()
        from_elsewhere = any(audio is None or audio.resolve().parent != clips for audio in gone)
        has_more = from_elsewhere or not examples or model._parts.templates is not None
        return Receipt(examples=list(examples), edited=by_hand or has_more)


@cache
def warm_up() -> None:
    """The first learning on a machine fetches the encoder and compiles, which takes longer than recording."""
    examples = read_examples(resource_folder("audio") / "train.jsonl")
    learn([example for example in examples if len(example.meanings) == 1][:_WARMING_EXAMPLES], jobs=1)


def receipt_in(model: Model) -> Receipt | None:
    with suppress(ValidationError):
        return Receipt.model_validate_json(model._parts.receipt or "")
    return None


def fingerprint(example: Example) -> str:
    """The same in a model's alignments as in the manifest, wherever the folder has been moved."""
    audio = example.audio and Path(example.audio).resolve().parts[-2:]
    meanings = sorted(json.dumps(meaning.to_json(), sort_keys=True) for meaning in example.meanings)
    return digest(
        [audio, example.start, example.end, example.text, example.phones, example.speaker, meanings]
    )


def _misreads(model: Model, example: Example) -> bool:
    if example.audio is None:
        return False
    result = model.parse(load_audio(example.audio, example.start, example.end), SAMPLE_RATE)
    return result.meaning not in (example.meanings or (None,))


def _content_of(model: Model) -> str:
    parts = model._parts
    return digest([model.intents, len(parts.lexicon), len(parts.alignments), parts.templates])


def _with_receipt(model: Model, receipt: Receipt) -> Model:
    text = receipt.model_copy(update={"content": _content_of(model)}).model_dump_json() + "\n"
    return Model(replace(model._parts, receipt=text), model._seen)
