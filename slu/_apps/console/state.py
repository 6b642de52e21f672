"""All that the page shows, as JSON. The page keeps nothing of its own but takes that are not yet sent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from slu._apps.console.service import ConsoleService
from slu._apps.console.wire import shown_meaning
from slu._apps.teach.health import (
    Trial,
    confusion_prompts,
    left_out_trials,
    score_of,
    verdict_of,
    weaknesses_of,
)
from slu._apps.teach.prompts import Coverage, plan_prompts, prompted_values
from slu._apps.teach.sentences import slots_in
from slu._apps.teach.start import adoption, obeyed_by
from slu._apps.teach.takes import Take, digest
from slu._apps.teach.transaction import stamp_of
from slu._apps.teach.workbook import Workbook
from slu._errors import SluError
from slu._grammar.commands import Choice, Commands, FreeText, Slots, allows, beyond, choice_key, merged
from slu._grammar.numbers import NumberRange
from slu._meaning import Meaning
from slu._model.model import Model

_MOST_PROMPTS = 60


def stamp_of_state(service: ConsoleService, speaker: str | None) -> str:
    workbook, holder = service.workbook, service.holder
    versions = holder.version, holder.problem, service.tutor.version, service.review.version
    folders = [stamp_of(workbook.folder / name) for name in (".history", "review")]
    return digest([workbook.stamp(), folders, versions, service.started, speaker])


def state_of(service: ConsoleService, speaker: str | None) -> dict[str, Any]:
    workbook = service.workbook
    progress = service.tutor.progress()  # Before the model, so that "current" never goes with an old one.
    version, model = service.holder.version, service.holder.model
    takes, settings, wanted = workbook.takes(), workbook.settings, workbook.wanted
    commands, inherited, left_out = workbook.commands, workbook.inherited(), list[Trial]()
    with suppress(SluError):  # A damaged record of its examples costs only what is made of it here.
        if model:
            receipt, is_own = service.tutor.receipt(model)
            left_out = left_out_trials(model, receipt, takes)
            if not is_own:
                stamp = workbook.stamp(), model
                start, gained, _ = workbook.remembered("adoption", lambda: adoption(workbook, model), stamp)
                commands, inherited = merged(commands, gained), workbook.inherited(start)
    recorded, to_record = workbook.recorded(speaker), workbook.to_record(inherited)
    coverage, served = Coverage(settings.takes, recorded), service.tutor.trials(model) if model else None
    readings, doubts = ({trial.take.id: trial for trial in trials} for trials in (served or [], left_out))
    own = [take for take in takes if take.example and speaker in (None, take.example.speaker)]
    confused = confusion_prompts(left_out, own, settings.takes)
    return {
        "name": workbook.name,
        "folder": service.identity,
        "settings": settings.model_dump(),
        "commands": [
            {
                "intent": intent,
                "takes": coverage.of_intent(intent),
                "needs_takes": intent in to_record,
                "inherited": intent in inherited,
                "slots": _slots(intent, slots, coverage if intent in to_record else None),
                "sentences": wanted.sentences.get(intent, []),
                "lacking": [slot for slot in slots_in(wanted.sentences.get(intent, [])) if slot not in slots],
            }
            for intent, slots in commands.items()
        ],
        "renames": wanted.renames,
        "takes": [_take(take, workbook, readings.get(take.id), doubts.get(take.id)) for take in takes],
        "prompts": _prompts(to_record, settings.takes, recorded, confused),
        "most_prompts": _MOST_PROMPTS,
        "learning": asdict(progress),
        "has_start": workbook.start.exists(),
        "model": model
        and {"version": service.started + version, "alike": model.summary.get("sound_alike", [])},
        "health": None
        if model is None or served is None
        else _health(workbook, model, to_record, served, left_out),
        "review": [vars(item) for item in service.review.waiting()],
        "changes": _changes(workbook),
        "last_change": max(workbook.history.changes(), default=""),
        "imports": {"stamp": _imports_stamp(workbook), "names": workbook.imports.names()},
    }


def imported_state(workbook: Workbook) -> dict[str, Any]:
    """Apart from the rest, since a home's names make it large and it seldom changes."""
    imported, left_out, removed = workbook.imported(), workbook.imports.left_out(), workbook.wanted.left_out

    def kept(intent: str, slots: Slots) -> list[dict[str, Any]]:
        return _slots(intent, beyond({intent: slots}, removed).get(intent, {}))

    return {
        "commands": [
            {
                "intent": intent,
                "left_out": intent in left_out,
                "slots": kept(intent, imported.outline.commands[intent]),
                "removed": _slots(intent, removed.get(intent, {})),
                "forms": [kept(intent, form) for form in forms],
            }
            for intent, forms in imported.outline.forms.items()
        ],
        "omissions": imported.omissions,
    }


def _imports_stamp(workbook: Workbook) -> str:
    added = workbook.imported(alone=True).additions(workbook.commands)
    return digest(
        [workbook.imports.stamp(), workbook.settings.language, repr([added, workbook.wanted.left_out])]
    )


def _health(
    workbook: Workbook, model: Model, to_record: Commands, served: list[Trial], left_out: list[Trial]
) -> dict[str, Any]:
    obeyed = workbook.remembered("obeyed", lambda: obeyed_by(model), model)
    weak = list(weaknesses_of(workbook.allowed(), obeyed, to_record, served, workbook.settings.takes))
    scores = score_of(served), score_of(left_out)
    return {
        "verdict": verdict_of(*scores, weak),
        "served": vars(scores[0]),
        "left_out": vars(scores[1]),
        "weak": list(map(vars, weak)),
    }


def _changes(workbook: Workbook) -> list[dict[str, Any]]:
    """The newest first. To redo a change is to undo the one that it was `undone_by`."""
    undone = workbook.history.undone()
    return [
        {"id": change.id, "label": change.label, "time": change.time, "undone_by": undone.get(change.id)}
        for change in reversed(workbook.history.changes().values())
        if not change.undoes
    ]


def _prompts(
    commands: Commands, takes: int, recorded: list[Meaning], confused: Sequence[tuple[Meaning, Meaning]]
) -> list[dict[str, Any]]:
    """What has no take at all comes before what is confused, and that before the rest."""
    if plan_prompts(commands, recorded, 1, most=1):
        confused = []
    confused = [pair for pair in confused if allows(commands, pair[0])]
    lacking = plan_prompts(commands, [*recorded, *(meaning for meaning, _ in confused)], takes, _MOST_PROMPTS)
    pairs = [*confused, *((meaning, None) for meaning in lacking)]
    return [{"meaning": shown_meaning(meaning), "rival": shown_meaning(rival)} for meaning, rival in pairs]


def _slots(intent: str, slots: Slots, coverage: Coverage | None = None) -> list[dict[str, Any]]:
    def shown(slot: str, choice: Choice) -> dict[str, Any]:
        record: dict[str, Any] = {"key": choice_key(choice)}
        if isinstance(choice, NumberRange):
            record["range"] = [choice.low, choice.high, choice.step]
        if isinstance(choice, FreeText):
            record["free"] = True
        elif coverage:
            record["takes"] = min(
                coverage.of_value(intent, slot, value) for value in prompted_values([choice])
            )
        return record

    return [{"slot": slot, "choices": [shown(slot, choice) for choice in slots[slot]]} for slot in slots]


def _take(take: Take, workbook: Workbook, served: Trial | None, left_out: Trial | None) -> dict[str, Any]:
    example, fault = take.example, take.record.get("fault")
    return {
        "id": take.id,
        "meanings": [shown_meaning(meaning) for meaning in take.meanings],
        "speaker": example and example.speaker,
        "typed": example and (example.text or example.phones),
        "problem": workbook.fault_of(take),
        "fault": fault if isinstance(fault, str) else None,
        "checked": take.is_checked,
        "served": served and {"outcome": served.outcome, "heard": shown_meaning(served.heard)},
        "left_out": left_out and {"outcome": left_out.outcome, "heard": shown_meaning(left_out.heard)},
    }
