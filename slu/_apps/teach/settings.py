"""`settings.json`: what was chosen in the console."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slu._corpus.json_file import read_json
from slu._errors import SluError

SETTINGS_FILE = "settings.json"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    takes: int = Field(default=3, ge=1, le=100)
    """Wanted of each command and value."""
    language: str | None = Field(default=None, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$")
    """Of number ranges and templates. Takes need none."""
    review: bool = False
    """Whether unsure utterances from live use are kept."""
    review_megabytes: int = Field(default=20, ge=1, le=200)


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(read_json(path)) if path.exists() else Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise SluError(": ".join(map(str, [path, *fault["loc"], fault["msg"]]))) from error
