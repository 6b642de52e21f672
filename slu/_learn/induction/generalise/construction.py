"""Writing one family as an expression."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from slu._grammar.tree import NULL, Alternatives, Expression, Repeat, SlotTag, Tagged
from slu._learn.induction.generalise.attachment import (
    CLOSING,
    OPENING,
    Site,
    carriers_at_sites,
    cut_gaps,
    gaps_of,
)
from slu._learn.induction.generalise.families import Family
from slu._learn.induction.generalise.layers import Layer, find_layers
from slu._learn.induction.generalise.nesting import Bond
from slu._learn.induction.generalise.phrases import Phrases, factor
from slu._learn.induction.generalise.rulebook import Rulebook, in_order
from slu._learn.induction.generalise.shapes import (
    NOISE_RATE,
    SMALL_CORPUS,
    Role,
    is_credible,
    is_rare,
    tally,
    total,
)
from slu._learn.induction.generalise.vocabularies import ValueSet

MOST_REQUIRED = 4
"""A free-order group is written out once for each required member, up to this many times."""


@dataclass(frozen=True)
class _Piece:
    """A step of a construction: as it usually stands, and as it stands when it has to be said."""

    usual: Expression
    said: Expression
    share: float
    is_carrier: bool


class ConstructionWriter:
    """Writes a family's layers, with the carriers and dependents of their roles."""

    def __init__(
        self, family: Family, name: str, values: Mapping[ValueSet, Expression], book: Rulebook
    ) -> None:
        self._family, self._name, self._values, self._book = family, name, values, book
        self._size = total(family.shapes)
        self._cuts = cut_gaps(family.shapes)
        gaps = ((gap, shape.count) for shape in family.shapes for gap in gaps_of(shape))
        self._carriers = carriers_at_sites(gaps, self._cuts)
        self._word_counts = tally(
            (word, shape.count) for shape in family.shapes for gap in shape.gaps for word in gap
        )
        self._dependents = {bond: role for role, bond in family.bonds.items()}

    def write(self, *, contested: bool) -> Expression:
        """`contested` says that other senses take the same values, so that a carrier has to decide."""
        pieces, sites = [self._carrier_piece(OPENING)], {OPENING, CLOSING}
        for layer in find_layers(self._family):
            if layer.fewest and len(layer.members) == 1:
                (role,) = layer.members
                before, after = Site(role, after=False), Site(role, after=True)
                core = self._with_dependents(role)
                pieces += [
                    self._carrier_piece(before),
                    _Piece(core, core, 1, False),
                    self._carrier_piece(after),
                ]
                sites |= {before, after}
            else:
                pieces.append(self._layer_piece(layer))
        pieces = [piece for piece in (*pieces, self._carrier_piece(CLOSING)) if piece.share]

        def plainly(pieces: Sequence[_Piece]) -> Expression:
            return in_order(piece.usual for piece in pieces)

        def with_a_carrier(pieces: Sequence[_Piece]) -> Expression:
            return self._at_least_one(pieces, plainly, carrier=True)

        needs_carrier = contested and not is_credible(self._without_carriers(sites), self._size)
        return self._at_least_one(pieces, with_a_carrier if needs_carrier else plainly, carrier=False)

    def _at_least_one(
        self, pieces: Sequence[_Piece], finish: Callable[[Sequence[_Piece]], Expression], *, carrier: bool
    ) -> Expression:
        """If all pieces of a kind are optional, branch on the first that is said: `a [b] | b`."""
        optional = [index for index, piece in enumerate(pieces) if piece.is_carrier == carrier]
        if not optional or any(pieces[index].usual == pieces[index].said for index in optional):
            return finish(pieces)
        branches, remaining = [], self._size
        for first in optional:
            others = [piece for piece in pieces[:first] if piece.is_carrier != carrier]
            said = replace(pieces[first], usual=pieces[first].said)
            branches.append((finish([*others, said, *pieces[first + 1 :]]), remaining * said.share))
            remaining *= 1 - said.share
        return self._book.choice(self._name, branches)

    def _without_carriers(self, sites: set[Site]) -> float:
        """How many patterns have no word at any of `sites`."""
        return total(
            shape
            for shape in self._family.shapes
            if not any(
                (gap.left in sites and self._cuts[gap] > 0)
                or (gap.right in sites and self._cuts[gap] < len(gap.words))
                for gap in gaps_of(shape)
            )
        )

    def _layer_piece(self, layer: Layer) -> _Piece:
        members = [(self._phrase(role), count) for role, count in layer.members.items()]
        one = self._book.choice(f"{self._name}_options", members)
        if len(members) > 1:
            one = self._book.define(f"{self._name}_options", one)
        if layer.repeats:
            said = in_order(
                [*[one] * (min(layer.fewest, MOST_REQUIRED) - 1), Repeat(one, at_least_once=True)]
            )
            optional: Expression = Repeat(one)
        else:
            said, optional = one, self._optional(one, layer.present, self._size)
        return _Piece(said if layer.fewest else optional, said, min(layer.present / self._size, 1), False)

    def _phrase(self, role: Role) -> Expression:
        """A role with all that comes and goes with it."""
        before, after = (self._carrier_piece(Site(role, after)).usual for after in (False, True))
        core = self._with_dependents(role)
        whole = in_order([before, core, after])
        return whole if isinstance(whole, Tagged) else self._book.define(f"{role.slots[0]}_phrase", whole)

    def _with_dependents(self, role: Role) -> Expression:
        head = replace(role, stretch=0)
        slot = Tagged(self._values[role.vocabulary], tuple(map(SlotTag, role.slots)))
        return in_order([self._dependent(Bond(head, -1)), slot, self._dependent(Bond(head, +1))])

    def _dependent(self, bond: Bond) -> Expression:
        role, shapes = self._dependents.get(bond), self._family.shapes
        links = tally(
            (words, shape.count) for shape in shapes for nested, words in shape.nested if nested == role
        )
        if role is None or not links:
            return NULL
        name = f"{role.slots[0]}_phrase"
        parts = [self._carrier(links, f"{role.slots[0]}_link"), self._with_dependents(role)]
        whole = in_order(parts[:: bond.side])
        if not isinstance(whole, Tagged):
            whole = self._book.define(name, whole)
        heads = total(
            shape
            for shape in shapes
            if bond.head in dict(shape.nested)
            or any(replace(at, stretch=0) == bond.head for at in shape.roles)
        )
        present = sum(links.values())
        # A row of positional slots may stop anywhere, even at a length that was never heard.
        may_stop = role.vocabulary is bond.head.vocabulary or is_credible(heads - present, heads)
        return self._optional(whole, present, heads) if may_stop else whole

    def _optional(self, expression: Expression, present: float, size: float) -> Expression:
        return self._book.choice(self._name, [(expression, present), (NULL, max(size - present, 0))])

    def _carrier_piece(self, site: Site) -> _Piece:
        phrases = self._without_slips(self._carriers[site])
        said = {words: count for words, count in phrases.items() if words}
        if not said:
            return _Piece(NULL, NULL, 0, True)
        if site.role is None:
            name = f"{self._name}_{'opening' if site.after else 'closing'}"
        else:
            name = f"{self._name}_{'after' if site.after else 'before'}_{site.role.slots[0]}"
        share = sum(said.values()) / sum(phrases.values())
        return _Piece(self._carrier(phrases, name), self._carrier(said, name), share, True)

    def _without_slips(self, phrases: Phrases) -> Phrases:
        """Where a carrier is nearly never said, one whose words belong elsewhere was misaligned."""
        size = sum(phrases.values())
        if size - phrases.get((), 0) > NOISE_RATE * size:
            return phrases
        return {
            words: count
            for words, count in phrases.items()
            if not words
            or is_credible(count, size)
            or any(self._word_counts[word] <= count for word in words)
        }

    def _carrier(self, phrases: Phrases, name: str) -> Expression:
        """A carrier that is nearly always there is required."""
        size = sum(phrases.values())
        said = {words: count for words, count in phrases.items() if words}
        if not said:
            return NULL
        spoken = self._book.shorten(name, factor(said, name, self._book))
        if () not in phrases or (size > SMALL_CORPUS and is_rare(phrases[()], size)):
            return spoken
        if isinstance(spoken, Alternatives):  # Spares a pair of brackets.
            return factor(phrases, name, self._book)
        return self._optional(spoken, sum(said.values()), size)
