"""Outlines and baselines as PAGE wants them: whole numbers, no self-crossing, inside their parent."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import shapely

from ..arrays import Points
from .boxes import bounds


def band_around(baseline: Points, above: float, below: float) -> Points:
    along = baseline[-1] - baseline[0]
    down = np.array([-along[1], along[0]]) / max(float(np.linalg.norm(along)), 1e-9)
    return np.vstack([baseline - above * down, baseline[::-1] + below * down])


def baseline_pitch(baselines: Sequence[Points | None]) -> float:
    """The usual distance from the middle of a baseline to the next one; 0 if there is no other."""
    lines = np.array([shapely.LineString(line) for line in baselines if line is not None and len(line) > 1])
    if len(lines) < 2:
        return 0.0
    distances = shapely.distance(shapely.centroid(lines)[:, None], lines[None])
    np.fill_diagonal(distances, np.inf)
    return float(np.median(distances.min(1)))


def as_area(outline: Points) -> shapely.Geometry:
    """The area that any outline encloses, even one that crosses itself; empty if it encloses none."""
    if len(outline) < 3:
        return shapely.Polygon()
    return as_valid(shapely.Polygon(outline))


def as_valid(area: shapely.Geometry) -> shapely.Geometry:
    return area if area.is_valid else shapely.make_valid(area, method="structure", keep_collapsed=False)


def _as_areas(outlines: Sequence[Points]) -> np.ndarray:
    """The strips for words are all quadrangles, which shapely builds in one call."""
    are_strips = {len(outline) for outline in outlines} == {4}
    areas = shapely.polygons(np.array(outlines)) if are_strips else np.full(len(outlines), None)
    for k in np.flatnonzero(~shapely.is_valid(areas)).tolist():
        areas[k] = as_area(outlines[k])
    return areas


def only_area(geometry: shapely.Geometry) -> shapely.Geometry:
    """Without the lines and points that an intersection leaves where two areas just touch."""
    if isinstance(geometry, shapely.Polygon | shapely.MultiPolygon):
        return geometry
    return shapely.MultiPolygon([part for part in shapely.get_parts(geometry) if part.area])


def fit_outlines(outlines: Sequence[Points], parent: shapely.Geometry) -> list[Points | None]:
    """The largest piece of each outline within `parent`, on the pixel grid; None where no area is left."""
    areas = _as_areas(outlines)
    parent = only_area(parent)
    clipped = shapely.set_precision(shapely.intersection(areas, parent), 1, "pointwise")
    # Plain rounding is three times as quick as clipping on the grid, but can make an outline cross itself.
    crossed = ~shapely.is_valid(clipped)
    clipped[crossed] = shapely.intersection(areas[crossed], parent, grid_size=1)
    return [_largest_ring(area) for area in clipped]


def _largest_ring(area: shapely.Geometry) -> Points | None:
    piece = area if isinstance(area, shapely.Polygon) else max(shapely.get_parts(area), key=shapely.area, default=area)
    if not piece.area:
        return None
    ring = shapely.get_coordinates(piece.exterior).astype(int)
    ring = ring[:-1][(ring[:-1] != ring[1:]).any(1)]
    if len(ring) == 3:  # PAGE wants four points
        return np.vstack([ring, ring[-1:]])
    return ring


def fit_baseline(baseline: Points, outline: Points) -> Points | None:
    """The longest stretch of the baseline within the outline, on the pixel grid."""
    inside = shapely.line_merge(shapely.LineString(baseline).intersection(as_area(outline)), directed=True)
    longest = max(shapely.get_parts(inside), key=shapely.length, default=None)
    if longest is None or longest.length < 2:
        return None
    return shapely.get_coordinates(longest).round().astype(int)


def outline_or_band(outline: Points | None, baseline: Points | None, pitch: Callable[[], float]) -> Points | None:
    """Lines drawn by hand often have a baseline only. They get a band as high as the page's line pitch."""
    if outline is not None and len(outline) > 2 and cv2.contourArea(outline.astype(np.float32)) > 0:
        return outline
    if baseline is None or len(baseline) < 2 or not (height := pitch()):
        return None
    return band_around(baseline, 0.75 * height, 0.3 * height)


def transform(points: Points, matrix: Points) -> Points:
    return points @ matrix[:, :2].T + matrix[:, 2]


def project(points: Points, homography: Points) -> Points:
    moved = transform(points, homography)
    return moved[:, :2] / moved[:, 2:]


def upright(points: Points, angle: float) -> Points:
    """Turned clockwise by `angle` degrees about the origin."""
    return transform(points, cv2.getRotationMatrix2D((0, 0), -angle, 1))


def upright_box(outline: Points, angle: float) -> Points:
    return bounds(upright(outline, angle))
