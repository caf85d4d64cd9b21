"""The one reader of PAGE and ALTO, and the writer of PAGE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lxml import etree
from ocrd_models.ocrd_page import MetadataType, PageType, PcGtsType, parseString, to_xml
from ocrd_models.ocrd_page_generateds import GDSParseError
from ocrd_utils import make_xml_id

from ..imaging.scan import Scan
from ..runtime.errors import InputError
from ..runtime.files import write_atomically
from .alto import page_from_alto, unit_of
from .repair import repaired
from .xml import Element, page_points, points_text

CREATOR = "ocrd_marginalia"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PageFile:
    """A page in any format, parsed into PAGE's elements but not yet mended."""

    file: Path
    root: Element
    unit: str = "pixel"  # of its coordinates
    is_alto: bool = False

    @property
    def page(self) -> Element:
        return self.root.find("{*}Page")

    @property
    def image_name(self) -> str:
        return self.page.get("imageFilename", "")

    @property
    def size(self) -> tuple[float, float]:
        """Width and height; 0 where the file does not say."""
        return float(self.page.get("imageWidth") or 0), float(self.page.get("imageHeight") or 0)

    def fit_to(self, size: tuple[int, int]) -> None:
        """Scale the coordinates to a scan of this size. Those of a page without a size stay as they are."""
        factor = size[0] / self.size[0] if all(self.size) else 1
        for shape in self.page.iter("{*}Coords", "{*}Baseline") if factor != 1 else ():
            with suppress(ValueError):  # `repaired` deals with what is no number
                if (points := page_points(shape)) is not None:
                    shape.set("points", points_text((points * factor).round().astype(int)))
        self.page.attrib.update({"imageWidth": str(size[0]), "imageHeight": str(size[1])})

    def document(self, log: logging.Logger | None = _log) -> PcGtsType:
        """As valid PAGE objects. What had to be mended is logged."""
        if not all(self.size):
            raise InputError(f"{self.file}: cannot read it as PAGE: it has no Page with the size of an image")
        self.page.attrib.update({"imageWidth": str(round(self.size[0])), "imageHeight": str(round(self.size[1]))})
        with _reading(self.file):
            root = repaired(self.root, lambda message: log.warning("%s: %s", self.file, message) if log else None)
            return parseString(etree.tostring(root), silence=True, print_warnings=False)


def parse_xml(file: Path) -> Element:
    with _reading(file):
        return etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities="internal", remove_comments=True))


def parse_page(file: Path) -> PageFile | None:
    """None if the file is XML of some other kind."""
    with _reading(file):
        root = parse_xml(file)
        kind, parsed = etree.QName(root).localname, None
        if kind == "PcGts" and root.find("{*}Page") is not None:
            parsed = PageFile(file, root)
        elif kind == "alto" and (converted := page_from_alto(root)) is not None:
            parsed = PageFile(file, converted, unit_of(root), is_alto=True)
        if parsed and min(parsed.size) < 0:
            raise ValueError("its size is negative")
        return parsed


def open_page(file: Path) -> PageFile:
    if (parsed := parse_page(file)) is None:
        raise InputError(f"{file}: cannot read it as PAGE: it has no Page")
    return parsed


def read_document(file: Path, log: logging.Logger | None = _log) -> PcGtsType:
    return open_page(file).document(log)


def read_head(file: Path) -> Element | None:
    """A PAGE file's root with its Metadata and its Page's attributes, which is far quicker than all of it."""
    with suppress(OSError, etree.XMLSyntaxError), file.open("rb") as stream:
        for _, page in etree.iterparse(stream, ["start"], tag="{*}Page", resolve_entities=False):
            return page.getparent() if etree.QName(page.getparent()).localname == "PcGts" else None
    return None


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, etree.XMLSyntaxError, GDSParseError) as error:
        raise InputError(f"{file}: cannot read it as PAGE or ALTO: {error}") from None


def new_document(page: PageType) -> PcGtsType:
    now = datetime.now().replace(microsecond=0)
    return PcGtsType(Metadata=MetadataType(Creator=CREATOR, Created=now, LastChange=now), Page=page)


def blank_page(image: str, scan: Scan) -> PcGtsType:
    width, height = scan.size
    return new_document(PageType(imageFilename=image, imageWidth=width, imageHeight=height, orientation=scan.angle))


def write_page(document: PcGtsType, file: Path) -> None:
    document.set_pcGtsId(make_xml_id(file.stem))
    write_atomically(file, to_xml(document).encode())
