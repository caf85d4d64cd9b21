"""Outlines and baselines as PAGE wants them: whole numbers, no self-crossing, inside their parent."""

import numpy as np
import shapely

from .arrays import Points


def band_around(baseline: Points, above: float, below: float) -> Points:
    along = baseline[-1] - baseline[0]
    down = np.array([-along[1], along[0]]) / max(float(np.linalg.norm(along)), 1e-9)
    return np.vstack([baseline - above * down, baseline[::-1] + below * down])


def baseline_pitch(baselines: list[Points]) -> float:
    """The usual distance from the middle of a baseline to the next one; 0 if there is no other."""
    lines = np.array([shapely.LineString(baseline) for baseline in baselines if len(baseline) > 1])
    if len(lines) < 2:
        return 0.0
    distances = shapely.distance(shapely.centroid(lines)[:, None], lines[None])
    np.fill_diagonal(distances, np.inf)
    return float(np.median(distances.min(1)))
