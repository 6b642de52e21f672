"""Examples from a spreadsheet, which may be one of Fluent Speech Commands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from slu._corpus.columns import Columns, assign_columns, has_role
from slu._corpus.label_track import label_table, labelled_recording
from slu._corpus.manifest import UTTERANCE_KEYS, example_from_json
from slu._corpus.problems import Problems
from slu._corpus.slips import warn_of_slips
from slu._corpus.table import Table, column_key, find_table
from slu._corpus.timing_columns import Timing, find_timing, timing_kind
from slu._errors import SluError
from slu._example import Example
from slu._meaning import Meaning

FLUENT_COLUMNS = frozenset({"path", "transcription", "action", "object", "location"})


def table_examples(text: str, path: Path, problems: Problems, *, labelled: bool) -> Iterator[Example]:
    """Give one example for each clip, with a candidate meaning for each of the clip's rows.

    Meanings are read only if `labelled` is true.
    """
    table = _table(text, path, labelled)
    keys = [column_key(heading) for heading in table.header]
    recording = None if has_role(keys, *UTTERANCE_KEYS) else labelled_recording(path).name
    timing = find_timing(table) if recording or has_role(keys, "audio") else Timing({})
    columns = assign_columns(table, (*UTTERANCE_KEYS, "intent", "speaker"), timing)
    fluent = FLUENT_COLUMNS.issubset(keys)
    folder = path.parent
    if fluent and not (folder / "wavs").is_dir() and path.absolute().parent.name == "data":
        folder = folder.parent if folder.name == "data" else folder / ".."

    contexts: list[tuple[Example, dict[Meaning, None]]] = []
    clips: dict[Example, dict[Meaning, None]] = {}
    for place, row in table.rows(problems):
        with problems.at(place):
            example = _utterance(columns, row, recording, folder, place)
            meaning = columns.meaning(row) if labelled else None
            if meaning and fluent:
                meaning = replace(meaning, slots={s: v for s, v in meaning.slots.items() if v != "none"})
            clip = replace(example, speaker=None)
            if example.audio is not None:
                context = clips.get(clip)
            else:
                # The same sentence further down, or with the same meaning again, was said another time.
                follows = (
                    contexts and contexts[-1][0] == example and meaning and meaning not in contexts[-1][1]
                )
                context = contexts[-1][1] if follows else None
            if context is None:
                context = clips[clip] = {}
                contexts.append((example, context))
            if meaning:
                context[meaning] = None
    warn_of_slips(table.name, [meaning for _, context in contexts for meaning in context])
    return (replace(example, meanings=tuple(context)) for example, context in contexts)


def _table(text: str, path: Path, labelled: bool) -> Table:
    def names_utterances(keys: Sequence[str]) -> bool:
        kinds = set(map(timing_kind, keys))
        return has_role(keys, *UTTERANCE_KEYS) or ("start" in kinds and len(kinds - {None}) > 1)

    name = str(path)
    table = label_table(text, name) or find_table(
        text, name, lambda keys: names_utterances(keys) and has_role(keys, "intent")
    )
    if table is None and not labelled:
        table = find_table(text, name, names_utterances)
    if table is None:
        also = ', and a column "intent"' if labelled else ""
        raise SluError(f'{path}: found no header with a column "audio", "text" or "phones"{also}')
    return table


def _utterance(
    columns: Columns, row: Sequence[str], recording: str | None, folder: Path, place: str
) -> Example:
    """`recording` is the audio of a table that names none."""
    record = {role: columns.cell(row, role) or None for role in (*UTTERANCE_KEYS, "speaker")}
    record["audio"] = record["audio"] or recording
    if not any(record[role] for role in UTTERANCE_KEYS):
        raise SluError(
            f"the row has no {' or '.join(role for role in UTTERANCE_KEYS if role in columns.roles)}"
        )
    start, end = columns.bounds(row)
    if recording and start is None:
        raise SluError("the row has no start")
    return example_from_json({**record, "start": start, "end": end}, folder, place)
