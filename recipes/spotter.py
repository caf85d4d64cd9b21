"""Trains the network that tells print from handwriting, from shards.

usage: spotter.py WORK STEPS
"""

import sys
from pathlib import Path

import numpy as np
import torch
from readers import chances_of, load
from torch import nn

from ocrd_htrcore.groundtruth.selection import is_held_back
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.networks.store import pack_weights, save_model
from ocrd_htrcore.training.loop import Plan, fit
from ocrd_htrmix.engines.ctc.batches import stack
from ocrd_htrmix.engines.ctc.framing import padded_width
from ocrd_htrmix.engines.ctc.network import PrintSpotter
from ocrd_htrmix.engines.kinds import PRINT_SPOTTER
from ocrd_htrmix.training.augment import augmented

PRINTED = {"print": 38, "rendered-type": 12}
WRITTEN = {"gothic": 15, "bastarda": 8, "other-medieval": 12, "cursive": 10, "kurrent": 3, "rendered-kurrent": 2}
WIDTHS = 48, 112, 240, 432  # with the margins they fill their padded widths
COLUMNS = {"cpu": 8192, "cuda": 65536}


def main(work: Path, steps: int) -> None:
    torch.manual_seed(0)
    groups, network = load(work / "shards", [*PRINTED, *WRITTEN]), PrintSpotter()
    held_back = [(x.ink, name in PRINTED) for name in groups for x in groups[name] if is_held_back(x.manuscript)][::8]
    groups = {name: [x for x in lines if not is_held_back(x.manuscript)] for name, lines in groups.items()}
    lines = [(line.ink, name in PRINTED) for name in groups for line in groups[name]]
    bounds = chances_of(groups, PRINTED | WRITTEN).cumsum()[:-1]

    def loss(network: PrintSpotter, number: int, random: np.random.Generator) -> torch.Tensor:
        device, width = next(network.parameters()).device, WIDTHS[number % len(WIDTHS)]
        batch = [lines[k] for k in bounds.searchsorted(random.random(min(400, COLUMNS[device.type] // width)))]
        source = int(width * random.uniform(1, 1.45))
        inks = [ink[:, random.integers(max(1, ink.shape[1] - source)) :][:, :source] for ink, _ in batch]
        widths = [max(4, ink.shape[1] * width // source) for ink in inks]
        images = augmented(
            inks, widths, (network.height, padded_width(width, network.margin)), network.margin, random, device
        )
        truth = torch.tensor([float(is_print) for _, is_print in batch], device=device)
        return nn.functional.binary_cross_entropy_with_logits(
            network.log_odds(images, torch.tensor(widths, device=device)), truth
        )

    @torch.no_grad()
    def error(network: PrintSpotter) -> float:
        device, width = next(network.parameters()).device, WIDTHS[-1]
        inks = [rescale(ink, network.height / len(ink))[:, :width] for ink, _ in held_back]
        images = stack(inks, padded_width(width, network.margin), network.margin, device)
        odds = network.log_odds(images, torch.tensor([ink.shape[1] for ink in inks], device=device))
        found, truth = odds.cpu().numpy() > 0, np.array([is_print for _, is_print in held_back])
        return float(found[~truth].mean() + (~found[truth]).mean()) / 2

    rate = fit(network, loss, error, Plan("spotter", steps, 0.004, checks=3), work / "models/spotter/.resume/run.pt")
    training = {"lines": len(lines), "steps": steps, "validation_error": round(rate, 4)}
    weights = {"weights": pack_weights(network.state_dict())}
    save_model(work / "models/spotter", {"kind": PRINT_SPOTTER, "training": training}, weights, "")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
