"""A page as ALTO. One that came as ALTO keeps all that it had, and only what has changed is written anew."""

import logging
import re
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from lxml import etree
from ocrd_models.ocrd_page import PcGtsType
from ocrd_page_to_alto.convert import REGION_PAGE_TO_ALTO, OcrdPageAltoConverter

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds, shared_area
from ocrd_htrcore.page.alto import PEN_MARK, PRODUCTION, has_spaces_in, name_parts, outline_in, text_of_line
from ocrd_htrcore.page.documents import CREATOR, parse_xml, read_head
from ocrd_htrcore.page.elements import regions_in
from ocrd_htrcore.page.xml import ALTO, Element, points_text
from ocrd_htrcore.workspace.tools import own_version

from ..book.book import Book
from ..layout.content import Line, Page, Region, Word
from .words import angle_of, lines_of, words_of

_VERSION = "2.1"  # the first with tags, and the last in the namespace that every Kitodo.Presentation reads
_NAMESPACE = re.compile(r"http://www\.loc\.gov/standards/alto/ns-v[2-9]#")
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
_SAME_BOX = 3  # px
_silent = logging.Logger(__name__, logging.CRITICAL)  # the converter warns of each page without a Border


def alto_of(book: Book, page: Page, image: str) -> bytes:
    """`image` is what a new ALTO calls its scan."""
    given = _given_alto(book, page)
    root = None if given is None else parse_xml(given)
    if root is None or not _NAMESPACE.fullmatch(etree.QName(root).namespace or ""):
        root = _layout_of(book.pages[page.id].current(), image)
    _Update(root, page).apply()
    etree.indent(root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _given_alto(book: Book, page: Page) -> Path | None:
    """The one from which the page was read."""
    versions, group = book.pages[page.id], book.record.group if book.record else ""
    if (head := read_head(versions.reading)) is None or head.findtext("{*}Metadata/{*}Creator") != ALTO:
        return None
    files = [file for file in versions.listed if file.is_alto and file.path.exists()]
    return min(files, key=lambda file: file.group != group).path if files else None


def _layout_of(document: PcGtsType, image: str) -> Element:
    """The pictures and rules. Of the text, the converter would lose nested regions, confidences and productions."""
    page = document.get_Page()
    for region, _ in list(regions_in(page)):
        if not REGION_PAGE_TO_ALTO.get(kind := type(region).__name__.removesuffix("RegionType")):
            setattr(page, f"{kind}Region", [])
    # The viewers read only the print space, which is the whole page if the PAGE has none. Its steps name local paths.
    page.Border = page.PrintSpace = page.ReadingOrder = document.Metadata = None
    page.imageFilename, page.TextRegion, page.TableRegion = image, [], []
    converter = OcrdPageAltoConverter(pcgts=document, alto_version=_VERSION, check_words=False, logger=_silent)
    root = etree.fromstring(str(converter.convert()).encode(), etree.XMLParser(remove_blank_text=True))
    root.find(".//{*}Page").set("ID", "page")
    return root


class _Update:
    """Brings an ALTO in line with a page, in the ALTO's own unit and version."""

    def __init__(self, root: Element, page: Page) -> None:
        self._root, self._page, self._sheet = root, page, root.find(".//{*}Page")
        name_parts(self._sheet)
        self._ids, self._written = set(root.xpath("//@ID")), set[Element]()  # the new strings in changed lines
        if not float(self._sheet.get("WIDTH") or 0):  # the viewers scale by it
            self._sheet.attrib.update({"WIDTH": str(page.width), "HEIGHT": str(page.height)})
        self._scale = float(self._sheet.get("WIDTH")) / page.width
        self._lines = {line.get("ID"): line for line in self._sheet.iter("{*}TextLine")}
        # In a file without SP, a reader puts a space between all strings. Ours would end that, so we add them all.
        for line in () if has_spaces_in(self._sheet) else self._lines.values():
            _add_spaces(line, text_of_line(line, has_spaces=False))

    def apply(self) -> None:
        blocks = {block.get("ID"): block for block in self._sheet.iter("{*}TextBlock")}
        space, previous = self._print_space(), None
        for region in self._page.regions:
            if (block := blocks.pop(region.id, None)) is None:
                block = self._block("TextBlock", region.id, region.outline)
                block.attrib.update({"ROTATION": f"{region.angle % 360:g}"} if region.angle % 360 else {})
                self._put(block, space, previous)
            elif self._has_moved(block, region.outline):
                self._reshape(block, region.outline)
            self._fill(block, region)
            previous = block
        for block in blocks.values():
            block.getparent().remove(block)
        pictures = {own.get("ID"): own for own in self._sheet.iter("{*}Illustration")}
        for mark in self._page.marks:
            if (picture := pictures.get(mark.id)) is None:
                space.append(picture := self._block("Illustration", mark.id, mark.outline))
            picture.set("TYPE", PEN_MARK)
        self._mend_references()
        self._add_step()

    def _new(self, name: str, attributes: dict[str, str] | None = None) -> Element:
        return etree.Element(etree.QName(etree.QName(self._root).namespace, name), attributes)

    def _free_id(self, wanted: str) -> str:
        while wanted in self._ids:
            wanted += "_"
        self._ids.add(wanted)
        return wanted

    def _box(self, outline: Points) -> dict[str, str]:
        left, top, right, bottom = (np.maximum(bounds(outline), 0) * self._scale).round().astype(int).tolist()
        return {"HPOS": str(left), "VPOS": str(top), "WIDTH": str(right - left), "HEIGHT": str(bottom - top)}

    def _has_moved(self, element: Element, outline: Points) -> bool:
        if (own := outline_in(element)) is None:
            return False
        own = np.clip(own / self._scale, 0, (self._page.width, self._page.height))
        return bool(np.abs(bounds(own) - bounds(outline)).max() > _SAME_BOX)

    def _block(self, name: str, wanted: str, outline: Points) -> Element:
        self._reshape(block := self._new(name, {"ID": self._free_id(wanted)}), outline)
        return block

    def _reshape(self, block: Element, outline: Points) -> None:
        block.attrib.update(self._box(outline))
        (shape := self._new("Shape")).append(
            self._new("Polygon", {"POINTS": points_text((outline * self._scale).round().astype(int))})
        )
        block[:] = [shape, *(own for own in block if etree.QName(own).localname != "Shape")]

    def _print_space(self) -> Element:
        if (space := self._sheet.find("{*}PrintSpace")) is None:
            whole = np.array([(0, 0), (self._page.width, self._page.height)])
            self._sheet.append(space := self._new("PrintSpace", self._box(whole)))
        return space

    def _put(self, block: Element, space: Element, previous: Element | None) -> None:
        """After the block that it follows in reading, but always in the print space: the viewers show no margins."""
        outer = () if previous is None else (previous, *previous.iterancestors())
        if (before := next((own for own in outer if own.getparent() is space), None)) is not None:
            before.addnext(block)
        else:
            space.insert(len(space.findall("{*}Shape")), block)

    def _fill(self, block: Element, region: Region) -> None:
        rows = [self._row(line, region) for line in lines_of(region)]
        block[:] = [*block.findall("{*}Shape"), *rows]
        if region.is_note:
            self._tag(block, "LayoutTag", {"LABEL": "marginalia"})
        elif region.type and not block.get("TAGREFS"):
            self._tag(block, "LayoutTag", {"LABEL": region.type})
        if region.production.startswith(kinds := ("handwritten", "printed")):
            kind = next(filter(region.production.startswith, kinds))
            self._tag(block, "OtherTag", {"TYPE": PRODUCTION, "LABEL": kind})

    def _row(self, line: Line, region: Region) -> Element:
        known = self._lines.pop(line.id, None)
        if known is not None and text_of_line(known, True) == line.text and not self._has_moved(known, line.outline):
            return known
        words = words_of(line, angle_of(line, region))
        kept = {} if known is None else self._unchanged_strings(known, line, words)
        self._ids -= {line.id} if known is not None else set()
        row = self._new("TextLine", {"ID": self._free_id(line.id)} | self._box(line.outline))
        for k, word in enumerate(words):
            if (string := kept.get(k)) is None:
                facts = {"ID": self._free_id(f"{line.id}_w{k + 1}"), "CONTENT": word.text} | self._box(word.outline)
                string = self._new(
                    "String", facts | ({} if word.confidence is None else {"WC": f"{word.confidence:.2f}"})
                )
                self._written.update([] if known is None else [string])
            row.append(string)
        _add_spaces(row, line.text)
        return row

    def _unchanged_strings(self, known: Element, line: Line, words: list[Word]) -> dict[int, Element]:
        """By the number of their word. They keep their exact boxes and their styles."""
        box = bounds(line.outline) * self._scale
        strings = [
            own
            for own in known.iterfind("{*}String")
            if (ring := outline_in(own)) is not None and shared_area(bounds(ring), box)
        ]
        matcher = SequenceMatcher(None, [own.get("CONTENT") for own in strings], [word.text for word in words], False)
        return {
            word + k: strings[first + k] for first, word, count in matcher.get_matching_blocks() for k in range(count)
        }

    def _tag(self, block: Element, kind: str, facts: dict[str, str]) -> None:
        if (tags := self._root.find("{*}Tags")) is None:
            next(self._root.iterchildren("{*}ReadingOrder", "{*}Layout")).addprevious(tags := self._new("Tags"))
            if location := self._root.get(_SCHEMA_LOCATION):  # 2.0 has no tags
                self._root.set(_SCHEMA_LOCATION, re.sub(r"(v2/)?alto-(v2\.0|2-0)\.xsd", "v2/alto-2-1.xsd", location))
        fitting = (tag for tag in tags.iterfind(f"{{*}}{kind}") if facts.items() <= dict(tag.attrib).items())
        if (tag := next(fitting, None)) is None:
            name = self._free_id("tag_" + re.sub(r"[^A-Za-z0-9]+", "_", facts["LABEL"]))
            tags.append(tag := self._new(kind, {"ID": name} | facts))
        if tag.get("ID") not in (names := block.get("TAGREFS", "").split()):
            # A reader takes the first tag for the block's type.
            names = [tag.get("ID"), *names] if kind == "LayoutTag" else [*names, tag.get("ID")]
            block.set("TAGREFS", " ".join(names))

    def _mend_references(self) -> None:
        """Blocks may be gone, and so may one half of a hyphenated word. The viewers would then hide the other."""
        strings = list(self._sheet.iter("{*}String"))
        for before, after in zip(strings, strings[1:], strict=False):
            if (before in self._written) != (after in self._written):
                old, half = (after, "HypPart2") if before in self._written else (before, "HypPart1")
                if old.get("SUBS_TYPE") == half:
                    etree.strip_attributes(old, "SUBS_TYPE", "SUBS_CONTENT")
        ids = set(self._root.xpath("//@ID"))
        for block in self._sheet.xpath(".//*[@IDNEXT]"):
            if block.get("IDNEXT") not in ids:
                del block.attrib["IDNEXT"]
        for entry in self._root.findall("{*}ReadingOrder//{*}ElementRef"):
            if not set(entry.get("REF", "").split()) <= ids:
                entry.getparent().remove(entry)

    def _add_step(self) -> None:
        if (description := self._root.find("{*}Description")) is None or CREATOR in self._ids:
            return
        software, step = self._new("processingSoftware"), self._new("ocrProcessingStep")
        for name, text in ("softwareName", CREATOR), ("softwareVersion", own_version()):
            software.append(part := self._new(name))
            part.text = text
        step.append(software)
        (processing := self._new("OCRProcessing", {"ID": CREATOR})).append(step)
        description.insert(len(description) - len(description.findall("{*}Processing")), processing)


def _add_spaces(line: Element, text: str) -> None:
    """Between the strings that `text` has a space between."""
    strings, end = line.findall("{*}String"), 0
    for string, following in zip(strings, strings[1:], strict=False):
        end = text.find(string.get("CONTENT", ""), end) + len(string.get("CONTENT", ""))
        if text[end : end + 1].isspace():
            left = float(string.get("HPOS") or 0) + float(string.get("WIDTH") or 0)
            width = max(0, float(following.get("HPOS") or 0) - left)
            place = {"HPOS": f"{left:.0f}", "VPOS": string.get("VPOS", "0"), "WIDTH": f"{width:.0f}"}
            string.addnext(etree.Element(etree.QName(etree.QName(line).namespace, "SP"), place))
