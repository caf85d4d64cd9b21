"""The mixed-model recipe of Reul et al. 2022: all hands together, then each style; all lines, then balanced."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import balanced, hold_back, split_fold
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrcore.training.checkpoints import forget_checkpoints
from ocrd_htrcore.training.loop import Plan

from ..catalog.architectures import load_model, trainable_copy, untrained_model
from ..engines.card import model_card
from ..engines.model import Model
from .stage import Stage, train_stage

STEP_COLUMNS = {"cpu": 20_480, "cuda": 131_072}  # of line images; a GPU needs so many to be kept busy
_USELESS = 0.9  # CER
_FEWEST_BATCHES = 20  # in an epoch; small sets get small batches


@dataclass(frozen=True)
class Recipe:
    """The settings of `htrmix train`."""

    network: str
    epochs: float
    balanced_epochs: float
    style_epochs: float
    rate: float
    folds: int = 1
    seed: int = 0
    device: str = "auto"
    minutes: float | None = None  # for each stage


def train_mixed(
    hands: list[Sample],
    styles: dict[str, list[Sample]],
    base: StoredModel | None,
    normalization: Normalization,
    more_text: list[str],
    recipe: Recipe,
    output: Path,
) -> None:
    """Save the model of all lines in `output`, and one for each style in a folder below it.

    `more_text` goes into the language model only.
    """
    torch.manual_seed(recipe.seed)
    start = load_model(base) if base else untrained_model(recipe.network, normalization)
    start = replace(start, normalization=normalization, training={"base": base.name if base else None})
    everything = hands + [sample for lines in styles.values() for sample in lines]
    mixed = _train(start, everything, recipe, "all hands", output)
    mixed.languages.clear()
    mixed.learn_language("language", [*(line.text for line in everything), *more_text])
    mixed.save(output, model_card(output.resolve().name, mixed))
    mixed.training = {"base": output.resolve().name}
    for name, lines in styles.items():
        refined = _train(mixed, lines, replace(recipe, epochs=recipe.style_epochs, rate=recipe.rate / 4), name, output)
        refined.learn_language("style", [line.text for line in lines])
        refined.save(output / name, model_card(name, refined))
    forget_checkpoints(output)


def _train(start: Model, samples: Sequence[Sample], recipe: Recipe, name: str, output: Path) -> Model:
    model = trainable_copy(start, [sample.text for sample in samples], recipe.folds)
    errors = []
    for fold, network in enumerate(model.networks):
        training, validation = hold_back(samples) if recipe.folds == 1 else split_fold(samples, fold, recipe.folds)
        training = training or validation
        label = name if recipe.folds == 1 else f"{name}, fold {fold + 1}"
        say(f"{label}: training on {len(training)} lines, validating on {len(validation)}")
        most, seconds = STEP_COLUMNS[pick_device(recipe.device)], 60 * (recipe.minutes or math.inf)
        columns = min(most, max(4096, sum(sample.ink.shape[1] for sample in training) // _FEWEST_BATCHES))
        plan = Plan(label, 1, recipe.rate, seed=recipe.seed + fold, device=recipe.device, seconds=seconds)
        stages = [(training, Stage(plan, recipe.epochs, columns))]
        if recipe.balanced_epochs and len(selection := balanced(training, recipe.seed)) < len(training):
            plan = replace(plan, name=f"{label}, balanced", rate=recipe.rate / 6, checks=4)
            stages.append((selection, Stage(plan, recipe.balanced_epochs, columns)))
        for lines, stage in stages:
            error = train_stage(network, model.alphabet, lines, validation, stage, output)
        if error >= _USELESS:
            forget_checkpoints(output)
            raise InputError(
                f"{output}: not saved, because the network ended with a CER of {error:.0%}. From random weights it "
                "writes nothing for its first few hundred steps; give it more --epochs, more lines or a --base"
            )
        errors.append(error)
    model.training = start.training | {
        "lines": len(samples),
        "manuscripts": len({sample.manuscript for sample in samples}),
        "epochs": recipe.epochs,
        "validation_cer": round(sum(errors) / len(errors), 4),
    }
    return model
