"""The limits that the gate holds each figure to."""

LIMITS: dict[str, dict[str, tuple[float, float]]] = {}
