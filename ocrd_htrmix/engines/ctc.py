"""The CTC engine: one network, or several that vote."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch

from ..arrays import Floats, Pixels
from ..decoding.ngram import CharacterModel, Predictor
from ..decoding.reading import Glyph, Reading, compose
from ..decoding.search import Language, Token, beam_search, best_path
from ..decoding.voting import vote
from ..hardware import prepare_for_inference
from ..text import BLANK
from .batches import MARGIN, frame_probabilities
from .model import CtcModel

_FAINTEST_ALTERNATIVE = 0.005
_LINES_AT_ONCE = 256  # bounds the memory for frames


class CtcRecognizer:
    def __init__(self, name: str, model: CtcModel, device: torch.device, languages: Sequence[CharacterModel]) -> None:
        self.name, self._alphabet = name, model.alphabet
        self._networks = [prepare_for_inference(network, device) for network in model.networks]
        self.height, self._stride = model.networks[0].height, model.networks[0].stride
        self.language = Language([Predictor(language, model.alphabet) for language in languages])

    def read(self, regions: Sequence[Sequence[Pixels]]) -> list[tuple[str, list[Reading]]]:
        readings = iter(self.read_lines([ink for region in regions for ink in region]))
        return [(self.name, list(islice(readings, len(region)))) for region in regions]

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        chunks = (inks[start : start + _LINES_AT_ONCE] for start in range(0, len(inks), _LINES_AT_ONCE))
        return [self.decode(frames) for chunk in chunks for frames in self.frames(chunk)]

    def frames(self, inks: Sequence[Pixels]) -> list[tuple[Floats, ...]]:
        """For each line, each voter's frames."""
        return list(zip(*(frame_probabilities(network, inks) for network in self._networks), strict=True))

    def decode(self, voters: Sequence[Floats]) -> Reading:
        paths = [
            beam_search(frames, self.language) if self.language.predictors else best_path(frames) for frames in voters
        ]
        ballots = [self._characters(frames, path) for frames, path in zip(voters, paths, strict=True)]
        glyphs = compose(vote(ballots) if len(ballots) > 1 else ballots[0])
        confidence = np.mean(
            [np.exp(np.divide(*evidence(frames, path))) for frames, path in zip(voters, paths, strict=True)]
        )
        return Reading(glyphs, float(confidence) if glyphs else 0.0)

    def _characters(self, frames: Floats, path: list[Token]) -> list[Glyph]:
        if not path:
            return []
        peaks = _peaks(frames, path)
        rivals = frames[peaks]
        own = np.arange(len(path)), [number for number, _ in path]
        confidences = rivals[own].tolist()
        rivals[own] = rivals[:, BLANK] = 0
        alternatives: list[list[tuple[str, float]]] = [[] for _ in path]
        for k, number in np.argwhere(rivals > _FAINTEST_ALTERNATIVE).tolist():
            alternatives[k].append((self._alphabet[number], float(rivals[k, number])))
        return [
            Glyph(self._alphabet[number], confidence, (peak + 0.5) * self._stride - MARGIN, tuple(others))
            for (number, _), confidence, peak, others in zip(path, confidences, peaks, alternatives, strict=True)
        ]


def _peaks(frames: Floats, path: list[Token]) -> list[int]:
    """The frame where each token is likeliest, before the next but one starts."""
    ends = [start for _, start in path[2:]] + [len(frames)] * 2
    peaks = [-1]
    for (number, start), end in zip(path, ends, strict=False):
        start = min(max(start, peaks[-1] + 1), len(frames) - 1)
        scores = frames[start : max(end, start + 1), number]
        peaks.append(start + int(np.argmax(scores >= 0.8 * scores.max())))
    return peaks[1:]


def evidence(frames: Floats, path: list[Token]) -> tuple[float, int]:
    """The log probability of a reading over all its alignments, and the number of choices behind it."""
    present, targets = np.unique([BLANK, *(number for number, _ in path)], return_inverse=True)
    logs = torch.from_numpy(np.log(frames[:, present] + 1e-12))
    lengths = torch.tensor(len(frames)), torch.tensor(len(path))
    loss = torch.nn.functional.ctc_loss(logs, torch.from_numpy(targets[1:]), *lengths, reduction="sum")
    return min(0.0, -float(loss)), len(path) + 1
