"""A TEI document: the running text, with each note and pen mark after the line that it stands beside."""

import re
from collections.abc import Sequence

from lxml import etree
from ocrd_utils import make_xml_id

from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.workspace.mods import Description

from ..book.book import Book
from ..layout.content import Line, Mark, Page, Region
from .columns import column_starts
from .images import image_address
from .teiheader import TEI, header

_ID = "{http://www.w3.org/XML/1998/namespace}id"


def page_parts(book: Book, page: Page) -> tuple[bytes, bytes]:
    """The page's surface and its text, serialised so that they can leave a worker."""
    name, columns = make_xml_id(page.id), column_starts(page)
    size = {"ulx": "0", "uly": "0", "lrx": str(page.width), "lry": str(page.height)}
    surface = TEI.surface({_ID: name, "n": page.name} | size, TEI.graphic(url=image_address(book, page)[0]))
    for region in page.regions:
        surface.append(zone := _zone(region, name, "region"))
        zone.extend(_zone(line, name, "line") for line in region.lines)
        if turn := round(-region.angle) % 360:
            zone.set("rotate", str(turn))
    surface.extend(_zone(mark, name, "mark") for mark in page.marks)
    text = TEI.div(TEI.pb(facs=f"#{name}", n=page.name), type="page")
    for region in page.regions:
        if region.id in columns:
            text.append(TEI.cb(n=str(columns[region.id])))
        if not region.is_note:
            notes = [note for note in page.notes if note.anchor is region]
            text.append(
                TEI.ab(
                    *_content(region, notes, page.marks, name),
                    type=re.sub(r"\s+", "-", region.kind),
                    facs=f"#{name}.{region.id}",
                )
            )
        elif not region.anchor:
            text.append(_note(region, page.marks, name))
    text.extend(_mark(mark, name) for mark in page.marks if not mark.lines)
    return etree.tostring(surface), etree.tostring(text)


def as_tei(book: Description, pages: Sequence[tuple[bytes, bytes]]) -> bytes:
    surfaces, texts = ([etree.fromstring(page[part]) for page in pages] for part in (0, 1))
    document = TEI.TEI(header(book), TEI.facsimile(*surfaces), TEI.text(TEI.body(*texts)))
    return etree.tostring(document, encoding="UTF-8", xml_declaration=True)


def _zone(part: Region | Line | Mark, page: str, kind: str) -> etree._Element:
    return TEI.zone({_ID: f"{page}.{part.id}"}, type=kind, points=points_text(part.outline))


def _content(region: Region, notes: list[Region], marks: list[Mark], page: str) -> list[etree._Element | str]:
    parts: list[etree._Element | str] = [] if any(line.text for line in region.lines) else [region.text]
    for line in region.lines:
        parts += [
            "\n",
            TEI.lb(facs=f"#{page}.{line.id}"),
            line.text,
            *(_note(note, marks, page) for note in notes if note.beside[:1] == (line,)),
        ]
        parts += [_mark(mark, page) for mark in marks if mark.lines and mark.lines[0] is line]
    return parts + [_note(note, marks, page) for note in notes if not note.beside]


def _note(note: Region, marks: list[Mark], page: str) -> etree._Element:
    return TEI.note(*_content(note, [], marks, page), place=_place(note), type=note.kind, facs=f"#{page}.{note.id}")


def _mark(mark: Mark, page: str) -> etree._Element:
    quotes = [TEI.quote(mark.passage)] if mark.passage else []
    return TEI.note(*quotes, type="mark", facs=f"#{page}.{mark.id}")


def _place(note: Region) -> str:
    if not note.anchor:
        return "margin"
    own, text = (upright_box(region.outline, note.anchor.angle) for region in (note, note.anchor))
    x, y = (own[:2] + own[2:]) / 2
    beyond = {"left": text[0] - x, "right": x - text[2], "top": text[1] - y, "bottom": y - text[3]}
    return f"margin {max(beyond, key=lambda side: beyond[side])}"
