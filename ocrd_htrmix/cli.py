"""The `htrmix` command. Frameworks are imported inside the commands, so that `--help` is quick."""

import functools
import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ocrd_htrcore.commandline import (
    PATH,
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
from ocrd_htrcore.groundtruth.shards import write_shards
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.networks.store import CARD, check_output_folder
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_folder
from ocrd_htrcore.text.normalization import NORMALIZATIONS, read_lines

from .adapting.command import Adaptation
from .catalog import finding as catalog
from .catalog.options import Options
from .engines.interface import Engine
from .engines.kinds import RECOGNIZER

normalization_option = click.option(
    "--normalization", type=click.Choice(list(NORMALIZATIONS)), default="none", help="Changes to the transcriptions."
)
model_option = click.option(
    "--model", default=catalog.AUTO, help="A bundled name, or a model of ours, Calamari, kraken, AttentionHTR or TrOCR."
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
@click.option(
    "--base",
    help="Model to start from, or 'none'.  [default: the bundled one with that network, if there is one]",
)
@click.option(
    "--network", type=click.Choice(["compact", "large", "def", "htr+", "deep3", "attention"]), help="[default: compact]"
)
@normalization_option
@click.option("--epochs", type=click.FloatRange(0, min_open=True), default=20.0, help="Passes over all lines.")
@click.option("--balanced-epochs", type=click.FloatRange(0), default=0.0, help="Passes over a balanced selection.")
@click.option("--style-epochs", type=click.FloatRange(0, min_open=True), default=3.0, help="Passes over each style.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), default=0.003, help="Highest learning rate.")
@click.option("--folds", type=click.IntRange(1, 10), default=1, help="Train this many voters on cross folds.")
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), help="Fit each stage into this time, if it would take longer."
)
@click.option("--language-text", type=PATH, help="A UTF-8 file with more text for the language model.")
@cache_option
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
    language_text: Path | None,
    cache: Path | None,
    trust: bool,
    **settings: Any,
) -> None:
    """Train a mixed model on PAGE, ALTO, line images with .gt.txt files, or shards. The same command resumes."""
    base = base or {"compact": "print", "large": "hands", "attention": "attention"}.get(network or "compact", "none")
    start = None if base == "none" else catalog.find(base)
    if start and network not in (None, start["network"]):
        raise InputError(f"model {base}: is a {start['network']} network, not {network}")
    network = start["network"] if start else network or "compact"
    catalog.check_folds(network, settings["folds"])

    form = catalog.training_format(start or network)
    read = functools.partial(read_truth, normalization=normalization, trust=trust, cache=cache, form=form)
    more_text = read_lines(language_text, NORMALIZATIONS[normalization]) if language_text else []
    by_style: dict[str, list[Source]] = {}
    for style in styles:
        if not (match := re.fullmatch(r"([\w-]+)=(.+)", style)):
            raise InputError(f"--style {style}: write it as NAME=PATH")
        by_style.setdefault(match[1], []).append(Source(Path(match[2])))
    hands, style_lines = read(sources) if sources else [], {name: read(paths) for name, paths in by_style.items()}
    for folder in output, *(output / name for name in by_style):
        check_output_folder(folder, RECOGNIZER)

    from .training.recipe import Recipe, train_mixed

    recipe = Recipe(network, **settings)
    train_mixed(hands, style_lines, start, NORMALIZATIONS[normalization], more_text, recipe, output)
    say(f"Saved the model in {output}")


@main.command()
@source_options
@output_option
@normalization_option
@cache_option
@trust_option
def pack(sources: list[Source], output: Path, normalization: str, cache: Path | None, trust: bool) -> None:
    """Cut out transcribed lines and pack them into shards, from which a compact or large network can be trained."""
    _check_empty(output, "other shards")
    form = catalog.training_format("large")
    samples = read_truth(sources, normalization, trust, cache=cache, form=form)
    with atomic_folder(output) as draft:
        count = len(write_shards(samples, form.scaling, draft / "lines"))
    say(f"Saved {count} shard(s) in {output}")


@main.command()
@source_options
@output_option
@click.option("--base", help="Mixed model to start from.  [default: the bundled one that reads the lines best]")
@normalization_option
@click.option("--folds", type=click.IntRange(1, 10), default=1, help="Train this many voters on cross folds.")
@click.option("--steps", type=click.IntRange(1), help="Training steps.  [default: grows with the number of lines]")
@click.option("--self-training/--no-self-training", default=True, help="Also learn from the untranscribed lines.")
@trust_option
@seed_option
@device_option
def finetune(sources: list[Source], output: Path, **options: Any) -> None:
    """Adapt a mixed model to a book, from its corrected and its untranscribed lines. The same command resumes."""
    click.echo(Adaptation(**options).run(sources, output))


@main.command("eval")
@source_options
@model_option
@language_option
@click.option("--beam-search/--no-beam-search", default=True, help="Decode with the model's language model.")
@click.option("--masked-model", default="", help="Hugging Face name or folder of a BERT that corrects doubtful words.")
@normalization_option
@click.option("--confusions", type=click.IntRange(0), default=15, help="How many of the commonest confusions to list.")
@json_option
@trust_option
@device_option
def evaluate(
    sources: list[Source], normalization: str, confusions: int, as_json: bool, trust: bool, **options: Any
) -> None:
    """Read transcribed lines, and print the error rates and the commonest confusions."""
    engine = _engine(Options(**options))

    from .adapting.evaluation import evaluate as score
    from .adapting.evaluation import print_report

    report = score(engine, read_truth(sources, normalization, trust, form=engine.format), confusions)
    if as_json:
        click.echo(json.dumps(report, ensure_ascii=False))
    else:
        print_report(report)


@main.command()
@source_options
@output_option
@model_option
@language_option
@click.option("--lines", type=click.IntRange(1), default=60, help="How many lines to suggest.")
@click.option("--pages", type=click.IntRange(1), help="Suggest this many whole pages instead.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["page", "text"]),
    default="page",
    help="PAGE with scans, or line images with text files.",
)
@json_option
@device_option
def suggest(
    sources: list[Source], output: Path, lines: int, pages: int | None, form: str, as_json: bool, **options: Any
) -> None:
    """Write out the lines whose correction will help most, and estimate the present CER."""
    if len(sources) > 1:
        raise InputError(f"{sources[1].path}: suggest takes one manuscript at a time")
    _check_empty(output, "corrections")
    engine = _engine(Options(**options))

    from .adapting.suggest import suggest as choose

    found = choose(sources[0], engine, pages or lines, bool(pages), form == "text", output)
    rows: list[dict[str, Any]] = [
        {
            "page": c.entry.file.name,
            "line": c.line,
            "confidence": round(c.reading.confidence, 4),
            "reading": c.reading.text,
        }
        for c in found.chosen
    ]
    if as_json:
        report = {"open_lines": found.open_lines, "estimated_cer": round(found.estimated_cer, 4), "suggested": rows}
        click.echo(json.dumps(report, ensure_ascii=False))
        return
    for row in rows:
        click.echo("{page}\t{line}\t{confidence:.2f}\t{reading}".format(**row))
    click.echo(f"Estimated CER of the {found.open_lines} uncorrected lines: {found.estimated_cer:.1%}")
    say(
        f"{len(rows)} lines to correct are in {output}" + ("; save each .pred.txt as .gt.txt" if form == "text" else "")
    )


@main.command()
@click.argument("transcription", type=PATH)
@source_options
@click.option("-O", "--output-file-grp", "target", default="OCR-D-ALIGNED", help="File group for the placed lines.")
@click.option("-o", "--output", type=PATH, help="Write PAGE files with their scans to this folder instead.")
@click.option("-g", "--page-id", default="", help="In a workspace: only these pages, separated by commas.")
@model_option
@language_option
@json_option
@device_option
def align(
    transcription: Path,
    sources: list[Source],
    target: str,
    output: Path | None,
    page_id: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Lay a TRANSCRIPTION, as plain text or TEI, on a book's lines, and write the sure ones as ground truth."""
    from .aligning.command import align as place
    from .aligning.command import check_group

    if len(sources) > 1:
        raise InputError(f"{sources[1].path}: align takes one book at a time")
    if output:
        _check_empty(output, "corrections")
    elif sources[0].group:
        check_group(sources[0], target)
    else:
        raise InputError(f"{sources[0].path}: is no workspace, so name a folder for the result with -o")
    pages = list(filter(None, page_id.split(",")))
    done = place(transcription, sources[0], _engine(Options(**options)), pages, output or target)
    if as_json:
        click.echo(json.dumps(asdict(done)))
        return
    kept = f"; {done.checked} checked lines stay as they are" if done.checked else ""
    click.echo(
        f"Placed {done.placed} of {done.lines} lines, with {done.share_of_text:.0%} of the transcription, "
        f"on {done.pages} pages in {output or target}{kept}"
    )


@main.command()
@click.argument("model")
@output_option
@click.option("--to", "target", type=click.Choice(["htrmix", "calamari"]), default="htrmix", help="Format to write.")
def convert(model: str, output: Path, target: str) -> None:
    """Convert a Calamari or AttentionHTR model to ours, or a def, htr+ or deep3 model of ours to Calamari."""
    _check_empty(output, "a model")
    stored = catalog.find(model)
    if target == "calamari":
        from .catalog.architectures import load_model
        from .engines.calamari.convert import to_calamari

        to_calamari(model, load_model(stored), output)
    elif stored.origin:
        with atomic_folder(output) as draft:
            shutil.copytree(stored.folder, draft, dirs_exist_ok=True)
    else:
        raise InputError(f"model {model}: is one of ours already; did you mean --to calamari?")
    say(f"Saved the model in {output}")


@main.command()
def models() -> None:
    """List the bundled models."""
    for model in catalog.bundled():
        click.echo(f"{model.name:<10}{model.description.get('summary', '')}\n{'':<10}{model.folder / CARD}")


def _check_empty(folder: Path, risk: str) -> None:
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder}: is not empty and may hold {risk}; choose a new folder")


def _engine(options: Options) -> Engine:
    options.check()
    from .catalog.loading import load_engine

    return load_engine(options)
