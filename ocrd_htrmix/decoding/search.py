"""CTC prefix beam search with character language models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Floats

from .alphabet import BLANK
from .ngram import ORDER, Predictor

Token = tuple[int, int]  # a class, and the frame where it starts

BEAM_WIDTH = 8


@dataclass(frozen=True)
class LanguageScorer:
    """An even mixture of character models, with the settings of the search. Stored models name them."""

    predictors: Sequence[Predictor]
    space: int = -1  # its class
    space_cost: float = 0  # keeps the model from parting words that the scribe joined
    weight: float = 0.45  # the LM weight
    bonus: float = 1.2  # the insertion bonus, for each character: the LM alone prefers short lines
    faintest: float = 0.01  # prunes steps below this posterior, and prefixes below half this share of the best

    def factor(self, context: tuple[int, ...], following: int) -> float:
        if not self.predictors:
            return 1
        probability = 0.0
        for predictor in self.predictors:
            probability += predictor.probability(context, following)
        bonus = self.bonus - self.space_cost * (following == self.space)
        return (probability / len(self.predictors)) ** self.weight * math.exp(bonus)

    def score(self, classes: Sequence[int]) -> float:
        """The log of what the search multiplies a whole line's likelihood by."""
        line = (BLANK,) * (ORDER - 1) + (*classes, BLANK)
        return sum(math.log(self.factor(line[k : k + ORDER - 1], line[k + ORDER - 1])) for k in range(len(classes) + 1))


def beam_search(frames: Floats, language: LanguageScorer) -> list[Token]:
    """CTC prefix search. Only classes that the network itself considers are tried."""
    return likeliest_paths(frames, language)[0][1]


def likeliest_paths(
    frames: Floats, language: LanguageScorer, before: Sequence[int] = (), after: int = BLANK, merge: bool = True
) -> list[tuple[float, list[Token]]]:
    """Best first, each with its log odds against the best. `before` and `after` are the classes around the frames.

    Without `merge`, paths that end alike stay apart, which only a search for the runners-up needs.
    """
    tree = _PrefixTree(before)
    beams = {0: (1.0, 0.0)}  # prefix: probability of ending in a blank, and in its last class
    for frame, candidates in _candidates(frames, language.faintest):
        following: dict[int, tuple[float, float]] = {}
        is_open = len(beams) > 1 or len(candidates) > 1  # else there is nothing for the language model to decide
        least = language.faintest * max(probability for _, probability in candidates)
        for prefix, (closed, opened) in beams.items():
            last = tree.contexts[prefix][-1]
            for number, probability in candidates:
                if number == BLANK:
                    _add(following, prefix, (closed + opened) * probability, 0)
                    continue
                if number == last and opened:
                    _add(following, prefix, 0, opened * probability)
                reach = (closed if number == last else closed + opened) * probability
                if reach >= least:
                    factor = language.factor(tree.contexts[prefix], number) if is_open else 1
                    _add(following, tree.extend(prefix, number, frame), 0, reach * factor)
        beams = _best(following, tree, language.faintest / 2, merge)
    totals = {prefix: sum(beam) * language.factor(tree.contexts[prefix], after) for prefix, beam in beams.items()}
    order = sorted(totals, key=lambda prefix: -totals[prefix])
    return [(math.log(totals[prefix] / totals[order[0]]), tree.tokens(prefix)) for prefix in order]


def _best(
    beams: dict[int, tuple[float, float]], tree: "_PrefixTree", depth: float, merge: bool
) -> dict[int, tuple[float, float]]:
    """With `merge`, only the best of the prefixes that end alike stays: the language model cannot tell them apart."""
    ranked = sorted([(closed + opened, prefix, closed, opened) for prefix, (closed, opened) in beams.items()])
    top, kept, endings = ranked[-1][0], {}, set()
    for total, prefix, closed, opened in ranked[: -BEAM_WIDTH - 1 : -1]:
        if total >= top * depth and (ending := tree.contexts[prefix] if merge else prefix) not in endings:
            endings.add(ending)
            kept[prefix] = closed / top, opened / top
    return kept


def _add(beams: dict[int, tuple[float, float]], prefix: int, closed: float, opened: float) -> None:
    before = beams.get(prefix)
    beams[prefix] = (before[0] + closed, before[1] + opened) if before else (closed, opened)


def _candidates(frames: Floats, faintest: float) -> list[tuple[int, list[tuple[int, float]]]]:
    """The likely classes of each frame, less the frames that just repeat a certain class."""
    likely, best = frames >= faintest, frames.argmax(1)
    likely[np.arange(len(frames)), best] = True
    rows, classes = np.divmod(np.flatnonzero(likely), frames.shape[1])
    certain = np.where(np.bincount(rows) == 1, best, -1)
    kept = ((certain < 0) | (np.diff(certain, prepend=-1) != 0))[rows]
    rows, classes = rows[kept], classes[kept]
    by_frame: dict[int, list[tuple[int, float]]] = {}
    for row, number, probability in zip(rows.tolist(), classes.tolist(), frames[rows, classes].tolist(), strict=True):
        by_frame.setdefault(row, []).append((number, probability))
    return list(by_frame.items())


class _PrefixTree:
    """Numbers the prefixes, so that extending one costs the same however long it is."""

    def __init__(self, before: Sequence[int]) -> None:
        self.contexts: list[tuple[int, ...]] = [((BLANK,) * ORDER + tuple(before))[1 - ORDER :]]
        self._origins = [(0, 0)]  # parent and frame
        self._children: dict[tuple[int, int], int] = {}

    def extend(self, prefix: int, number: int, frame: int) -> int:
        child = self._children.get((prefix, number))
        if child is None:
            child = self._children[prefix, number] = len(self.contexts)
            self.contexts.append((*self.contexts[prefix][1:], number))
            self._origins.append((prefix, frame))
        return child

    def tokens(self, prefix: int) -> list[Token]:
        tokens = []
        while prefix:
            parent, frame = self._origins[prefix]
            tokens.append((self.contexts[prefix][-1], frame))
            prefix = parent
        return tokens[::-1]
