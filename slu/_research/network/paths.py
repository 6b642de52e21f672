"""The slot-and-frame layer: paths, their semantic frames and the mappings between the two."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from slu._meaning import Meaning
from slu._research.learner import read_counts
from slu._research.network.associations import Associations
from slu._research.network.sets import ElementSets, Form, Node, form_of
from slu._research.network.settings import NetworkSettings
from slu._research.referents import NO_FRAME, Frame, Referent, Words, frame_of, slot_referents


@dataclass
class SlotMapping:
    """What one path has shown of one frame's slots."""

    network: Associations[int, str | None] = field(default_factory=Associations)
    """From positions in the path to slots; None is the thesis's bottom."""
    unspoken: dict[str, Counter[Referent]] = field(default_factory=dict)
    """For each slot, the values that it held when no set expressed them."""
    fits: int = 0
    """How often the context had an instance of the frame with the sentence's values, as many as it holds."""

    def update(self, fillers: Mapping[int, Referent], meaning: Meaning, settings: NetworkSettings) -> None:
        held = slot_referents(meaning)
        said, values = set(fillers.values()), set(held.values())
        self.fits += said <= values or (bool(values) and values <= said)
        for position, referent in fillers.items():
            slots: list[str | None] = [slot for slot in held if held[slot] == referent]
            self.network.update([position], slots or [None], settings)
        for slot, referent in held.items():
            if referent not in fillers.values():
                self.unspoken.setdefault(slot, Counter())[referent] += 1

    def absorb(self, other: "SlotMapping", moved: Mapping[int, int]) -> None:
        """Definition 4, for a path whose positions have `moved`."""
        self.fits += other.fits
        for position in other.network.forms:
            self.network.absorb(moved[position], other.network, position)
        for slot, values in other.unspoken.items():
            self.unspoken.setdefault(slot, Counter()).update(values)


@dataclass
class Path:
    wording: Words
    """For each node, a unit that was really said there."""
    count: int = 0
    mappings: dict[Frame, SlotMapping] = field(default_factory=dict)
    is_exception: bool = False
    """Whether it has been heard without the meaning that a verb-general path would give it."""

    def absorb(self, other: "Path", moved: Mapping[int, int], rename: Callable[[Frame], Frame]) -> None:
        self.count += other.count
        self.is_exception |= other.is_exception
        for frame, mapping in other.mappings.items():
            self.mappings.setdefault(rename(frame), SlotMapping()).absorb(mapping, moved)


@dataclass
class PathLayer:
    paths: dict[Form, Path] = field(default_factory=dict)
    network: Associations[Form, Frame] = field(default_factory=Associations)

    def observe(
        self,
        form: Form,
        wording: Words,
        fillers: Mapping[int, Referent],
        meanings: Sequence[Meaning],
        settings: NetworkSettings,
    ) -> None:
        """Associate a path with the context's frames, and its sets with their slots."""
        path = self.paths.setdefault(form, Path(wording))
        path.count += 1
        said = set(fillers.values())
        by_frame: dict[Frame, list[Meaning]] = {}
        for meaning in meanings:
            by_frame.setdefault(frame_of(meaning), []).append(meaning)
        self.network.update([form], list(by_frame) or [NO_FRAME], settings)
        for frame, instances in by_frame.items():
            closest = max(instances, key=lambda meaning: len(said & set(slot_referents(meaning).values())))
            path.mappings.setdefault(frame, SlotMapping()).update(fillers, closest, settings)

    def variants(self, form: Form, start: int, end: int, *, widest: int = 1) -> Iterator[tuple[Form, Form]]:
        """Paths that differ from `form` only in `form[start:end]`, each with the nodes that it has there."""
        before, after = form[:start], form[end:]
        kept = len(before) + len(after)
        for other in self.paths:
            width = len(other) - kept
            if (
                0 < width <= widest
                and other[:start] == before
                and other[start + width :] == after
                and other != form
            ):
                yield other, other[start : start + width]

    def rewrite(self, sets: ElementSets, changed: set[Node]) -> dict[Form, Form]:
        """Put the `changed` words and sets in terms of `sets`, and merge paths that become identical.

        Returns the new form of each path that changed.
        """
        rewritten = {}
        for old in [form for form in self.paths if not changed.isdisjoint(form)]:
            tokens = sets.preprocess(old)
            form = form_of(tokens)
            if form == old:
                continue
            source, rewritten[old] = self.paths[old], form
            wording = tuple(" ".join(source.wording[token.start : token.end]) for token in tokens)
            target = self.paths.setdefault(form, Path(wording))
            if source.count > target.count:
                target.wording = wording
            target.absorb(source, {token.start: at for at, token in enumerate(tokens)}, lambda same: same)
            self.network.absorb(form, self.network, old)
            self.remove(old)
        return rewritten

    def absorb(self, form: Form, other: "PathLayer", old: Form, *, renamed: tuple[str | None, str]) -> None:
        """Add the weights and mappings of a path of `other` to `form`'s, with one intent `renamed`."""

        def rename(frame: Frame) -> Frame:
            return (renamed[1], *frame[1:]) if frame[:1] == renamed[:1] else frame

        source = other.paths[old]
        target = self.paths.setdefault(form, Path(source.wording))
        target.absorb(source, {at: at for at in range(len(old))}, rename)
        self.network.absorb(form, other.network, old, rename)

    def remove(self, form: Form) -> None:
        del self.paths[form]
        self.network.remove(form)

    def to_json(self) -> dict[str, Any]:
        paths = [
            {
                "form": form,
                "wording": path.wording,
                "count": path.count,
                "is_exception": path.is_exception,
                "mappings": [
                    {
                        "frame": frame,
                        "network": mapping.network.to_json(),
                        "unspoken": mapping.unspoken,
                        "fits": mapping.fits,
                    }
                    for frame, mapping in path.mappings.items()
                ],
            }
            for form, path in self.paths.items()
        ]
        return {"paths": paths, "network": self.network.to_json()}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "PathLayer":
        layer = cls(network=Associations.from_json(state["network"]))
        for path in state["paths"]:
            mappings = {
                tuple(mapping["frame"]): SlotMapping(
                    Associations.from_json(mapping["network"]),
                    {slot: read_counts(values) for slot, values in mapping["unspoken"].items()},
                    int(mapping["fits"]),
                )
                for mapping in path["mappings"]
            }
            layer.paths[tuple(path["form"])] = Path(
                tuple(path["wording"]), int(path["count"]), mappings, bool(path["is_exception"])
            )
        if set(layer.paths) != set(layer.network.forms):
            raise ValueError("the paths and their weights do not match")
        return layer
