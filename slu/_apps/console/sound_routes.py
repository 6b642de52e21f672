"""The routes that take or give utterances: takes, trials, and the review queue."""

import asyncio
import math
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from pydantic import Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from slu._apps.console.edit_routes import RequestName
from slu._apps.console.service import ConsoleService, correction_id
from slu._apps.console.wire import Sent, SentMeaning, answer_to, shown_result
from slu._apps.service.replies import explain, reply
from slu._apps.service.uploads import json_in, samples_in, uploaded
from slu._apps.teach.hearing import trim_take
from slu._apps.teach.names import LONGEST_NAME
from slu._apps.teach.take_edits import add_take, find_take
from slu._apps.teach.workbook import Draft, wave_of
from slu._audio.audio import load_audio
from slu._corpus.checks import check_utterance
from slu._corpus.limits import LONGEST_CLIP
from slu._errors import ConflictError, SluError
from slu._example import Example
from slu._meaning import Meaning
from slu._types import SAMPLE_RATE, Samples

_Stage = Literal["result", "transcript"]
"""The page asks for the result first, and then for the slow transcript."""

_ALTERNATIVES = 3
_UNFIT = 422
"""The page gives up a take only for this. After any other refusal it sends it again."""


class _NewTake(Sent):
    id: str = Field(pattern=r"^[0-9a-z]{8,40}$")
    """Chosen by the page, so that a take which is sent twice is kept once."""
    meaning: SentMeaning | None
    renames: int | None = Field(None, ge=0)
    """How many renames the page knew of when the meaning was chosen."""
    speaker: str | None = Field(None, min_length=1, max_length=LONGEST_NAME)
    replacing: str | None = None
    prompted: bool = False
    checked: bool = False


class _Typed(Sent):
    text: str


class _Verdict(Sent):
    meaning: SentMeaning | None


def add_sound_routes(router: APIRouter, service: ConsoleService) -> None:
    def keep(upload: Path, details: str) -> dict[str, Any]:
        try:
            new = _NewTake.model_validate_json(details)
            text, samples, fault = _utterance_in(upload, service)
            example = Example(text=text, meanings=_meanings(new.meaning), speaker=new.speaker)
        except (SluError, ValidationError) as error:
            raise HTTPException(_UNFIT, explain(error)) from error
        key = correction_id(example, samples) if new.checked else new.id
        keys = {"id": key, "checked": new.checked, "fault": fault if example.meanings else None}

        def edit(draft: Draft) -> None:
            add_take(draft, example, samples, replacing=new.replacing, renames=new.renames, **keys)

        if new.prompted:
            change = service.add_prompted_take(edit, new.id, new.speaker)
        else:
            change = service.change(edit, new.id)
        return answer_to(change) | {"id": key, "fault": keys["fault"]}

    def parse(upload: Path, stage: _Stage) -> dict[str, Any]:
        model, options = service.holder.require(), service.holder.options
        options = replace(options, alternatives=_ALTERNATIVES)
        text, speech, _ = _utterance_in(upload, service)
        if speech is None:
            return shown_result(model.parse_text(text or "", **options.for_text()))
        if stage == "transcript":
            return {
                "transcript": model._decoders.words.transcript(speech) if model._parts.word_model else None
            }
        return shown_result(model.parse(speech, SAMPLE_RATE, **options.for_audio()))

    @router.post("/console/takes")
    async def new_take(request: Request, take: str, folder: str) -> Response:
        if folder != service.identity:
            raise ConflictError("another folder is being served now")
        _refuse_empty(request)
        async with uploaded(request) as upload:
            return reply(await asyncio.to_thread(keep, upload, take))

    @router.get("/console/takes/sound")
    def take_sound(take: str) -> Response:
        example = find_take(service.workbook.takes(), take).example
        if example is None or example.audio is None:
            raise SluError("that take has no sound")
        return _Sound(example)

    @router.post("/console/try")
    async def try_out(request: Request, stage: _Stage = "result") -> Response:
        """Runs no action, and keeps nothing."""
        _refuse_empty(request)
        async with uploaded(request) as upload:
            return reply(await service.parsing(lambda: parse(upload, stage)))

    @router.get("/console/review/{item_id}")
    def waiting_sound(item_id: str) -> Response:
        return _Sound(Example(audio=service.review.clip(item_id)))

    @router.post("/console/review/{item_id}")
    def settle(item_id: str, verdict: _Verdict, request: RequestName = None) -> Response:
        def edit(draft: Draft) -> None:
            clip = service.review.clip(item_id)
            example = Example(meanings=_meanings(verdict.meaning))
            add_take(draft, example, load_audio(clip), id=f"live{item_id}", checked=True)
            draft.files |= {f"review/{item_id}.{suffix}": None for suffix in ("wav", "json")}

        return reply(answer_to(service.change(edit, request)))


class _Sound(Response):
    """Decoded, so that every browser can play it and a manifest cannot make us serve any other file.

    It is sent from a file, because Safari plays only what it can fetch by ranges.
    """

    def __init__(self, example: Example) -> None:
        start = example.start or 0.0
        end = min(example.end or math.inf, start + LONGEST_CLIP)
        super().__init__(wave_of(load_audio(str(example.audio), start, end)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with tempfile.TemporaryDirectory(prefix="slu-") as folder:
            (path := Path(folder) / "sound.wav").write_bytes(self.body)
            os.utime(
                path, (0, 0)
            )  # The date is part of the ETag, which must hold from one range to the next.
            await FileResponse(path, media_type="audio/wav")(scope, receive, send)


def _refuse_empty(request: Request) -> None:
    if request.headers.get("content-length") == "0":
        raise HTTPException(_UNFIT, "that file is empty")


def _utterance_in(upload: Path, service: ConsoleService) -> tuple[str | None, Samples | None, str | None]:
    """The typed text, or else the speech and what is wrong with it."""
    if (body := json_in(upload)) is not None:
        try:
            text = _Typed.model_validate_json(body).text
        except ValidationError as error:
            raise SluError("that file is not a recording") from error
        check_utterance(Example(text=text))
        return text, None, None
    attempt = trim_take(samples_in(upload, service.limits.utterance))
    if attempt.samples is None:
        raise SluError(f"that was {attempt.fault}")
    return None, attempt.samples, attempt.fault


def _meanings(sent: SentMeaning | None) -> tuple[Meaning, ...]:
    return (sent.meaning(),) if sent else ()
