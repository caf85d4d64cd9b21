"""A IIIF Presentation 3 manifest, with the notes and pen marks as annotations on their canvases."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from urllib.parse import quote

import numpy as np

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import is_url
from ocrd_htrcore.workspace.mets import files_by_page, page_divs
from ocrd_htrcore.workspace.mods import Description

from ..book.book import Book
from ..layout.content import Page
from ..sources.iiif import Canvas, Manifest
from ..sources.iiif2 import CONTEXT, Resource, listed
from .images import image_address

_SHOWN = "commenting"  # a motivation that Mirador shows by default; the second one says more


def own_canvas(book: Book, base: str, page: Page) -> Resource:
    """For a book without a manifest. `base` is the address under which the workspace's folder is served."""
    name, size = _name_of(page, base), {"width": page.width, "height": page.height}
    address, media_type, has_size = image_address(book, page)
    image: Resource = {"id": address if is_url(address) else base + address, "type": "Image"}
    image |= (size if has_size else {}) | ({"format": media_type} if media_type else {})
    painting = {"id": f"{name}/scan/1", "type": "Annotation", "motivation": "painting", "body": image, "target": name}
    result = {"id": name, "type": "Canvas", "label": {"none": [page.name]}, **size}
    result["items"] = [{"id": f"{name}/scan", "type": "AnnotationPage", "items": [painting]}]
    notes = annotations(page, Canvas(name, page.name, (0, 0, page.width, page.height)), base)
    return result | {"annotations": notes} if notes else result


def own_manifest(book: Description, address: str, canvases: Sequence[Resource]) -> bytes:
    facts = {"Author": "; ".join(book.authors), "Place": book.place, "Publisher": book.publisher, "Date": book.date}
    facts |= {"Repository": book.repository, "Shelfmark": book.shelfmark, "Rights": book.rights}
    manifest: Resource = {"@context": CONTEXT, "id": address, "type": "Manifest", "label": {"none": [book.title]}}
    if metadata := [{"label": {"en": [name]}, "value": {"none": [value]}} for name, value in facts.items() if value]:
        manifest["metadata"] = metadata
    return json.dumps(manifest | {"items": canvases}, ensure_ascii=False).encode()


def canvases_of(book: Book, manifest: Manifest) -> dict[str, int]:
    """By page id, the place of its canvas: the one that it was read from, or that shows its image, or at its place."""
    places = {name: k for k, own in enumerate(manifest.canvases) for name in (own.id, own.image) if name}
    places |= {own.service.address: k for k, own in enumerate(manifest.canvases) if own.service}
    found, files = {}, files_by_page(book.mets, book.folder)
    for page, div in page_divs(book.mets).items():
        addresses = [own.url for own in files[page] if own.is_image]
        names = [*div.get("CONTENTIDS", "").split(), *addresses, *(own.partition("/full/")[0] for own in addresses)]
        if name := next((own for own in names if own in places), None):
            found[page] = places[name]
    if found:
        return found
    if len(files) != len(manifest.canvases):
        counts = f"{len(manifest.canvases)} canvases, the book has {len(files)} pages"
        raise InputError(f"{manifest.description.identifier or 'the manifest'}: has {counts}, and they share no image")
    return {page: k for k, page in enumerate(files)}


def library_annotations(
    manifest: Manifest, places: Mapping[str, int], base: str, page: Page
) -> tuple[int, list[Resource]]:
    if page.id not in places:
        raise InputError(f"page {page.name}: has no canvas in the manifest")
    return places[page.id], annotations(page, manifest.canvases[places[page.id]], base)


def annotated_manifest(manifest: Manifest, address: str, pages: Sequence[tuple[int, list[Resource]]]) -> bytes:
    """The library's own, under a new address. Annotations of an earlier export are replaced, and others stay."""
    content: Resource = deepcopy(manifest.content) | {"id": address}
    for place, notes in (own for own in pages if own[1]):
        canvas = content["items"][place]
        others = (own for own in listed(canvas.get("annotations")) if own.get("id") != notes[0]["id"])
        canvas["annotations"] = [*others, *notes]
    return json.dumps(content, ensure_ascii=False).encode(errors="replace")


def annotations(page: Page, canvas: Canvas, base: str) -> list[Resource]:
    """One annotation page, or none. The canvas need not have the size of the scan."""
    name, area = f"{_name_of(page, base)}/notes", np.array(canvas.area)
    scale = area[2:] / (page.width, page.height) if area[2:].all() else 1

    def annotation(trace: str, outline: Points, motivation: str, label: str) -> Resource:
        path = points_text((outline * scale + area[:2]).round().astype(int))
        shape = {"type": "SvgSelector", "value": f'<svg xmlns="http://www.w3.org/2000/svg"><path d="M{path}z"/></svg>'}
        return {
            "id": f"{name}/{quote(trace, '')}",
            "type": "Annotation",
            "motivation": [_SHOWN, motivation],
            "label": {"en": [label]},
            "target": {"type": "SpecificResource", "source": canvas.id, "selector": shape},
        }

    items = [annotation(own.id, own.outline, "supplementing", own.kind) | _body(own.text) for own in page.notes]
    for mark in page.marks:  # the words that it marks are not its own text, so they only describe it
        body = _body(mark.passage, purpose="describing") if mark.passage else {}
        items.append(annotation(mark.id, mark.outline, "highlighting", "mark") | body)
    return [{"id": name, "type": "AnnotationPage", "items": items}] if items else []


def _name_of(page: Page, base: str) -> str:
    return f"{base}canvas/{quote(page.id, '')}"


def _body(text: str, **more: str) -> Resource:
    return {"body": {"type": "TextualBody", "format": "text/plain", "value": text, **more}}
