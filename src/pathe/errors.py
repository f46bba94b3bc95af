"""The error that a user can mend."""


class PatheError(ValueError):
    """A mistake in the user's input. The message names the cause and the way out; commands exit 2 with it."""
