"""Which home a model was imported from, so that `slu serve` can follow it."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from slu._apps.home_assistant.home import Home
from slu._templates.resolved import fingerprint


@dataclass(frozen=True)
class Origin:
    url: str
    seal: str
    """Shows that the import used a certain token with this address, and reveals nothing of the token.

    A model may come from a stranger, and must not be able to make the service send its token elsewhere.
    """

    @classmethod
    def of(cls, url: str, token: str) -> "Origin":
        return cls(url, hmac.new(token.strip().encode(), url.encode(), "sha256").hexdigest())

    @classmethod
    def sealed_by(cls, token: str, stored: Mapping[str, str]) -> "Origin | None":
        """The origin of a stored import, if it was made with this token."""
        origin = cls.of(stored.get("url", ""), token)
        return origin if origin.seal == stored.get("seal") else None

    def stored(self, home: Home) -> dict[str, str]:
        """It differs from the last import's whenever the home's names, triggers or version do."""
        return {"url": self.url, "seal": self.seal, "home": fingerprint(repr(home))}
