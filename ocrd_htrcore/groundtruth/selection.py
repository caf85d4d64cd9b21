"""Which lines to hold back, to balance and to fold."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence

from .samples import Sample

BALANCED_LINES = 150
_MAX_VALIDATION_LINES = 800


def grouped(samples: Sequence[Sample], key: Callable[[Sample], str]) -> dict[str, list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return groups


def _lot(name: str, seed: int = 0) -> int:
    """Depends on the name alone, so a manuscript held back in one step of a recipe stays out of the others."""
    return zlib.crc32(f"{seed}{name.rpartition('/')[2]}".encode())


def is_held_back(manuscript: str) -> bool:
    return _lot(manuscript) % 25 == 0


def hold_back(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Training and validation lines: one manuscript in 25 or, where that gives none or too much, one line in 8."""
    held = grouped([sample for sample in samples if is_held_back(sample.manuscript)], lambda s: s.manuscript)
    if not held or sum(map(len, held.values())) > len(samples) / 4:
        return split_fold(samples, 0, 8)
    each = max(1, _MAX_VALIDATION_LINES // len(held))
    validation = [sample for lines in held.values() for sample in lines[:: -(-len(lines) // each)]]
    return [sample for sample in samples if sample.manuscript not in held], validation


def split_fold(samples: Sequence[Sample], fold: int, folds: int) -> tuple[list[Sample], list[Sample]]:
    return [sample for k, sample in enumerate(samples) if k % folds != fold], list(samples[fold::folds])


def balanced(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """Whole pages of each manuscript, until it has about `BALANCED_LINES` lines."""
    chosen = []
    for lines in grouped(samples, lambda sample: sample.manuscript).values():
        pages, taken = grouped(lines, lambda sample: sample.page), list[Sample]()
        for page in sorted(pages, key=lambda page: _lot(page, seed)):
            if len(taken) < BALANCED_LINES:
                taken += pages[page]
        chosen += taken
    return chosen
