"""Reading a grammar, and refusing a broken one with its line."""

from slu._errors import SluError
from slu._grammar.jsgf_syntax import Definition, Places, parse_definitions
from slu._grammar.lexicon import Lexicon
from slu._grammar.limits import MAX_CHARACTERS
from slu._grammar.meaning_checks import check_meanings
from slu._grammar.structure_checks import check_structure
from slu._grammar.tree import Grammar, Word
from slu._grammar.walking import walk


def read_jsgf(text: str, name: str, lexicon: Lexicon | None = None) -> Grammar:
    """The grammar in `text`, which messages call `name`. Given a lexicon, every word must be in it."""
    if len(text) > MAX_CHARACTERS:
        raise SluError(f"{name}: has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    places = Places(name)
    grammar = _assemble(parse_definitions(text.removeprefix("\ufeff"), places), places)
    check_structure(grammar, places)
    check_meanings(grammar, places)
    if lexicon is not None:
        _check_words(grammar, lexicon, places)
    return grammar


def _assemble(definitions: list[Definition], places: Places) -> Grammar:
    seen: dict[str, Definition] = {}
    for definition in definitions:
        rule = definition.rule
        if rule in ("NULL", "VOID"):
            raise places.error(definition.line, f"<{rule}> is a special rule and cannot be defined")
        if rule in seen:
            problem = f"<{rule}> is already defined on line {seen[rule].line}; join the two with |"
            raise places.error(definition.line, problem)
        seen[rule] = definition
    public = [definition for definition in definitions if definition.is_public]
    if not public:
        line = definitions[0].line if definitions else 1
        raise places.error(line, "no rule is public; write 'public' before the one for whole commands")
    if len(public) > 1:
        problem = (
            f"only one rule may be public, and <{public[0].rule}> already is; make this an alternative of it"
        )
        raise places.error(public[1].line, problem)
    return Grammar({definition.rule: definition.body for definition in definitions}, public[0].rule)


def _check_words(grammar: Grammar, lexicon: Lexicon, places: Places) -> None:
    missing: dict[str, Word] = {}
    for body in grammar.rules.values():
        for item in walk(body):
            if isinstance(item, Word) and item.spelling not in lexicon:
                missing.setdefault(item.spelling, item)
    if missing:
        first, *others = missing
        advice = (
            f"write {first.casefold()!r}"
            if first.casefold() in lexicon
            else "add a line with its phones there"
        )
        also = f" (also missing: {', '.join(others[:10])}{', ...' * (len(others) > 10)})" if others else ""
        raise places.error(missing[first], f"the word {first!r} is not in lexicon.dict; {advice}{also}")
