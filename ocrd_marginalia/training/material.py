"""Gathers the pages and the ink for training the detector."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT, Sample
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.text.normalization import Normalization

from ..detection.classes import Kind
from ..layout.content import Region
from ..synthesis.ink import InkBank
from ..synthesis.pages import LabelledPage
from ..synthesis.pen import LETTERS, write
from .labels import label
from .pages import iterate_pages

_LONGEST = 1600


def labelled_pages(
    sources: Sequence[Source], prints: Sequence[Path], backgrounds: Sequence[Path], plain_pages: int | None
) -> list[LabelledPage]:
    pages = [label(page, Kind.HANDWRITTEN, False) for page in iterate_pages(sources, _LONGEST, plain_pages)]
    for paths, notes in (prints, Kind.PRINTED), (backgrounds, Kind.UNKNOWN):
        loaded = iterate_pages(list(map(Source, paths)), _LONGEST, plain_pages, _is_no_title_page)
        pages += [label(page, notes, True) for page in loaded]
    return pages


def ink_bank(paths: Sequence[Path], cache: Path | None) -> InkBank:
    return InkBank(import_lines(map(Source, paths), Normalization(), True, cache).samples if paths else [])


def drawn_hand() -> InkBank:
    """Stands in for real handwriting, so that pages with nothing on them do not teach that there never is any."""
    random, samples = np.random.default_rng(0), []
    for _ in range(40):
        text = " ".join("".join(random.choice(list(LETTERS), random.integers(2, 8))) for _ in range(6))
        ink = write(text, 15, random)
        samples.append(Sample("drawn", "", text, cv2.resize(ink, (ink.shape[1], SAMPLE_HEIGHT))))
    return InkBank(samples)


def _is_no_title_page(zones: list[Region]) -> bool:
    """Title pages often carry inscriptions that nobody labelled."""
    return not any(zone.type.lower().startswith("title") for zone in zones)
