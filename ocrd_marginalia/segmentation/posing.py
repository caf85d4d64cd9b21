"""Finds the upright pages on a scan, and records in the PAGE how they lie."""

import numpy as np
from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.geometry.outlines import as_area
from ocrd_htrcore.imaging.picture import Picture
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.elements import regions_in
from ocrd_htrcore.page.orientation import record_orientation
from ocrd_htrcore.page.panels import Panel, record_panels

from .glance import Glancing
from .uprighting import UprightPage, upright_pages


def set_upright(page: PageType, scan: Scan, glancing: Glancing) -> list[UprightPage]:
    """An orientation that the page has is kept, unless it is only EXIF's: a camera over a desk cannot know it."""
    is_open = page.orientation is None or (page.orientation == scan.angle and not any(regions_in(page)))
    picture = Picture.of(scan).turned(round((page.orientation or 0) / 90))
    pages = upright_pages(picture, glancing, may_turn=is_open)
    if is_open:
        weights = np.array([own.glance.length for own in pages]) + 1e-6
        record_orientation(page, np.angle(weights @ np.exp(1j * np.radians([own.angle for own in pages])), deg=True))
    record_panels(page, [Panel(as_area(own.picture.outline), own.angle) for own in pages])
    return pages
