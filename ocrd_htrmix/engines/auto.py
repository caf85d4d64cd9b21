"""Picks for each region the model that is surest of its lines."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Pixels
from ..decoding.reading import Reading
from .ctc import CtcRecognizer, Frames, evidence, greedy
from .interface import Passage, Recognizer

# Lines tried so far in each round, and how far behind (in log probability a character) a model may be and stay in.
_ROUNDS = (1, 0.3), (2, 0.08), (6, 0.0)
_PAGE_SAY = 12  # the whole page counts as this many characters of a region; it decides for one-word regions
_PAGE_LEAD = 0.05  # at most; a printed column must not drag the note beside it to the print model
_PRINT = "print"
_PRINT_LEAD = {"handwritten": -0.2, "printed": 0.05}  # a region's `production` can be wrong, so it only leans
_PRINT_DOUBT = 1.6  # times its own; the print model is too sure of tidy book hands


class AutoRecognizer(Recognizer):
    def __init__(self, models: Sequence[CtcRecognizer]) -> None:
        self._models, self.format = models, models[0].format

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        trials = _Trials()
        choices = self._choose(passages, trials)
        pairs = list(zip(choices, passages, strict=True))
        for model in dict.fromkeys(choices):
            trials.run(model, [ink for choice, passage in pairs if choice is model for ink in passage.inks])
        return [(model.name, [model.decode(trials[model, id(ink)]) for ink in p.inks]) for model, p in pairs]

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        return self.read([Passage(inks)])[0][1]

    def model_for(self, inks: Sequence[Pixels]) -> CtcRecognizer:
        return self._choose([Passage(inks)], _Trials())[0]

    def _choose(self, passages: Sequence[Passage], trials: "_Trials") -> list[CtcRecognizer]:
        queues = [_trial_order(passage.inks) for passage in passages]
        lean = [_PRINT_LEAD.get(passage.production.partition("-")[0], 0) for passage in passages]
        leads = np.outer(lean, [model.name == _PRINT for model in self._models])
        return _contest(self._models, queues, leads, trials)


class _Trials(dict[tuple[CtcRecognizer, int], Frames]):
    """Frames by model and line, so that no network sees a line twice."""

    def run(self, model: CtcRecognizer, inks: Sequence[Pixels]) -> None:
        new = [ink for ink in inks if (model, id(ink)) not in self]
        self.update({(model, id(ink)): frames for ink, frames in zip(new, model.frames(new), strict=True)})


def _contest(
    models: Sequence[CtcRecognizer], queues: Sequence[Sequence[Pixels]], leads: Floats, trials: _Trials
) -> list[CtcRecognizer]:
    totals = np.zeros((len(queues), len(models), 2))
    running, page, tried = np.ones(leads.shape, bool), None, 0
    for count, tolerance in _ROUNDS:
        for number, model in enumerate(models):
            undecided = np.flatnonzero(running[:, number] & (running.sum(1) > 1)).tolist()
            lines = [(region, ink) for region in undecided for ink in queues[region][tried:count]]
            trials.run(model, [ink for _, ink in lines])
            for region, ink in lines:
                frames = trials[model, id(ink)][0]
                sureness, length = evidence(frames, greedy(frames).classes)
                totals[region, number] += sureness * (_PRINT_DOUBT if model.name == _PRINT else 1), length
        if page is None:
            page = totals[..., 0].sum(0) / np.maximum(totals[..., 1].sum(0), 1)
            page = np.maximum(page, page.max() - _PAGE_LEAD)
        scores = leads + (totals[..., 0] + _PAGE_SAY * page) / (totals[..., 1] + _PAGE_SAY)
        scores[~running] = -np.inf
        running, tried = scores >= scores.max(1, keepdims=True) - tolerance, count
    return [models[number] for number in running.argmax(1)]


def _trial_order(inks: Sequence[Pixels]) -> list[Pixels]:
    """Full lines first, spread evenly over the region, starting in its middle."""
    widest = max((ink.shape[1] for ink in inks), default=0)
    turns = np.argsort((0.5 + 0.618 * np.arange(len(inks))) % 1)
    return [inks[k] for k in sorted(range(len(inks)), key=lambda k: (inks[k].shape[1] < widest / 2, turns[k]))]
