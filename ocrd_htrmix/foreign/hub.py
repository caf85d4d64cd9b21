"""Loading Hugging Face models, with errors in one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


@contextmanager
def loading_from_hub(subject: str, extra: str) -> Iterator[Any]:
    """Yields the module `transformers`."""
    try:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        yield transformers
    except ImportError:
        raise InputError(f"{subject}: needs the package transformers (the extra '{extra}')") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{subject}: {str(error).strip().splitlines()[0]}") from None
