"""Scores a detector on annotated pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.files import read_colour
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.console import progress_bar
from ocrd_htrcore.runtime.devices import pick_device

from ..detection.classes import NOTES, Detection, Kind
from ..detection.scores import PageResult, paper_iou, summary
from ..detection.stages import DetectorStages
from .labels import zone_kind
from .pages import is_note, iterate_pages

Figures = dict[str, dict[str, float | None]]


def evaluate_detector(
    sources: Sequence[Source], model: StoredModel | Path, threshold: float | None, device: str
) -> Figures:
    detector = DetectorStages.load(model, pick_device(device))
    groups = {"all": NOTES, "handwritten": (Kind.HANDWRITTEN,), "printed": (Kind.PRINTED,)}
    results: dict[str, list[PageResult]] = {name: [] for name in groups}
    with progress_bar("detecting", None) as advance:
        for page in iterate_pages(sources, None):
            truth = [
                Detection(zone_kind(z, Kind.HANDWRITTEN), bounds(z.outline))
                for z in page.zones
                if is_note(z) and z.outline is not None
            ]
            scan = read_colour(page.image, size=page.size)
            candidates = detector.candidates(scan)
            settled = detector.detect(scan, 0, candidates)
            proposed = settled if detector.inspector else candidates
            for name, kinds in groups.items():
                boxes = np.reshape([note.box for note in truth if note.kind in kinds], (-1, 4))
                iou = paper_iou(boxes, [found for found in proposed if found.kind in kinds], page.grey.shape)
                results[name].append(PageResult(boxes, [found for found in settled if found.kind in kinds], iou))
            advance()
    return {
        name: summary(pages, detector.threshold if threshold is None else threshold) for name, pages in results.items()
    }


def table_of(figures: Figures) -> str:
    rows = [["", *figures]]
    for key in figures["all"]:
        values = (group[key] for group in figures.values())
        rows.append([key, *("-" if value is None else f"{value:g}" for value in values)])
    return "\n".join(f"{name:<20}" + "".join(f"{cell:>13}" for cell in cells) for name, *cells in rows)
