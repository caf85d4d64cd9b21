"""Reads LabelMe and COCO files. Every label means a handwritten note, unless it names something else we know."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.page.layout import Layout, Zone
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text

from ..detection.classes import is_known_kind


def read_box_file(file: Path) -> list[Layout]:
    """The pages in the file; none if it is some other kind of JSON."""
    try:
        content = json.loads(read_text(file))
        if isinstance(content, dict) and "shapes" in content:
            return [_labelme(file, content)]
        return _coco(file, content) if isinstance(content, dict) and "annotations" in content else []
    except (ValueError, KeyError, TypeError, IndexError, RecursionError) as error:
        raise InputError(f"{file}: cannot read it as LabelMe or COCO: {type(error).__name__}: {error}") from None


def _zone(label: str, outline: Any) -> Zone:
    if is_known_kind(label):
        return Zone(label, outline)
    return Zone("marginalia", outline, production="printed" if "print" in label.lower() else "handwritten-cursive")


def _labelme(file: Path, content: dict[str, Any]) -> Layout:
    zones = []
    for shape in content["shapes"]:
        points = np.array(shape["points"], float)
        zones.append(_zone(shape["label"], box_outline(*bounds(points)) if len(points) == 2 else points))
    return Layout(file, content["imagePath"], (content.get("imageWidth") or 0, content.get("imageHeight") or 0), zones)


def _coco(file: Path, content: dict[str, Any]) -> list[Layout]:
    labels = {category["id"]: category["name"] for category in content["categories"]}
    pages = {
        image["id"]: Layout(file, image["file_name"], (image.get("width", 0), image.get("height", 0)), [])
        for image in content["images"]
    }
    for annotation in content["annotations"]:
        left, top, width, height = map(float, annotation["bbox"])
        outline = box_outline(left, top, left + width, top + height)
        pages[annotation["image_id"]].zones.append(_zone(labels[annotation["category_id"]], outline))
    return list(pages.values())
