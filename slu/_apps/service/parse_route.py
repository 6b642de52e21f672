"""`POST /parse`"""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from slu._apps.batch.tasks import NO_SPEECH, Task
from slu._apps.live.parse_options import ParseOptions
from slu._apps.service.replies import reply
from slu._apps.service.schemas import Typed, UploadQuery, audio_or
from slu._apps.service.service import Heard, Service
from slu._apps.service.uploads import json_in, samples_in, uploaded
from slu._audio.endpointer import find_utterances
from slu._errors import SluError
from slu._model.model import Model
from slu._result import Result
from slu._types import SAMPLE_RATE, Samples


def parse_router(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/parse", response_model=Result | list[Result], openapi_extra=audio_or(Typed))
    async def parse(request: Request, query: Annotated[UploadQuery, Query()]) -> Response:
        """Understand one utterance, and run its action. The result is what `slu parse` would write."""
        async with uploaded(request) as upload:
            return reply(await service.parsing(lambda: _answer(service, upload, query)))

    return router


def _answer(service: Service, upload: Path, query: UploadQuery) -> dict[str, Any] | list[dict[str, Any]]:
    model = service.holder.require()
    options = query.options(model, service.holder.options)
    model = options.applied_to(model)
    if (body := json_in(upload)) is None:
        task = Task(samples=samples_in(upload, service.limits.utterance))
    else:
        task = Task(**Typed.model_validate_json(body).model_dump())
    if query.all and task.samples is not None:
        results = model.parse_all(task.samples, SAMPLE_RATE, **options.for_audio())
    else:
        results = [parse_task(model, task, options)]
    for result in results if query.act else ():
        service.tell(Heard("parse", result, _own_sound(result, task.samples)))
    records = [task.origin() | result.to_json() for result in results]
    if not (results[0].understood or task.samples is None or any(find_utterances([task.samples]))):
        records[0]["warning"] = NO_SPEECH
    return records if query.all else records[0]


def _own_sound(result: Result, samples: Samples | None) -> Samples | None:
    """Of one command among several."""
    if samples is None or result.start is None or result.end is None:
        return samples
    return samples[round(result.start * SAMPLE_RATE) : round(result.end * SAMPLE_RATE)]


def parse_task(model: Model, task: Task, options: ParseOptions) -> Result:
    if task.samples is not None:
        return model.parse(task.samples, SAMPLE_RATE, **options.for_audio())
    if (task.text is None) == (task.phones is None):
        raise SluError('the JSON needs one of "text" and "phones"')
    if task.text is not None:
        return model.parse_text(task.text, **options.for_text())
    return model.parse_phones(task.phones or "", **options.for_text())
