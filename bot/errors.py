"""The one kind of failure that is shown to people as it is."""


class GreenroomError(Exception):
    """A failure whose message names its cause, and is safe to show and to log."""
