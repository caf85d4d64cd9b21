"""What several subcommands share."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError

mets_option = click.option("-m", "--mets", type=PATH, default="mets.xml", help="METS file of the workspace.")
group_option = click.option(
    "-I", "--input-file-grp", "group", default="OCR-D-OCR", help="File group with the readings."
)


def finish(failed: int, result: Path) -> None:
    if failed:
        raise InputError(f"{result}: written without the {failed} pages named above")
    say(f"Wrote {result}")
