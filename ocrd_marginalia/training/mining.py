"""Hard negatives: what a detector finds on a page where the labels say that no pen has been."""

from collections.abc import Sequence
from dataclasses import replace

from ocrd_htrcore.geometry.boxes import box_iou, gaps
from ocrd_htrcore.runtime.console import progress_bar, say

from ..detection.classes import PEN, Detection, Kind
from ..detection.stages import DetectorStages
from ..synthesis.pages import LabelledPage

_PER_PAGE = 6  # so that one table of figures does not outweigh a book
_LEAST_CONFIDENCE = 0.15  # above which a false positive is worth training on
_NMS_IOU = 0.5  # from which two false positives are the same


def with_lures(pages: Sequence[LabelledPage], detector: DetectorStages) -> list[LabelledPage]:
    """The pages with their false positives ("lures") as background. Not manuscripts, where those are handwriting."""
    mined = []
    with progress_bar("looking for false alarms", len(pages)) as advance:
        for page in pages:
            mined.append(page if page.is_manuscript else replace(page, objects=page.objects + lures_on(page, detector)))
            advance()
    say(f"{sum(len(new.objects) - len(old.objects) for new, old in zip(mined, pages, strict=True))} false finds")
    return mined


def lures_on(page: LabelledPage, detector: DetectorStages) -> list[Detection]:
    """Those that fool all stages come first, then those that fool only the Faster R-CNN."""
    pixels = page.pixels()
    candidates = detector.candidates(pixels)
    finds = sorted(
        detector.inspector(pixels, candidates, _LEAST_CONFIDENCE) if detector.inspector else [],
        key=lambda one: -one.confidence,
    )
    lures: list[Detection] = []
    for find in finds + candidates:
        if (
            find.kind in PEN
            and find.confidence > _LEAST_CONFIDENCE
            and all(gaps(find.box, true.box).max() > 0 for true in page.objects if true.kind in (*PEN, Kind.UNKNOWN))
            and all(box_iou(find.box, lure.box) < _NMS_IOU for lure in lures)
        ):
            lures.append(Detection(Kind.BACKGROUND, find.box))
    return lures[:_PER_PAGE]
