"""What the experiments share: the corpus, and a cache of everything that is slow to make."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import slu
from chapter5.corpus import Fold
from chapter5.speech import TRAINING, Take, spoken
from slu import Example, Model, Result
from slu._apps.evaluation.scores import score
from slu._audio.audio import load_audio
from slu._files import write_atomically
from slu._learn.alignment_learning import blank_parts
from slu._learn.induction.settings import LearnerSettings
from slu._research.phones.learning import learn_with_phones
from slu._types import Samples

Figures: TypeAlias = dict[str, float]
"""One fold's measurements by name. Rates are fractions; `tested` counts the test comments."""


@dataclass
class Workbench:
    corpus: Path
    cache: Path
    jobs: int | None = None
    fresh: bool = False
    """Whether to ignore the models and transcripts of earlier runs. Synthetic speech is always kept."""
    _made_now: set[Path] = field(default_factory=set)

    def spoken_training(self, fold: Fold) -> list[Example]:
        return spoken(fold.training(self.corpus), TRAINING, self.cache)

    def spoken_test(self, fold: Fold, voice: Take) -> list[Example]:
        return spoken(fold.test(self.corpus), voice, self.cache)

    def model(
        self, name: str, fold: Fold, examples: Callable[[], Sequence[Example]], **changes: Any
    ) -> Model:
        """A model of text or phones, without acoustics, learned with `changes` to the learner's settings."""

        def learn() -> Model:
            settings, lessons = replace(LearnerSettings(), estimate_accuracy=False, **changes), examples()
            blank = blank_parts(settings, "phones" if lessons[0].phones is not None else "sound")
            return Model(learn_with_phones(blank, lessons, settings, jobs=self.jobs))

        return self._cached(name, fold, learn)

    def default_model(self, name: str, fold: Fold, examples: Callable[[], Sequence[Example]]) -> Model:
        """The model that `slu learn` makes when it is given no options."""
        return self._cached(name, fold, lambda: slu.learn(examples(), jobs=self.jobs))

    def _cached(self, name: str, fold: Fold, learn: Callable[[], Model]) -> Model:
        folder = self.cache / "models" / f"{name}-{fold.name}"
        if not self._usable(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            learn().save(folder, force=True)
            self._made_now.add(folder)
        return Model.load(folder)

    def listen(
        self, name: str, examples: Sequence[Example], hear: Callable[[Samples, Example], Any]
    ) -> list[Any]:
        """The JSON value that `hear` gives for each example. Under one `name`, a clip is heard only once."""
        path = self.cache / "heard" / f"{name}.json"
        heard = json.loads(path.read_bytes()) if self._usable(path) else {}
        clips = [Path(example.audio or "") for example in examples]
        keys = [f"{clip.parent.name}/{clip.name}" for clip in clips]
        try:
            for key, clip, example in zip(keys, clips, examples, strict=True):
                if key not in heard:
                    heard[key] = hear(load_audio(clip), example)
        finally:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(heard))
            self._made_now.add(path)
        return [heard[key] for key in keys]

    def _usable(self, path: Path) -> bool:
        return path.exists() and (not self.fresh or path in self._made_now)


@dataclass(frozen=True)
class Row:
    """One line of a table."""

    name: str
    """Its table, a slash, then what sets it apart: the name that `--only` selects."""
    label: str
    thesis: dict[str, float]
    """The thesis's figures, in percent, by the names of the measurements."""
    measure: Callable[[Workbench, Fold], Figures]


def figures_of(gold: Sequence[Example], results: Sequence[Result]) -> Figures:
    scores = score([example.meanings[0] for example in gold], results)
    return {
        "f1": scores.f1 or 0.0,
        "precision": scores.precision or 0.0,
        "recall": scores.recall or 0.0,
        "tested": len(gold),
    }
