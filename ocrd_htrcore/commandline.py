"""What the `htrmix` and `marginalia` commands share: errors in one line, and common options."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .groundtruth.lines import import_lines
from .groundtruth.samples import Sample
from .groundtruth.sources import Source
from .runtime.console import say
from .runtime.errors import InputError
from .runtime.tuning import tune_process
from .text.normalization import NORMALIZATIONS

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


class Commands(click.Group):
    """A group of commands that tune their process, and report bad input in one line."""

    def invoke(self, context: click.Context) -> Any:
        tune_process()
        try:
            return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None and isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(str(error)) from None


output_option = click.option("-o", "--output", type=PATH, required=True, help="Folder to write.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
trust_option = click.option(
    "--trust-machine-text", "trust", is_flag=True, help="Also take lines that look like uncorrected machine output."
)
cache_option = click.option("--cache", type=PATH, help="Folder that keeps the cut lines for later runs.")
language_option = click.option(
    "--language", default="auto", help="Of the handwriting: de, en, es, fr, it or la. auto tells it from the text."
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of all random choices.")
device_option = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="auto takes a GPU if there is one."
)


def read_truth(sources: list[Source], normalization: str, trust: bool, **options: Any) -> list[Sample]:
    truth = import_lines(sources, NORMALIZATIONS[normalization], trust, **options)
    say(truth.summary())
    return truth.samples


def source_options(command: Command) -> Command:
    """Ground truth as paths, or as `-m METS -I GROUP`. The command receives `sources`."""

    @click.argument("paths", nargs=-1, type=PATH)
    @click.option("-m", "--mets", type=PATH, help="METS file of a workspace; mets.xml if only -I is given.")
    @click.option("-I", "--input-file-grp", "group", help="File group with the ground truth.")
    @functools.wraps(command)
    def with_sources(paths: tuple[Path, ...], mets: Path | None, group: str | None, **options: Any) -> Any:
        if mets and not group:
            raise InputError(f"{mets}: name the file group with -I")
        sources = [Source(path) for path in paths] + ([Source(mets or Path("mets.xml"), group)] if group else [])
        if not sources and not options.get("styles"):
            raise InputError("no ground truth given: name files or folders, or a workspace with -m and -I")
        return command(sources=sources, **options)

    return with_sources
