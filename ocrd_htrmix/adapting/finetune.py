"""`htrmix finetune`: adapts a mixed model to one manuscript."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from ..console import say
from ..engines import catalog
from ..engines.loading import recognizer_for
from ..engines.model import Model
from ..hardware import pick_device
from ..images import rescale
from ..store import StoredModel
from ..text import Normalization
from ..training.card import model_card
from ..training.groundtruth import Sample
from ..training.loop import Plan
from ..training.selection import split_fold
from ..training.stage import Stage, forget_checkpoints, train_stage
from .scores import Score

_HELD_BACK = 10  # one line in so many
_RATE = 0.0007
_COLUMNS = 8192


@dataclass(frozen=True)
class Outcome:
    base: str
    lines: int  # held back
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
) -> Outcome:
    training, held_back = split_fold(samples, min(_HELD_BACK, len(samples)) // 2, _HELD_BACK)
    torch.manual_seed(seed)
    stored = bases[0]
    if len(bases) > 1:
        trial = training[:: -(-len(training) // 60)]
        stored = min(bases, key=lambda base: _error(Model.load(base), trial, device))
    base = Model.load(stored)
    say(f"Starting from {stored.name}: {len(training)} lines to train on, {len(held_back)} held back")

    model = base.for_training([sample.text for sample in samples], folds)
    for fold, network in enumerate(model.networks):
        lines, validation = (training, held_back) if folds == 1 else split_fold(training, fold, folds)
        name = "adapting" if folds == 1 else f"fold {fold + 1}"
        plan = Plan(name, steps or round(45 * len(lines) ** 0.5), _RATE, checks=1, seed=seed + fold, device=device)
        train_stage(network, model.alphabet, lines, validation, Stage(plan, 0, _COLUMNS), output)
    model.learn_language("document", [sample.text for sample in training])

    before, after = (_error(candidate, held_back, device) for candidate in (base, model))
    if after > before:
        say("Training made the held-back lines worse, so the result is the base model unchanged")
        model, after = base, before
    else:
        model.normalization = normalization
        model.learn_language("document", [sample.text for sample in samples])
    model.training = {
        "adapted_from": stored.name
        if stored.folder.parent == catalog.HOME
        else str(stored.origin or stored.folder.resolve()),
        "lines": len(samples),
        "held_back_cer_before": round(before, 4),
        "held_back_cer_after": round(after, 4),
    }
    model.save(output, model_card(output.resolve().name, model))
    forget_checkpoints(output)
    return Outcome(stored.name, len(held_back), before, after)


def _error(model: Model, samples: Sequence[Sample], device: str) -> float:
    recognizer = recognizer_for("", model, pick_device(device))
    readings = recognizer.read_lines([rescale(sample.ink, model.format.height / len(sample.ink)) for sample in samples])
    return Score.of([sample.text for sample in samples], [reading.text for reading in readings]).rate()
