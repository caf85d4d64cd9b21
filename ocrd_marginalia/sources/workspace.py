"""A METS for the book of a IIIF manifest, so that it is read like any other."""

import itertools
import mimetypes
from collections.abc import Mapping

from lxml.builder import ElementMaker
from ocrd_models import OcrdMets
from ocrd_models.constants import NAMESPACES

from ocrd_htrcore.page.xml import Element
from ocrd_htrcore.workspace.dialects import ALTO_TYPE
from ocrd_htrcore.workspace.mets import FULL_TEXT_GROUP, IMAGE_GROUP, page_divs, tree_of
from ocrd_htrcore.workspace.mods import Description

from .iiif import Manifest

_LARGEST_SIDE = 7000  # px, of a square with the scan's area; reading gains nothing from more
_MODS = ElementMaker(namespace=NAMESPACES["mods"])


def page_ids(manifest: Manifest, known: Mapping[str, str]) -> list[str]:
    """One for each canvas. `known` has the canvases of an earlier run by page id, and those keep theirs."""
    earlier = {canvas: page for page, canvas in reversed(list(known.items()))}
    free = (name for number in itertools.count(1) if (name := f"P_{number:04}") not in known)
    return [earlier.pop(canvas.id, "") or next(free) for canvas in manifest.canvases]


def mets_of(manifest: Manifest, pages: list[str]) -> OcrdMets:
    """A canvas without an image is no page of it."""
    mets = OcrdMets.empty_mets(cache_flag=True)
    next(tree_of(mets).iter("{*}mods")).extend(_record(manifest.description))
    for page, canvas in zip(pages, manifest.canvases, strict=True):
        if image := canvas.address_for(_LARGEST_SIDE):
            stated = (canvas.media_type if image == canvas.image else "", mimetypes.guess_type(image)[0] or "")
            media_type = next((own for own in stated if own.startswith("image/")), "image/jpeg")
            mets.add_file(IMAGE_GROUP, ID=f"{IMAGE_GROUP}_{page}", pageId=page, mimetype=media_type, url=image)
        if image and canvas.full_text:
            name = f"{FULL_TEXT_GROUP}_{page}"
            mets.add_file(FULL_TEXT_GROUP, ID=name, pageId=page, mimetype=ALTO_TYPE, url=canvas.full_text)
    divs = page_divs(mets)
    for order, (page, canvas) in enumerate(zip(pages, manifest.canvases, strict=True), 1):
        if page in divs:
            facts = {"ORDER": str(order), "ORDERLABEL": canvas.label, "CONTENTIDS": canvas.id}
            divs[page].attrib.update({name: value for name, value in facts.items() if value})
    return mets


def _record(book: Description) -> list[Element]:
    parts = [
        _MODS.titleInfo(_MODS.title(book.title)),
        *(_MODS.name(_MODS.namePart(author)) for author in book.authors),
        _MODS.originInfo(
            _MODS.place(_MODS.placeTerm(book.place, type="text")),
            _MODS.publisher(book.publisher),
            _MODS.dateIssued(book.date),
        ),
        _MODS.location(_MODS.physicalLocation(book.repository), _MODS.shelfLocator(book.shelfmark)),
        _MODS.accessCondition(book.rights),
        *(_MODS.identifier(value, type=kind) for kind, value in book.identifiers.items()),
    ]
    for part in parts:
        part[:] = [own for own in part if "".join(own.itertext())]
    return [part for part in parts if "".join(part.itertext())]
