"""The actions file."""

import os
import shlex
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from slu._apps.actions.action import ANY_INTENT, Action, Effect
from slu._apps.actions.broker import Broker
from slu._apps.actions.entries import Entry
from slu._apps.actions.mqtt import Hermes, Publication
from slu._apps.actions.program import Program
from slu._apps.actions.webhook import Webhook
from slu._corpus.meanings import brief
from slu._result import Result

# Each kind of action, with its own options and its usual timeout in seconds.
_KINDS = {
    "run": ((), 60),
    "webhook": (("method", "headers", "payload"), 10),
    "mqtt": (("payload",), 5),
    "hermes": ((), 5),
}
_COMMON_OPTIONS = ("min_confidence", "timeout")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


@dataclass(frozen=True)
class Actions:
    by_intent: dict[str, list[Action]]
    broker: Broker | None


def read_actions(
    path: Path, intents: Collection[str] | None = None, slots: Collection[str] | None = None
) -> Actions:
    """`intents` and `slots` are the model's, if there is one yet."""
    root = Entry.of_file(path)
    sections = root.fields(("actions", "broker"))
    if "actions" not in sections:
        raise root.fault("needs `actions:`, with the intents under it")
    broker = _broker(sections["broker"]) if "broker" in sections else None
    names = None if slots is None else {*slots, "intent"}
    by_intent = {}
    for intent, entry in sections["actions"].fields().items():
        if intents is not None and intent not in (*intents, ANY_INTENT):
            raise entry.fault(f"the model has no intent {brief(intent)}; it has {', '.join(intents)}")
        by_intent[intent] = [_action(item, names, broker) for item in entry.items()]
    return Actions(by_intent, broker)


def _broker(entry: Entry) -> Broker:
    fields = {"url": entry} if entry.is_text else entry.fields(("url", "username", "password", "ca_file"))
    settings = {name: field.pattern(()).fill(Result()) for name, field in fields.items()}
    ca_file = entry.path.parent / settings["ca_file"] if "ca_file" in settings else None
    with entry.blamed():
        return Broker(settings.get("url", ""), settings.get("username"), settings.get("password"), ca_file)


def _action(entry: Entry, slots: Collection[str] | None, broker: Broker | None) -> Action:
    written = entry.fields((*_KINDS, *_KINDS["webhook"][0], *_COMMON_OPTIONS))
    kinds = [kind for kind in _KINDS if kind in written]
    if len(kinds) != 1:
        raise entry.fault(f"an action has exactly one of {', '.join(_KINDS)}; several actions go in a list")
    options, timeout = _KINDS[kinds[0]]
    fields = entry.fields((*kinds, *options, *_COMMON_OPTIONS))
    return Action(
        entry.place,
        _effect(kinds[0], fields, slots, broker),
        fields["min_confidence"].number("min_confidence", 0, 1) if "min_confidence" in fields else 0,
        fields["timeout"].number("timeout", 0.01, 86_400) if "timeout" in fields else timeout,
    )


def _effect(
    kind: str, fields: dict[str, Entry], slots: Collection[str] | None, broker: Broker | None
) -> Effect:
    entry = fields[kind]
    if kind == "run":
        return _program(entry, slots)
    target, payload = entry.pattern(slots), None
    if body := fields.get("payload"):
        payload = body.pattern(slots) if body.is_text else body.payload(slots)
    if kind == "webhook":
        method = fields["method"].text().upper() if "method" in fields else "POST"
        written = fields["headers"].fields() if "headers" in fields else {}
        headers = {name: header.pattern(slots) for name, header in written.items()}
        with entry.blamed():
            return Webhook(target, method, headers, payload)
    if broker is None:
        raise entry.fault("this needs a line such as `broker: mqtt://localhost` at the top of the file")
    if kind == "hermes":
        if target.text.lower() in ("", "true", "false"):
            raise entry.fault("give the site's name, as in `hermes: default`")
        return Hermes(broker, entry.pattern(()).fill(Result()))
    with entry.blamed():
        return Publication(broker, target, payload)


def _program(entry: Entry, slots: Collection[str] | None) -> Program:
    if entry.is_text:
        with entry.blamed():
            words = shlex.split(entry.text().replace("\N{NO-BREAK SPACE}", " "))
        if _SHELL_OPERATORS.intersection(words):
            raise entry.fault("there is no shell, so pipes and redirections belong in a script")
    else:
        words = [item.text() for item in entry.items()]
    patterns = [entry.pattern(slots, word) for word in words]
    if not patterns or patterns[0].slots():
        raise entry.fault("the first word must name a program, and can hold no value")
    name, folder = os.path.expanduser(patterns[0].fill(Result())), entry.path.absolute().parent  # noqa: PTH111
    with entry.blamed():
        path = shutil.which(folder / name if "/" in name or os.sep in name else name)
    if path is None:
        raise entry.fault(
            f"{brief(name)} is not found or not executable; one beside this file starts with ./"
        )
    with entry.blamed():
        return Program(os.fspath(path), patterns[1:], folder)
