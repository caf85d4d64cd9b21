"""Writes what the report needs of one page: its pictures, and its data as a script, which a browser loads from disk."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.workspace.corrections import PageVersions

from ..layout.content import Line, Mark, Page, Region
from ..segmentation.view import warp

FOLDER = "pages"
_SIDE = 2400  # px, of a page with notes or marks; the others get half
_THUMBNAIL = 220
_CROP = 1400


def key_of(page_id: str) -> str:
    """Safe in file names and addresses, whatever the id is."""
    return hashlib.sha256(page_id.encode()).hexdigest()[:12]


def data_file(site: Path, page_id: str) -> Path:
    return site / FOLDER / f"{key_of(page_id)}.js"


def state_of_page(versions: PageVersions) -> str:
    return state_of([*versions.copies, versions.reading])


def is_shown(page_id: str, state: str, site: Path) -> bool:
    """Whether the site has the page as it is in that state."""
    with suppress(OSError), data_file(site, page_id).open("rb") as stream:
        return state.encode() in stream.read(100)
    return False


def needed_size(page: Page) -> int | None:
    """Of the scan's longer side. The crops of notes need all of it."""
    return None if page.notes else _side_of(page)


def _side_of(page: Page) -> int:
    return _SIDE if page.notes or page.marks else _SIDE // 2


def write_page_files(page: Page, source: Scan, state: str, site: Path) -> None:
    """The data comes last, so that a kill leaves the page outdated and not wrong."""
    side, stem, scan = _side_of(page), data_file(site, page.id).with_suffix(""), source.colour
    to_page = np.array([page.width / scan.shape[1]] * 2 + [1])
    shown = rescale(scan, side / max(scan.shape)) if max(scan.shape) > side else scan
    _write_jpeg(Path(f"{stem}.jpg"), shown)
    thumbnail = np.rot90(rescale(shown, _THUMBNAIL / max(shown.shape)), -round(page.angle / 90))
    _write_jpeg(Path(f"{stem}-small.jpg"), thumbnail)
    notes = []
    for number, note in enumerate(page.notes):
        matrix, size = _crop_frame(note)
        _write_jpeg(Path(f"{stem}-{number}.jpg"), warp(scan, matrix * to_page, *size))
        notes.append(_region(note) | {"size": size, "matrix": matrix.T.ravel().round(5).tolist()})
    body = [_region(region) for region in page.regions if not region.is_note]
    data = {"state": state, "id": page.id, "key": stem.name, "size": (page.width, page.height), "angle": page.angle}
    write_script(
        stem.with_suffix(".js"),
        "receivePage",
        data | {"notes": notes, "marks": list(map(_mark, page.marks)), "body": body},
    )


def write_script(file: Path, function: str, data: object) -> None:
    write_atomically(file, f"{function}({json.dumps(data, separators=(',', ':'))})".encode())


def read_script(file: Path) -> Any:
    return json.loads(read_text(file).partition("(")[2][:-1])


def _crop_frame(note: Region) -> tuple[Points, list[int]]:
    """From the page to the upright crop, and the crop's size."""
    box = upright_box(np.vstack([note.outline, *(line.outline for line in note.lines)]), note.angle)
    scale = min(1, _CROP / max(1, *(box[2:] - box[:2])))
    matrix = cv2.getRotationMatrix2D((0, 0), -note.angle, scale)
    matrix[:, 2] = 12 - box[:2] * scale
    return matrix, ((box[2:] - box[:2]) * scale + 24).astype(int).tolist()


def _write_jpeg(file: Path, pixels: Pixels) -> None:
    ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    write_atomically(file, cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())


def _region(region: Region) -> dict[str, Any]:
    data = {"outline": points_text(region.outline), "lines": list(map(_line, region.lines))}
    details = {"kind": region.kind, "text": region.text, "confidence": region.confidence, "passage": region.passage}
    return data | details if region.is_note else data


def _mark(mark: Mark) -> dict[str, Any]:
    words = [points_text(word.outline) for word in mark.words]
    return {"outline": points_text(mark.outline), "passage": mark.passage, "words": words}


def _line(line: Line) -> dict[str, Any]:
    data = {"id": line.id, "text": line.text, "confidence": line.confidence, "doubtful": line.doubtful}
    return data | {"outline": points_text(line.outline), "words": [points_text(word.outline) for word in line.words]}
