"""Trains the word splitter. It needs transcribed lines only, no word boxes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.training.loop import Plan
from ocrd_htrmix.engines.ctc.network import WordNet
from ocrd_htrmix.engines.ctc.words import SHAPES, shapes_of
from ocrd_htrmix.engines.kinds import WORD_SPLITTER
from ocrd_htrmix.training.stage import Stage, train_stage

from .saving import save_trained


def train_word_splitter(samples: Sequence[Sample], base: StoredModel | None, plan: Plan, output: Path) -> None:
    torch.manual_seed(plan.seed)
    network = WordNet(len(SHAPES))
    if base:
        base.load_into(network)
    lines = [replace(sample, text=shapes_of(sample.text)) for sample in samples]
    train_stage(network, SHAPES, lines, [], Stage(plan, 0, 20480), output)
    description = {"kind": WORD_SPLITTER, "training": {"lines": len(lines), "steps": plan.steps}}
    save_trained(
        network, description, f"A `word_model` for `ocrd-marginalia-segment`, from {len(lines)} lines.", output
    )
