"""What clients may send. A name that is not known is refused, so that a misspelt restriction never passes."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from slu._apps.live.parse_options import ParseOptions
from slu._apps.live.wake import WAKE_SECONDS
from slu._meaning import Value
from slu._model.choosing import MOST_ALTERNATIVES
from slu._model.model import Model
from slu._types import SAMPLE_RATE

_VALUES = TypeAdapter(dict[str, list[Value]])


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ParseQuery(_Closed):
    decoder: str | None = Field(None, description="adapted or pocketsphinx.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="Reject parses under this confidence.")
    intents: list[str] | None = Field(None, description="Allow only these. Use commas, or repeat it.")
    values: str | None = Field(None, description='Allow only these, as JSON: {"room": ["hall", "attic"]}.')
    with_values: str | None = Field(None, description="Give slots these values, which may be new, as JSON.")
    alternatives: int | None = Field(
        None, ge=0, le=MOST_ALTERNATIVES, description="Also give this many next best meanings."
    )
    transcript: bool | None = Field(None, description="Also give what was said in audio.")
    act: bool = Field(True, description="False makes it a trial, which runs no action.")

    def options(self, model: Model, defaults: ParseOptions) -> ParseOptions:
        intents = self.intents and [
            name.strip()
            for names in self.intents
            for name in ([names] if names in model.intents else names.split(","))
            if name.strip()
        ]
        asked = ParseOptions(
            decoder=self.decoder,
            min_confidence=self.min_confidence,
            intents=intents,
            values=None if self.values is None else _VALUES.validate_json(self.values),
            alternatives=self.alternatives,
            transcript=self.transcript,
            with_values=None if self.with_values is None else _VALUES.validate_json(self.with_values),
        )
        return replace(defaults, **asked.given())


class UploadQuery(ParseQuery):
    all: bool = Field(False, description="Answer with a list, which has a result for each command.")


class ListenQuery(ParseQuery):
    rate: float = Field(SAMPLE_RATE, description="Samples a second.")
    pause: float | None = Field(None, description="The most seconds of silence that an utterance may hold.")
    events: bool = Field(False, description="Also tell when speech begins, and the reading at each pause.")
    wake: str | None = Field(None, description="Accept other commands only soon after this intent.")
    wake_seconds: float = Field(WAKE_SECONDS, description="How long it stays awake.")


class Control(_Closed):
    """A text message on `/listen`. What it does not name stays as it is, and null lifts a restriction."""

    intents: list[str] | None = None
    values: dict[str, list[Value]] | None = None
    with_values: dict[str, list[Value]] | None = None
    end: bool = False


class Typed(_Closed):
    text: str | None = Field(None, description="A typed sentence.")
    phones: str | None = Field(None, description="Or ARPAbet symbols, separated by spaces.")


class NewExample(Typed):
    audio_base64: str | None = Field(None, description="Or an audio file's content.")
    meanings: list[str | dict[str, Any]] = Field(
        description="What it might have meant, as in a manifest. An empty list marks it as no command."
    )
    speaker: str | None = None


class ExampleQuery(_Closed):
    meaning: list[str] = Field(
        [], description="What an audio body might have meant, as light(room: hall) or JSON. May be repeated."
    )
    no_command: bool = Field(False, description="True if an audio body is no command.")
    speaker: str | None = Field(None, description="Who speaks in an audio body.")


def audio_or(schema: type[BaseModel]) -> dict[str, Any]:
    """OpenAPI's description of a body that is an audio file or such JSON."""
    content = {
        "audio/*": {"schema": {"type": "string", "format": "binary"}},
        "application/json": {"schema": schema.model_json_schema()},
    }
    return {"requestBody": {"required": True, "content": content}}
