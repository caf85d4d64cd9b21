"""Gathers the pages and the ink for training the detector."""

from collections.abc import Sequence
from pathlib import Path

from ocrd_htrmix.layout import Layout
from ocrd_htrmix.text import Normalization
from ocrd_htrmix.training.groundtruth import import_lines
from ocrd_htrmix.training.sources import Source

from ..detection.classes import Kind
from ..synthesis.ink import InkBank
from ..synthesis.pages import LabelledPage, Synthesiser
from .labels import label
from .pages import iterate_pages

_LONGEST = 1100


def detector_material(
    sources: Sequence[Source],
    prints: Sequence[Path],
    backgrounds: Sequence[Path],
    handwriting: Sequence[Path],
    types: Sequence[Path],
    plain_pages: int | None,
    cache: Path | None,
) -> tuple[list[LabelledPage], Synthesiser | None]:
    pages = [label(page, Kind.HANDWRITTEN, False) for page in iterate_pages(sources, _LONGEST, plain_pages)]
    for paths, notes in (prints, Kind.PRINTED), (backgrounds, Kind.UNKNOWN):
        loaded = iterate_pages(list(map(Source, paths)), _LONGEST, plain_pages, _is_no_title_page)
        pages += [label(page, notes, True) for page in loaded]

    def bank(paths: Sequence[Path]) -> InkBank:
        return InkBank(import_lines(map(Source, paths), Normalization(), True, cache).samples if paths else [])

    hands = bank(handwriting)
    return pages, Synthesiser(pages, hands, bank(types)) if hands else None


def _is_no_title_page(layout: Layout) -> bool:
    """Title pages often carry inscriptions that nobody labelled."""
    return not any(zone.kind.lower().startswith("title") for zone in layout.zones)
