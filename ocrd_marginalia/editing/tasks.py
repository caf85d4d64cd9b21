"""The two long steps of adapting. The editor runs each as a process of its own: `finetune …` or `read …`."""

import os
import sys
import threading
from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH, Commands
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrmix.cli import finetune
from ocrd_htrmix.recognizer import Recognizer

from ..book.book import Book
from .rereading import read_again
from .views import renew_views


@click.group(cls=Commands)
def main() -> None:
    os.nice(10)  # typing comes first
    threading.Thread(target=_end_with_editor, daemon=True).start()


def _end_with_editor() -> None:
    """It holds the other end of standard input."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


@main.command()
@click.argument("mets", type=PATH)
@click.argument("names", nargs=5)
def read(mets: Path, names: tuple[str, ...]) -> None:
    group, target, model, language, device = names
    failed = read_again(Book.open(mets, group), target, Recognizer(model, language, device=device))
    renew_views(Book.open(mets, group))
    if failed:
        raise InputError(f"{len(failed)} pages were not read again. {failed[0]}")


main.add_command(finetune)

if __name__ == "__main__":
    main()
