"""JSON as `slu parse` writes it, and the one place where an error becomes a status."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response

from slu._apps.batch.result_file import json_line
from slu._apps.service.holder import NoModelError
from slu._audio.audio import AudioTooLong
from slu._corpus.meanings import brief
from slu._errors import ConflictError, SluError


def reply(record: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json_line(record), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message}, status, headers)


def explain(error: Exception) -> str:
    if isinstance(error, ValidationError | RequestValidationError):
        return _first_fault(error.errors())
    return str(error.detail if isinstance(error, HTTPException) else error)


def _first_fault(faults: Sequence[Mapping[str, Any]]) -> str:
    place = ".".join(str(step) for step in faults[0]["loc"] if step not in ("query", "body"))
    cause = "is not known here" if faults[0]["type"] == "extra_forbidden" else faults[0]["msg"]
    return f"{brief(place)}: {cause}" if place else str(cause)


def refuse_on_errors(app: FastAPI) -> None:
    statuses: dict[type[Exception], int] = {
        NoModelError: 503,
        ConflictError: 409,
        AudioTooLong: 413,
        SluError: 400,
        ValidationError: 400,
        RequestValidationError: 400,
        ClientDisconnect: 400,
        OSError: 500,
    }

    async def answer(_: HTTPConnection, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return refusal(error.status_code, explain(error), error.headers)
        return refusal(next(statuses[kind] for kind in statuses if isinstance(error, kind)), explain(error))

    app.add_exception_handler(HTTPException, answer)
    for kind in statuses:
        app.add_exception_handler(kind, answer)
