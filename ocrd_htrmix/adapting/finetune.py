"""`htrmix finetune`: adapts a mixed model to one manuscript."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT, Sample
from ocrd_htrcore.groundtruth.selection import split_fold
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import BY_HAND
from ocrd_htrcore.imaging.pixels import widen
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.digests import content_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.checkpoints import forget_checkpoints
from ocrd_htrcore.training.loop import Plan

from ..catalog import finding as catalog
from ..catalog.architectures import engine_for, load_model, trainable_copy
from ..catalog.loading import load_auto
from ..catalog.options import Options
from ..engines.card import model_card
from ..engines.interface import Passage
from ..engines.model import Model
from ..training.stage import Stage, go_halfway_back, train_stage
from .openlines import OpenLines, inks_for, open_lines_of
from .selftraining import SELF_TRAINING, obstacle_in, pseudo_labelled, read_open, self_train

_HELD_BACK = 10  # one line in so many
_FEWEST_HELD_BACK = 5  # fewer lines get better or worse by chance
_STRAY_LINES = 0.1  # the share of a book's lines that the print spotter may take for the wrong kind
_FEWEST_OF_A_HAND = 15  # lines
_ROUNDS = 4  # with untranscribed lines, after one without
_FIRST_SHARE, _ROUND_SHARE = 0.6, 0.22  # of the steps; these are half as large
_TRANSCRIBED_SHARE = 0.35  # of the lines in such a round's batches
# Training on up to four dense pages takes at most so long, and on more as much longer as it has more steps.
_SECONDS, _SECONDS_WITH_ROUNDS, _FOUR_PAGES = 140, 72, 400
_TRIAL_LINES = 60  # on which the bases are compared
_RATE = 0.0007
_RATE_OF_LARGE = 0.0003  # on held-back books, the usual rate left it 8% more errors
_COLUMNS = 8192
_LAST_SHARE = 0.25  # of the steps; these also take the held-back lines
_CATCH_UP = 2  # times as often as the others
_COLUMNS_A_CHARACTER = 14
_MOST_STRETCH = 1.3
_SPACE_COST = 1.0  # else the language model turns most doubtful gaps into spaces


@dataclass(frozen=True)
class Verdict:
    """The CER on the held-back lines, before and after adapting."""

    lines: int
    before: float
    after: float


def finetune(
    samples: Sequence[Sample],
    bases: Sequence[StoredModel],
    normalization: Normalization,
    output: Path,
    folds: int = 1,
    seed: int = 0,
    device: str = "auto",
    steps: int | None = None,
    book: Sequence[Source] = (),
) -> tuple[str, Verdict | None]:
    """Returns the name of the base, and a verdict if there were enough lines to hold some back.

    The untranscribed lines of `book` are learnt too, from the model's own readings.
    """
    training, held_back = split_fold(samples, _HELD_BACK // 2, _HELD_BACK)
    if len(held_back) < _FEWEST_HELD_BACK:
        training, held_back = list(samples), []
    torch.manual_seed(seed)
    stored = bases[0]
    if len(bases) > 1:
        trial = training[:: math.ceil(len(training) / _TRIAL_LINES)]
        stored = min(bases, key=lambda base: _error(load_model(base), trial, device))
    base = load_model(stored)
    say(f"Starting from {stored.name}: {len(training)} lines to train on, {len(held_back)} held back")

    model = trainable_copy(base, [sample.text for sample in samples], folds)
    model.stretch, model.decoding = _stretch_for(samples, model), {"space_cost": _SPACE_COST}
    open_lines = _open_lines_like(samples, book, model, device)
    plan = Plan(
        "adapting", steps or round(45 * len(samples) ** 0.5), _rate_for(model), checks=1, seed=seed, device=device
    )
    if not steps:
        seconds = _SECONDS_WITH_ROUNDS if open_lines else _SECONDS
        plan = replace(plan, seconds=seconds * max(1, len(samples) / _FOUR_PAGES) ** 0.5)
    verdict = None
    if held_back:
        verdict = _train_and_test(model, base, training, held_back, open_lines, plan, output)
    else:
        _train_in_rounds(model, training, open_lines, plan, output)
    if verdict and verdict.after > verdict.before:
        say(f"Training raised the CER on the held-back lines to {verdict.after:.2%}, so the result is the base model")
        model, verdict = replace(base, beside=model.beside), replace(verdict, after=verdict.before)
    else:
        model.normalization = normalization
    model.training = {"lines": len(samples), "untranscribed_lines": len(open_lines)}
    if verdict:
        model.training |= {
            "held_back_cer_before": round(verdict.before, 4),
            "held_back_cer_after": round(verdict.after, 4),
        }
    _save(model, stored, output)
    return stored.name, verdict


def learn_unaided(
    book: Sequence[Source],
    base: StoredModel | None,
    output: Path,
    seed: int = 0,
    device: str = "auto",
    steps: int | None = None,
    deadline: float = math.inf,
) -> str:
    """Adapt to a book of which nothing is transcribed, and say what was done. `steps` are those of each round."""
    torch.manual_seed(seed)
    stored = base or catalog.bundled_model(catalog.HANDS)
    if stored["network"] not in catalog.OWN_NETWORKS:
        raise InputError(f"model {stored.name}: only compact and large networks learn without any transcribed line")
    found = open_lines_of(book, catalog.training_format(stored), load_auto(Options(device=device)))
    if not (found.handwritten or found.printed):
        raise InputError(f"{book[0].path}: has too few transcribed lines, and no untranscribed ones with their scans")
    # A few words of handwriting in a print are no hand to learn.
    is_print = (
        stored.name == catalog.PRINT if base else len(found.handwritten) < min(_FEWEST_OF_A_HAND, len(found.printed))
    )
    lines, others = (found.printed, found.handwritten) if is_print else (found.handwritten, found.printed)
    stored = catalog.bundled_model(catalog.PRINT) if is_print and not base else stored
    start = load_model(stored)
    plan = Plan("", steps or 0, _rate_for(start), checks=1, seed=seed, device=device)
    model, outcome = self_train(start, lines or others, plan, output, deadline)
    if lines:
        model.beside = _beside(model, is_print, found)
    model.training = {"lines": 0, "untranscribed_lines": len(lines or others), "self_training": outcome}
    _save(model, stored, output)
    return f"Saved {output}: {stored.name}, " + (
        f"unchanged ({outcome})" if model is start else f"adapted in {outcome}"
    )


def _rate_for(model: Model) -> float:
    return _RATE_OF_LARGE if model.architecture == "large" else _RATE


def _save(model: Model, base: StoredModel, output: Path) -> None:
    content = {} if base.folder.parent == catalog.HOME else {"base_content": content_of(base.files)}
    model.training = {"adapted_from": base.name} | content | model.training
    model.save(output, model_card(output.resolve().name, model), base=base)
    forget_checkpoints(output)


def _open_lines_like(samples: Sequence[Sample], book: Sequence[Source], model: Model, device: str) -> list[Sample]:
    """Also tells the model what to leave to a bundled one: having learnt print it spoils notes, and the reverse."""
    if model.architecture not in catalog.OWN_NETWORKS:
        return []
    spotter = load_auto(Options(device=device))
    found = open_lines_of(book, replace(model.format, height=SAMPLE_HEIGHT), spotter)
    trials = inks_for(samples[:: math.ceil(len(samples) / _TRIAL_LINES)], spotter.format)
    printed = float(np.mean(spotter.are_printed([Passage([ink]) for ink in trials])))
    if _STRAY_LINES < printed <= 0.5:
        return found.handwritten[::2] + found.printed[::2]
    model.beside = _beside(model, printed > 0.5, found)
    return found.printed if printed > 0.5 else found.handwritten


def _beside(model: Model, has_learnt_print: bool, book: OpenLines) -> str:
    """Any print may have a note. In a manuscript without print, the spotter could only be wrong."""
    if model.scaling != BY_HAND:  # it cannot share its line images with the bundled models
        return ""
    return catalog.HANDS if has_learnt_print else catalog.PRINT if book.printed else ""


def _train_and_test(
    model: Model,
    base: Model,
    training: list[Sample],
    held_back: list[Sample],
    open_lines: list[Sample],
    plan: Plan,
    output: Path,
) -> Verdict:
    starts = copy.deepcopy(model.networks)
    _train_in_rounds(model, training, open_lines, plan.share(1 - _LAST_SHARE, plan.name), output)
    before, after = (_error(candidate, held_back, plan.device) for candidate in (base, model))
    if after > before:
        # A few lines can get worse by chance, so half of the change gets a try too.
        for network, start in zip(model.networks, starts, strict=True):
            go_halfway_back(network, start)
        after = _error(model, held_back, plan.device)
    else:
        # They have served as a test, and may hold the only example of a character.
        last = replace(plan.share(_LAST_SHARE, "adding the held-back lines"), rate=plan.rate / 2)
        _train(model, training, held_back * _CATCH_UP, last, output, open_lines)
        after = max(after, _error(model, held_back, plan.device))
    return Verdict(len(held_back), before, after)


def _stretch_for(samples: Sequence[Sample], model: Model) -> float:
    """In a cramped hand the network has too few frames for a letter and its marks."""
    if model.architecture not in catalog.OWN_NETWORKS:
        return 1
    columns = sum(sample.ink.shape[1] * model.format.height / len(sample.ink) for sample in samples)
    wanted = _COLUMNS_A_CHARACTER * sum(len(sample.text) for sample in samples)
    return round(min(max(wanted / columns, 1), _MOST_STRETCH), 2)


def _train_in_rounds(model: Model, samples: list[Sample], open_lines: list[Sample], plan: Plan, output: Path) -> None:
    if not open_lines:
        _train(model, samples, [], plan, output)
        return
    _train(model, samples, [], plan.share(_FIRST_SHARE, plan.name), output, columns=SELF_TRAINING.columns)
    for number in range(1, _ROUNDS + 1):
        own = replace(plan.share(_ROUND_SHARE, f"{plan.name}, round {number}"), seed=plan.seed + number)
        _train(model, samples, [], own, output, open_lines)


def _train(
    model: Model,
    folded: list[Sample],
    common: list[Sample],
    plan: Plan,
    output: Path,
    open_lines: Sequence[Sample] = (),
    columns: int = _COLUMNS,
) -> None:
    """Each of several voters leaves out its own share of `folded`. `open_lines` get the model's present readings."""
    folds, readings = len(model.networks), read_open(model, open_lines, plan.device) if open_lines else []
    guessed = [] if obstacle_in(model, open_lines, readings, plan.device) else pseudo_labelled(open_lines, readings)
    for fold, network in enumerate(model.networks):
        own = (folded if folds == 1 else split_fold(folded, fold, folds)[0]) + common
        lines = [replace(sample, ink=widen(sample.ink, model.stretch)) for sample in own + guessed]
        name = plan.name if folds == 1 else f"{plan.name}, fold {fold + 1}"
        stage = Stage(replace(plan, name=name, seed=plan.seed + fold), 0, SELF_TRAINING.columns if guessed else columns)
        train_stage(network, model.alphabet, lines, [], stage, output, _chances(len(own), len(guessed)))
    model.learn_language("document", [sample.text for sample in folded + common])


def _chances(transcribed: int, guessed: int) -> Floats | None:
    """Of each line to be drawn, the transcribed ones first."""
    if not guessed:
        return None
    share = max(_TRANSCRIBED_SHARE, transcribed / (transcribed + guessed))
    return np.repeat([share / transcribed, (1 - share) / guessed], [transcribed, guessed])


def _error(model: Model, samples: Sequence[Sample], device: str) -> float:
    engine = engine_for("", model, pick_device(device))
    readings = engine.read_lines(inks_for(samples, model.format))
    return error_rate([sample.text for sample in samples], [reading.text for reading in readings])
