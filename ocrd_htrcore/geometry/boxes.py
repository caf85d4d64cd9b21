"""Arithmetic on (left, top, right, bottom) boxes."""

import numpy as np

from ..arrays import Points


def shared_area(one: Points, other: Points) -> float:
    return float(np.maximum(np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2]), 0).prod())


def box_area(box: Points) -> float:
    return shared_area(box, box)


def box_iou(one: Points, other: Points) -> float:
    shared = shared_area(one, other)
    return shared / (box_area(one) + box_area(other) - shared) if shared else 0.0


def shares_inside(boxes: Points, others: Points) -> Points:
    """For each of `boxes`, in the rows, the share of its area that lies in each of `others`."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return np.maximum(sides, 0).prod(2) / np.maximum((boxes[:, 2:] - boxes[:, :2]).prod(1), 1e-9)[:, None]


def joined(one: Points, other: Points) -> Points:
    return np.concatenate([np.minimum(one[:2], other[:2]), np.maximum(one[2:], other[2:])])


def gaps(one: Points, other: Points) -> Points:
    """The horizontal and vertical distance between two boxes; negative where they overlap."""
    return np.maximum(one[:2], other[:2]) - np.minimum(one[2:], other[2:])


def bounds(points: Points) -> Points:
    """Left, top, right, bottom."""
    return np.concatenate([points.min(0), points.max(0)])


def box_outline(left: float, top: float, right: float, bottom: float) -> Points:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
