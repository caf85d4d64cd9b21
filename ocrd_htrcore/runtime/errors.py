"""The error that commands report in one line, without a traceback."""


class InputError(Exception):
    """Something the user gave us cannot be used. The message names it and the cause."""
