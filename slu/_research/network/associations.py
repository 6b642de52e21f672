"""A growing associative network between forms and meanings (section 3.3.1)."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from slu._research.network.settings import NetworkSettings

X = TypeVar("X", bound=Hashable)
Y = TypeVar("Y", bound=Hashable)
Weights = NDArray[np.float64]


def frozen(item: Any) -> Any:
    """Undo JSON's turning of a tuple into a list."""
    return tuple(item) if isinstance(item, list) else item


class Associations(Generic[X, Y]):
    """Two fully connected layers. Weights stay between 0 and 1, as in the thesis's footnote 4."""

    def __init__(self) -> None:
        self.forms: list[X] = []
        self.meanings: list[Y] = []
        self._rows: dict[X, int] = {}
        self._columns: dict[Y, int] = {}
        self._store: Weights = np.zeros((0, 0))

    def __contains__(self, form: X) -> bool:
        return form in self._rows

    @property
    def weights(self) -> Weights:
        """[form, meaning]"""
        return self._store[: len(self.forms)]

    def row(self, form: X) -> Weights:
        return self._store[self._rows[form], :]

    def column(self, meaning: Y) -> Weights:
        return self.weights[:, self._columns[meaning]]

    def weight(self, form: X, meaning: Y) -> float:
        if form not in self._rows or meaning not in self._columns:
            return 0.0
        return float(self._store[self._rows[form], self._columns[meaning]])

    def add_forms(self, forms: Iterable[X]) -> list[X]:
        """Give unknown forms a neuron with zero weights, and return them."""
        new = [form for form in dict.fromkeys(forms) if form not in self._rows]
        for form in new:
            self._rows[form] = len(self.forms)
            self.forms.append(form)
        if len(self.forms) > len(self._store):
            spare = np.zeros((len(self.forms) * 5 // 4 - len(self._store), len(self.meanings)))
            self._store = np.vstack([self._store, spare])
        return new

    def add_meanings(self, meanings: Iterable[Y]) -> list[Y]:
        new = [meaning for meaning in dict.fromkeys(meanings) if meaning not in self._columns]
        for meaning in new:
            self._columns[meaning] = len(self.meanings)
            self.meanings.append(meaning)
        if new:
            self._store = np.hstack([self._store, np.zeros((len(self._store), len(new)))])
        return new

    def update(self, forms: Sequence[X], meanings: Sequence[Y], settings: NetworkSettings) -> None:
        """Equations 3.8 and 3.9, for distinct active neurons.

        Recalled activations saturate at 1, or two that overshot would multiply to a gain.
        """
        self.add_forms(forms)
        self.add_meanings(meanings)
        rows = [self._rows[form] for form in forms]
        columns = [self._columns[meaning] for meaning in meanings]
        weights = self.weights
        form_error = -np.minimum(weights[:, columns].sum(axis=1), 1.0)
        meaning_error = -np.minimum(weights[rows].sum(axis=0), 1.0)
        form_error[rows] += 1.0
        meaning_error[columns] += 1.0
        meaning_error *= settings.learning_rate
        if settings.silent_pairs:
            weights[:] = (weights + form_error[:, None] * meaning_error).clip(0.0, 1.0)
            return
        active_rows = (weights[rows] + form_error[rows, None] * meaning_error).clip(0.0, 1.0)
        for column in columns:
            weights[:, column] = (weights[:, column] + form_error * meaning_error[column]).clip(0.0, 1.0)
        weights[rows] = active_rows

    def associated(self, form: X) -> Y | None:
        """Definition 2. None for a form with no weights."""
        if form not in self._rows or not self.meanings:
            return None
        row = self.row(form)
        best = row.argmax()
        return self.meanings[best] if row[best] > 0 else None

    def relative_entropy(self, form: X) -> float:
        """Equation 3.19's share of the maximum entropy."""
        row = self.row(form)
        shares = row[row > 0]
        if len(shares) <= 1:
            return 0.0 if len(shares) else 1.0
        shares /= shares.sum()
        return float(-(shares * np.log(shares)).sum()) / math.log(len(row))

    def absorb(
        self,
        form: X,
        other: "Associations[X, Y]",
        other_form: X,
        rename: Callable[[Y], Y] = lambda same: same,
    ) -> None:
        """Add the weights of one of `other`'s forms to `form`'s (definitions 3 and 4)."""
        meanings = list(map(rename, other.meanings))
        self.add_forms([form])
        self.add_meanings(meanings)
        columns = [self._columns[meaning] for meaning in meanings]
        row = self.row(form)
        row[columns] = np.minimum(row[columns] + other.row(other_form), 1.0)

    def remove(self, form: X) -> None:
        freed, last = self._rows.pop(form), self.forms.pop()
        if last != form:
            self.forms[freed], self._rows[last] = last, freed
            self._store[freed] = self._store[len(self.forms)]
        self._store[len(self.forms)] = 0.0

    def merge_meaning(self, old: Y, new: Y) -> None:
        """Move all of one meaning's weights to another."""
        if old in self._columns:
            self.add_meanings([new])
            self.column(new)[:] = np.minimum(self.column(new) + self.column(old), 1.0)
            self.column(old)[:] = 0.0

    def to_json(self) -> dict[str, Any]:
        return {"forms": self.forms, "meanings": self.meanings, "weights": self.weights.tolist()}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Associations[X, Y]":
        network = cls()
        network.add_meanings(map(frozen, state["meanings"]))
        network.add_forms(map(frozen, state["forms"]))
        weights = np.array(state["weights"], dtype=np.float64).reshape(network.weights.shape)
        if not ((weights >= 0) & (weights <= 1)).all():
            raise ValueError("a weight is not between 0 and 1")
        network.weights[:] = weights
        return network
