"""The reading order of a PAGE."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ocrd_models.ocrd_page import (
    OrderedGroupType,
    PageType,
    ReadingOrderType,
    RegionRefIndexedType,
    RegionRefType,
    TextRegionType,
)

from ..geometry.boxes import gaps
from ..geometry.outlines import upright_box
from .elements import Identifiers, children_of, is_note, outline_of, regions_in, text_regions_in


def regions_in_order(page: PageType) -> list[Any]:
    """Of all kinds. What the reading order leaves out comes last, but a table's cells stand at the table's place."""
    regions = {region.id: region for region, _ in regions_in(page)}
    order = [regions[name] for name in _homes_in(page) if name in regions]
    listed = {region.id for region in order}
    unlisted = [region for region in children_of(page) if region.id not in listed]
    order += [region for region in unlisted if isinstance(region, TextRegionType)]
    for region in (region for region in unlisted if not isinstance(region, TextRegionType) and children_of(region)):
        order.insert(_place_by_position(region, order, page.orientation or 0), region)
    for parent in regions.values():
        if missing := [child for child in children_of(parent) if child.id not in listed]:
            family = {parent.id, *(region.id for region, _ in regions_in(parent))}
            place = max((k + 1 for k, region in enumerate(order) if region.id in family), default=len(order))
            order[place:place] = sorted(missing, key=_cell_number)
    return order


def text_regions_in_order(page: PageType) -> list[TextRegionType]:
    return [region for region in regions_in_order(page) if isinstance(region, TextRegionType)]


def _cell_number(region: Any) -> tuple[int, int]:
    role = region.Roles.TableCellRole if region.Roles else None
    return (role.rowIndex or 0, role.columnIndex or 0) if role else (0, 0)


def _place_by_position(region: Any, order: list[Any], angle: float) -> int:
    """After the last region above it in its column and that one's notes, or else before the first below it."""
    if not len(outline_of(region)):
        return len(order)
    box = upright_box(outline_of(region), angle)
    notes = [isinstance(other, TextRegionType) and is_note(other) for other in order]
    others = {k: upright_box(outline_of(o), angle) for k, o in enumerate(order) if len(outline_of(o)) and not notes[k]}
    column = {k: other[1::2].sum() < box[1::2].sum() for k, other in others.items() if gaps(box, other)[0] < 0}
    if not any(column.values()):
        return min(column, default=len(order))
    last = max(k for k, is_above in column.items() if is_above)
    return next((k for k in range(last + 1, len(order)) if not notes[k]), len(order))


def enter_reading_order(page: PageType, anchors: Mapping[str, str], ids: Identifiers) -> None:
    """List each text region that is not listed yet: after its anchor region, or else as `regions_in_order` has it."""
    regions = [region for region, _ in text_regions_in(page)]
    if not regions:
        return
    page.ReadingOrder = page.ReadingOrder or ReadingOrderType()
    if not (root := _root_of(page)):
        root = page.ReadingOrder.OrderedGroup = OrderedGroupType(id=ids.new("order"))
    homes, outermost, before = _homes_in(page), {region.id for region in page.TextRegion}, None
    parents = {child.id: parent.id for parent, _ in regions_in(page) for child in children_of(parent)}
    for region in regions_in_order(page):
        if region.id not in homes and isinstance(region, TextRegionType) and region.id not in anchors:
            group, previous = homes[before] if before else (root, None)
            if region.id in outermost:
                group, previous = root, (_members(root) or [None])[-1]
            elif before == parents.get(region.id) and _is_group(previous):
                group, previous = previous, None
            homes[region.id] = group, _insert(group, region.id, previous)
        before = region.id if region.id in homes else before
    last_after: dict[str, str] = {}
    for region in (region for region in regions if region.id not in homes):
        anchor = anchors[region.id]
        group, previous = homes.get(last_after.get(anchor, anchor), (root, (_members(root) or [None])[-1]))
        homes[region.id], last_after[anchor] = (group, _insert(group, region.id, previous)), region.id
    _renumber_custom(regions, homes)


def _root_of(page: PageType) -> Any:
    return page.ReadingOrder and (page.ReadingOrder.OrderedGroup or page.ReadingOrder.UnorderedGroup)


def _is_group(member: Any) -> bool:
    return member is not None and not isinstance(member, RegionRefType | RegionRefIndexedType)


def _members(group: Any) -> list[Any]:
    if hasattr(group, "RegionRefIndexed"):
        return sorted(
            group.RegionRefIndexed + group.OrderedGroupIndexed + group.UnorderedGroupIndexed, key=lambda m: m.index
        )
    return list(group.RegionRef + group.OrderedGroup + group.UnorderedGroup)


def _homes_in(page: PageType) -> dict[str, tuple[Any, Any]]:
    """By region id and in order, the group that lists it and its member there."""

    def walk(group: Any) -> Iterator[tuple[str, tuple[Any, Any]]]:
        for member in _members(group):
            if member.regionRef:
                yield member.regionRef, (group, member)
            if _is_group(member):
                yield from walk(member)

    return dict(walk(root)) if (root := _root_of(page)) else {}


def _insert(group: Any, region: str, previous: Any) -> Any:
    """After the member `previous`, or without one at the start."""
    if not hasattr(group, "RegionRefIndexed"):
        group.add_RegionRef(reference := RegionRefType(regionRef=region))
        return reference
    members, reference = _members(group), RegionRefIndexedType(regionRef=region)
    place = next((k + 1 for k, member in enumerate(members) if member is previous), 0)
    for index, member in enumerate([*members[:place], reference, *members[place:]]):
        member.index = index
    group.RegionRefIndexed = sorted([*group.RegionRefIndexed, reference], key=lambda member: member.index)
    return reference


def _renumber_custom(regions: list[TextRegionType], homes: dict[str, tuple[Any, Any]]) -> None:
    """Transkribus repeats the index in `@custom`."""
    for region in regions:
        if region.custom and (index := getattr(homes[region.id][1], "index", None)) is not None:
            region.custom = re.sub(r"(readingOrder \{index:)\d+", rf"\g<1>{index}", region.custom)
