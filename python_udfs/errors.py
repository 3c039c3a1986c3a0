"""The one error that users are shown."""


class DietError(Exception):
    """A cause the user can act on. Its message names the place and quotes no personal value."""
