"""PAGE as an XML tree, before it becomes objects."""

import re
from typing import Any, TypeAlias

import numpy as np
from lxml import etree

from ..arrays import Points

Element: TypeAlias = etree._Element
NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
LABELME, COCO, ALTO = "LabelMe", "COCO", "ALTO"  # the creators of pages that come from those formats


def page_tag(name: str) -> str:
    return f"{{{NAMESPACE}}}{name}"


def new_tree(creator: str, image: str, size: tuple[float, float]) -> tuple[Element, Element]:
    """The root and the Page element, for a page that comes in another format."""
    root = etree.Element(page_tag("PcGts"), nsmap={"pc": NAMESPACE})
    etree.SubElement(etree.SubElement(root, page_tag("Metadata")), page_tag("Creator")).text = creator
    return root, etree.SubElement(
        root, page_tag("Page"), imageFilename=image, imageWidth=str(size[0]), imageHeight=str(size[1])
    )


def add_outlined(parent: Element, name: str, identifier: str, outline: Points | None, label: str = "") -> Element:
    """`label` goes where editors keep the types that PAGE has no word for."""
    element = etree.SubElement(parent, page_tag(name), id=identifier)
    if label:
        element.set("custom", f"structure {{type:{re.sub('[{};]', '_', label)};}}")
    if outline is not None:
        etree.SubElement(element, page_tag("Coords"), points=_exact_text(outline))
    return element


def add_baseline(line: Element, points: Points) -> None:
    etree.SubElement(line, page_tag("Baseline"), points=_exact_text(points))


def add_text(parent: Element, text: str, confidence: float | None = None) -> None:
    reading = etree.SubElement(parent, page_tag("TextEquiv"), {} if confidence is None else {"conf": str(confidence)})
    etree.SubElement(reading, page_tag("Unicode")).text = text


def _exact_text(points: Points) -> str:
    return " ".join(f"{x:.10g},{y:.10g}" for x, y in points.tolist())


def parse_points(text: str | None) -> Points | None:
    """Read "x,y x,y" or "x y x y"."""
    numbers = np.array((text or "").replace(",", " ").split(), float)
    return numbers.reshape(-1, 2) if len(numbers) >= 2 and len(numbers) % 2 == 0 else None


def page_points(element: Any) -> Points | None:
    """Of a Coords or Baseline element. Before 2013, PAGE had a child for each point."""
    if element is None:
        return None
    children = (f"{point.get('x')},{point.get('y')}" for point in element.iterfind("{*}Point"))
    return parse_points(element.get("points") or " ".join(children))


def points_text(points: Points) -> str:
    return " ".join(f"{x},{y}" for x, y in points.tolist())
