"""`marginalia run`, `survey` and `samples`."""

from pathlib import Path
from typing import Any

import click

from ocrd_htrcore.commandline import device_option, language_option, output_option
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.tuning import cache_few_kernels

_inputs_argument = click.argument("inputs", nargs=-1, required=True)
_detector_option = click.option("--detector", default="notes", help="Detection model: a bundled name or a folder.")
_threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    help="The least confidence of a note or mark.  [default: the detector's own, 0.5 for the bundled one]",
)
_jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Pages at once.  [default: the number of cores]"
)


@click.command()
@_inputs_argument
@output_option
@click.option(
    "-I", "--input-file-grp", "group", help="The group to start from, such as FULLTEXT.  [default: the scans]"
)
@click.option("--separately", is_flag=True, help="Take each folder of images and each PDF as a book of its own.")
@click.option("--model", default="auto", help="Recognition model: a bundled name or a folder.")
@click.option("--learn", is_flag=True, help="Adapt the model to the book after reading it, and read it again.")
@language_option
@_detector_option
@_threshold_option
@_jobs_option
@device_option
def run(
    inputs: tuple[str, ...],
    output: Path,
    group: str | None,
    separately: bool,
    learn: bool,
    jobs: int | None,
    **settings: Any,
) -> None:
    """Read a book into a workspace, with OUTPUT/text and OUTPUT/report.

    INPUTS are images, folders and PDFs, which together make one book; or METS files, IIIF manifests and collections,
    their URLs, or a .txt file that lists them. Several books each get a workspace in OUTPUT.

    The same command brings the result up to date: it reads what is new or changed, and keeps checked lines.
    """
    from ..chain import Chain
    from ..run.command import run_chain

    cache_few_kernels()
    if run_chain(inputs, group, output, Chain(**settings), jobs, separately, learn):
        raise SystemExit(1)


@click.command()
@_inputs_argument
@output_option
@_detector_option
@_threshold_option
@click.option("--thorough", is_flag=True, help="Run all of the detector on every page, not only where a pen shows.")
@_jobs_option
@device_option
def survey(
    inputs: tuple[str, ...],
    output: Path,
    detector: str,
    threshold: float | None,
    thorough: bool,
    jobs: int | None,
    device: str,
) -> None:
    """Find the pages with handwriting in many books: OUTPUT/pages.csv, books.csv and the gallery index.html.

    INPUTS are folders, PDFs, METS files, IIIF manifests and collections, their URLs, or a .txt file that lists them.
    Nothing is read, and no remote image is kept. The same command resumes.
    """
    from ..survey.command import survey_books
    from ..survey.screening import ScreenedDetector

    cache_few_kernels()
    if survey_books(inputs, output, ScreenedDetector(detector, threshold, thorough=thorough, device=device), jobs):
        raise SystemExit(1)


@click.command()
@output_option
def samples(output: Path) -> None:
    """Draw a few sample pages to try the other commands on."""
    from ..synthesis.samples import write_samples

    say(f"Wrote {len(write_samples(output))} pages to {output}")


COMMANDS = run, survey, samples
