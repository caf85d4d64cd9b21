"""Turns ALTO into PAGE, so that one reader serves both."""

import itertools

import numpy as np

from ..arrays import Points
from ..geometry.boxes import box_outline
from ..text.normalization import joined_words
from .xml import Element, add_baseline, add_outlined, add_text, new_tree, parse_points


def page_from_alto(alto: Element) -> Element | None:
    """None if it has no page. The coordinates stay in the file's own unit."""
    if (source := alto.find(".//{*}Page")) is None:
        return None
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in alto.iterfind("{*}Tags/*")}
    image = (alto.findtext(".//{*}sourceImageInformation/{*}fileName") or "").strip()
    root, page = new_tree("ALTO", image, (float(source.get("WIDTH") or 0), float(source.get("HEIGHT") or 0)))
    has_spaces, numbers = source.find(".//{*}SP") is not None, itertools.count(1)

    def add(parent: Element, name: str, element: Element) -> Element:
        label = next((labels[tag] for tag in element.get("TAGREFS", "").split() if tag in labels), "")
        return add_outlined(parent, name, element.get("ID") or f"alto{next(numbers)}", _outline(element), label)

    for block in source.iter("{*}TextBlock"):
        region = add(page, "TextRegion", block)
        if block.get("ROTATION"):  # ALTO gives the text's turn counterclockwise, and PAGE the turn back
            region.set("orientation", str(180 - (180 - float(block.get("ROTATION"))) % 360))
        for row in block.iterfind("{*}TextLine"):
            line = add(region, "TextLine", row)
            if (baseline := _baseline(row, is_level=not float(region.get("orientation", 0)))) is not None:
                add_baseline(line, baseline)
            add_text(line, _text(row, has_spaces))
    return root


def unit_of(alto: Element) -> str:
    """ALTO 1 and 2 have a tenth of a millimetre as their default, but tools that leave the unit out mean pixels."""
    return (alto.findtext("{*}Description/{*}MeasurementUnit") or "pixel").strip()


def _text(line: Element, has_spaces: bool) -> str:
    """In a file that has SP elements, strings with none between them are one word."""
    parts = list(line.iterchildren("{*}String", "{*}SP"))
    hyphen = "".join(mark.get("CONTENT", "") for mark in line.iterfind("{*}HYP"))
    if has_spaces:
        return "".join(part.get("CONTENT", " ") for part in parts).strip() + hyphen
    return joined_words(part.get("CONTENT", "") for part in parts) + hyphen


def _outline(element: Element) -> Points | None:
    if (polygon := element.find("{*}Shape/{*}Polygon")) is not None:
        return parse_points(polygon.get("POINTS"))
    left, top, width, height = (float(element.get(name) or 0) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return box_outline(left, top, left + width, top + height) if width and height else None


def _baseline(line: Element, is_level: bool) -> Points | None:
    """Before ALTO 4.2 it is one height, which says nothing of a turned line."""
    text = line.get("BASELINE", "")
    if len(text.replace(",", " ").split()) != 1:
        return parse_points(text)
    if not is_level or (outline := _outline(line)) is None:
        return None
    return np.array([(outline[:, 0].min(), float(text)), (outline[:, 0].max(), float(text))])
