"""Writes machine-read lines as a PAGE file for an editor."""

from datetime import datetime
from pathlib import Path

import numpy as np
import shapely
from ocrd_models.ocrd_page import (
    BaselineType,
    MetadataType,
    PageType,
    PcGtsType,
    TextEquivType,
    TextLineType,
    TextRegionType,
    to_xml,
)

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import fit_baseline, fit_outlines, outline_or_band
from ocrd_htrcore.imaging.files import open_image
from ocrd_htrcore.page.elements import coords, points_text
from ocrd_htrcore.page.layout import Layout
from ocrd_htrcore.text.normalization import fingerprint


def page_xml(layout: Layout, image: Path, pitch: float) -> str:
    """`pitch` is the height for lines that have a baseline only."""
    with open_image(image) as opened:
        width, height = opened.size
    scale = width / (layout.size[0] or width)
    page = PageType(imageFilename=image.name, imageWidth=width, imageHeight=height)
    for number, zone in enumerate(layout.zones, 1):
        drawn = [(line, outline_or_band(line.outline, line.baseline, lambda: pitch)) for line in zone.lines]
        fitted = [
            (line, fit_outlines([o * scale], shapely.box(0, 0, width, height))[0]) for line, o in drawn if o is not None
        ]
        lines = [(line, outline) for line, outline in fitted if outline is not None]
        if not lines:
            continue
        frame = box_outline(*bounds(np.vstack([outline for _, outline in lines]))).astype(int)
        region = TextRegionType(id=f"r{number}", Coords=coords(frame), orientation=zone.angle or None)
        for k, (line, outline) in enumerate(lines, 1):
            reading = TextEquivType(index=1, comments=fingerprint(line.text), Unicode=line.text)
            element = TextLineType(id=f"r{number}_l{k}", Coords=coords(outline), TextEquiv=[reading])
            if (
                line.baseline is not None
                and len(line.baseline) > 1
                and (baseline := fit_baseline(line.baseline * scale, outline)) is not None
            ):
                element.Baseline = BaselineType(points=points_text(baseline))
            region.add_TextLine(element)
        page.add_TextRegion(region)
    now = datetime.now().replace(microsecond=0)
    return to_xml(PcGtsType(Metadata=MetadataType(Creator="htrmix suggest", Created=now, LastChange=now), Page=page))
