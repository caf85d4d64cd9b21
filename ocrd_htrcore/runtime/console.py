"""Messages and progress on standard error, so that results on standard output can be piped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message)


@contextmanager
def progress_bar(name: str, total: int | None, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each item. The bar shows on terminals only."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=_console, transient=True, disable=not _console.is_terminal) as progress:
        task = progress.add_task(name, total=total, completed=done)
        yield lambda: progress.advance(task)
