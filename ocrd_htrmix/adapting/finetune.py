"""`htrmix finetune`: adapts a mixed model to one manuscript."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import split_fold
from ocrd_htrcore.imaging.pixels import rescale, widen
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.digests import content_of
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.checkpoints import forget_checkpoints
from ocrd_htrcore.training.loop import Plan

from ..catalog import finding as catalog
from ..catalog.architectures import load_model, trainable_copy
from ..catalog.loading import engine_for
from ..engines.card import model_card
from ..engines.model import Model, Network
from ..training.stage import Stage, train_stage

_HELD_BACK = 10  # one line in so many
_FEWEST_HELD_BACK = 5  # fewer lines get better or worse by chance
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
) -> tuple[str, Verdict | None]:
    """Returns the name of the base, and a verdict if there were enough lines to hold some back."""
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
    rate = _RATE_OF_LARGE if model.architecture == "large" else _RATE
    plan = Plan("adapting", steps or round(45 * len(samples) ** 0.5), rate, checks=1, seed=seed, device=device)
    verdict = None
    if held_back:
        verdict = _train_and_test(model, base, training, held_back, plan, output)
    else:
        _train(model, training, [], plan, output)
    if verdict and verdict.after > verdict.before:
        say(f"Training raised the CER on the held-back lines to {verdict.after:.2%}, so the result is the base model")
        model, verdict = base, replace(verdict, after=verdict.before)
    else:
        model.normalization = normalization
    model.training = {"adapted_from": stored.name, "lines": len(samples)}
    if stored.folder.parent != catalog.HOME:
        model.training["base_content"] = content_of(stored.files)
    if verdict:
        model.training |= {
            "held_back_cer_before": round(verdict.before, 4),
            "held_back_cer_after": round(verdict.after, 4),
        }
    model.save(output, model_card(output.resolve().name, model))
    forget_checkpoints(output)
    return stored.name, verdict


def _train_and_test(
    model: Model, base: Model, training: list[Sample], held_back: list[Sample], plan: Plan, output: Path
) -> Verdict:
    last_steps, starts = round(_LAST_SHARE * plan.steps), copy.deepcopy(model.networks)
    _train(model, training, [], replace(plan, steps=plan.steps - last_steps), output)
    before, after = (_error(candidate, held_back, plan.device) for candidate in (base, model))
    if after > before:
        # A few lines can get worse by chance, so half of the change gets a try too.
        _go_halfway_back(model.networks, starts)
        after = _error(model, held_back, plan.device)
    elif last_steps:
        # They have served as a test, and may hold the only example of a character.
        last = replace(plan, name="adding the held-back lines", steps=last_steps, rate=plan.rate / 2)
        _train(model, training, held_back * _CATCH_UP, last, output)
        after = max(after, _error(model, held_back, plan.device))
    return Verdict(len(held_back), before, after)


def _stretch_for(samples: Sequence[Sample], model: Model) -> float:
    """In a cramped hand the network has too few frames for a letter and its marks."""
    if model.architecture not in catalog.OWN_NETWORKS:
        return 1
    columns = sum(sample.ink.shape[1] * model.format.height / len(sample.ink) for sample in samples)
    wanted = _COLUMNS_A_CHARACTER * sum(len(sample.text) for sample in samples)
    return round(min(max(wanted / columns, 1), _MOST_STRETCH), 2)


def _train(model: Model, folded: list[Sample], common: list[Sample], plan: Plan, output: Path) -> None:
    """Each of several voters leaves out its own share of `folded`."""
    folds = len(model.networks)
    for fold, network in enumerate(model.networks):
        own = folded if folds == 1 else split_fold(folded, fold, folds)[0]
        lines = [replace(sample, ink=widen(sample.ink, model.stretch)) for sample in own + common]
        name = plan.name if folds == 1 else f"{plan.name}, fold {fold + 1}"
        stage = Stage(replace(plan, name=name, seed=plan.seed + fold), 0, _COLUMNS)
        train_stage(network, model.alphabet, lines, [], stage, output)
    model.learn_language("document", [sample.text for sample in folded + common])


def _go_halfway_back(networks: list[Network], starts: list[Network]) -> None:
    for network, start in zip(networks, starts, strict=True):
        for now, first in zip(network.state_dict().values(), start.state_dict().values(), strict=True):
            if now.is_floating_point():
                now.lerp_(first, 0.5)


def _error(model: Model, samples: Sequence[Sample], device: str) -> float:
    engine = engine_for("", model, pick_device(device))
    readings = engine.read_lines([rescale(sample.ink, model.format.height / len(sample.ink)) for sample in samples])
    return error_rate([sample.text for sample in samples], [reading.text for reading in readings])
