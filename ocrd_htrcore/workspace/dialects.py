"""Brings the METS of editors and libraries into the form that OCR-D expects. What is in that form stays as it is."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from lxml import etree
from ocrd_utils import MIMETYPE_PAGE
from PIL import Image

from ..imaging.files import image_suffixes
from ..page.xml import Element
from ..runtime.files import is_url, spellings_of

METS = "http://www.loc.gov/METS/"
XLINK = "http://www.w3.org/1999/xlink"
HREF = f"{{{XLINK}}}href"
ALTO_TYPE = "application/alto+xml"
VAGUE_TYPES = "", "text/xml", "application/xml", "application/octet-stream"
_XML_TYPES = {"PcGts": MIMETYPE_PAGE, "alto": ALTO_TYPE}


def standardised(root: Element, home: Path | str) -> Element:
    """`root` may wrap the METS, as an OAI-PMH response does. `home` is its folder, or its address if it is remote."""
    if (mets := next(root.iter("{*}mets"), None)) is None:
        raise ValueError("it has no mets element")
    if mets is not root or etree.QName(mets).namespace != METS:
        mets = _in_version_1(mets)
    _flatten_groups(mets)
    for file in mets.iter(mets_tag("file")):
        if isinstance(home, str):
            _make_remote(file, home)
        _mend_locations(file, home if isinstance(home, Path) else Path())
    _mend_pages(mets)
    if isinstance(home, str):
        drop_files(mets, [file for file in mets.iter(mets_tag("file")) if file.find(mets_tag("FLocat")) is None])
    return mets


def mets_tag(name: str) -> str:
    return f"{{{METS}}}{name}"


def drop_files(mets: Element, files: list[Element]) -> None:
    """With the pointers at them, and the groups that are then empty."""
    names = {file.get("ID") for file in files}
    pointers = [own for own in mets.iter(mets_tag("fptr")) if own.get("FILEID") in names]
    for element in files + pointers:
        (parent := element.getparent()).remove(element)
        if parent.tag == mets_tag("fileGrp") and parent.find(mets_tag("file")) is None:
            parent.getparent().remove(parent)


def _in_version_1(old: Element) -> Element:
    namespace, mets = etree.QName(old).namespace, etree.Element(mets_tag("mets"), old.attrib, {"mets": METS})
    mets.extend(old)
    for element in mets.iter(f"{{{namespace or ''}}}*"):
        element.tag = mets_tag(etree.QName(element).localname)
        if "LOCREF" in element.attrib:
            element.set(HREF, element.attrib.pop("LOCREF"))
    etree.strip_tags(mets, mets_tag("structSec"))
    return mets


def _flatten_groups(mets: Element) -> None:
    """Each file ends up in a group with a `USE` of its own, directly below the fileSec."""
    if (section := mets.find(mets_tag("fileSec"))) is None:
        return
    groups: dict[str, Element] = {}
    for file in list(section.iter(mets_tag("file"))):
        parent = file.getparent()
        names = (group.get("USE") or group.get("ID") for group in file.iterancestors(mets_tag("fileGrp")))
        name = next(filter(None, names), None) or file.get("USE") or "FILES"
        if name not in groups:
            is_in_place = parent.getparent() is section and parent.tag == mets_tag("fileGrp")
            groups[name] = parent if is_in_place else etree.SubElement(section, mets_tag("fileGrp"))
            groups[name].set("USE", name)
        if parent is not groups[name]:
            groups[name].append(file)
    for group in section.findall(mets_tag("fileGrp")):
        if group.find(mets_tag("file")) is None and (len(group) or group.get("USE") in (None, *groups)):
            section.remove(group)


def _make_remote(file: Element, address: str) -> None:
    """A path means one on the METS's server. Whatever else is no web address is dropped."""
    for place in file.findall(mets_tag("FLocat")):
        href = place.get(HREF, "").strip()
        if href and is_url(url := urljoin(address, href)):
            place.set(HREF, url)
        else:
            file.remove(place)


def _mend_locations(file: Element, folder: Path) -> None:
    for place in file.iterfind(mets_tag("FLocat")):
        href = place.get(HREF, "")
        if is_url(href):
            place.set("LOCTYPE", "URL")
            place.attrib.pop("OTHERLOCTYPE", None)
        elif href:
            href = next((name for name in spellings_of(href) if (folder / name).exists()), href)
            place.attrib.update({"LOCTYPE": "OTHER", "OTHERLOCTYPE": "FILE", HREF: href})
        if file.get("MIMETYPE", "") in VAGUE_TYPES and (found := _media_type(href, folder)):
            file.set("MIMETYPE", found)


def _media_type(href: str, folder: Path) -> str | None:
    suffix = Path(urlsplit(href).path if is_url(href) else href).suffix.lower()
    if suffix in image_suffixes():
        return Image.MIME.get(Image.registered_extensions().get(suffix, ""), f"image/{suffix[1:]}")
    if is_url(href) or not href:
        return None
    with suppress(OSError, etree.XMLSyntaxError), (folder / href).open("rb") as stream:
        for _, root in etree.iterparse(stream, ["start"], resolve_entities=False):
            return _XML_TYPES.get(etree.QName(root).localname)
    return None


def _mend_pages(mets: Element) -> None:
    """One physical map, whose sequence holds a div with an id and plain pointers for each page, in `ORDER`."""
    files = {file.get("ID"): file for file in mets.iter(mets_tag("file"))}
    maps = sorted(mets.iterfind(mets_tag("structMap")), key=lambda own: own.get("TYPE", "").upper() != "PHYSICAL")
    chosen = next((own for own in maps if _is_page_by_page(own, files)), None)
    if chosen is None:
        if not files:
            return
        chosen = _map_from_groups(mets)
    pages = _leaves(chosen)
    for other in maps:
        if other is not chosen and other.get("TYPE") == "PHYSICAL":
            other.set("TYPE", "OTHER")
    if (sequence := chosen.find(mets_tag("div"))) in pages:
        sequence = etree.SubElement(chosen, mets_tag("div"))
    chosen.set("TYPE", "PHYSICAL")
    sequence.set("TYPE", "physSequence")
    if all(page.get("ORDER", "").isdigit() for page in pages):
        pages.sort(key=lambda page: int(page.get("ORDER")))
    for number, page in enumerate(pages, 1):
        sequence.append(page)
        page.attrib.update({"TYPE": "page", "ID": page.get("ID") or f"PHYS_{number:04}"})
        direct = {pointer.get("FILEID") for pointer in page.iterfind(mets_tag("fptr"))}
        for name in (name for name in _pointed_at(page) if name not in direct):
            etree.SubElement(page, mets_tag("fptr"), FILEID=name)
        for pointer in page.findall(mets_tag("fptr")):
            if not pointer.get("FILEID"):
                page.remove(pointer)


def _pointed_at(div: Element) -> list[str]:
    return list(dict.fromkeys(div.xpath("*[local-name()='fptr']//@FILEID")))


def _leaves(structure: Element) -> list[Element]:
    """The divs that stand for a page: those called so, and else the lowest that point at files."""
    divs = list(structure.iter(mets_tag("div")))
    named = [div for div in divs if div.get("TYPE", "").lower() == "page"]
    return named or [
        div for div in divs if _pointed_at(div) and not any(map(_pointed_at, div.iterdescendants(mets_tag("div"))))
    ]


def _is_page_by_page(structure: Element, files: dict[str, Element]) -> bool:
    """A logical map may point from one chapter at all of its scans."""
    pages = _leaves(structure)
    for page in pages if any(page.get("TYPE", "").lower() != "page" for page in pages) else ():
        groups = [files[name].getparent() for name in _pointed_at(page) if name in files]
        if len(set(groups)) < len(groups):
            return False
    return any(map(_pointed_at, pages))


def _map_from_groups(mets: Element) -> Element:
    """Files belong to one page if they have the same GROUPID or SEQ, or else the same place in their groups."""
    structure = etree.SubElement(mets, mets_tag("structMap"))
    sequence, pages = etree.SubElement(structure, mets_tag("div")), dict[str, Element]()
    for group in mets.iter(mets_tag("fileGrp")):
        for place, file in enumerate(group.iterfind(mets_tag("file")), 1):
            if (key := file.get("GROUPID") or file.get("SEQ") or str(place)) not in pages:
                pages[key] = etree.SubElement(sequence, mets_tag("div"), TYPE="page")
            etree.SubElement(pages[key], mets_tag("fptr"), FILEID=file.get("ID", ""))
    return structure
