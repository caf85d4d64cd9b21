"""Runs a line network in torch, over lines of any width."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.runtime.devices import Device, autocast

from .framing import LineScorer, padded_width, stacked
from .network import LineNetwork

_BATCH_COLUMNS = 16384


def scorer_in_torch(network: LineNetwork, device: Device) -> LineScorer:
    return LineScorer(network.framing, partial(line_posteriors, prepare_for_inference(network, device)))


def stack(inks: Sequence[Pixels], width: int, margin: int, device: Device) -> Tensor:
    return torch.from_numpy(stacked(inks, width, margin)).to(device)


@torch.inference_mode()
def line_posteriors(network: LineNetwork, inks: Sequence[Pixels]) -> list[Floats]:
    """For each line, an array of frames by classes. Frame 0 starts the network's margin before the line."""
    device, margin = next(network.parameters()).device, network.margin
    widths = [padded_width(ink.shape[1], margin) for ink in inks]
    results: dict[int, Floats] = {}
    with autocast(device):
        for batch in _batches(widths):
            steps = [
                network.encode(stack([inks[k]], widths[k], margin, device), inks[k].shape[1] + 2 * margin)[:, 0]
                for k in batch
            ]
            lengths = torch.tensor([len(line) for line in steps], device=device)
            scores = network.label(pad_sequence(steps), lengths)
            frames = (lengths * (scores.shape[1] // lengths.max())).tolist()
            for k, line, count in zip(batch, scores, frames, strict=True):
                results[k] = line[:count].softmax(1, torch.float32).cpu().numpy()
    return [results[number] for number in range(len(inks))]


def _batches(widths: list[int]) -> Iterator[list[int]]:
    waiting = sorted(range(len(widths)), key=lambda k: -widths[k])
    while waiting:
        widest = widths[waiting[0]]
        batch = [k for k in waiting[: max(1, _BATCH_COLUMNS // widest)] if 2 * widths[k] + 256 > widest]
        waiting = waiting[len(batch) :]
        yield batch
