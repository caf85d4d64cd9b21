"""Writes what the report needs of one page: its pictures, and its data as a script, which a browser loads from disk."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.workspace.corrections import PageVersions

from ..layout.content import Page, Region
from ..segmentation.view import warp
from .content import Data, key_of, page_data, summary_of

FOLDER = "pages"
PICTURE, THUMBNAIL, DATA, SUMMARY = ".jpg", "-small.jpg", ".js", ".json"  # how the names of a page's files end
_SIDES = 1200, 3200  # px; the least and the most for a picture
_LINE_HEIGHT = 56  # px, at which a line is easy to read
_THUMBNAIL_SIDE = 220


def page_file(site: Path, page_id: str, ending: str) -> Path:
    return site / FOLDER / f"{key_of(page_id)}{ending}"


def state_of_page(versions: PageVersions) -> str:
    return state_of([*versions.copies, versions.reading])


def shown_summary(page_id: str, state: str, site: Path) -> Data | None:
    """None unless the site has the page as it is in that state."""
    with suppress(OSError, ValueError):
        summary = json.loads(page_file(site, page_id, SUMMARY).read_bytes())
        if summary.pop("state") == state and all(page_file(site, page_id, own).exists() for own in (PICTURE, DATA)):
            return summary
    return None


def needed_size(page: Page) -> int:
    """Of the picture's longer side, for the smallest writing on the page to be legible."""
    heights = [height for region in page.regions if (height := _line_height(region))]
    return int(np.clip(max(page.width, page.height) * _LINE_HEIGHT / min(heights, default=np.inf), *_SIDES))


def _line_height(region: Region) -> float:
    outlines = [line.outline.astype(np.float32) for line in region.lines if len(line.outline)]
    return float(np.median([min(cv2.minAreaRect(outline)[1]) for outline in outlines])) if outlines else 0


def write_page_files(page: Page, source: Scan, state: str, site: Path) -> None:
    """The summary comes last, so that a kill leaves the page outdated and not wrong."""
    picture = shrunk(source.colour, needed_size(page))
    write_atomically(page_file(site, page.id, PICTURE), jpeg_of(picture))
    write_atomically(page_file(site, page.id, THUMBNAIL), jpeg_of(thumbnail_of(picture, page.angle)))
    write_atomically(page_file(site, page.id, DATA), script_of(page_data(page)))
    write_atomically(page_file(site, page.id, SUMMARY), _json({"state": state} | summary_of(page)))


def shrunk(pixels: Pixels, side: int) -> Pixels:
    return rescale(pixels, side / max(pixels.shape)) if max(pixels.shape) > side else pixels


def thumbnail_of(picture: Pixels, angle: float) -> Pixels:
    small = shrunk(picture, _THUMBNAIL_SIDE)
    if not angle:
        return small
    box = upright_box(box_outline(0, 0, small.shape[1] - 1, small.shape[0] - 1), angle)
    matrix = cv2.getRotationMatrix2D((0, 0), -angle, 1)
    matrix[:, 2] = -box[:2]
    return warp(small, matrix, *((box[2:] - box[:2]).round().astype(int) + 1).tolist())


def jpeg_of(pixels: Pixels) -> bytes:
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def script_of(data: object) -> bytes:
    return b"receive(" + _json(data) + b")"


def read_script(file: Path) -> Any:
    return json.loads(read_text(file).partition("(")[2][:-1])


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()
