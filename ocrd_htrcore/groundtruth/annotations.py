"""An annotated page, laid on its scan."""

from dataclasses import dataclass
from pathlib import Path

from lxml import etree
from ocrd_models.ocrd_page import PageType, PcGtsType, to_xml

from ..imaging.scan import Scan
from ..page.documents import PageFile, parse_page
from ..page.frames import UnknownFrame, fit_to_scan, frame_of
from ..workspace.scans import find_scan
from .boxfiles import read_box_file
from .finding import Entry


class UnusablePage(Exception):
    """The page's image is missing, or its coordinates cannot be laid on it."""

    def __init__(self, cause: str, lines: int) -> None:
        super().__init__(cause)
        self.lines = lines


@dataclass(frozen=True)
class Annotation:
    """A page in any format as PAGE, with coordinates in the pixels of its scan."""

    file: Path
    document: PcGtsType
    image: Path
    is_turned: bool  # the coordinates are on the image as its EXIF turns it

    @property
    def page(self) -> PageType:
        return self.document.get_Page()

    def scan(self, longest: int | None = None) -> Scan:
        return Scan.read(self.image, self.is_turned, longest)


def pages_in(entry: Entry) -> list[PageFile]:
    """None for XML or JSON of another kind. A workspace's page comes with its corrections."""
    if entry.file.suffix.lower() == ".json":
        return read_box_file(entry.file)
    if entry.versions and entry.versions.copies:
        return [PageFile(entry.file, etree.fromstring(to_xml(entry.versions.current()).encode()))]
    return list(filter(None, [parse_page(entry.file)]))


def scan_of(page: PageFile, entry: Entry) -> Path | None:
    found = find_scan(page.image_name, page.size, page.file, entry.listed, entry.workspace)
    return found.fetch() if found else None


def annotation_of(page: PageFile, entry: Entry) -> Annotation:
    lines = len(page.page.findall(".//{*}TextLine"))
    if (image := scan_of(page, entry)) is None:
        raise UnusablePage("image not found", lines)
    is_turned, size = frame_of(page, image)
    try:
        fit_to_scan(page, size)
    except UnknownFrame as error:
        raise UnusablePage(error.cause, lines) from None
    return Annotation(page.file, page.document(None), image, is_turned)
