"""Reads IIIF manifests and collections, in versions 2 and 3 of the Presentation API."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import is_url
from ocrd_htrcore.workspace.mods import Description

from .iiif2 import Resource, id_of, language_map, listed, upgraded
from .images import ImageService

_DEEPEST = 64  # levels of JSON; a table of contents needs the most
_NO_TEXT = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")  # XML cannot hold these
_MARKUP = re.compile(r"</?(a|b|br|i|img|p|small|span|sub|sup)\b[^<>]*>")  # what IIIF allows in a value
_LASTING = re.compile(r"urn:|ark:/|https?://([\w.]*doi\.org|hdl\.handle\.net|nbn-resolving\.|purl\.|[^ ]*/ark:/)")
_FIELDS = {  # the labels under which libraries give each, in lower case
    "authors": "authors?|creator|autor|verfasser(/in)?|auteur",
    "place": "place( of publication)?|publication place|erscheinungsort",
    "publisher": "publisher|verlag|verleger|éditeur",
    "date": "date( issued| of publication)?|publication date|erscheinungsjahr|erscheinungsdatum",
    "repository": "repository|holding institution|besitzende institution",
    "shelfmark": "shelf ?mark|call number|signatur|cote",
}


@dataclass(frozen=True)
class Canvas:
    """A page of a manifest, with the first image that is painted on it."""

    id: str
    label: str
    area: tuple[float, ...]  # left, top, width and height of the image on the canvas
    image: str = ""  # empty if it has none with a web address
    media_type: str = ""
    image_size: tuple[int, int] = (0, 0)
    service: ImageService | None = None
    full_text: str = ""  # the address of its ALTO

    def address_for(self, side: int) -> str:
        """Of the image at about the area of a square with `side` px, or else as it is."""
        return (self.service and self.service.address_for(self.image_size, side)) or self.image


@dataclass(frozen=True)
class Manifest:
    """A book as IIIF gives it."""

    content: Resource  # in version 3
    description: Description
    canvases: list[Canvas]

    @classmethod
    def of(cls, resource: Resource, place: str) -> "Manifest":
        """`place` is its address or path."""
        with _reading(place):
            if _kind(resource) != "Manifest":
                raise ValueError("it is no manifest")
            content = resource if "items" in resource else upgraded(resource)
            if not (canvases := [_canvas(own, place) for own in content.get("items", [])]):
                raise ValueError("it has no canvases")
            return cls(content, _description(content, place), canvases)


def parse_iiif(content: bytes, place: str) -> Resource:
    with _reading(place):
        level = [resource := json.loads(content)]
        for _ in range(_DEEPEST):
            inner = (own.values() if isinstance(own, dict) else own for own in level)
            level = [own for values in inner for own in values if isinstance(own, dict | list)]
        if level:
            raise RecursionError
        if _kind(resource) not in ("Manifest", "Collection"):
            raise ValueError("it is neither a manifest nor a collection")
        return resource


def is_collection(resource: Resource) -> bool:
    return _kind(resource) == "Collection"


def members_of(collection: Resource, place: str) -> list[str | Resource]:
    """The addresses of its manifests and collections; or a collection itself, where that is embedded."""
    with _reading(place):
        members = [
            own for key in ("items", "members", "collections", "manifests") for own in listed(collection.get(key))
        ]
        return [
            own
            if isinstance(own, dict) and is_collection(own) and members_of(own, place)
            else _address(own, place) or id_of(own)
            for own in members
        ]


def next_part(collection: Resource, place: str) -> str:
    """Version 2 may give a long collection in several parts. Empty after the last."""
    with _reading(place):
        return _address(
            collection.get("next") or (not members_of(collection, place) and collection.get("first")), place
        )


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise InputError(f"{place}: is nested deeper than the limit of {_DEEPEST} levels") from None
    except ValueError as error:
        raise InputError(f"{place}: cannot read it as IIIF: {error}") from None
    except (TypeError, AttributeError, LookupError, OverflowError):
        raise InputError(f"{place}: cannot read it as IIIF: a part of it has the wrong form") from None


def _kind(resource: Resource) -> str:
    return str(resource.get("type") or resource.get("@type")).removeprefix("sc:")


def _address(resource: Any, place: str) -> str:
    """Empty unless it is on the web, so that a manifest never leads to a local file."""
    address = urljoin(place, id_of(resource)) if is_url(place) and id_of(resource) else id_of(resource)
    return _NO_TEXT.sub("", address) if is_url(address) else ""


def _texts(value: Any) -> list[str]:
    return [_NO_TEXT.sub(" ", text).strip() for texts in language_map(value).values() for text in texts]


def _text(value: Any) -> str:
    return next(filter(None, _texts(value)), "")


def _without_markup(text: str) -> str:
    return _NO_TEXT.sub(" ", html.unescape(_MARKUP.sub("", text))).strip()


def _canvas(canvas: Resource, place: str) -> Canvas:
    area: tuple[float, ...] = 0, 0, float(canvas.get("width") or 0), float(canvas.get("height") or 0)
    name, label = _NO_TEXT.sub("", id_of(canvas)), _text(canvas.get("label"))
    for painting in (own for page in listed(canvas.get("items")) for own in listed(page.get("items"))):
        bodies = (own for body in listed(painting.get("body")) for own in listed(body.get("items", body)))
        if not (image := next((own for own in bodies if own.get("type") == "Image"), None)):
            continue
        if part := re.search(r"xywh=(?:pixel:)?(\d+),(\d+),(\d+),(\d+)", str(painting.get("target"))):
            area = tuple(map(float, part.groups()))
        service = ImageService.of(image)
        service = service if service and is_url(service.address) and service.address.isprintable() else None
        size = int(image.get("width") or 0), int(image.get("height") or 0)
        size = size if size > (area[2], 0) and size[1] else (int(area[2]), int(area[3]))  # the body may be a small copy
        others = (own for key in ("seeAlso", "rendering") for own in listed(canvas.get(key)) if isinstance(own, dict))
        alto = next((own for own in others if "alto" in f"{own.get('format')} {own.get('profile')}".lower()), None)
        media_type = _text(image.get("format"))
        return Canvas(name, label, area, _address(image, place), media_type, size, service, _address(alto, place))
    return Canvas(name, label, area)


def _description(manifest: Resource, place: str) -> Description:
    entries = [
        ([label.lower() for label in _texts(own.get("label"))], _without_markup(_text(own.get("value"))))
        for own in listed(manifest.get("metadata"))
    ]
    fields: dict[str, Any] = {
        name: next((value for labels, value in entries if any(re.fullmatch(pattern, own) for own in labels)), "")
        for name, pattern in _FIELDS.items()
    }
    lasting = next((value for _, value in entries if _LASTING.match(value) and " " not in value), "")
    identifiers = {"urn" if lasting.startswith("urn:") else "uri": lasting, "url": _address(manifest, place)}
    fields["authors"] = [fields["authors"]] if fields["authors"] else []
    return Description(
        _text(manifest.get("label")),
        rights=_text(manifest.get("rights")),
        identifiers={kind: value for kind, value in identifiers.items() if value},
        **fields,
    )
