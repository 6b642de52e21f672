"""From aligned patterns to a grammar that also covers combinations never heard.

Chapter 5 of the thesis keeps a flat list of patterns, which cannot cover many optional slots. Here they
are merged, as its chapter 3 merges paths. Every tie goes to what appeared first, so names decide nothing.
"""

from collections.abc import Collection, Mapping, Sequence

from slu._errors import SluError
from slu._grammar.tree import Grammar
from slu._learn.induction.generalise.families import find_families
from slu._learn.induction.generalise.shapes import group_shapes
from slu._learn.induction.generalise.vocabularies import share_vocabularies
from slu._learn.induction.generalise.writing import write_grammar
from slu._learn.induction.patterns import Pattern
from slu._meaning import Value


def generalise(
    patterns: Sequence[Pattern], vocabulary: Mapping[tuple[str, str], Collection[Value]] | None = None
) -> Grammar:
    """Merge `patterns` into weighted constructions.

    `vocabulary` lists the values that contexts gave each (intent, slot), aligned or not. It helps to
    judge which slots draw on the same values.
    """
    spoken = [pattern for pattern in patterns if pattern.count > 0 and pattern.parts]
    if not spoken:
        raise SluError("no example could be aligned with a meaning, so there is no grammar to write")
    vocabularies = share_vocabularies(spoken, vocabulary or {})
    groups = group_shapes(spoken, vocabularies)
    return write_grammar({sense: find_families(shapes) for sense, shapes in groups.items()})
