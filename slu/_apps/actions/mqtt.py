"""MQTT messages: on a topic of the user's, or as Hermes intents for the handlers of Rhasspy."""

import json
import re
import uuid
from dataclasses import dataclass
from typing import Any

from slu._apps.actions.action import Job
from slu._apps.actions.broker import Broker
from slu._apps.actions.patterns import Pattern, Payload, as_text, message
from slu._errors import SluError
from slu._result import Result
from slu._types import Seconds


@dataclass(frozen=True)
class Publication:
    broker: Broker
    topic: Pattern
    payload: Payload

    def __post_init__(self) -> None:
        plain = self.topic.fill(Result(slots=dict.fromkeys(self.topic.slots(), "value")))
        if not plain or re.search("[+#]", plain):
            raise SluError("a topic to publish on needs a name, and can hold neither + nor #")

    def job(self, result: Result, timeout: Seconds) -> Job:
        shown = f"{self.topic.fill(result, secrets=False)} {message(self.payload, result, secrets=False)}"
        return self.broker.job(self.topic.fill(result, _level), message(self.payload, result), timeout, shown)


@dataclass(frozen=True)
class Hermes:
    broker: Broker
    site: str

    def job(self, result: Result, timeout: Seconds) -> Job:
        topic = "hermes/nlu/intentNotRecognized"
        said = result.text or ""
        content: dict[str, Any] = {"input": said, "siteId": self.site, "id": None, "customData": None}
        content["sessionId"] = str(uuid.uuid4())
        if result.intent is not None:
            topic = f"hermes/intent/{_level(result.intent)}"
            content["rawInput"] = said
            content["intent"] = {"intentName": result.intent, "confidenceScore": result.confidence}
            content["slots"] = [_hermes_slot(result, slot) for slot in result.slots]
        text = json.dumps(content, ensure_ascii=False)
        return self.broker.job(topic, text, timeout, f"{topic} {text}")


def _hermes_slot(result: Result, slot: str) -> dict[str, Any]:
    value = result.slots[slot]
    heard = [span.confidence for span in result.spans if span.slot == slot and span.confidence is not None]
    return {
        "entity": slot,
        "slotName": slot,
        "rawValue": as_text(value),
        "value": {"kind": "Number" if type(value) in (int, float) else "Unknown", "value": value},
        "confidence": min(heard, default=result.confidence),
    }


def _level(value: str) -> str:
    if re.search(r"[/+#\x00-\x1f]", value):
        raise SluError(f"{value!r} cannot be part of a topic, where /, + and # have meanings of their own")
    return value
