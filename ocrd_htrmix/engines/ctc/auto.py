"""Gives each region to the model for print or to that for handwriting."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.lineformat import BY_HAND, LineFormat
from ocrd_htrcore.networks.graphs import Inference, graph_of
from ocrd_htrcore.networks.store import StoredModel

from ...decoding.reading import Reading
from ..interface import Engine, Passage
from .engine import CtcEngine
from .framing import OWN_FRAMING, padded_width, stacked

_TRIAL_LINES = 4  # of a region
_TRIAL_COLUMNS = 432  # of each; with the margins they fill one padded width
# The odds of print are logarithms. The rest of the page counts as so many columns of a region, at most with these odds.
_WEIGHT_OF_PAGE, _ODDS_OF_PAGE = 100, 3
_ODDS_OF_PRODUCTION = {"handwritten": -3, "printed": 2}  # a region's `production` can be wrong, so it only leans


class AutoEngine(Engine):
    """Lets the print spotter choose between two engines for each passage."""

    format = LineFormat(OWN_FRAMING.height, scaling=BY_HAND)

    def __init__(self, load: Callable[[bool], CtcEngine], spotter: StoredModel, device: str) -> None:
        """`load` gives the model for print if told so, and else that for hands. Most books need only one."""
        self._model, self._spotter = cache(load), graph_of(spotter, "weights", device) or _in_torch(spotter, device)

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        printed = self.are_printed(passages)
        results = {
            kind: iter(self._model(kind).read([p for p, own in zip(passages, printed, strict=True) if own == kind]))
            for kind in set(printed)
        }
        return [next(results[kind]) for kind in printed]

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        return self.read([Passage(inks)])[0][1]

    def model_for(self, inks: Sequence[Pixels]) -> CtcEngine:
        return self._model(self.are_printed([Passage(inks)])[0])

    def are_printed(self, passages: Sequence[Passage]) -> list[bool]:
        trials = [(k, ink[:, :_TRIAL_COLUMNS]) for k, passage in enumerate(passages) for ink in _trials(passage.inks)]
        if not trials:
            return [False] * len(passages)
        owners, inks = zip(*trials, strict=True)
        widths, margin = np.array([ink.shape[1] for ink in inks]), OWN_FRAMING.margin
        (odds,) = self._spotter(stacked(inks, padded_width(_TRIAL_COLUMNS, margin), margin), widths)
        totals, columns = (np.bincount(owners, values, len(passages)) for values in (odds * widths, widths))
        page = np.clip(totals.sum() / columns.sum(), -_ODDS_OF_PAGE, _ODDS_OF_PAGE)
        lean = [_ODDS_OF_PRODUCTION.get(passage.production.partition("-")[0], 0) for passage in passages]
        return ((totals + _WEIGHT_OF_PAGE * page) / (columns + _WEIGHT_OF_PAGE) + lean > 0).tolist()


def _in_torch(spotter: StoredModel, device: str) -> Inference:
    from ocrd_htrcore.networks.inference import stored_in_torch

    from .network import PrintSpotter

    return stored_in_torch(PrintSpotter(), spotter, device)


def _trials(inks: Sequence[Pixels]) -> Sequence[Pixels]:
    """Full lines, spread evenly over the region."""
    widest = max((ink.shape[1] for ink in inks), default=0)
    full = [ink for ink in inks if ink.shape[1] >= widest / 2]
    return full[:: max(1, -(-len(full) // _TRIAL_LINES))]
