"""The reading order of a PAGE."""

import re
from collections.abc import Mapping
from typing import Any

from ocrd_models.ocrd_page import (
    OrderedGroupType,
    PageType,
    ReadingOrderType,
    RegionRefIndexedType,
    RegionRefType,
    TextRegionType,
)

from .elements import Identifiers, text_regions_in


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
