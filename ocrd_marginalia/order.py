"""Reading order: of boxes on a page, and of regions in PAGE."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from ocrd_models.ocrd_page import (
    OrderedGroupType,
    PageType,
    ReadingOrderType,
    RegionRefIndexedType,
    RegionRefType,
    TextRegionType,
)

from ocrd_htrmix.arrays import Points
from ocrd_htrmix.geometry import bounds, transform
from ocrd_htrmix.layout import box_outline
from ocrd_htrmix.page.elements import Identifiers, text_regions_in


def reading_sequence(boxes: Sequence[Points], angle: float = 0) -> list[int]:
    """Column by column where a gutter runs through, else from top to bottom, on the page turned by `angle`."""
    turn = cv2.getRotationMatrix2D((0, 0), -angle, 1)
    upright = np.reshape([bounds(transform(box_outline(*box), turn)) for box in boxes], (-1, 4))
    slack = np.minimum(0.08 * (upright[:, 2:] - upright[:, :2]), 40)  # neighbouring boxes often overlap a little
    cores = upright + np.hstack([slack, -slack])
    sequence, pending = [], [np.arange(len(boxes))]
    while pending:
        group = pending.pop()
        parts = _cut(cores, group, 0) or _cut(cores, group, 1)
        if parts:
            pending += parts[::-1]
        else:
            sequence += group[np.argsort(cores[group, 1], kind="stable")].tolist()
    return sequence


def _cut(boxes: Points, group: Points, axis: int) -> list[Points]:
    """The boxes before and after the widest gap along an axis; nothing if there is no gap."""
    ordered = group[np.argsort(boxes[group, axis], kind="stable")]
    gaps = boxes[ordered[1:], axis] - np.maximum.accumulate(boxes[ordered[:-1], axis + 2])
    if not (gaps > 0).any():
        return []
    # Cutting rows one at a time from the top leaves columns below a heading whole.
    return np.split(ordered, [1 + (gaps.argmax() if axis == 0 else (gaps > 0).argmax())])


def enter_reading_order(page: PageType, anchors: Mapping[str, str], ids: Identifiers) -> None:
    """List each text region that is not listed yet: after its anchor region if it has one, else at the end."""
    regions = [region for region, _ in text_regions_in(page)]
    if not regions:
        return
    page.ReadingOrder = page.ReadingOrder or ReadingOrderType()
    if not (root := page.ReadingOrder.OrderedGroup or page.ReadingOrder.UnorderedGroup):
        root = page.ReadingOrder.OrderedGroup = OrderedGroupType(id=ids.new("order"))
    homes: dict[str, tuple[Any, Any]] = {}
    _find_homes(root, homes)
    last_after: dict[str, str] = {}
    for region in sorted(
        (region for region in regions if region.id not in homes), key=lambda region: region.id in anchors
    ):
        anchor = anchors.get(region.id, "")
        group, previous = homes.get(last_after.get(anchor, anchor), (root, None))
        homes[region.id] = group, _insert(group, region.id, previous)
        if anchor:
            last_after[anchor] = region.id
    _renumber_custom(regions, homes)


def _members(group: Any) -> list[Any]:
    if hasattr(group, "RegionRefIndexed"):
        return sorted(
            group.RegionRefIndexed + group.OrderedGroupIndexed + group.UnorderedGroupIndexed, key=lambda m: m.index
        )
    return list(group.RegionRef + group.OrderedGroup + group.UnorderedGroup)


def _find_homes(group: Any, homes: dict[str, tuple[Any, Any]]) -> None:
    for member in _members(group):
        if member.regionRef:
            homes[member.regionRef] = group, member
        if not isinstance(member, RegionRefType | RegionRefIndexedType):
            _find_homes(member, homes)


def _insert(group: Any, region: str, previous: Any) -> Any:
    if not hasattr(group, "RegionRefIndexed"):
        group.add_RegionRef(reference := RegionRefType(regionRef=region))
        return reference
    members, reference = _members(group), RegionRefIndexedType(regionRef=region)
    place = next((k + 1 for k, member in enumerate(members) if member is previous), len(members))
    for index, member in enumerate([*members[:place], reference, *members[place:]]):
        member.index = index
    group.RegionRefIndexed = sorted([*group.RegionRefIndexed, reference], key=lambda member: member.index)
    return reference


def _renumber_custom(regions: list[TextRegionType], homes: dict[str, tuple[Any, Any]]) -> None:
    """Transkribus repeats the index in `@custom`."""
    for region in regions:
        if region.custom and (index := getattr(homes[region.id][1], "index", None)) is not None:
            region.custom = re.sub(r"(readingOrder \{index:)\d+", rf"\g<1>{index}", region.custom)
