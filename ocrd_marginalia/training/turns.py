"""How often each page comes up in training."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ocrd_htrcore.arrays import Floats

from ..detection.classes import NOTES, PEN
from ..synthesis.pages import LabelledPage

_WITH_NOTES = 2.5  # times as often as a plain page


def page_shares(pages: Sequence[LabelledPage], print_share: float) -> Floats:
    """Pages with notes and those of small books come up more often. Where there are both, prints get `print_share`."""
    sizes = Counter(page.book for page in pages)
    has_notes = np.array([any(found.kind in NOTES + PEN for found in page.objects) for page in pages])
    shares = np.array([sizes[page.book] ** -0.5 for page in pages]) * np.where(has_notes, _WITH_NOTES, 1)
    is_print = np.array([page.is_print for page in pages])
    for group, share in (is_print, print_share), (~is_print, 1 - print_share):
        if group.any():
            shares[group] *= share / shares[group].sum()
    return shares / shares.sum()
