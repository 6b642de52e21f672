"""Rhasspy's `sentences.ini` and `intents/*.ini`, with the files in `slots/` beside them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from slu._errors import SluError
from slu._grammar.tree import NULL, Expression, Reference
from slu._language.cldr import words_of
from slu._language.codes import ENGLISH, base_language
from slu._templates.library import Block, Problems, Source, Template
from slu._templates.limits import source_text
from slu._templates.patterns import choice, rebuilt
from slu._templates.rhasspy_tags import RANGE, TagLifter
from slu._templates.template_syntax import RHASSPY, parse_template, spaced

_HEADING = re.compile(r"\[([^\[\]|]+)\](\s*[#;].*)?")
_COMMENT = re.compile(r"^[#;].*|\s[#;]\s.*")
_RULE = re.compile(r"([^\s=()\[\]{}<>]+)\s*=(.*)")
_SLOT_NAME = re.compile(r"[\w-][\w.,-]{0,99}(/[\w-][\w.,-]{0,99}){0,9}")
_BUILT_IN_SLOTS = ("$rhasspy/days", "$rhasspy/months")


def read_rhasspy(paths: Sequence[Path], language: str | None) -> list[Source]:
    """One source for each file. They are read together, because one may tag a rule that another defines."""
    files = [_File(path, language) for path in paths]
    rules = {name: rule for file in files for name, rule in file.rules.items()}
    programs = frozenset(program for file in files for program in file.programs)
    return [file.source(TagLifter(rules, programs)) for file in files]


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line with its place. As in any INI file, a rule goes on over lines that are indented further."""
    text, place, indent = "", "", 0
    for number, raw in enumerate(source_text(path).split("\n"), 1):
        if not (line := _COMMENT.sub("", raw.strip()).strip()):
            continue
        depth = len(raw) - len(raw.lstrip())
        if depth > indent and _RULE.fullmatch(text) and not _RULE.fullmatch(line):
            text += f" {line}"
        else:
            yield from [(text, place)] if text else []
            text, place, indent = line, f"{path}:{number}", depth
    yield from [(text, place)] if text else []


class _File:
    def __init__(self, path: Path, language: str | None) -> None:
        self.rules: dict[str, Template] = {}
        """Named `Intent.rule`. A slot file is a rule too, named `$name`."""
        self.programs: set[str] = set()
        self._path, self._language, self._problems = path, language or ENGLISH, Problems()
        self._sentences: dict[str, list[Template]] = {}
        self._slots_wanted: list[str] = []
        # A profile keeps further sentence files in intents/, and its slots a level above them.
        self._folder = path.parent.parent if path.parent.name == "intents" else path.parent
        intent = None
        for line, place in _lines(path):
            if heading := _HEADING.fullmatch(line):
                self._sentences.setdefault(intent := heading[1].strip(), [])
            else:
                with self._problems.noted():
                    self._add(line.replace("\\[", "["), intent, place)
        for rule in self._slots_wanted:
            if rule not in self.rules:
                self._read_slot(rule)

    def source(self, lifter: TagLifter) -> Source:
        blocks = tuple(Block(name, tuple(map(lifter.lifted, each))) for name, each in self._sentences.items())
        rules = {name: lifter.lifted(rule) for name, rule in self.rules.items()}
        return Source(str(self._path), blocks, rules, lifter.lists, problems=tuple(self._problems))

    def _add(self, line: str, intent: str | None, place: str) -> None:
        if intent is None:
            raise SluError(f"{place}: a line such as [IntentName] must come before the first sentence")
        if not (rule := _RULE.fullmatch(line)):
            self._sentences[intent].append(self._template(line, intent, place))
        elif not rule[2]:
            raise SluError(f"{place}: the rule {rule[1]} is empty")
        else:
            self.rules[f"{intent}.{rule[1]}"] = self._template(rule[2], intent, place)

    def _template(self, text: str, intent: str, place: str) -> Template:
        return Template(self._qualified(parse_template(RHASSPY, text, place), intent, place), place)

    def _qualified(self, pattern: Expression, intent: str, place: str) -> Expression:
        if not isinstance(pattern, Reference):
            return rebuilt(pattern, lambda part: self._qualified(part, intent, place)) or NULL
        if not pattern.rule.startswith("$"):
            return pattern if "." in pattern.rule else Reference(f"{intent}.{pattern.rule}")
        rule = re.sub(r"^\$rhasspy/number,(-?\d+),", r"$\1..", pattern.rule)
        if not RANGE.fullmatch(rule):
            if not _SLOT_NAME.fullmatch(rule[1:]):
                raise SluError(f"{place}: {rule[:60]} must name a file inside slots/")
            self._slots_wanted.append(rule)
        return Reference(rule)

    def _read_slot(self, rule: str) -> None:
        """A file may have a comma in its name. After a program's name, a comma starts its arguments."""
        values = []
        if (file := self._folder / "slots" / rule[1:]).is_file():
            for line, place in _lines(file):
                with self._problems.noted():
                    values.append(self._template(line, "", place).pattern)
        elif rule in _BUILT_IN_SLOTS:
            words = words_of(base_language(self._language))
            values = [spaced(name) for name in (words.days if rule.endswith("days") else words.months)]
        elif (self._folder / "slot_programs" / rule[1:].partition(",")[0]).exists():
            self.programs.add(rule)
        if values:
            self.rules[rule] = Template(choice(values), f"{file}:1")
