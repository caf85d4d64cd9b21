"""Trains a line network with the CTC loss on a list of samples."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn

from ..arrays import Pixels
from ..decoding.search import best_path
from ..engines.batches import frame_probabilities, padded_width, stack
from ..images import rescale
from ..networks.ctc import LineNetwork
from ..text import BLANK, Alphabet, clean
from .augment import augmented
from .samples import Sample

_STRETCH = 0.12  # standard deviation of the log of a line's width


class LineBatches:
    """The CTC loss on augmented batches of like width, each with about `columns` columns in all."""

    def __init__(
        self, samples: Sequence[Sample], alphabet: Alphabet, network: LineNetwork, columns: int, seed: int
    ) -> None:
        self.samples, self.columns, self.seed = samples, columns, seed
        self.height, self.margin = network.height, network.margin
        self.labels = [alphabet.encode(sample.text) for sample in samples]
        self.widths = np.array([sample.ink.shape[1] * self.height / sample.ink.shape[0] for sample in samples])
        self._epoch = lru_cache(2)(self._plan_epoch)
        self.per_epoch = len(self._epoch(0))

    def _plan_epoch(self, epoch: int) -> list[list[tuple[int, int]]]:
        """Batches of (sample number, stretched width)."""
        random = np.random.default_rng([self.seed, epoch, 1])
        widths = np.maximum(self.widths * np.exp(random.normal(0, _STRETCH, len(self.widths))), 4).astype(int)
        by_width = defaultdict(list)
        for number in random.permutation(len(widths)).tolist():
            by_width[padded_width(widths[number], self.margin)].append((number, int(widths[number])))
        batches: list[list[tuple[int, int]]] = [[]]
        # Widest first, so that the rest of one width fills up with the next, and few shapes occur.
        for width in sorted(by_width, reverse=True):
            for item in by_width[width]:
                if batches[-1] and (len(batches[-1]) + 1) * padded_width(batches[-1][0][1], self.margin) > self.columns:
                    batches.append([])
                batches[-1].append(item)
        return [batches[k] for k in random.permutation(len(batches))]

    def batch(self, number: int) -> list[tuple[int, int]]:
        batches = self._epoch(number // self.per_epoch)
        return batches[number % self.per_epoch % len(batches)]

    def __call__(self, network: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        batch = self.batch(number)
        inks = [self._augmented(sample, width, random) for sample, width in batch]
        lines = stack(inks, padded_width(batch[0][1], self.margin), self.margin, next(network.parameters()).device)
        labels = [self.labels[sample] for sample, _ in batch]
        final, *early = (ctc_loss(scores, labels) for scores in cast(LineNetwork, network).heads(lines))
        return (final + 0.25 * sum(early)) / max(sum(map(len, labels)), self.columns / 24)

    def _augmented(self, number: int, width: int, random: np.random.Generator) -> Pixels:
        other = self.samples[int(random.integers(len(self.samples)))].ink
        return augmented(self.samples[number].ink, other, self.height, width, random)


def ctc_loss(scores: Tensor, labels: list[list[int]]) -> Tensor:
    # The loss is the same with all absent classes merged into one, and costs a fraction.
    present, targets = np.unique([BLANK, *(label for line in labels for label in line)], return_inverse=True)
    absent = np.setdiff1d(np.arange(scores.shape[2]), present)
    frames = scores.permute(2, 1, 0).contiguous().float()
    merged = torch.cat([frames[present], frames[absent].logsumexp(0, keepdim=True)]) if len(absent) else frames
    return nn.functional.ctc_loss(
        merged.log_softmax(0).permute(1, 2, 0).contiguous(),
        torch.from_numpy(targets[1:]).to(scores.device),
        torch.full((len(labels),), scores.shape[1]),
        torch.tensor([len(line) for line in labels]),
        reduction="sum",
        zero_infinity=True,
    )


def read_greedily(network: LineNetwork, alphabet: Alphabet, samples: Sequence[Sample]) -> list[str]:
    texts = []
    for start in range(0, len(samples), 256):
        inks = [rescale(sample.ink, network.height / len(sample.ink)) for sample in samples[start : start + 256]]
        for frames in frame_probabilities(network, inks):
            texts.append(clean("".join(alphabet[number] for number, _ in best_path(frames))))
    return texts


def error_rate(truths: Sequence[str], readings: Sequence[str]) -> float:
    errors = sum(Levenshtein.distance(truth, reading) for truth, reading in zip(truths, readings, strict=True))
    return errors / max(1, sum(map(len, truths)))
