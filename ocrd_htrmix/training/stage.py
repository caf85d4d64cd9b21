"""One stage of training a recognition network."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from torch import nn

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.checkpoints import checkpoint_file
from ocrd_htrcore.training.loop import Plan, fit

from ..decoding.alphabet import Alphabet
from ..decoding.reading import text_of
from ..engines.attention.engine import read_words
from ..engines.attention.network import AttentionNetwork
from ..engines.ctc.network import LineNetwork
from ..engines.network import Network
from .ctc import LineBatches, read_greedily
from .words import WordBatches, cut_words


@dataclass(frozen=True)
class Stage:
    """How long one stage trains, and on batches of what size."""

    plan: Plan  # its steps are a minimum
    epochs: float
    columns: int  # of line images in one step


def train_stage(
    network: Network,
    alphabet: Alphabet,
    training: Sequence[Sample],
    validation: Sequence[Sample],
    stage: Stage,
    output: Path,
    chances: Floats | None = None,
) -> float:
    """Returns the character error rate on `validation`. `chances` are those of the training lines to be drawn."""
    columns, seed = stage.columns // stage.plan.parts, stage.plan.seed
    batches: LineBatches | WordBatches
    if isinstance(network, AttentionNetwork):
        training, validation = (cut_words(lines, stage.plan.device) for lines in (training, validation))
        if not training:
            raise InputError(f"{output}: no word could be aligned with its transcription")
        batches = WordBatches(training, alphabet, columns, seed)
    else:
        batches = LineBatches(training, alphabet, cast(LineNetwork, network), columns, seed, chances)
    plan = replace(stage.plan, steps=max(stage.plan.steps, round(stage.epochs * batches.per_epoch / stage.plan.parts)))

    def validate(candidate: nn.Module) -> float:
        if isinstance(candidate, AttentionNetwork):
            texts = list(map(text_of, read_words(candidate, alphabet, [sample.ink for sample in validation])))
        else:
            texts = read_greedily(cast(LineNetwork, candidate), alphabet, validation)
        return error_rate([sample.text for sample in validation], texts)

    lines = [(sample.text, zlib.crc32(sample.ink[len(sample.ink) // 2].tobytes())) for sample in training]
    resume = checkpoint_file(output, network, (stage, alphabet.characters, lines))
    return fit(network, batches, validate if validation else None, plan, resume)


def go_halfway_back(network: Network, start: Network) -> None:
    """The mean of the weights before and after training keeps much of what was learnt, and of what was forgotten."""
    for now, first in zip(network.state_dict().values(), start.state_dict().values(), strict=True):
        if now.is_floating_point():
            now.lerp_(first, 0.5)
