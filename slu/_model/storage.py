"""A model's folder: saving it, loading it, and knowing when it may be replaced."""

import hashlib
import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from slu._errors import SluError
from slu._files import read_text
from slu._grammar.jsgf_editing import edit_jsgf
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._grammar.lexicon import read_lexicon, read_stand_ins, write_lexicon
from slu._grammar.lexicon_editing import edit_lexicon
from slu._model.alignments_file import StoredAlignments, write_alignments
from slu._model.arrays_file import read_acoustics, write_acoustics
from slu._model.folder import current, replace_folder
from slu._model.header import HEADER_FILE, Header, read_header, read_settings, write_header, write_settings
from slu._model.parts import LoadedFile, ModelParts

GRAMMAR_FILE = "grammar.jsgf"
LEXICON_FILE = "lexicon.dict"
ALIGNMENTS_FILE = "alignments.jsonl"
ARRAYS_FILE = "acoustics.npz"
HARMLESS_FILE = "harmless.dict"
REFUSALS_FILE = "refusals.txt"
_SKIP_WORDS_FILE = "skip_words.txt"
_TRIGRAM_FILE = "trigram.arpa"
_TEMPLATES_FILE = "templates.json"
LEARNER_FILE = "learner.json"
_DRAWING_FILE = "learner.dot"
_RECEIPT_FILE = "taught.json"
_EDITABLE_FILES = (GRAMMAR_FILE, LEXICON_FILE)
_STANDARD_FILES = (HEADER_FILE, *_EDITABLE_FILES, ALIGNMENTS_FILE, ARRAYS_FILE)
_log = logging.getLogger("slu")


def load_parts(path: str | os.PathLike[str]) -> ModelParts:
    try:
        return _load(current(Path(path)))
    except OSError as error:
        raise SluError(f"{error.filename or path}: cannot be read: {error.strerror}") from error


def _load(folder: Path) -> ModelParts:
    if not folder.exists():
        raise SluError(f"{folder}: no such model; `slu learn EXAMPLES -o MODEL` makes one")
    if not (folder / HEADER_FILE).is_file():
        raise SluError(f"{folder}: is not a model, which is a folder with a {HEADER_FILE} in it")
    header = read_header(folder)
    for name in header.files:
        if name not in _STANDARD_FILES and not (folder / name).exists():
            raise SluError(
                f"{folder / name}: is missing; copy it again, "
                f'or to do without it, take it out of "files" in {HEADER_FILE}'
            )
    adapted = ARRAYS_FILE in header.files and (folder / ARRAYS_FILE).exists()
    if ARRAYS_FILE in header.files and not adapted:
        _log.warning("%s: is missing, so speech is parsed by PocketSphinx, less well", folder / ARRAYS_FILE)
    texts = {name: read_text(folder / name) for name in _EDITABLE_FILES}
    lexicon = read_lexicon(texts[LEXICON_FILE], str(folder / LEXICON_FILE))
    grammar = read_jsgf(texts[GRAMMAR_FILE], str(folder / GRAMMAR_FILE), lexicon)
    loaded = {
        name: LoadedFile(texts[name], content, header.digests.get(name, ""))
        for name, content in ((GRAMMAR_FILE, grammar), (LEXICON_FILE, lexicon))
    }
    others = {name: read_text(folder / name) for name in header.files if name not in _STANDARD_FILES}
    harmless = None
    if (text := others.pop(HARMLESS_FILE, None)) is not None:
        harmless = read_lexicon(text, str(folder / HARMLESS_FILE))
        loaded[HARMLESS_FILE] = LoadedFile(text, harmless, header.digests.get(HARMLESS_FILE, _digest(text)))
    path = folder.resolve() / ALIGNMENTS_FILE
    alignments = StoredAlignments(path.read_bytes(), path) if path.exists() else ()
    return ModelParts(
        grammar,
        lexicon,
        read_settings(header.settings, alignments, folder / HEADER_FILE),
        header.summary,
        alignments=alignments,
        acoustics=read_acoustics(folder / ARRAYS_FILE) if adapted else None,
        stand_ins=read_stand_ins(texts[LEXICON_FILE]).intersection(lexicon),
        refusals=_lines(others.pop(REFUSALS_FILE, "")),
        skip_words=_lines(others.pop(_SKIP_WORDS_FILE, "")),
        harmless=harmless,
        trigram=others.pop(_TRIGRAM_FILE, None),
        templates=others.pop(_TEMPLATES_FILE, None),
        learner_state=others.pop(LEARNER_FILE, None),
        learner_drawing=others.pop(_DRAWING_FILE, None),
        receipt=others.pop(_RECEIPT_FILE, None),
        other_files=others,
        loaded_files=loaded,
    )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.removeprefix("\ufeff").splitlines())))


def _optional_texts(parts: ModelParts) -> dict[str, str]:
    texts = {
        REFUSALS_FILE: "".join(f"{line}\n" for line in parts.refusals),
        _SKIP_WORDS_FILE: "".join(f"{line}\n" for line in parts.skip_words),
        _TRIGRAM_FILE: parts.trigram,
        _TEMPLATES_FILE: parts.templates,
        LEARNER_FILE: parts.learner_state,
        _DRAWING_FILE: parts.learner_drawing,
        _RECEIPT_FILE: parts.receipt,
    }
    return {**parts.other_files, **{name: text for name, text in texts.items() if text}}


def save_parts(parts: ModelParts, path: str | os.PathLike[str], force: bool = False) -> None:
    folder = Path(path)
    learned = {
        GRAMMAR_FILE: write_jsgf(parts.grammar),
        LEXICON_FILE: write_lexicon(parts.lexicon, parts.stand_ins),
    }
    if parts.harmless is not None:
        learned[HARMLESS_FILE] = write_lexicon(parts.harmless)
    loaded = parts.loaded_files
    texts = learned | {name: _as_edited(name, file, parts) for name, file in loaded.items()}
    # A file that was edited by hand stays marked so, whatever has been learned into it since.
    edited = {name: file for name, file in loaded.items() if _digest(file.text) != file.learned_digest}
    digests = {
        name: edited[name].learned_digest if name in edited else _digest(texts[name]) for name in texts
    }
    obsolete = _replaceable_files(
        folder, force, {name: (file.text, texts[name]) for name, file in loaded.items()}
    )
    files: dict[str, str | bytes] = {**_optional_texts(parts), **texts}
    files[ALIGNMENTS_FILE] = write_alignments(parts.alignments, folder)
    if parts.acoustics:
        files[ARRAYS_FILE] = write_acoustics(parts.acoustics)
    files[HEADER_FILE] = write_header(
        Header(write_settings(parts.settings), parts.summary, sorted(files), digests)
    )
    try:
        replace_folder(folder, files, obsolete)
    except OSError as error:
        raise SluError(f"{folder}: cannot be written: {error.strerror or error}") from error


def _as_edited(name: str, file: LoadedFile, parts: ModelParts) -> str:
    """The file's own text, with what has changed since it was loaded."""
    if name == GRAMMAR_FILE:
        return file.text if file.content is parts.grammar else edit_jsgf(file.text, parts.grammar)
    lexicon = parts.lexicon if name == LEXICON_FILE else parts.harmless or {}
    return file.text if file.content is lexicon else edit_lexicon(file.text, lexicon, parts.stand_ins)


def check_writable(path: str | os.PathLike[str], force: bool = False) -> None:
    """Refuse now, before slow work, a place where saving a newly learned model would be refused."""
    _replaceable_files(Path(path), force, {})


def _replaceable_files(folder: Path, force: bool, carried: Mapping[str, Collection[str]]) -> list[str]:
    """The files of the model that is in `folder` now, if no edit is lost: the `carried` texts live on."""
    try:
        _check_place(folder)
        old = current(folder)
        if not old.exists() or (old.is_dir() and not any(old.iterdir())):
            return []
        is_model = (old / HEADER_FILE).is_file() and any((old / name).is_file() for name in _EDITABLE_FILES)
    except OSError as error:
        raise SluError(f"{folder}: cannot be written: {error.strerror}") from error
    if not is_model:
        raise SluError(f"{folder}: exists and is not a model; choose a new or empty folder")
    try:
        header = read_header(old)
    except SluError as error:
        if force:
            return list(_STANDARD_FILES)
        raise SluError(f"{error}; give --force (force=True) to replace the model") from error
    for name in () if force else _EDITABLE_FILES:
        text = read_text(old / name) if (old / name).exists() else None
        if (
            text is not None
            and text not in carried.get(name, ())
            and _digest(text) != header.digests.get(name)
        ):
            raise SluError(
                f"{folder / name}: was edited by hand; "
                "choose another folder, or give --force (force=True) to lose the edit"
            )
    return header.files


def _check_place(folder: Path) -> None:
    if Path.cwd().is_relative_to(folder.resolve()):
        raise SluError(f"{folder}: holds the working directory, and saving replaces it; name another folder")
    parent = next(parent for parent in folder.resolve().parents if parent.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise SluError(f"{folder}: cannot be written: {parent} is not a folder that you may write to")
    if os.path.ismount(folder):
        raise SluError(f"{folder}: is a mount point, which saving cannot replace; name a folder inside it")


def _digest(text: str) -> str:
    """Of the text, not the bytes, so that a checkout with other line ends is no edit."""
    return hashlib.sha256(text.encode()).hexdigest()
