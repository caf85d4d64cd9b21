"""Runs a line network over lines of any width."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.runtime.devices import autocast

from ...decoding.alphabet import Alphabet
from ...decoding.greedy import characters_of, greedy
from ...decoding.reading import Glyph, compose
from .network import LineNetwork

WIDTH_STEP = 64  # each new shape costs the CPU a new kernel
_BATCH_COLUMNS = 16384


def padded_width(width: int, margin: int) -> int:
    """Depends on the line alone, so that its reading does not change with its batch neighbours."""
    return -(-(width + 2 * margin) // WIDTH_STEP) * WIDTH_STEP


def stack(inks: Sequence[Pixels], width: int, margin: int, device: torch.device) -> Tensor:
    batch = np.zeros((len(inks), inks[0].shape[0], width, 1), np.float32)
    for row, ink in zip(batch, inks, strict=True):
        np.divide(ink, 255, row[:, margin : margin + ink.shape[1], 0], dtype=np.float32)
    return torch.from_numpy(batch).to(device).permute(0, 3, 1, 2)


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


def greedy_glyphs(network: LineNetwork, alphabet: Alphabet, posteriors: Floats, zoom: float = 1) -> tuple[Glyph, ...]:
    """Each glyph at the column where it begins, in a line image `zoom` times as large as the network saw it."""
    hypothesis = greedy(posteriors)
    assert hypothesis.onsets is not None
    return compose(characters_of(hypothesis, alphabet, network.column(hypothesis.onsets) * zoom))
