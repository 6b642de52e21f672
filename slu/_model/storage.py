"""A model's folder: saving it, loading it, and knowing when it may be replaced."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from slu._decode.words.weights import WordWeights
from slu._errors import ConflictError, SluError
from slu._files import read_text
from slu._grammar.forgotten import Forgotten
from slu._grammar.jsgf_editing import edit_jsgf
from slu._grammar.jsgf_reader import read_jsgf
from slu._grammar.jsgf_writer import write_jsgf
from slu._grammar.lexicon import edit_lexicon, read_lexicon, read_stand_ins, write_lexicon
from slu._model.alignments_file import StoredAlignments, write_alignments
from slu._model.arrays_file import read_acoustics, write_acoustics
from slu._model.bars import Bars, read_bars, write_bars
from slu._model.folder import Content, locked, read_whole, replace_folder
from slu._model.header import HEADER_FILE, Header, read_header, read_settings, write_header, write_settings
from slu._model.json_text import to_json_text
from slu._model.parts import LoadedFile, ModelParts

GRAMMAR_FILE = "grammar.jsgf"
LEXICON_FILE = "lexicon.dict"
ALIGNMENTS_FILE = "alignments.jsonl"
ARRAYS_FILE = "acoustics.npz"
WORDS_FILE = "words.safetensors"
HARMLESS_FILE = "harmless.dict"
REFUSALS_FILE = "refusals.txt"
_SKIP_WORDS_FILE = "skip_words.txt"
_VARIANTS_FILE = "pocketsphinx.dict"
_TRIGRAM_FILE = "trigram.arpa"
_TEMPLATES_FILE = "templates.json"
LEARNER_FILE = "learner.json"
_DRAWING_FILE = "learner.dot"
RECEIPT_FILE = "taught.json"
_BARS_FILE = "barred.json"
_FORGOTTEN_GRAMMAR, _FORGOTTEN_LEXICON = "forgotten.jsgf", "forgotten.dict"
_STANDARD_FILES = (HEADER_FILE, GRAMMAR_FILE, LEXICON_FILE, ALIGNMENTS_FILE, ARRAYS_FILE, WORDS_FILE)
_LISTS = (HARMLESS_FILE, REFUSALS_FILE, _SKIP_WORDS_FILE, _BARS_FILE)
"""Files that count if people add them, even though the header does not list them."""
_EDITABLE_FILES = (GRAMMAR_FILE, LEXICON_FILE, *_LISTS, _TRIGRAM_FILE)
_SAVING_SECONDS = 2


def load_parts(path: str | os.PathLike[str]) -> tuple[ModelParts, str]:
    """The model, and the version of its folder."""
    try:
        return read_whole(Path(path), lambda folder: (_load(folder), version_of(folder)))
    except OSError as error:
        raise SluError(f"{error.filename or path}: cannot be read: {error.strerror}") from error


def version_of(folder: Path) -> str:
    """A digest that changes with any save or edit of the model. The header has digests of the other files."""
    digest = hashlib.sha256()
    for name in (HEADER_FILE, *_EDITABLE_FILES):
        digest.update(b"\0" + ((folder / name).read_bytes() if (folder / name).is_file() else b""))
    return digest.hexdigest()


def _load(folder: Path) -> ModelParts:
    if not folder.exists():
        raise SluError(f"{folder}: no such model; `slu learn EXAMPLES -o MODEL` makes one")
    if not (folder / HEADER_FILE).is_file():
        inner = folder / "model"  # where a teaching folder keeps it
        advice = f"; did you mean {inner}?" if (inner / HEADER_FILE).is_file() else ""
        raise SluError(f"{folder}: is not a model, which is a folder with a {HEADER_FILE} in it{advice}")
    header = read_header(folder)
    for name in header.files:
        if name not in (GRAMMAR_FILE, LEXICON_FILE, ALIGNMENTS_FILE) and not (folder / name).exists():
            raise SluError(
                f"{folder / name}: is missing; copy it again, "
                f'or to do without it, take it out of "files" in {HEADER_FILE}'
            )
    texts = {name: read_text(folder / name) for name in (GRAMMAR_FILE, LEXICON_FILE)}
    lexicon = read_lexicon(texts[LEXICON_FILE], str(folder / LEXICON_FILE))
    grammar = read_jsgf(texts[GRAMMAR_FILE], str(folder / GRAMMAR_FILE), lexicon)
    loaded = {
        name: LoadedFile(texts[name], content)
        for name, content in ((GRAMMAR_FILE, grammar), (LEXICON_FILE, lexicon))
    }
    others = {name: read_text(folder / name) for name in _files_in(folder, header) - {*_STANDARD_FILES}}
    edits = _edited_files(folder, header)
    harmless = None
    if (text := others.pop(HARMLESS_FILE, None)) is not None:
        harmless = read_lexicon(text, str(folder / HARMLESS_FILE))
        loaded[HARMLESS_FILE] = LoadedFile(text, harmless)
    path = folder.resolve() / ALIGNMENTS_FILE
    alignments = StoredAlignments(path.read_bytes(), path) if path.exists() else ()
    return ModelParts(
        grammar,
        lexicon,
        read_settings(header.settings, alignments, folder / HEADER_FILE),
        header.summary,
        alignments=alignments,
        acoustics=read_acoustics(folder / ARRAYS_FILE) if ARRAYS_FILE in header.files else None,
        word_model=WordWeights.open(folder / WORDS_FILE) if WORDS_FILE in header.files else None,
        stand_ins=read_stand_ins(texts[LEXICON_FILE]).intersection(lexicon),
        forgotten=_forgotten(others, folder),
        refusals=_lines(others.pop(REFUSALS_FILE, "")),
        skip_words=_lines(others.pop(_SKIP_WORDS_FILE, "")),
        harmless=harmless,
        sphinx_variants=read_lexicon(others.pop(_VARIANTS_FILE, ""), str(folder / _VARIANTS_FILE)),
        trigram=others.pop(_TRIGRAM_FILE, None),
        templates=others.pop(_TEMPLATES_FILE, None),
        learner_state=others.pop(LEARNER_FILE, None),
        learner_drawing=others.pop(_DRAWING_FILE, None),
        receipt=others.pop(RECEIPT_FILE, None),
        bars=Bars() if others.pop(_BARS_FILE, None) is None else read_bars(folder / _BARS_FILE),
        changes=header.changes + bool(edits),
        edited=tuple(sorted({*header.edited, *edits})),
        other_files=others,
        loaded_files=loaded,
    )


def _forgotten(texts: dict[str, str], folder: Path) -> Forgotten | None:
    """Take its files out of `texts`."""
    lexicon = read_lexicon(texts.pop(_FORGOTTEN_LEXICON, ""), str(folder / _FORGOTTEN_LEXICON))
    text = texts.pop(_FORGOTTEN_GRAMMAR, None)
    return Forgotten(read_jsgf(text, str(folder / _FORGOTTEN_GRAMMAR), lexicon), lexicon) if text else None


def _files_in(folder: Path, header: Header) -> set[str]:
    return {*header.files, *(name for name in _LISTS if (folder / name).is_file())}


def _edited_files(folder: Path, header: Header) -> list[str]:
    """The files that differ from what was saved."""

    def is_edited(name: str) -> bool:
        if name == HEADER_FILE:
            return header.digests.get(name) not in (None, _digest(to_json_text(header.settings)))
        if not (path := folder / name).is_file():
            return False
        if name in header.digests or name not in header.files:
            return _digest(read_text(path)) != header.digests.get(name)
        # Earlier releases kept digests of the grammar and the lexicon alone.
        return path.stat().st_mtime > (folder / HEADER_FILE).stat().st_mtime + _SAVING_SECONDS

    return list(filter(is_edited, (HEADER_FILE, *_EDITABLE_FILES)))


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.removeprefix("\ufeff").splitlines())))


def _optional_texts(parts: ModelParts) -> dict[str, str]:
    texts = {
        REFUSALS_FILE: "".join(f"{line}\n" for line in parts.refusals),
        _SKIP_WORDS_FILE: "".join(f"{line}\n" for line in parts.skip_words),
        _VARIANTS_FILE: write_lexicon(parts.sphinx_variants) if parts.sphinx_variants else None,
        _TRIGRAM_FILE: parts.trigram,
        _TEMPLATES_FILE: parts.templates,
        LEARNER_FILE: parts.learner_state,
        _DRAWING_FILE: parts.learner_drawing,
        RECEIPT_FILE: parts.receipt,
        _BARS_FILE: write_bars(parts.bars),
        _FORGOTTEN_GRAMMAR: parts.forgotten and write_jsgf(parts.forgotten.grammar),
        _FORGOTTEN_LEXICON: parts.forgotten and write_lexicon(parts.forgotten.lexicon),
    }
    return {**parts.other_files, **{name: text for name, text in texts.items() if text}}


def save_parts(parts: ModelParts, folder: Path, seen: Mapping[Path, str], force: bool = False) -> str:
    """Return the folder's new version. `seen` has the versions of the folders that `parts` came from."""
    _check_place(folder)
    with locked(folder):
        obsolete = _replaceable_files(folder, force, seen)
        try:
            replace_folder(folder, _files_of(parts, folder), obsolete)
            return version_of(folder)
        except OSError as error:
            raise SluError(f"{folder}: cannot be written: {error.strerror or error}") from error


def _files_of(parts: ModelParts, folder: Path) -> dict[str, Content]:
    texts = {name: _as_edited(name, file, parts) for name, file in parts.loaded_files.items()}
    if GRAMMAR_FILE not in texts:
        texts[GRAMMAR_FILE] = write_jsgf(parts.grammar)
        texts[LEXICON_FILE] = write_lexicon(parts.lexicon, parts.stand_ins)
    if parts.harmless is not None:
        texts.setdefault(HARMLESS_FILE, write_lexicon(parts.harmless))
    files: dict[str, str | bytes] = {**_optional_texts(parts), **texts}
    files[ALIGNMENTS_FILE] = write_alignments(parts.alignments, folder)
    if parts.acoustics:
        files[ARRAYS_FILE] = write_acoustics(parts.acoustics)
    settings = write_settings(parts.settings)
    digests = {name: _digest(files[name]) for name in sorted(files)}
    digests[HEADER_FILE] = _digest(to_json_text(settings))
    weights = {WORDS_FILE: parts.word_model.write} if parts.word_model else {}
    names = sorted([*files, *weights])
    header = Header(settings, parts.summary, names, digests, parts.changes, list(parts.edited))
    return {**files, **weights, HEADER_FILE: write_header(header)}


def _as_edited(name: str, file: LoadedFile, parts: ModelParts) -> str:
    """The file's own text, with what has changed since it was loaded."""
    if name == GRAMMAR_FILE:
        return file.text if file.content is parts.grammar else edit_jsgf(file.text, parts.grammar)
    lexicon = parts.lexicon if name == LEXICON_FILE else parts.harmless or {}
    return file.text if file.content is lexicon else edit_lexicon(file.text, lexicon, parts.stand_ins)


@contextmanager
def changing(folder: Path, force: bool = True) -> Iterator[None]:
    """Keep other writers out while a model is read, changed and saved in `folder`.

    It refuses at once, before any slow work, a folder that cannot take a model. Without `force` it also
    refuses one whose model was taught or edited.
    """
    _check_place(folder)
    with locked(folder):
        _replaceable_files(folder, force, {})
        yield


def _replaceable_files(folder: Path, force: bool, seen: Mapping[Path, str]) -> list[str]:
    """The files of the model that is in `folder` now, if replacing them loses nobody's work."""
    try:
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return []
        is_model = (folder / HEADER_FILE).is_file() and any(
            (folder / name).is_file() for name in (GRAMMAR_FILE, LEXICON_FILE)
        )
    except OSError as error:
        raise SluError(f"{folder}: cannot be written: {error.strerror}") from error
    if not is_model:
        raise SluError(f"{folder}: exists and is not a model; choose a new or empty folder")
    try:
        header = read_header(folder)
    except SluError as error:
        if force:
            return list(_STANDARD_FILES)
        raise SluError(f"{error}; give --force (force=True) to replace the model") from error
    if not force and version_of(folder) not in seen.values():
        if folder.resolve() in seen:
            raise ConflictError(
                f"{folder}: was changed after this model was loaded from it; load it again and repeat "
                "the change, or give force=True to lose what was changed"
            )
        advice = "add to it with `slu update`, choose another folder, or give --force (force=True) to lose"
        for name in [*_edited_files(folder, header), *header.edited]:
            raise SluError(f"{folder / name}: was edited by hand; {advice} the edit")
        if header.changes or RECEIPT_FILE in header.files:
            raise SluError(f"{folder}: was taught or changed after it was learned; {advice} that")
    return list(_files_in(folder, header))


def _check_place(folder: Path) -> None:
    if Path.cwd().is_relative_to(folder.resolve()):
        raise SluError(f"{folder}: holds the working directory, and saving replaces it; name another folder")
    parent = next(parent for parent in folder.resolve().parents if parent.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise SluError(f"{folder}: cannot be written: {parent} is not a folder that you may write to")
    if os.path.ismount(folder):
        raise SluError(f"{folder}: is a mount point, which saving cannot replace; name a folder inside it")


def _digest(content: str | bytes) -> str:
    """A text file is compared by its text, so that a checkout with other line ends is no edit."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
