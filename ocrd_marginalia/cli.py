"""The `marginalia` command. Frameworks are imported inside the commands, so that `--help` is quick."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import click

from ocrd_htrcore.commandline import (
    PATH,
    Command,
    Commands,
    cache_option,
    device_option,
    json_option,
    language_option,
    output_option,
    read_truth,
    seed_option,
    source_options,
    trust_option,
)
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.networks.store import check_output_folder
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.tuning import cache_few_kernels
from ocrd_htrmix.catalog.finding import find_word_splitter
from ocrd_htrmix.engines.kinds import WORD_SPLITTER

from . import catalog
from .catalog import BOXES, STAGES

mets_option = click.option("-m", "--mets", type=PATH, default="mets.xml", help="METS file of the workspace.")
group_option = click.option(
    "-I", "--input-file-grp", "group", default="OCR-D-OCR", help="File group with the readings."
)


def training_options(base: str, base_help: str, steps: int, step: str, rate: float) -> Callable[[Command], Command]:
    options = (
        source_options,
        output_option,
        click.option("--base", default=base, help=base_help),
        click.option("--steps", type=click.IntRange(1), default=steps, help=f"Training steps, of {step} each."),
        click.option("--rate", type=click.FloatRange(0, min_open=True), default=rate, help="Highest learning rate."),
        seed_option,
        device_option,
    )
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


@click.group(cls=Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ocrd_marginalia")
def main() -> None:
    """Find and read the handwritten notes in scanned books."""


@main.command()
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
    from .chain import Chain
    from .run.command import run_chain

    cache_few_kernels()
    if run_chain(inputs, group, output, Chain(**settings), jobs):
        raise SystemExit(1)


@main.command()
@mets_option
@group_option
@output_option
def report(mets: Path, group: str, output: Path) -> None:
    """Write a site to see, search and correct the notes. It opens from disk."""
    from .book.book import Book
    from .web.report import write_report

    _finish(write_report(Book.open(mets, group), output), output / "index.html")


@main.command()
@click.argument("corrections", type=PATH)
@mets_option
@group_option
@click.option("-O", "--output-file-grp", "target", default="OCR-D-GT", help="File group for the corrected pages.")
def correct(corrections: Path, mets: Path, group: str, target: str) -> None:
    """Take the corrections saved in a report into the book's text. They are ground truth for 'htrmix finetune'."""
    from .book.book import Book
    from .book.corrections import take_corrections
    from .run.views import update_views

    intake = take_corrections(corrections, book := Book.open(mets, group), target)
    for conflict in intake.conflicts:
        say(f"Conflict: {conflict}")
    say(f"Wrote {intake.written} lines to group {target}")
    if book.record and update_views(book.folder):
        raise SystemExit(1)


@main.command()
@mets_option
@group_option
@click.option("-o", "--output", type=PATH, required=True, help="A .csv, .jsonl, .xml (TEI) or .json (IIIF) file.")
@click.option("--base-url", default="http://localhost:8000/", help="For IIIF: where the workspace's folder is served.")
def export(mets: Path, group: str, output: Path, base_url: str) -> None:
    """Write the notes as a table, as TEI or as IIIF annotations."""
    from .book.book import Book
    from .export.formats import export_notes

    _finish(export_notes(Book.open(mets, group), output, base_url), output)


def _finish(failed: int, result: Path) -> None:
    if failed:
        raise InputError(f"{result}: written without the {failed} pages named above")
    say(f"Wrote {result}")


@main.command()
def register() -> None:
    """Make the three processors known to OCR-D's Processing Server. Repeat it after each upgrade."""
    from .processors.registration import register_tools

    say(f"Registered the processors in {register_tools()}")


@main.command()
@output_option
def samples(output: Path) -> None:
    """Draw a few sample pages to try the other commands on."""
    from .synthesis.samples import write_samples

    say(f"Wrote {len(write_samples(output))} pages to {output}")


@main.command()
@training_options("notes", "Detector to adapt, or 'none' to start from ImageNet weights.", 300, "four pages", 0.0002)
@click.option("--network", type=click.Choice(["compact", "resnet50-fpn"]), help="With --base none.  [default: compact]")
@click.option("--stage", type=click.Choice(STAGES), help="Train only this.  [default: all that --base has]")
@click.option("--prints", multiple=True, type=PATH, help="Printed pages; their unmarked notes count as printed.")
@click.option("--backgrounds", multiple=True, type=PATH, help="Printed pages whose notes are left out of training.")
@click.option("--handwriting", multiple=True, type=PATH, help="Transcribed lines to paste in as notes.")
@click.option("--type", "types", multiple=True, type=PATH, help="Printed lines to paste in as side notes and stamps.")
@click.option("--plain-pages", type=click.IntRange(1), help="Take at most this many pages without notes from a book.")
@cache_option
def train(
    sources: list[Source],
    output: Path,
    base: str,
    network: str | None,
    stage: str | None,
    prints: tuple[Path, ...],
    backgrounds: tuple[Path, ...],
    handwriting: tuple[Path, ...],
    types: tuple[Path, ...],
    plain_pages: int | None,
    steps: int,
    rate: float,
    cache: Path | None,
    seed: int,
    device: str,
) -> None:
    """Train or adapt the detector on PAGE, ALTO, LabelMe or COCO files. The same command resumes."""
    if network and base != "none":
        raise InputError("--network: the network is that of --base; use it with --base none")
    if stage not in (None, BOXES) and base == "none":
        raise InputError(f"--stage {stage}: needs a --base whose finds it can judge")
    start = None if base == "none" else catalog.find_detector(base)
    from .training.material import ink_bank, labelled_pages

    pages = labelled_pages(sources, prints, backgrounds, plain_pages)
    hands, type_bank = ink_bank(handwriting, cache), ink_bank(types, cache)
    check_output_folder(output, catalog.DETECTOR)
    from ocrd_htrcore.training.loop import Plan

    from .training.detector import Material, train_detector

    plan = Plan("detector", steps, rate, weight_decay=0.02, seed=seed, device=device)
    train_detector(Material(pages, hands, type_bank), start or network or "compact", stage, plan, output)
    say(f"Saved the model in {output}")


@main.command("train-lines")
@training_options("lines", "Line finder to adapt, or 'none'.", 500, "twelve crops", 0.001)
def train_lines(
    sources: list[Source], output: Path, base: str, steps: int, rate: float, seed: int, device: str
) -> None:
    """Train or adapt the line finder on PAGE or ALTO files with baselines. The same command resumes."""
    start = None if base == "none" else catalog.find_line_finder(base)
    check_output_folder(output, catalog.LINE_FINDER)
    from ocrd_htrcore.training.loop import Plan

    from .training.lines import train_line_finder

    train_line_finder(sources, start, Plan("line finder", steps, rate, seed=seed, device=device), output)
    say(f"Saved the model in {output}")


@main.command("train-words")
@training_options("words", "Word splitter to adapt, or 'none'.", 300, "about forty lines", 0.001)
@cache_option
@trust_option
def train_words(
    sources: list[Source],
    output: Path,
    base: str,
    steps: int,
    rate: float,
    cache: Path | None,
    trust: bool,
    seed: int,
    device: str,
) -> None:
    """Train or adapt the word splitter on transcribed lines. The same command resumes."""
    start = None if base == "none" else find_word_splitter(base)
    samples = read_truth(sources, "graphemic", trust, cache=cache)
    check_output_folder(output, WORD_SPLITTER)
    from ocrd_htrcore.training.loop import Plan

    from .training.words import train_word_splitter

    train_word_splitter(samples, start, Plan("word splitter", steps, rate, seed=seed, device=device), output)
    say(f"Saved the model in {output}")


@main.command("eval")
@source_options
@click.option("--model", default="notes", help="Detection model: a bundled name or a folder.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="Least confidence of a note.  [default: the model's]")
@json_option
@device_option
def evaluate(sources: list[Source], model: str, threshold: float | None, as_json: bool, device: str) -> None:
    """Score the detector on pages with marked notes."""
    stored = catalog.find_detector(model)
    from .training.evaluation import evaluate_detector, table_of

    figures = evaluate_detector(sources, stored, threshold, device)
    click.echo(json.dumps(figures) if as_json else table_of(figures))
