"""The examples and templates that `slu learn` and `slu update` are given."""

from dataclasses import dataclass
from pathlib import Path

from slu._cli.console import say
from slu._corpus.checks import check_utterance
from slu._corpus.reading import read_all
from slu._errors import SluError
from slu._example import Example
from slu._templates.library import Templates
from slu._templates.reading import is_template, read_templates


@dataclass(frozen=True)
class Sources:
    examples: list[Example]
    templates: Templates
    left_out: int


def read_sources(
    paths: list[Path], home: str | None, language: str | None, *, skip_bad: bool, may_be_empty: bool = False
) -> Sources:
    if not (paths or may_be_empty) and home is None:
        raise SluError("nothing to learn from: give examples, a template file or --home-assistant URL")
    templates = read_templates(filter(is_template, paths), language)
    if home is not None:
        from slu._apps.home_assistant.importing import read_home_assistant

        templates += read_home_assistant(home, templates.language)
    examples = read_all(path for path in paths if not is_template(path))
    usable = list(filter(_is_usable, examples)) if skip_bad else examples
    return Sources(usable, templates, len(examples) - len(usable))


def _is_usable(example: Example) -> bool:
    try:
        check_utterance(example)
    except SluError as error:
        say(f"warning: left out {example.source}: {error}")
        return False
    return True
