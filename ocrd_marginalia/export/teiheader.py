"""The header of a TEI document, from a book's catalogue record."""

import re

from langcodes import standardize_tag, tag_is_valid
from lxml.builder import ElementMaker

from ocrd_htrcore.page.documents import CREATOR
from ocrd_htrcore.page.xml import Element
from ocrd_htrcore.workspace.mods import Description

_NAMESPACE = "http://www.tei-c.org/ns/1.0"
TEI = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def header(book: Description) -> Element:
    def titles() -> list[Element]:
        subtitles = [TEI.title(book.subtitle, type="sub")] if book.subtitle else []
        return [TEI.title(book.title), *subtitles, *map(TEI.author, book.authors)]

    reader = TEI.respStmt(TEI.resp("Read from scans by"), TEI.name(CREATOR))
    identifiers = (
        TEI.idno(value, type=re.sub(r"\W+", "-", kind) or "local") for kind, value in book.identifiers.items()
    )
    imprint = _filled(pubPlace=book.place, publisher=book.publisher, date=book.date)
    rights = [TEI.availability(TEI.p(book.rights))] if book.rights else []
    sources = [TEI.bibl(*titles(), *imprint, *identifiers, *rights)]
    if held := _filled(repository=book.repository, idno=book.shelfmark):
        sources.append(TEI.msDesc(TEI.msIdentifier(*held)) if book.repository else TEI.bibl(*held))
    description = TEI.fileDesc(
        TEI.titleStmt(*titles(), reader), TEI.publicationStmt(TEI.p("Unpublished")), TEI.sourceDesc(*sources)
    )
    languages = [TEI.language(ident=standardize_tag(code)) for code in book.languages if tag_is_valid(code)]
    return TEI.teiHeader(description, *([TEI.profileDesc(TEI.langUsage(*languages))] if languages else []))


def _filled(**texts: str) -> list[Element]:
    return [TEI(name, text) for name, text in texts.items() if text]
