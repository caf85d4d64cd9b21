"""A IIIF Presentation 3 manifest, with the notes and pen marks as annotations on their canvases."""

import json
import mimetypes
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ocrd_htrcore.page.xml import points_text

from ..layout.content import Mark, Page, Region

Resource = dict[str, Any]


def canvas(page: Page, base: str) -> Resource:
    """`base` is the address under which the workspace's folder is served."""
    name, size = f"{base}canvas/{quote(page.id, '')}", {"width": page.width, "height": page.height}
    address = page.image if page.image.startswith(("http://", "https://")) else base + quote(page.image)
    image = {"id": address, "type": "Image", **size}
    if media_type := mimetypes.guess_type(page.image)[0]:
        image["format"] = media_type
    painting = {"id": f"{name}/scan/1", "type": "Annotation", "motivation": "painting", "body": image, "target": name}
    result = {"id": name, "type": "Canvas", "label": {"none": [page.name]}, **size}
    result["items"] = [{"id": f"{name}/scan", "type": "AnnotationPage", "items": [painting]}]
    if notes := [_note(note, name) for note in page.notes] + [_mark(mark, name) for mark in page.marks]:
        result["annotations"] = [{"id": f"{name}/notes", "type": "AnnotationPage", "items": notes}]
    return result


def as_manifest(title: str, address: str, canvases: Sequence[Resource]) -> bytes:
    manifest = {"@context": "http://iiif.io/api/presentation/3/context.json", "id": address, "type": "Manifest"}
    return json.dumps(manifest | {"label": {"none": [title]}, "items": canvases}, ensure_ascii=False).encode()


def _note(note: Region, page: str) -> Resource:
    return _annotation(note, page, "supplementing", note.kind) | {"body": _text(note.text)}


def _mark(mark: Mark, page: str) -> Resource:
    """The words that it marks are not its own text, so they only describe it."""
    body = {"body": _text(mark.passage) | {"purpose": "describing"}} if mark.passage else {}
    return _annotation(mark, page, "highlighting", "mark") | body


def _text(value: str) -> Resource:
    return {"type": "TextualBody", "format": "text/plain", "value": value}


def _annotation(trace: Region | Mark, page: str, motivation: str, label: str) -> Resource:
    shape = f'<svg xmlns="http://www.w3.org/2000/svg"><path d="M{points_text(trace.outline)}z"/></svg>'
    return {
        "id": f"{page}/notes/{quote(trace.id, '')}",
        "type": "Annotation",
        "motivation": motivation,
        "label": {"en": [label]},
        "target": {"type": "SpecificResource", "source": page, "selector": {"type": "SvgSelector", "value": shape}},
    }
