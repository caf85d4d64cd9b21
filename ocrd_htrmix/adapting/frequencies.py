"""Distribution alignment: keeps each character about as frequent in a book as the first model found it.

A model that learns from its own readings takes in their language model, which then weighs twice, and more with each
round. Left alone, a letter that the language model dislikes dies out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode
from typing import cast

import numpy as np
import torch

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.runtime.devices import pick_device

from ..catalog.architectures import scorers_of
from ..decoding.alphabet import BLANK
from ..decoding.languages import folded, is_graphemic
from ..decoding.reading import Reading
from ..engines.ctc.engine import CtcEngine
from ..engines.ctc.network import CompactNetwork
from ..engines.model import Model
from .openlines import inks_for, thinned
from .ranking import estimate_cer


@dataclass(frozen=True)
class FrequencySettings:
    """How far a character's count may move, and how its bias brings it back."""

    columns: int = 100_000  # of the lines in which they are counted, some 6,000 characters
    fewest: int = 8  # a rarer character may be nothing but errors
    step: float = 0.2  # of the bias
    steps: int = 25
    surely_blank: float = 0.9999  # no bias changes such a frame


FREQUENCY = FrequencySettings()
_LINES_AT_ONCE = 64  # bounds the memory for frames


class Frequencies:
    """The counts in a model's greedy reading of some lines, which no language model has touched."""

    def __init__(self, model: Model, lines: Sequence[Sample], readings: Sequence[Reading], device: str) -> None:
        self._inks, self._device = inks_for(thinned(lines, FREQUENCY.columns), model.format), pick_device(device)
        self._is_graphemic = is_graphemic(mode(reading.language for reading in readings))
        self._doubt = estimate_cer(readings)
        self._wanted = [_counts(scores) for scores in self._scores(model)]

    def restore(self, model: Model) -> None:
        for network, scores, wanted in zip(model.networks, self._scores(model), self._wanted, strict=True):
            bias = cast(CompactNetwork, network).classify.bias
            bias.data += torch.from_numpy(shifts_towards(wanted, self._doubt, scores)).to(bias)

    def _scores(self, model: Model) -> list[Floats]:
        """For each voter the log posteriors of all lines in a row, with one frame for each run of blanks."""
        engine, voters = CtcEngine("", model, scorers_of(model, self._device)), [list[Floats]() for _ in model.networks]
        for start in range(0, len(self._inks), _LINES_AT_ONCE):
            for line in engine.frames(self._inks[start : start + _LINES_AT_ONCE]):
                for voter, frames in zip(voters, line, strict=True):
                    is_open = frames[:, BLANK] < FREQUENCY.surely_blank
                    frames = frames[is_open | np.roll(is_open, 1)]
                    voter.append(folded(frames, model.alphabet) if self._is_graphemic else frames)
        return [np.log(np.concatenate(voter) + 1e-20) for voter in voters]


def shifts_towards(wanted: Floats, doubt: float, scores: Floats) -> Floats:
    """What to add to each class's scores, so that its count in the greedy reading comes near the wanted one.

    It may differ by chance, and by the share `doubt` that was likely wrong.
    """
    leeway, shifts = doubt * wanted + np.sqrt(wanted), np.zeros(len(wanted), np.float32)
    for _ in range(FREQUENCY.steps):
        excess = _counts(scores + shifts) - wanted
        is_off = (np.abs(excess) > leeway) & (np.maximum(wanted, wanted + excess) >= FREQUENCY.fewest)
        if not is_off.any():
            break
        shifts -= FREQUENCY.step * np.sign(excess) * is_off
    return shifts


def _counts(scores: Floats) -> Floats:
    best = scores.argmax(1)
    return np.bincount(best[(np.diff(best, prepend=BLANK) != 0) & (best != BLANK)], minlength=scores.shape[1])
