"""The message for an error that must cost only one page or book, whatever it is."""

from .errors import InputError


def cause_of(error: Exception, name: object) -> str:
    """`name` is the page or book. An `InputError` names it by itself."""
    return str(error) if isinstance(error, InputError) else f"{name}: {type(error).__name__}: {error}"
