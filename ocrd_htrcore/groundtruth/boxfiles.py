"""Turns LabelMe and COCO files into PAGE. Each shape becomes a region with its label."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Points
from ..geometry.boxes import bounds, box_outline
from ..page.documents import PageFile
from ..page.xml import COCO, LABELME, Element, add_outlined, new_tree
from ..runtime.errors import InputError
from ..runtime.files import read_text


def read_box_file(file: Path) -> list[PageFile]:
    """The pages in the file; none if it is some other kind of JSON."""
    try:
        content = json.loads(read_text(file))
        if isinstance(content, dict) and "shapes" in content:
            return [_labelme(file, content)]
        return _coco(file, content) if isinstance(content, dict) and "annotations" in content else []
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError) as error:
        raise InputError(f"{file}: cannot read it as LabelMe or COCO: {type(error).__name__}: {error}") from None


def _add(page: Element, label: object, outline: Points) -> None:
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f"shape {len(page) + 1} has no label")
    add_outlined(page, "TextRegion", f"shape{len(page) + 1}", outline, label)


def _labelme(file: Path, content: dict[str, Any]) -> PageFile:
    size = float(content.get("imageWidth") or 0), float(content.get("imageHeight") or 0)
    root, page = new_tree(LABELME, content["imagePath"], size)
    for shape in content["shapes"]:
        points = np.array(shape["points"], float).reshape(-1, 2)
        if shape.get("shape_type") == "circle":  # its centre and a point on its rim
            radius = np.linalg.norm(points[1] - points[0])
            points = np.array([points[0] - radius, points[0] + radius])
        _add(page, shape["label"], box_outline(*bounds(points)) if len(points) < 3 else points)
    return PageFile(file, root)


def _coco(file: Path, content: dict[str, Any]) -> list[PageFile]:
    labels = {category["id"]: category["name"] for category in content["categories"]}
    trees = {
        image["id"]: new_tree(
            COCO, image["file_name"], (float(image.get("width") or 0), float(image.get("height") or 0))
        )
        for image in content["images"]
    }
    for annotation in content["annotations"]:
        left, top, width, height = map(float, annotation["bbox"])
        _add(
            trees[annotation["image_id"]][1],
            labels[annotation["category_id"]],
            box_outline(left, top, left + width, top + height),
        )
    return [PageFile(file, root) for root, _ in trees.values()]
