"""One stage of training a recognition network, and the files that let it resume."""

import hashlib
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from torch import nn

from ..arrays import Floats
from ..decoding.reading import text_of
from ..engines.attention import read_words
from ..engines.model import Network
from ..errors import InputError
from ..networks.attention import AttentionNetwork
from ..networks.ctc import LineNetwork
from ..text import Alphabet
from .ctc import LineBatches, error_rate, read_greedily
from .loop import Plan, fit
from .samples import Sample
from .words import WordBatches, cut_words

RESUME_FOLDER = ".resume"


@dataclass(frozen=True)
class Stage:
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
        batches = LineBatches(training, alphabet, network, columns, seed, chances)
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


def checkpoint_file(output: Path, network: nn.Module, job: object) -> Path:
    """Named after the starting weights and the job, so that a changed job never resumes an old one."""
    digest = hashlib.sha256(repr(job).encode())
    for weight in network.state_dict().values():
        digest.update(weight.cpu().numpy().tobytes())
    return output / RESUME_FOLDER / f"{digest.hexdigest()[:16]}.pt"


def forget_checkpoints(output: Path) -> None:
    shutil.rmtree(output / RESUME_FOLDER, ignore_errors=True)
