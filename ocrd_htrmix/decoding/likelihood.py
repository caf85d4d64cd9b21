"""The probability of a reading over all its CTC alignments."""

from collections.abc import Sequence

import numpy as np

from ocrd_htrcore.arrays import Floats

from .alphabet import BLANK

_FLOOR = 1e-12  # added to each posterior
_RESCALE_EVERY = 16  # frames; so many floors multiplied still fit a double
_GAP = 2  # dead states before each line's own, which keep its paths from its neighbour's


def log_likelihoods(lines: Sequence[Floats], readings: Sequence[Sequence[int]]) -> Floats:
    """The forward algorithm, for all lines in one row of states: a loop over each line's frames would be slow."""
    if not lines:
        return np.zeros(0)
    states = [np.insert([BLANK] * (len(own) + 1), range(1, len(own) + 1), own) for own in readings]
    counts, lengths = np.array([_GAP + len(own) for own in states]), np.array([len(frames) for frames in lines])
    starts, ends = np.cumsum(counts) - counts, np.cumsum(counts) - 1
    tables = [_table(frames, own) for frames, own in zip(lines, states, strict=True)]
    emissions = np.concatenate([table.ravel() for table, _ in tables])
    widths = np.array([table.shape[1] for table, _ in tables])
    firsts = np.cumsum(widths * (lengths + 1)) - widths * (lengths + 1)
    places = np.concatenate([columns for _, columns in tables]) + np.repeat(firsts, counts)
    step, last = np.repeat(widths, counts), places + np.repeat(widths * lengths, counts)
    classes = np.concatenate([np.append([BLANK] * _GAP, own) for own in states])
    may_skip = (classes[2:] != classes[:-2]) * 1.0  # over a blank, between different classes
    forward, scales = np.zeros(len(classes)), np.zeros(len(lines))
    forward[starts + _GAP] = 1
    for frame in range(lengths.max() + 1):
        forward[2:] += forward[1:-1] + may_skip * forward[:-2]
        forward *= emissions.take(places)
        np.minimum(places + step, last, out=places)
        if frame % _RESCALE_EVERY == _RESCALE_EVERY - 1:
            highest = np.maximum.reduceat(forward, starts)
            forward /= np.repeat(highest, counts)
            scales += np.log(highest)
    with np.errstate(divide="ignore"):  # too few frames for the reading
        return np.log(forward[ends]) + scales


def _table(frames: Floats, states: Floats) -> tuple[Floats, Floats]:
    """The posteriors of the states' classes, and each state's column there, dead ones first.

    A last row of certain blank gathers the finished paths in the last state, and keeps them while longer lines go on.
    """
    present, columns = np.unique(states, return_inverse=True)
    table = np.zeros((len(frames) + 1, len(present) + 1))
    table[:-1, :-1] = frames[:, present] + _FLOOR
    table[-1, BLANK] = 1
    return table, np.append([len(present)] * _GAP, columns)
