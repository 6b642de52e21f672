"""`POST /examples`"""

import base64
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import JsonValue, TypeAdapter

from slu._apps.batch.tasks import Task
from slu._apps.service.parse_route import parse_task
from slu._apps.service.replies import reply
from slu._apps.service.schemas import ExampleQuery, NewExample, audio_or
from slu._apps.service.service import Service
from slu._apps.service.uploads import json_in, samples_in, uploaded
from slu._corpus.checks import check_examples
from slu._corpus.meanings import parse_meaning
from slu._errors import SluError
from slu._example import Example

_OBJECT: TypeAdapter[dict[str, JsonValue]] = TypeAdapter(dict[str, JsonValue])
_SOURCE = "the example"


def examples_router(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/examples", openapi_extra=audio_or(NewExample))
    async def learn(request: Request, query: Annotated[ExampleQuery, Query()]) -> Response:
        """Learn from one example, and save the model.

        Gives the `new_intents`, the model's `version`, and the example's result `before` and `after`.
        """
        async with uploaded(request) as upload:
            return reply(await service.learning(lambda: _learn(service, _example(upload, query))))

    return router


def _learn(service: Service, example: Example) -> dict[str, Any]:
    samples = samples_in(example.audio, service.limits.utterance) if example.audio else None
    check_examples([example])
    task, holder = Task(text=example.text, phones=example.phones, samples=samples), service.holder
    old = holder.model
    new = service.learn([example])
    return {
        "new_intents": [intent for intent in new.intents if not old or intent not in old.intents],
        "version": holder.version,
        "before": old and parse_task(old, task, holder.options).to_json(),
        "after": parse_task(new, task, holder.options).to_json(),
    }


def _example(upload: Path, query: ExampleQuery) -> Example:
    """Its audio, if it has any, is always `upload`: a client never names a file."""
    body = json_in(upload)
    if body is None:
        if bool(query.meaning) == query.no_command:
            raise SluError("say what the audio means, with either ?meaning=... or ?no_command=true")
        written = [_OBJECT.validate_json(text) if text.startswith("{") else text for text in query.meaning]
        meanings = tuple(map(parse_meaning, written))
        return Example(audio=upload, meanings=meanings, speaker=query.speaker, source=_SOURCE)
    if query.meaning or query.no_command or query.speaker is not None:
        raise SluError("the query goes with an audio body; JSON holds its own meanings and speaker")
    record = _OBJECT.validate_json(body)
    if "audio" in record:
        raise SluError('"audio" would name a file on the server; send its content as "audio_base64"')
    sent = NewExample.model_validate(record)
    if sent.audio_base64 is not None:
        try:
            upload.write_bytes(base64.b64decode(sent.audio_base64))
        except ValueError as error:
            raise SluError(f'"audio_base64" is not Base64: {error}') from error
    return Example(
        audio=None if sent.audio_base64 is None else upload,
        text=sent.text,
        phones=sent.phones,
        meanings=tuple(map(parse_meaning, sent.meanings)),
        speaker=sent.speaker,
        source=_SOURCE,
    )
