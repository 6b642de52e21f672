"""All that the page shows, as JSON. The page keeps nothing of its own but takes that are not yet sent."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from slu._apps.console.service import ConsoleService
from slu._apps.console.wire import shown_meaning
from slu._apps.teach.commands import Choice, Slots, choice_key, prompted_values
from slu._apps.teach.health import Trial, confusion_prompts, health_of, trials_of
from slu._apps.teach.prompts import Coverage, plan_prompts
from slu._apps.teach.takes import Take, digest
from slu._errors import SluError
from slu._grammar.numbers import NumberRange
from slu._meaning import Meaning

_MOST_PROMPTS = 60


def stamp_of_state(service: ConsoleService, speaker: str | None) -> str:
    versions = service.holder.version, service.holder.problem, service.tutor.version, service.review.version
    return digest([service.workbook.stamp(), versions, service.started, speaker])


def state_of(service: ConsoleService, speaker: str | None) -> dict[str, Any]:
    workbook = service.workbook
    progress = service.tutor.progress()  # Before the model, so that "current" never goes with an old one.
    version, takes, settings = service.holder.version, workbook.takes(), workbook.settings
    model, recorded = service.holder.model, workbook.recorded(speaker)
    coverage, trials = Coverage(settings.takes, recorded), list[Trial]()
    with suppress(SluError):  # Damaged alignments cost only the health page.
        trials = trials_of(model, takes) if model else []
    by_take = {trial.take.id: trial for trial in trials}
    own = [take for take in takes if take.example and speaker in (None, take.example.speaker)]
    return {
        "name": workbook.folder.resolve().name,
        "folder": service.identity,
        "settings": settings.model_dump(),
        "commands": [
            {"intent": intent, "takes": coverage.of_intent(intent), "slots": _slots(intent, slots, coverage)}
            for intent, slots in workbook.commands.items()
        ],
        "takes": [_take(take, service.tutor.fault_of(take), by_take.get(take.id)) for take in takes],
        "prompts": _prompts(service, recorded, confusion_prompts(trials, own, settings.takes)),
        "most_prompts": _MOST_PROMPTS,
        "learning": asdict(progress),
        "model": model
        and {"version": service.started + version, "alike": model.summary.get("sound_alike", [])},
        "health": vars(health_of(trials)) if trials else None,
        "review": [vars(item) for item in service.review.waiting()],
        "changes": [
            {"id": change_id, "label": change.label, "time": change.time}
            for change_id, change in reversed(workbook.history.changes().items())
        ],
        "imports": {"stamp": service.imports.stamp(settings.language), "names": service.imports.names()},
    }


def imported_state(service: ConsoleService) -> dict[str, Any]:
    """Apart from the rest, since a home's names make it large and it seldom changes."""
    outline, left_out = service.outline(), service.imports.left_out()
    return {
        "commands": [
            {
                "intent": intent,
                "left_out": intent in left_out,
                "forms": [_slots(intent, form) for form in forms],
            }
            for intent, forms in outline.forms.items()
        ],
        "omissions": outline.omissions,
    }


def _prompts(
    service: ConsoleService, recorded: list[Meaning], confused: Sequence[tuple[Meaning, Meaning]]
) -> list[dict[str, Any]]:
    """What has no take at all comes before what is confused, and that before the rest."""
    commands, takes = service.workbook.commands, service.workbook.settings.takes
    if plan_prompts(commands, recorded, 1, most=1):
        confused = []
    lacking = plan_prompts(commands, [*recorded, *(meaning for meaning, _ in confused)], takes, _MOST_PROMPTS)
    pairs = [*confused, *((meaning, None) for meaning in lacking)]
    return [{"meaning": shown_meaning(meaning), "rival": shown_meaning(rival)} for meaning, rival in pairs]


def _slots(intent: str, slots: Slots, coverage: Coverage | None = None) -> list[dict[str, Any]]:
    def shown(slot: str, choice: Choice) -> dict[str, Any]:
        record: dict[str, Any] = {"key": choice_key(choice)}
        if isinstance(choice, NumberRange):
            record["range"] = [choice.low, choice.high, choice.step]
        if coverage:
            record["takes"] = min(
                coverage.of_value(intent, slot, value) for value in prompted_values([choice])
            )
        return record

    return [{"slot": slot, "choices": [shown(slot, choice) for choice in slots[slot]]} for slot in slots]


def _take(take: Take, problem: str | None, trial: Trial | None) -> dict[str, Any]:
    example, fault = take.example, take.record.get("fault")
    return {
        "id": take.id,
        "meanings": [shown_meaning(meaning) for meaning in take.meanings],
        "speaker": example and example.speaker,
        "typed": example and (example.text or example.phones),
        "problem": problem,
        "fault": fault if isinstance(fault, str) else None,
        "checked": take.is_checked,
        "outcome": trial and trial.outcome,
        "heard": trial and shown_meaning(trial.heard),
    }
