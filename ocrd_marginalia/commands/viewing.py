"""`marginalia edit`, `report` and `correct`."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH, device_option, output_option
from ocrd_htrcore.runtime.console import say

from .options import finish, group_option, mets_option

target_option = click.option(
    "-O", "--output-file-grp", "target", default="OCR-D-GT", help="File group for the corrected pages."
)


@click.command()
@click.argument("workspace", required=False, type=PATH)
@mets_option
@group_option
@target_option
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="On 127.0.0.1; 0 takes any that is free.")
@click.option("--browser/--no-browser", default=True, help="Open the editor in the default browser.")
@click.option("--model", help="Reads new boxes, and is the base for adapting.  [default: the book's own]")
@click.option("--language", help="Of the handwriting.  [default: as the book was read]")
@device_option
def edit(
    workspace: Path | None,
    mets: Path,
    group: str,
    target: str,
    port: int,
    browser: bool,
    model: str | None,
    language: str | None,
    device: str,
) -> None:
    """Correct a book's text and boxes in the browser, and adapt the model to it. WORKSPACE is the same as -m."""
    from ..book.book import Book
    from ..editing.server import serve

    serve(Book.open(workspace or mets, group), target, port, model, language, device, browser)


@click.command()
@mets_option
@group_option
@output_option
@click.option("--title", help="[default: that in the METS, or else the name of the input or the workspace]")
def report(mets: Path, group: str, output: Path, title: str | None) -> None:
    """Write a site to read and search the book and its notes. It opens from disk, and can be published."""
    from ..book.book import Book
    from ..web.report import write_report

    finish(write_report(Book.open(mets, group), output, title), output / "index.html")


@click.command()
@click.argument("corrections", type=PATH)
@mets_option
@group_option
@target_option
def correct(corrections: Path, mets: Path, group: str, target: str) -> None:
    """Take a file of corrections into the book's text. They are ground truth for 'htrmix finetune'."""
    from ..book.book import Book
    from ..book.corrections import take_corrections
    from ..run.views import update_views

    intake = take_corrections(corrections, book := Book.open(mets, group), target)
    for conflict in intake.conflicts:
        say(f"Conflict: {conflict}")
    say(f"Wrote {intake.written} lines to group {target}")
    if book.record and update_views(book.folder):
        raise SystemExit(1)


COMMANDS = edit, report, correct
