"""What one client may take. Each limit is far above real use."""

from dataclasses import dataclass

from slu._apps.batch.tasks import LONGEST_UNCUT
from slu._types import Seconds


@dataclass(frozen=True, kw_only=True)
class Limits:
    body_bytes: int = 16_000_000
    """Holds the longest utterance as 24-bit stereo at 88 kHz."""
    message_bytes: int = 1_000_000
    """Of a WebSocket message, or any part of a Wyoming event."""
    utterance: Seconds = LONGEST_UNCUT
    """`slu parse` would cut anything longer, and give several results."""
    idle: Seconds = 10.0
    """For all of a request's headers, for the next piece of a body, and for a reader to take more."""
    transfer: Seconds = 120.0
    """For a whole body, or a whole Wyoming utterance."""
    stream_idle: Seconds = 60.0
    """Without a message, on a WebSocket or a Wyoming connection."""
    connections: int = 256
    streams: int = 64
    """WebSockets that listen, which also count as connections; and as many Wyoming connections."""
