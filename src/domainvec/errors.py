"""The one error that users see."""


class InputError(Exception):
    """A fault in the user's files or settings. Its message names the place and the way out."""
