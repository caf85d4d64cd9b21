"""Trains a line network with the CTC loss on a list of samples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.runtime.devices import autocast

from ..decoding.alphabet import BLANK, Alphabet
from ..decoding.reading import Glyph, text_of
from ..engines.ctc.batches import stack
from ..engines.ctc.framing import greedy_glyphs, padded_width
from ..engines.ctc.network import LineNetwork
from .augment import augmented

_STRETCH = 0.12  # standard deviation of the log of a line's width
_READING_COLUMNS = {"cpu": 2**14, "cuda": 2**18}  # in a batch


class LineBatches:
    """The CTC loss on augmented batches of like width, each with about `columns` columns in all.

    An epoch shows each sample once, or with `chances` draws as many by those.
    """

    def __init__(
        self,
        samples: Sequence[Sample],
        alphabet: Alphabet,
        network: LineNetwork,
        columns: int,
        seed: int,
        chances: Floats | None = None,
    ) -> None:
        self.samples, self.columns, self.seed, self.chances = samples, columns, seed, chances
        self.height, self.margin = network.height, network.margin
        self.labels = [alphabet.encode(sample.text) for sample in samples]
        self.widths = np.array([sample.ink.shape[1] * self.height / sample.ink.shape[0] for sample in samples])
        self._epoch = lru_cache(2)(self._plan_epoch)
        self.per_epoch = len(self._epoch(0))

    def _plan_epoch(self, epoch: int) -> list[list[tuple[int, int]]]:
        """Batches of (sample number, stretched width)."""
        random = np.random.default_rng([self.seed, epoch, 1])
        count = len(self.widths)
        drawn = random.permutation(count) if self.chances is None else random.choice(count, count, p=self.chances)
        widths = np.maximum(self.widths[drawn] * np.exp(random.normal(0, _STRETCH, count)), 4).astype(int)
        by_width = defaultdict(list)
        for item in zip(drawn.tolist(), widths.tolist(), strict=True):
            by_width[padded_width(item[1], self.margin)].append(item)
        batches: list[list[tuple[int, int]]] = []
        room = 0
        # Widest first, so that the rest of one width fills up with the next, and few shapes occur.
        for width in sorted(by_width, reverse=True):
            for item in by_width[width]:
                if not room:
                    batches.append([])
                    room = max(1, self.columns // width)
                batches[-1].append(item)
                room -= 1
        return [batches[k] for k in random.permutation(len(batches))]

    def batch(self, number: int) -> list[tuple[int, int]]:
        batches = self._epoch(number // self.per_epoch)
        return batches[number % self.per_epoch % len(batches)]

    def __call__(self, network: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        numbers, widths = zip(*self.batch(number), strict=True)
        inks, labels = [self.samples[k].ink for k in numbers], [self.labels[k] for k in numbers]
        shape = self.height, padded_width(widths[0], self.margin)
        lines = augmented(inks, widths, shape, self.margin, random, next(network.parameters()).device)
        final, *early = (ctc_loss(scores, labels) for scores in cast(LineNetwork, network).heads(lines))
        return (final + 0.25 * sum(early)) / max(sum(map(len, labels)), self.columns / 24)


def ctc_loss(scores: Tensor, labels: list[list[int]]) -> Tensor:
    # The loss is the same with all absent classes merged into one, and costs a fraction.
    present, targets = np.unique([BLANK, *(label for line in labels for label in line)], return_inverse=True)
    absent = np.setdiff1d(np.arange(scores.shape[2]), present).tolist()
    frames = scores.permute(2, 1, 0).contiguous().float()
    merged = torch.cat([frames[present.tolist()], frames[absent].logsumexp(0, keepdim=True)]) if len(absent) else frames
    return nn.functional.ctc_loss(
        merged.log_softmax(0).permute(1, 2, 0).contiguous(),
        torch.from_numpy(targets[1:]).to(scores.device),
        torch.full((len(labels),), scores.shape[1]),
        torch.tensor([len(line) for line in labels]),
        reduction="sum",
        zero_infinity=True,
    )


def read_greedily(network: LineNetwork, alphabet: Alphabet, samples: Sequence[Sample]) -> list[str]:
    return list(map(text_of, sample_glyphs(network, alphabet, samples)))


def sample_glyphs(network: LineNetwork, alphabet: Alphabet, samples: Sequence[Sample]) -> list[tuple[Glyph, ...]]:
    """The greedy reading of each line, with columns in the sample's own image."""
    lines: list[tuple[Glyph, ...]] = [()] * len(samples)
    for k, posteriors in _posteriors(network, samples):
        lines[k] = greedy_glyphs(network.framing, alphabet, posteriors, len(samples[k].ink) / network.height)
    return lines


def _posteriors(network: LineNetwork, samples: Sequence[Sample]) -> Iterator[tuple[int, Floats]]:
    """Each with its sample's number. Lines are batched as in training, which on a GPU is far quicker than an engine."""
    device, by_width = next(network.parameters()).device, defaultdict(list)
    for k, sample in enumerate(samples):
        by_width[padded_width(round(sample.ink.shape[1] * network.height / len(sample.ink)), network.margin)].append(k)
    for width, numbers in by_width.items():
        size = max(1, _READING_COLUMNS[device.type] // width)
        for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
            inks = [rescale(samples[k].ink, network.height / len(samples[k].ink)) for k in batch]
            with torch.no_grad(), autocast(device):
                posteriors = network(stack(inks, width, network.margin, device)).softmax(2, torch.float32)
            yield from zip(batch, posteriors.cpu().numpy(), strict=True)
