"""`marginalia export` and `register`."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH
from ocrd_htrcore.runtime.console import say

from .options import finish, group_option, mets_option


@click.command()
@mets_option
@group_option
@click.option("-o", "--output", type=PATH, required=True, help="A .csv, .jsonl, .xml (TEI) or .json (IIIF) file.")
@click.option("--base-url", default="http://localhost:8000/", help="For IIIF: where the workspace's folder is served.")
def export(mets: Path, group: str, output: Path, base_url: str) -> None:
    """Write the notes as a table, as TEI or as IIIF annotations."""
    from ..book.book import Book
    from ..export.formats import export_notes

    finish(export_notes(Book.open(mets, group), output, base_url), output)


@click.command()
def register() -> None:
    """Make the three processors known to OCR-D's Processing Server. Repeat it after each upgrade."""
    from ..processors.registration import register_tools

    say(f"Registered the processors in {register_tools()}")


COMMANDS = export, register
