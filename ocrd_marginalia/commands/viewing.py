"""`marginalia report` and `correct`."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH, output_option
from ocrd_htrcore.runtime.console import say

from .options import finish, group_option, mets_option


@click.command()
@mets_option
@group_option
@output_option
def report(mets: Path, group: str, output: Path) -> None:
    """Write a site to see, search and correct the notes. It opens from disk."""
    from ..book.book import Book
    from ..web.report import write_report

    finish(write_report(Book.open(mets, group), output), output / "index.html")


@click.command()
@click.argument("corrections", type=PATH)
@mets_option
@group_option
@click.option("-O", "--output-file-grp", "target", default="OCR-D-GT", help="File group for the corrected pages.")
def correct(corrections: Path, mets: Path, group: str, target: str) -> None:
    """Take the corrections saved in a report into the book's text. They are ground truth for 'htrmix finetune'."""
    from ..book.book import Book
    from ..book.corrections import take_corrections
    from ..run.views import update_views

    intake = take_corrections(corrections, book := Book.open(mets, group), target)
    for conflict in intake.conflicts:
        say(f"Conflict: {conflict}")
    say(f"Wrote {intake.written} lines to group {target}")
    if book.record and update_views(book.folder):
        raise SystemExit(1)


COMMANDS = report, correct
