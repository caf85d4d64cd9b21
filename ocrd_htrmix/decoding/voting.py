"""Confidence voting between several readings of one line (Reul et al. 2018), with Calamari's alignment and ties."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from .alphabet import BLANK
from .greedy import Hypothesis

Stretch = list[range]  # of each ballot


def vote(ballots: Sequence[Hypothesis]) -> Hypothesis:
    """Between the runs that all agree on, only the ballots with the commonest length vote, by mean probability."""
    if len(ballots) == 1:
        return ballots[0]
    classes, odds, frames = [], [ballots[0].posteriors[:0]], [ballots[0].frames[:0]]
    for stretch in _aligned([ballot.classes for ballot in ballots]):
        ((length, _),) = Counter(map(len, stretch)).most_common(1)
        parts = [(b, slice(p.start, p.stop)) for b, p in zip(ballots, stretch, strict=True) if len(p) == length]
        odds.append(np.mean([ballot.posteriors[part] for ballot, part in parts], 0))
        frames.append(np.mean([ballot.frames[part] for ballot, part in parts], 0))
        # What all voters wrote stands, even where a language model chose it against their networks.
        written = zip(*(ballot.classes[part] for ballot, part in parts), strict=True)
        classes += [w[0] if len(set(w)) == 1 else int(row.argmax()) for w, row in zip(written, odds[-1], strict=True)]
    kept = np.flatnonzero(np.array(classes) != BLANK)
    return Hypothesis([classes[k] for k in kept], np.concatenate(odds)[kept], np.concatenate(frames)[kept])


def _aligned(texts: list[list[int]]) -> Iterator[Stretch]:
    """Splits at the longest common run, and so on to both sides of it."""
    matchers = [SequenceMatcher(None, texts[0], other, autojunk=False) for other in texts[1:]]
    pending = [([range(len(text)) for text in texts], False)]
    while pending:
        stretch, is_common = pending.pop()
        if is_common or not (common := _common_run(matchers, stretch)):
            yield stretch
        else:
            pairs = list(zip(stretch, common, strict=True))
            before = [range(whole.start, run.start) for whole, run in pairs]
            after = [range(run.stop, whole.stop) for whole, run in pairs]
            pending += [(part, part is common) for part in (after, common, before) if any(part)]


def _common_run(matchers: list["SequenceMatcher[int]"], stretch: Stretch) -> Stretch:
    """Each further text narrows the run that those before it share."""
    runs = stretch[:1]
    for matcher, part in zip(matchers, stretch[1:], strict=True):
        first, other, size = matcher.find_longest_match(runs[0].start, runs[0].stop, part.start, part.stop)
        if not size:
            return []
        skipped = first - runs[0].start
        runs = [*(run[skipped : skipped + size] for run in runs), range(other, other + size)]
    return runs
