"""A IIIF Presentation 3 manifest, with the notes as annotations on their canvases."""

import json
import mimetypes
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ocrd_htrmix.page.elements import points_text

from ..results import Page, Region

Resource = dict[str, Any]


def canvas(page: Page, base: str) -> Resource:
    """`base` is the address under which the workspace's folder is served."""
    name, size = f"{base}canvas/{quote(page.id, '')}", {"width": page.width, "height": page.height}
    address = page.image if page.image.startswith(("http://", "https://")) else base + quote(page.image)
    image = {"id": address, "type": "Image", **size}
    if media_type := mimetypes.guess_type(page.image)[0]:
        image["format"] = media_type
    painting = {"id": f"{name}/scan/1", "type": "Annotation", "motivation": "painting", "body": image, "target": name}
    result = {"id": name, "type": "Canvas", "label": {"none": [page.id]}, **size}
    result["items"] = [{"id": f"{name}/scan", "type": "AnnotationPage", "items": [painting]}]
    if notes := [_annotation(note, name) for note in page.notes]:
        result["annotations"] = [{"id": f"{name}/notes", "type": "AnnotationPage", "items": notes}]
    return result


def as_manifest(title: str, address: str, canvases: Sequence[Resource]) -> bytes:
    manifest = {"@context": "http://iiif.io/api/presentation/3/context.json", "id": address, "type": "Manifest"}
    return json.dumps(manifest | {"label": {"none": [title]}, "items": canvases}, ensure_ascii=False).encode()


def _annotation(note: Region, page: str) -> Resource:
    shape = f'<svg xmlns="http://www.w3.org/2000/svg"><path d="M{points_text(note.outline)}z"/></svg>'
    return {
        "id": f"{page}/notes/{quote(note.id, '')}",
        "type": "Annotation",
        "motivation": "supplementing",
        "label": {"en": [note.kind]},
        "body": {"type": "TextualBody", "format": "text/plain", "value": note.text},
        "target": {"type": "SpecificResource", "source": page, "selector": {"type": "SvgSelector", "value": shape}},
    }
