"""A book's ALTO with a METS that lists it: a folder for the DFG-Viewer and Kitodo, or a group of the workspace."""

from copy import deepcopy
from functools import partial
from pathlib import Path
from urllib.parse import quote

from lxml import etree
from ocrd_models import OcrdMets
from ocrd_utils import make_xml_id

from ocrd_htrcore.page.documents import CREATOR
from ocrd_htrcore.page.xml import Element
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.fetching import without_login
from ocrd_htrcore.runtime.files import is_url, write_atomically
from ocrd_htrcore.workspace.dialects import ALTO_TYPE, HREF, XLINK, drop_files, mets_tag
from ocrd_htrcore.workspace.locking import editing_mets
from ocrd_htrcore.workspace.mets import FULL_TEXT_GROUP, as_mets, list_file, page_divs, page_path, tree_of
from ocrd_htrcore.workspace.tools import ocrd_tools

from ..book.book import Book
from ..book.record import PUBLICATION
from ..layout.content import Page
from .alto import alto_of
from .images import FOR_BROWSERS, as_jpeg, image_address

_SHOWN_GROUP = "DEFAULT"  # the images that the viewers need


def add_alto_group(book: Book, group: str) -> int:
    """Returns the number of pages that failed."""
    if group != make_xml_id(group):
        raise InputError(f"-O {group}: is no name for a file group")
    is_taken = group in book.mets.file_groups or (book.folder / group).exists()
    if is_taken and not (book.folder / group / PUBLICATION).exists():
        raise InputError(f"-O {group}: the workspace has such a group or folder already; choose another name")
    write_atomically(book.folder / group / PUBLICATION, b"")

    def write(page: Page) -> str:
        write_atomically(book.folder / page_path(group, page.id), alto_of(book, page, page.image))
        return page.id

    written, failed = book.map(write)
    with editing_mets(book.file) as mets:
        for page in written:
            list_file(mets, group, (file := page_path(group, page)).stem, page, ALTO_TYPE, file)
    return len(failed)


def write_publication(book: Book, title: str, folder: Path, base: str) -> int:
    """`base` is the address at which `folder` will be served. Returns the number of pages that failed."""
    if not (folder / PUBLICATION).exists() and (folder.is_file() or any(folder.glob("*"))):
        raise InputError(f"{folder}: exists and is no earlier export; choose a new folder")
    write_atomically(folder / PUBLICATION, b"")
    written, failed = book.map(partial(_write_page, book, folder, base))
    if not written:
        raise InputError(f"{book.file}: no page of group {book.group} could be read")
    root = _on_the_web(book, {page for page, _ in written})
    mets = as_mets(root)
    taken = set(root.xpath("//@ID"))
    for page, image in written:
        files = [(FULL_TEXT_GROUP, "text/xml", base + quote(str(page_path(FULL_TEXT_GROUP, page))))]
        for group, media_type, address in files + ([(_SHOWN_GROUP, *image)] if image else []):
            name = page_path(group, page).stem
            name += "_" * (name in taken)
            mets.add_file(group, ID=name, pageId=page, mimetype=media_type, url=address)
    _add_structure(mets, title)
    write_atomically(folder / "mets.xml", mets.to_xml(xmllint=True))
    return len(failed)


def _write_page(book: Book, folder: Path, base: str, page: Page) -> tuple[str, tuple[str, str] | None]:
    """The page's id; and the media type and address of its picture, unless the METS has one for the viewers."""
    address, media_type, _ = image_address(book, page)
    is_shown = any(own.group == _SHOWN_GROUP and own.url for own in book.pages[page.id].listed)
    if not is_shown and not (is_url(address) and media_type in FOR_BROWSERS):
        write_atomically(folder / (file := page_path(_SHOWN_GROUP, page.id).with_suffix(".jpg")), as_jpeg(book, page))
        address, media_type = base + quote(str(file)), "image/jpeg"
    write_atomically(folder / page_path(FULL_TEXT_GROUP, page.id), alto_of(book, page, address))
    return page.id, None if is_shown else (media_type, address)


def _on_the_web(book: Book, renewed: set[str]) -> Element:
    """The workspace's METS with only the files that have an address, less the full text of the `renewed` pages."""
    root = deepcopy(tree_of(book.mets))
    listed = (file for page in renewed for file in book.pages[page].listed)
    replaced = {file.id for file in listed if file.group == FULL_TEXT_GROUP or file.group.startswith("OCR-D-")}
    for place in list(root.iter(mets_tag("FLocat"))):
        if is_url(place.get(HREF, "")):
            place.set(HREF, without_login(place.get(HREF)))
        else:
            place.getparent().remove(place)
    files = root.iter(mets_tag("file"))
    drop_files(root, [file for file in files if file.get("ID") in replaced or file.find(mets_tag("FLocat")) is None])
    for agent in root.findall("{*}metsHdr/{*}agent"):  # our steps, whose notes have the paths of models
        if agent.findtext("{*}name", "").startswith(("marginalia run", *ocrd_tools())):
            agent.getparent().remove(agent)
    return root


def _add_structure(mets: OcrdMets, title: str) -> None:
    """The viewers need the pages' order, and a logical structure with a title. A library's METS has both."""
    root, pages = tree_of(mets), list(page_divs(mets).values())
    for page in pages if root.find(mets_tag("structLink")) is None else ():
        if page.find(mets_tag("fptr")) is None:  # it failed, and has no picture on the web
            page.getparent().remove(page)
    for order, page in enumerate(pages, 1):
        page.set("ORDER", page.get("ORDER") or str(order))
        if page.get("LABEL") and not page.get("ORDERLABEL"):
            page.set("ORDERLABEL", page.get("LABEL"))
    if root.find("{*}structMap[@TYPE='LOGICAL']") is not None:
        return
    physical = root.find("{*}structMap[@TYPE='PHYSICAL']")
    physical.addprevious(logical := etree.Element(mets_tag("structMap"), TYPE="LOGICAL"))
    volume = etree.SubElement(logical, mets_tag("div"), ID=f"LOG_{CREATOR}", TYPE="monograph", LABEL=title)
    if (mods := root.find("{*}dmdSec//{*}mods")) is not None:
        volume.set("DMDID", next(mods.iterancestors(mets_tag("dmdSec"))).get("ID", ""))
        if mods.find("{*}titleInfo") is None:
            names = (etree.QName(etree.QName(mods).namespace, name) for name in ("titleInfo", "title"))
            etree.SubElement(etree.SubElement(mods, next(names)), next(names)).text = title
    sequence = physical.find(mets_tag("div"))
    sequence.set("ID", sequence.get("ID") or f"PHYS_{CREATOR}")
    if (links := root.find(mets_tag("structLink"))) is None:
        root.findall(mets_tag("structMap"))[-1].addnext(links := etree.Element(mets_tag("structLink")))
    ends = {f"{{{XLINK}}}from": volume.get("ID"), f"{{{XLINK}}}to": sequence.get("ID")}
    etree.SubElement(links, mets_tag("smLink"), ends)
