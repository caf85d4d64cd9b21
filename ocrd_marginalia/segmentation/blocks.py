"""Text blocks for a page that has none, made from its lines."""

import shapely

from ocrd_htrcore.arrays import Points

from .view import FoundLine


def blocks_of(lines: list[FoundLine]) -> list[tuple[Points, list[FoundLine]]]:
    """Outlines with their lines. Lines that stand close above each other share a block."""
    hulls = [shapely.MultiPoint(line.outline).convex_hull for line in lines]
    grown = [hull.buffer(0.25 * hull.area / (hull.length / 2), join_style="mitre") for hull in hulls]
    tree = shapely.STRtree([hull.centroid for hull in hulls])
    return [
        (shapely.get_coordinates(area.exterior.simplify(1)), [lines[k] for k in sorted(tree.query(area, "contains"))])
        for area in shapely.get_parts(shapely.union_all(grown))
    ]
