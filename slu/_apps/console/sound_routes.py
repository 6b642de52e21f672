"""The routes that take or give sound: takes, trials, and the review queue."""

import asyncio
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, ValidationError
from starlette.exceptions import HTTPException

from slu._apps.console.service import ConsoleService
from slu._apps.console.wire import Sent, SentMeaning, shown_result
from slu._apps.service.replies import explain, reply
from slu._apps.service.uploads import samples_in, uploaded
from slu._apps.teach.edits import LONGEST_NAME, find_take
from slu._apps.teach.hearing import trim_take
from slu._apps.teach.workbook import wave_of
from slu._audio.audio import load_audio
from slu._corpus.limits import LONGEST_CLIP
from slu._errors import ConflictError, SluError
from slu._example import Example
from slu._meaning import Meaning
from slu._types import SAMPLE_RATE, Samples

_ALTERNATIVES = 3
_UNFIT = 422
"""The page gives up a take only for this. After any other refusal it sends it again."""


class _NewTake(Sent):
    id: str = Field(pattern=r"^[0-9a-z]{8,40}$")
    """Chosen by the page, so that a take which is sent twice is kept once."""
    meaning: SentMeaning | None
    speaker: str | None = Field(None, min_length=1, max_length=LONGEST_NAME)
    replacing: str | None = None
    prompted: bool = False
    checked: bool = False


class _Verdict(Sent):
    meaning: SentMeaning | None


def add_take_routes(router: APIRouter, service: ConsoleService) -> None:
    def keep(upload: Path, details: str) -> dict[str, Any]:
        try:
            new = _NewTake.model_validate_json(details)
            example = Example(meanings=_meanings(new.meaning), speaker=new.speaker)
            samples, fault = _speech_in(upload, service)
        except (SluError, ValidationError) as error:
            raise HTTPException(_UNFIT, explain(error)) from error
        take = service.workbook.add_take(
            example,
            samples,
            replacing=new.replacing,
            id=new.id,
            checked=new.checked,
            fault=fault if example.meanings else None,
        )
        if new.prompted:
            service.learn_between_prompts(new.speaker)
        else:
            service.tutor.nudge()
        return {"id": take.id, "fault": take.record.get("fault")}

    def parse(upload: Path) -> dict[str, Any]:
        model, options = service.holder.require(), replace(service.holder.options, alternatives=_ALTERNATIVES)
        return shown_result(model.parse(_speech_in(upload, service)[0], SAMPLE_RATE, **options.for_audio()))

    @router.post("/console/takes")
    async def add_take(request: Request, take: str, folder: str) -> Response:
        if folder != service.identity:
            raise ConflictError("another folder is being served now")
        if request.headers.get("content-length") == "0":
            raise HTTPException(_UNFIT, "that file is empty")
        async with uploaded(request) as upload:
            return reply(await asyncio.to_thread(keep, upload, take))

    @router.get("/console/takes/sound")
    def take_sound(take: str) -> Response:
        example = find_take(service.workbook.takes(), take).example
        if example is None or example.audio is None:
            raise SluError("that take has no sound")
        return _sound(example)

    @router.post("/console/try")
    async def try_out(request: Request) -> Response:
        """Runs no action, and keeps nothing."""
        async with uploaded(request) as upload:
            return reply(await service.parsing(lambda: parse(upload)))


def add_review_routes(router: APIRouter, service: ConsoleService) -> None:
    @router.get("/console/review/{item_id}")
    def waiting_sound(item_id: str) -> Response:
        return _sound(Example(audio=service.review.clip(item_id)))

    @router.post("/console/review/{item_id}")
    def settle(item_id: str, verdict: _Verdict) -> Response:
        samples = load_audio(service.review.clip(item_id))
        service.workbook.add_take(
            Example(meanings=_meanings(verdict.meaning)), samples, id=f"live{item_id}", checked=True
        )
        service.review.remove(item_id)
        service.tutor.nudge()
        return reply({"label": "Kept as a take"})


def _speech_in(upload: Path, service: ConsoleService) -> tuple[Samples, str | None]:
    """With its fault, if it has one."""
    attempt = trim_take(samples_in(upload, service.limits.utterance))
    if attempt.samples is None:
        raise SluError(f"that was {attempt.fault}")
    return attempt.samples, attempt.fault


def _meanings(sent: SentMeaning | None) -> tuple[Meaning, ...]:
    return (sent.meaning(),) if sent else ()


def _sound(example: Example) -> Response:
    """Decoded, so that every browser can play it, and a manifest cannot make us serve any other file."""
    start = example.start or 0.0
    samples = load_audio(str(example.audio), start, min(example.end or math.inf, start + LONGEST_CLIP))
    return Response(wave_of(samples), media_type="audio/wav")
