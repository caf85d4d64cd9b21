"""A TEI document: the running text, with each note and pen mark after the line that it stands beside."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from lxml import etree
from lxml.builder import ElementMaker
from ocrd_utils import make_xml_id

from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.page.xml import points_text

from ..layout.content import Mark, Page, Region

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_TEI = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def page_parts(page: Page) -> tuple[bytes, bytes]:
    """The page's surface and its text, serialised so that they can leave a worker."""
    name = make_xml_id(page.id)
    size = {"ulx": "0", "uly": "0", "lrx": str(page.width), "lry": str(page.height)}
    surface = _TEI.surface({_ID: name, "n": page.name} | size, _TEI.graphic(url=quote(page.image, "/:")))
    for zone in page.regions + page.marks:
        surface.append(_TEI.zone({_ID: f"{name}.{zone.id}"}, points=points_text(zone.outline)))
    text = _TEI.div(_TEI.pb(facs=f"#{name}", n=page.name), type="page")
    for region in page.regions:
        if not region.is_note:
            notes = [note for note in page.notes if note.anchor is region]
            text.append(
                _TEI.ab(
                    *_content(region, notes, page.marks, name),
                    type=re.sub(r"\s+", "-", region.kind),
                    facs=f"#{name}.{region.id}",
                )
            )
        elif not region.anchor:
            text.append(_note(region, page.marks, name))
    text.extend(_mark(mark, name) for mark in page.marks if not mark.lines)
    return etree.tostring(surface), etree.tostring(text)


def as_tei(title: str, pages: Sequence[tuple[bytes, bytes]]) -> bytes:
    description = _TEI.fileDesc(
        _TEI.titleStmt(_TEI.title(title)),
        _TEI.publicationStmt(_TEI.p("Unpublished")),
        _TEI.sourceDesc(_TEI.p("Read from scans by ocrd_marginalia")),
    )
    surfaces, texts = ([etree.fromstring(page[part]) for page in pages] for part in (0, 1))
    document = _TEI.TEI(_TEI.teiHeader(description), _TEI.facsimile(*surfaces), _TEI.text(_TEI.body(*texts)))
    return etree.tostring(document, encoding="UTF-8", xml_declaration=True)


def _content(region: Region, notes: list[Region], marks: list[Mark], page: str) -> list[etree._Element | str]:
    parts: list[etree._Element | str] = [] if any(line.text for line in region.lines) else [region.text]
    for line in region.lines:
        parts += ["\n", _TEI.lb(), line.text, *(_note(note, marks, page) for note in notes if note.beside[0] is line)]
        parts += [_mark(mark, page) for mark in marks if mark.lines and mark.lines[0] is line]
    return parts + [_note(note, marks, page) for note in notes if not note.beside]


def _note(note: Region, marks: list[Mark], page: str) -> etree._Element:
    return _TEI.note(*_content(note, [], marks, page), place=_place(note), type=note.kind, facs=f"#{page}.{note.id}")


def _mark(mark: Mark, page: str) -> etree._Element:
    quotes = [_TEI.quote(mark.passage)] if mark.passage else []
    return _TEI.note(*quotes, type="mark", facs=f"#{page}.{mark.id}")


def _place(note: Region) -> str:
    if not note.anchor:
        return "margin"
    own, text = (upright_box(region.outline, note.anchor.angle) for region in (note, note.anchor))
    x, y = (own[:2] + own[2:]) / 2
    beyond = {"left": text[0] - x, "right": x - text[2], "top": text[1] - y, "bottom": y - text[3]}
    return f"margin {max(beyond, key=lambda side: beyond[side])}"
