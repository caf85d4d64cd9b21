"""`marginalia run` and `samples`."""

from pathlib import Path

import click

from ocrd_htrcore.commandline import PATH, device_option, language_option, output_option
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.tuning import cache_few_kernels


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@output_option
@click.option("-I", "--input-file-grp", "group", help="For a METS file: the group to start from.  [default: its scans]")
@click.option("--model", default="auto", help="Recognition model: a bundled name or a folder.")
@language_option
@click.option("--detector", default="notes", help="Detection model: a bundled name or a folder.")
@click.option("-j", "--jobs", type=click.IntRange(1), help="Pages at once.  [default: the number of cores]")
@device_option
def run(inputs: tuple[Path, ...], output: Path, group: str | None, jobs: int | None, **settings: str) -> None:
    """Read images, folders, PDFs or a mets.xml into a workspace, with OUTPUT/text and OUTPUT/report.

    The same command brings the result up to date: it reads what is new or changed, and keeps checked lines.
    """
    from ..chain import Chain
    from ..run.command import run_chain

    cache_few_kernels()
    if run_chain(inputs, group, output, Chain(**settings), jobs):
        raise SystemExit(1)


@click.command()
@output_option
def samples(output: Path) -> None:
    """Draw a few sample pages to try the other commands on."""
    from ..synthesis.samples import write_samples

    say(f"Wrote {len(write_samples(output))} pages to {output}")


COMMANDS = run, samples
