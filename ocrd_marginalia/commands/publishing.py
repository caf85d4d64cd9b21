"""`marginalia export` and `register`."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH
from ocrd_htrcore.runtime.console import say

from .options import finish, group_option, mets_option


@click.command()
@mets_option
@group_option
@click.option(
    "-o", "--output", type=PATH, help="A .csv, .jsonl, .xml (TEI), .json (IIIF) or .pdf file; for ALTO, a folder."
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(["csv", "jsonl", "tei", "iiif", "pdf", "alto"]),
    help="alto writes a METS for the DFG-Viewer and Kitodo too.  [default: by the extension]",
)
@click.option("-O", "--output-file-grp", "target", help="In place of -o: add ALTO to the workspace as this file group.")
@click.option(
    "--base-url",
    default="http://localhost:8000/",
    help="Where you will serve the workspace's folder (IIIF) or the output folder (ALTO).",
)
@click.option("--manifest", help="For IIIF: the library's manifest, if the book was not read from it.")
def export(
    mets: Path,
    group: str,
    output: Path | None,
    kind: str | None,
    target: str | None,
    base_url: str,
    manifest: str | None,
) -> None:
    """Write the notes as a table or as IIIF annotations, or the whole text as TEI, ALTO or a searchable PDF."""
    from ..book.book import Book
    from ..export.formats import export_notes
    from ..export.viewer import add_alto_group

    if output and not target:
        finish(export_notes(Book.open(mets, group), output, base_url, kind, manifest), output)
    elif target and not output and kind in (None, "alto"):
        finish(add_alto_group(book := Book.open(mets, group), target), book.folder / target)
    else:
        raise click.UsageError("Give either -o with a file or folder, or -O with a file group for ALTO.")


@click.command()
def register() -> None:
    """Make the three processors known to OCR-D's Processing Server. Repeat it after each upgrade."""
    from ..processors.registration import register_tools

    say(f"Registered the processors in {register_tools()}")


COMMANDS = export, register
