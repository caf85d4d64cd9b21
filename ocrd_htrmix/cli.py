"""The `htrmix` command. Frameworks are imported inside the commands, so that `--help` is quick."""

import re
from pathlib import Path
from typing import Any

import click

from .commandline import PATH, Commands, device_option, output_option, seed_option, source_options
from .console import say
from .engines import catalog
from .errors import InputError
from .store import check_output_folder
from .text import NORMALIZATIONS
from .training.groundtruth import Sample, import_lines
from .training.sources import Source

trust_option = click.option(
    "--trust-machine-text", "trust", is_flag=True, help="Also take lines that look like uncorrected machine output."
)


@click.group(cls=Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ocrd_marginalia")
def main() -> None:
    """Train, adapt and score models that read handwritten lines."""


@main.command()
@source_options
@output_option
@click.option(
    "--style", "styles", multiple=True, metavar="NAME=PATH", help="Lines that also get a model, in OUTPUT/NAME."
)
@click.option("--base", help="Model to start from, or 'none'.  [default: print for the compact network, else none]")
@click.option("--network", type=click.Choice(["compact", "def", "htr+", "deep3"]), help="[default: compact]")
@click.option("--normalization", type=click.Choice(list(NORMALIZATIONS)), default="none", help="Changes to the text.")
@click.option("--epochs", type=click.FloatRange(0, min_open=True), default=20.0, help="Passes over all lines.")
@click.option("--balanced-epochs", type=click.FloatRange(0), default=2.0, help="Passes over a balanced selection.")
@click.option("--style-epochs", type=click.FloatRange(0, min_open=True), default=3.0, help="Passes over each style.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), default=0.003, help="Highest learning rate.")
@click.option("--folds", type=click.IntRange(1, 10), default=1, help="Train this many voters on cross folds.")
@click.option("--cache", type=PATH, help="Folder that keeps the cut lines for later runs.")
@trust_option
@seed_option
@device_option
def train(
    sources: list[Source],
    output: Path,
    styles: tuple[str, ...],
    base: str | None,
    network: str | None,
    normalization: str,
    cache: Path | None,
    trust: bool,
    **settings: Any,
) -> None:
    """Train a mixed model on PAGE, ALTO or line images with .gt.txt files. The same command resumes."""
    base = base or ("print" if network in (None, "compact") else "none")
    start = None if base == "none" else catalog.find(base)
    if start and network not in (None, start["network"]):
        raise InputError(f"model {base}: is a {start['network']} network, not {network}")

    def read(wanted: list[Source]) -> list[Sample]:
        truth = import_lines(wanted, NORMALIZATIONS[normalization], trust, cache)
        say(truth.summary())
        return truth.samples

    by_style: dict[str, list[Source]] = {}
    for style in styles:
        if not (match := re.fullmatch(r"([\w-]+)=(.+)", style)):
            raise InputError(f"--style {style}: write it as NAME=PATH")
        by_style.setdefault(match[1], []).append(Source(Path(match[2])))
    hands, style_lines = read(sources) if sources else [], {name: read(paths) for name, paths in by_style.items()}
    for folder in output, *(output / name for name in by_style):
        check_output_folder(folder)

    from .training.recipe import Recipe, train_mixed

    recipe = Recipe(network or "compact", **settings)
    train_mixed(hands, style_lines, start, NORMALIZATIONS[normalization], recipe, output)
    say(f"Saved the model in {output}")
