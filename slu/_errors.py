"""The one error that users are meant to see."""


class SluError(Exception):
    """Bad input or a missing resource. The message names the file, the place and the cause."""


class ConflictError(SluError):
    """A change would lose what somebody else has written."""
