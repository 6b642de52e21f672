"""A request's body, as JSON or as a recording."""

import codecs
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request

from slu._audio.audio import decode_audio
from slu._errors import SluError
from slu._types import Samples, Seconds


@asynccontextmanager
async def uploaded(request: Request) -> AsyncIterator[Path]:
    """The body, as a file in a private folder that is then deleted. Slow senders hold no memory."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as in: curl --data-binary @clip.wav")
    with tempfile.TemporaryDirectory(prefix="slu-") as folder:
        path = Path(folder) / "upload"
        with path.open("wb") as file:
            async for piece in request.stream():
                file.write(piece)
        if not path.stat().st_size:
            raise SluError("the body is empty; send an audio file or JSON")
        yield path


def json_in(upload: Path) -> bytes | None:
    """The body if it is JSON. Its content says so more reliably than clients' content types do."""
    with upload.open("rb") as file:
        start = file.read(256).removeprefix(codecs.BOM_UTF8)
        return start + file.read() if start.lstrip().startswith((b"{", b"[", b'"')) else None


def samples_in(upload: Path, longest: Seconds) -> Samples:
    with upload.open("rb") as file:
        return decode_audio(file, longest=longest)
