"""Reading template files of any format, and the folders that Rhasspy and Home Assistant keep them in."""

import os
from collections.abc import Iterable
from pathlib import Path

from slu._errors import SluError
from slu._templates.folders import SUFFIXES, is_template_folder, template_files
from slu._templates.library import Source, Templates
from slu._templates.limits import source_text


def is_template(path: str | os.PathLike[str]) -> bool:
    """Whether this is a template file or a folder of them, as opposed to examples."""
    return is_template_folder(Path(path)) if Path(path).is_dir() else Path(path).suffix.lower() in SUFFIXES


def read_templates(
    paths: Iterable[str | os.PathLike[str]], language: str | None = None, *, may_be_empty: bool = False
) -> Templates:
    """`language` is that of files that declare none. It also chooses among a folder's languages."""
    sources: dict[Path, Source | None] = {}
    found_in_folders: set[Path] = set()
    for path in map(_checked, paths):
        files, own_language = template_files(path, language) if path.is_dir() else ([path], None)
        found_in_folders.update(files if path.is_dir() else ())
        language = language or own_language
        sources |= {file: _read(file, file in found_in_folders) for file in files}
    language = language or next((each.language for each in sources.values() if each and each.language), None)
    if rhasspy_files := [path for path in sources if path.suffix.lower() == ".ini"]:
        from slu._templates.rhasspy_format import read_rhasspy

        sources |= zip(rhasspy_files, read_rhasspy(rhasspy_files, language), strict=True)
    read = tuple(source for source in sources.values() if source)
    if sources and not any(map(_has_content, read)):
        if may_be_empty:
            return Templates()
        problems = [problem for source in read for problem in source.problems]
        raise SluError("\n".join(problems) or f"{next(iter(sources))}: has no sentences and no lists")
    return Templates(read, language)


def _checked(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise SluError(f"a template is given as the path of a file or folder, not as a {type(path).__name__}")
    if not (Path(path).is_dir() or is_template(path)):
        raise SluError(f"{path}: is not a template file, whose name ends in one of {', '.join(SUFFIXES)}")
    return Path(path)


def _has_content(source: Source) -> bool:
    lists = (each.entries or each.ranges or each.is_wildcard for each in source.lists.values())
    has_rules = bool(source.rules or source.skip_words) and not source.problems
    return any(block.sentences for block in source.blocks) or any(lists) or has_rules


def _read(path: Path, is_from_folder: bool) -> Source | None:
    """None for Rhasspy's files, which are read together, and for a folder's file that is no template.

    The readers are imported late, because every `slu learn` imports this module.
    """
    if path.suffix.lower() == ".ini":
        return None
    if path.suffix.lower() in (".jsgf", ".gram"):
        from slu._templates.jsgf_format import read_jsgf_template

        return read_jsgf_template(path)
    from slu._templates.hassil_format import FILE_KEYS, read_hassil, read_slot_combination
    from slu._templates.home_configuration import is_configuration, read_configuration
    from slu._templates.rhino_format import read_rhino
    from slu._templates.yaml_file import read_yaml

    file = read_yaml(source_text(path), str(path))
    if is_configuration(file, path):
        return read_configuration(file, path)
    keys = file.mapping("a template file", (*FILE_KEYS, "context"))
    if "context" in keys:
        return read_rhino(file, str(path))
    if "data" in keys:
        return read_slot_combination(file, str(path), path.resolve().parent.name, path.stem)
    if keys and keys.keys().isdisjoint(FILE_KEYS):
        if is_from_folder:
            return None
        raise file.error("has neither Home Assistant's 'intents:' or 'lists:' nor Rhino's 'context:'")
    return read_hassil(file, str(path))
