"""The pages of a book in any form: what each is called, and where its scan is."""

from dataclasses import dataclass
from pathlib import Path

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.fetching import without_login
from ocrd_htrcore.workspace.mets import Listed, files_by_page, page_divs, scans_among, tree_of
from ocrd_htrcore.workspace.mods import Description, description_in

from ..book.book import page_names
from ..sources.books import BadBook, GivenBook, IiifBook, MetsBook
from ..sources.images import shrunk_address
from ..sources.scans import ScanFile

NEEDED_SIDE = 1750  # px, of a square with the page's area; the detector's second look has no use for more
_WEB_GROUPS = {"DEFAULT": 0, "MAX": 1}  # smallest first, before all masters


@dataclass(frozen=True)
class GivenPage:
    """It has a local `scan`, or `copies` on a server, or neither."""

    label: str
    identifier: str = ""
    scan: ScanFile | None = None
    copies: tuple[tuple[str, ...], ...] = ()  # smallest first; of each, the addresses to try, its own last

    @property
    def image(self) -> str:
        return str(self.scan.file) if self.scan else without_login(self.copies[0][-1]) if self.copies else ""


def contents_of(book: GivenBook) -> tuple[Description, list[GivenPage]]:
    if isinstance(book, BadBook):
        raise InputError(book.cause)
    if isinstance(book, MetsBook):
        return description_in(tree_of(book.mets)), _pages_in_mets(book)
    if isinstance(book, IiifBook):
        pages = []
        for number, canvas in enumerate(book.manifest.canvases, 1):
            sized = canvas.address_for(NEEDED_SIDE) if canvas.service else shrunk_address(canvas.image, NEEDED_SIDE)
            addresses = tuple(filter(None, dict.fromkeys([sized, canvas.image])))
            pages.append(GivenPage(canvas.label or str(number), canvas.id, copies=(addresses,) if addresses else ()))
        return book.manifest.description, pages
    place = Path(book.place).resolve()
    pages = [GivenPage(scan.name, scan=scan) for scan in book.scans]
    return Description(place.name if place.is_dir() else place.stem), pages


def _pages_in_mets(book: MetsBook) -> list[GivenPage]:
    files = files_by_page(book.mets, book.file.parent if book.file else Path())
    names, pages = page_names(book.mets, files, {}), []
    for page, div in page_divs(book.mets).items():
        scans = scans_among(files[page], previews=False) or scans_among(files[page])
        local = [scan for scan in scans if book.file and scan.path.exists()]
        copies = () if local else _copies(scans)
        scan = next((ScanFile(own.path) for own in local or scans if book.file and not copies), None)
        pages.append(GivenPage(names[page], "".join(div.get("CONTENTIDS", "").split()[:1]), scan, copies))
    if not pages:
        raise InputError(f"{book.place}: lists no pages")
    return pages


def _copies(scans: list[Listed]) -> tuple[tuple[str, ...], ...]:
    by_size = sorted(scans, key=lambda scan: _WEB_GROUPS.get(scan.group.upper(), len(_WEB_GROUPS)))
    addresses = (scan.url for scan in by_size if scan.url)
    return tuple(tuple(dict.fromkeys([shrunk_address(own, NEEDED_SIDE), own])) for own in addresses)
