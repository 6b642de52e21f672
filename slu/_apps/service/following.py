"""Keeping a served model's names current, and asking its home about each command."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from slu._apps.home_assistant.checking import HomeMatcher
from slu._apps.home_assistant.connection import (
    TOKEN_VARIABLE,
    Connection,
    RefusalError,
    connected,
    environment_token,
    has_environment_token,
)
from slu._apps.home_assistant.home import Home, read_home
from slu._apps.home_assistant.importing import import_home
from slu._apps.home_assistant.origin import Origin
from slu._apps.service.service import Service
from slu._errors import SluError
from slu._meaning import Meaning
from slu._model.model import Model
from slu._templates.library import Templates
from slu._templates.library_file import read_stored
from slu._templates.reading import read_templates
from slu._templates.resolved import fingerprint
from slu._templates.sentences import sentence_for
from slu._types import Seconds

_EVENTS = (
    *(f"{kind}_registry_updated" for kind in ("entity", "device", "area", "floor")),
    "automation_reloaded",
)
_LOOK_EVERY: Seconds = 60
"""Some changes send no event, such as exposing an entity that is in no registry."""
_SETTLING: Seconds = 1
"""One rename sends several events, and an entity's state follows its registry entry."""
_RETRY: Seconds = 5
_QUESTION_PATIENCE: Seconds = 5

_log = logging.getLogger("slu")


@contextmanager
def following(
    service: Service, url: str | None, token: str | None, configuration: Path | None = None
) -> Iterator[None]:
    """Follow the home at `url`, or else the one that the model was imported from, if there is a token.

    Without a `token`, the environment's is used. `configuration` is Home Assistant's folder, whose custom
    sentences are then learned too.
    """
    if not (token or url or configuration or has_environment_token()):
        if _origin_of(service.holder.model):
            _log.warning("the home's names will not be kept current, since %s is not set", TOKEN_VARIABLE)
        yield
        return
    follower = _Follower(service, token or environment_token(), url, configuration)
    service.sentence_for = follower.sentence_for
    threading.Thread(target=follower.run, name="home", daemon=True).start()
    try:
        yield
    finally:
        follower.stopping.set()


class _Follower:
    def __init__(self, service: Service, token: str, url: str | None, configuration: Path | None) -> None:
        self.stopping = threading.Event()
        self._service, self._token, self._url, self._configuration = service, token, url, configuration
        self._reachable: tuple[Origin, Home] | None = None
        self._imported: object = None
        """What the last import was made from."""
        self._trouble: str | None = None

    def sentence_for(self, meaning: Meaning, templates: str | None, said: str) -> str:
        """If the home does not answer, what the import found out decides."""
        if reachable := self._reachable:
            origin, home = reachable
            with suppress(SluError), connected(origin.url, self._token, _QUESTION_PATIENCE) as connection:
                language = _stored(templates).language or home.language
                return sentence_for(meaning, templates, said, HomeMatcher(connection, home, language))
        return sentence_for(meaning, templates, said)

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                if origin := self._origin():
                    with connected(origin.url, self._token) as connection:
                        self._follow(connection, origin)
            except (
                Exception
            ) as error:  # Whatever went wrong, the model serves on and the home is tried again.
                self._report(error)
            self._reachable = None
            self.stopping.wait(_RETRY)

    def _origin(self) -> Origin | None:
        if self._url:
            return Origin.of(self._url, self._token)
        stored = _origin_of(self._service.holder.model)
        if stored and not Origin.sealed_by(self._token, stored):
            raise SluError(
                "the model's home was imported with another token; give --home-assistant URL to follow it"
            )
        return Origin.sealed_by(self._token, stored)

    def _follow(self, connection: Connection, origin: Origin) -> None:
        for event in _EVENTS:
            with suppress(RefusalError):
                connection.ask("subscribe_events", event_type=event)
        while not self.stopping.is_set() and self._origin() == origin:
            home = read_home(connection)
            self._reachable = origin, home
            try:
                self._refresh(connection, origin, home)
                self._trouble = None
            except SluError as error:
                self._report(error)
            connection.wait_for_news(_LOOK_EVERY, _SETTLING)

    def _refresh(self, connection: Connection, origin: Origin, home: Home) -> None:
        custom = self._custom_sentences(home)
        state = origin.stored(home) | {"custom": fingerprint(repr(custom))} if custom else origin.stored(home)
        if state in (self._imported, _origin_of(self._service.holder.model)):
            return

        def read(language: str | None) -> Templates:
            templates = import_home(connection, home, language, origin)
            return replace(templates, sources=(replace(templates.sources[0], origin=state), *custom.sources))

        self._service.import_home(read)
        self._imported = state
        _log.warning("learned the names that Home Assistant has now")

    def _custom_sentences(self, home: Home) -> Templates:
        if self._configuration:
            try:
                return read_templates([self._configuration], home.language, may_be_empty=True)
            except SluError as error:
                if self._service.holder.model:
                    raise
                _log.warning("%s; the home is learned without its custom sentences", error)
        return Templates()

    def _report(self, error: Exception) -> None:
        if str(error) != self._trouble and not self.stopping.is_set():
            _log.warning("%s; the model keeps the names that it has", error)
        self._trouble = str(error)


@lru_cache(maxsize=2)
def _stored(text: str | None) -> Templates:
    return read_stored(text).templates


def _origin_of(model: Model | None) -> Mapping[str, str]:
    sources = _stored(model._parts.templates if model else None).sources
    return next((source.origin for source in sources if source.origin), {})
