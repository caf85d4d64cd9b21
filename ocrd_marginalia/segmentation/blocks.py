"""Text blocks for a page that has none, made from its lines."""

from dataclasses import dataclass

import shapely

from ocrd_htrcore.arrays import Points

from .view import FoundLine


@dataclass(frozen=True)
class GroupingSettings:
    """How lines are merged into blocks."""

    growth: float = 0.25  # line heights by which each line is grown; lines that then touch share a block
    tolerance: float = 1  # px, of the Douglas-Peucker simplification of a block's outline


GROUPING = GroupingSettings()


def blocks_of(lines: list[FoundLine]) -> list[tuple[Points, list[FoundLine]]]:
    """Outlines with their lines. Lines that stand close above each other share a block."""
    hulls = [shapely.MultiPoint(line.outline).convex_hull for line in lines]
    # The area of a long, flat shape over half its perimeter is about its height.
    grown = [hull.buffer(GROUPING.growth * hull.area / (hull.length / 2), join_style="mitre") for hull in hulls]
    tree = shapely.STRtree([hull.centroid for hull in hulls])
    return [
        (
            shapely.get_coordinates(area.exterior.simplify(GROUPING.tolerance)),
            [lines[k] for k in sorted(tree.query(area, "contains"))],
        )
        for area in shapely.get_parts(shapely.union_all(grown))
    ]
