"""Reads PAGE (any version) and ALTO leniently, as transcription tools export them."""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from lxml import etree

from ..arrays import Points
from ..geometry.boxes import box_outline
from ..runtime.errors import InputError
from ..text.normalization import fingerprint
from .layout import Layout, Line, Zone, page_points, parse_points

Element: TypeAlias = etree._Element


def read_layout(file: Path) -> Layout | None:
    """The page in `file`, or None if it is some other kind of XML."""
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False, remove_comments=True))
        reader = {"PcGts": _read_page, "alto": _read_alto}.get(etree.QName(root).localname)
        page = root.find(".//{*}Page")
        return reader(file, root, page) if reader and page is not None else None
    except (etree.XMLSyntaxError, OSError, ValueError) as error:
        raise InputError(f"{file}: cannot read the XML: {error}") from None


def _read_page(file: Path, root: Element, page: Element) -> Layout:
    zones = []
    for region in page.iter():
        tag = etree.QName(region).localname if isinstance(region.tag, str) else ""
        if tag.endswith("Region") or tag == "TableCell":
            kind = region.get("type") or _custom_type(region) or ("" if tag == "TextRegion" else tag)
            lines = [_page_line(line) for line in region.iterfind("{*}TextLine")]
            angle = float(region.get("orientation") or page.get("orientation") or 0)
            zones.append(Zone(kind, page_points(region.find("{*}Coords")), lines, region.get("production", ""), angle))
    size = float(page.get("imageWidth") or 0), float(page.get("imageHeight") or 0)
    return Layout(file, page.get("imageFilename", ""), size, zones)


def _custom_type(element: Element) -> str:
    return element.get("custom", "").partition("structure {type:")[2].partition(";")[0]


def _page_line(element: Element) -> Line:
    line = Line(element.get("id", ""), page_points(element.find("{*}Coords")), page_points(element.find("{*}Baseline")))
    line.kind = _custom_type(element)
    # The lowest index is the preferred reading. LAREX keeps corrections at 0, before the recogniser's at 1.
    if readings := sorted(element.iterfind("{*}TextEquiv"), key=lambda reading: int(reading.get("index", 0))):
        line.text = readings[0].findtext("{*}Unicode") or ""
        line.machine_read = _is_machine_reading(readings[0], line.text)
    return line


def _is_machine_reading(reading: Element, text: str) -> bool:
    if reading.get("index") == "0":
        return False
    if (stamp := reading.get("comments", "")).startswith("htrmix:"):
        return stamp == fingerprint(text)
    return float(reading.get("conf", 1)) < 1


def _read_alto(file: Path, root: Element, page: Element) -> Layout:
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}

    def kind(element: Element) -> str:
        return next((labels[tag] for tag in element.get("TAGREFS", "").split() if tag in labels), "")

    def read_line(element: Element) -> Line:
        words = " ".join(word.get("CONTENT", "") for word in element.iterfind("{*}String"))
        hyphen = "".join(mark.get("CONTENT", "") for mark in element.iterfind("{*}HYP"))
        outline = _alto_outline(element)
        return Line(element.get("ID", ""), outline, _alto_baseline(element, outline), words + hyphen, kind(element))

    zones = [
        Zone(kind(block), _alto_outline(block), [read_line(line) for line in block.iterfind("{*}TextLine")])
        for block in page.iter("{*}TextBlock")
    ]
    size = float(page.get("WIDTH") or 0), float(page.get("HEIGHT") or 0)
    return Layout(file, (root.findtext(".//{*}sourceImageInformation/{*}fileName") or "").strip(), size, zones)


def _alto_outline(element: Element) -> Points | None:
    if (polygon := element.find("{*}Shape/{*}Polygon")) is not None:
        return parse_points(polygon.get("POINTS"))
    left, top, width, height = (float(element.get(name) or 0) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return box_outline(left, top, left + width, top + height) if width and height else None


def _alto_baseline(element: Element, outline: Points | None) -> Points | None:
    text = element.get("BASELINE", "")
    if len(text.replace(",", " ").split()) == 1 and outline is not None:  # before ALTO 4.2: one height
        return np.array([(outline[:, 0].min(), float(text)), (outline[:, 0].max(), float(text))])
    return parse_points(text)
