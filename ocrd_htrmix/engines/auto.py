"""Picks for each region the model that is surest of its lines."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Pixels
from ..decoding.reading import Reading
from ..decoding.search import best_path
from .ctc import CtcRecognizer, evidence

# Lines tried in each round, and how far behind (in log probability a character) a model may be and stay in.
_ROUNDS = (2, 0.08), (4, 0.03), (6, 0.0)
_PAGE_SAY = 12  # the whole page counts as this many characters of a region; it decides for one-word regions
_PAGE_LEAD = 0.05  # at most; a printed column must not drag the note beside it to the print model


class AutoRecognizer:
    def __init__(self, candidates: Sequence[CtcRecognizer]) -> None:
        self._candidates = candidates
        self.height = candidates[0].height

    def read(self, regions: Sequence[Sequence[Pixels]]) -> list[tuple[str, list[Reading]]]:
        choices, known = self.choose(regions)
        results: list[tuple[str, list[Reading]]] = [("", [])] * len(regions)
        for model, recognizer in enumerate(self._candidates):
            chosen = [region for region, choice in enumerate(choices) if choice == model]
            for region in chosen:
                lines = range(len(regions[region]))
                unread = [line for line in lines if (model, region, line) not in known]
                fresh = dict(zip(unread, recognizer.read_lines([regions[region][k] for k in unread]), strict=True))
                readings = [fresh.get(line) or recognizer.decode(known[model, region, line]) for line in lines]
                results[region] = recognizer.name, readings
        return results

    def choose(
        self, regions: Sequence[Sequence[Pixels]]
    ) -> tuple[list[int], dict[tuple[int, int, int], tuple[Floats, ...]]]:
        """The number of each region's model, and the frames computed on the way by model, region and line."""
        known = {}
        totals = np.zeros((len(regions), len(self._candidates), 2))
        running = np.ones(totals.shape[:2], bool)
        queues = [_trial_order(region) for region in regions]
        page = None
        for count, tolerance in _ROUNDS:
            for model, recognizer in enumerate(self._candidates):
                open_regions = np.flatnonzero(running[:, model] & (running.sum(1) > 1)).tolist()
                trials = [(region, line) for region in open_regions for line in queues[region][:count]]
                for (region, line), frames in zip(
                    trials, recognizer.frames([regions[r][k] for r, k in trials]), strict=True
                ):
                    known[model, region, line] = frames
                    totals[region, model] += evidence(frames[0], best_path(frames[0]))
            queues = [queue[count:] for queue in queues]
            if page is None:
                page = totals[..., 0].sum(0) / np.maximum(totals[..., 1].sum(0), 1)
                page = np.maximum(page, page.max() - _PAGE_LEAD)
            scores = np.where(running, (totals[..., 0] + _PAGE_SAY * page) / (totals[..., 1] + _PAGE_SAY), -np.inf)
            running = scores >= scores.max(1, keepdims=True) - tolerance
        return running.argmax(1).tolist(), known


def _trial_order(region: Sequence[Pixels]) -> list[int]:
    """Full lines first, spread evenly over the region."""
    widest = max((ink.shape[1] for ink in region), default=0)
    return sorted(range(len(region)), key=lambda k: (region[k].shape[1] < widest / 2, (0.5 + k * 0.618) % 1))
