"""`marginalia train`, `train-lines`, `train-words` and `eval`."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import click

from ocrd_htrcore.commandline import (
    PATH,
    Command,
    cache_option,
    device_option,
    json_option,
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
from ocrd_htrmix.catalog.finding import find_word_splitter
from ocrd_htrmix.engines.kinds import WORD_SPLITTER

from .. import catalog
from ..catalog import BOXES, STAGES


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


@click.command()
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
    from ..training.material import ink_bank, labelled_pages

    pages = labelled_pages(sources, prints, backgrounds, plain_pages)
    hands, type_bank = ink_bank(handwriting, cache), ink_bank(types, cache)
    check_output_folder(output, catalog.DETECTOR)
    from ocrd_htrcore.training.loop import Plan

    from ..training.detector import Material, train_detector

    plan = Plan("detector", steps, rate, weight_decay=0.02, seed=seed, device=device)
    train_detector(Material(pages, hands, type_bank), start or network or "compact", stage, plan, output)
    say(f"Saved the model in {output}")


@click.command("train-lines")
@training_options("lines", "Line finder to adapt, or 'none'.", 500, "twelve crops", 0.001)
def train_lines(
    sources: list[Source], output: Path, base: str, steps: int, rate: float, seed: int, device: str
) -> None:
    """Train or adapt the line finder on PAGE or ALTO files with baselines. The same command resumes."""
    start = None if base == "none" else catalog.find_line_finder(base)
    check_output_folder(output, catalog.LINE_FINDER)
    from ocrd_htrcore.training.loop import Plan

    from ..training.lines import train_line_finder

    train_line_finder(sources, start, Plan("line finder", steps, rate, seed=seed, device=device), output)
    say(f"Saved the model in {output}")


@click.command("train-words")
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

    from ..training.words import train_word_splitter

    train_word_splitter(samples, start, Plan("word splitter", steps, rate, seed=seed, device=device), output)
    say(f"Saved the model in {output}")


@click.command("eval")
@source_options
@click.option("--model", default="notes", help="Detection model: a bundled name or a folder.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="Least confidence of a note.  [default: the model's]")
@json_option
@device_option
def evaluate(sources: list[Source], model: str, threshold: float | None, as_json: bool, device: str) -> None:
    """Score the detector on pages with marked notes."""
    stored = catalog.find_detector(model)
    from ..training.evaluation import evaluate_detector, table_of

    figures = evaluate_detector(sources, stored, threshold, device)
    click.echo(json.dumps(figures) if as_json else table_of(figures))


COMMANDS = train, train_lines, train_words, evaluate
