"""Reads a METS file, and says which files each page has."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from lxml import etree
from ocrd_models import OcrdFileType, OcrdMets
from ocrd_utils import MIME_TO_EXT, MIMETYPE_PAGE, make_xml_id

from ..imaging.files import only_page
from ..page.documents import open_page
from ..page.xml import Element
from ..runtime.errors import InputError
from ..runtime.fetching import MAX_DOCUMENT_BYTES, MAX_IMAGE_BYTES, fetch_file, named_by_address
from ..runtime.files import PARTIAL, is_url
from .dialects import ALTO_TYPE, VAGUE_TYPES, standardised

IMAGE_GROUP, FULL_TEXT_GROUP = "OCR-D-IMG", "FULLTEXT"
SCAN_GROUPS = IMAGE_GROUP, "IMG", "ORIGINAL", "MASTER", "MAX", "DEFAULT"  # best first
_PREVIEW_GROUPS = "MIN", "TEASER", "THUMBS", "THUMBNAIL"
_IMAGE_SERVICES = ("application/vnd.kitodo.iiif",)  # media types of a IIIF image service in place of a file


@dataclass(frozen=True)
class Listed:
    """A file in a METS."""

    id: str
    group: str
    media_type: str
    path: Path  # where it is or, if it has only an address, where its download goes
    url: str = ""

    @classmethod
    def of(cls, file: OcrdFileType, folder: Path, base_url: str | None = None) -> "Listed":
        """`base_url` is where the METS was fetched from."""
        local, url = file.local_filename, file.url or ""
        if url and not is_url(url):
            local, url = local or url.removeprefix("file://"), urljoin(base_url, url) if base_url else ""
        media_type = file.mimetype or ""
        if media_type in _IMAGE_SERVICES and url:
            media_type, url = "image/jpeg", url.removesuffix("/info.json").rstrip("/") + "/full/max/0/default.jpg"
        download = Path(make_xml_id(file.fileGrp), make_xml_id(file.ID) + MIME_TO_EXT.get(media_type, ""))
        return cls(file.ID, file.fileGrp, media_type, folder / (local or download), url)

    @property
    def is_at_hand(self) -> bool:
        """A library's METS also lists masters that only its own machines reach."""
        return bool(self.url) or self.path.exists()

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image")

    @property
    def is_page(self) -> bool:
        return self.media_type == MIMETYPE_PAGE

    @property
    def is_alto(self) -> bool:
        """Libraries list it as plain XML."""
        is_full_text = re.search("FULLTEXT|ALTO|OCR", self.group.upper())
        return self.media_type == ALTO_TYPE or bool(is_full_text and self.media_type in VAGUE_TYPES)

    def fetch(self) -> Path:
        """Its path, after a download if need be. What cannot be used is not kept, so that it is asked for again."""
        if self.url and not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(PARTIAL, ".", self.path.parent) as folder:
                fetch_file(
                    self.url, draft := Path(folder, "file"), MAX_IMAGE_BYTES if self.is_image else MAX_DOCUMENT_BYTES
                )
                with named_by_address(draft, self.url):
                    (only_page if self.is_image else open_page)(draft)
                draft.replace(self.path)
        return self.path


def mets_in(path: Path) -> Path | None:
    """`path` itself if it is a file, or else the METS in that folder."""
    if not path.is_dir():
        return path
    return next(filter(Path.is_file, (path / name for name in ("mets.xml", "METS.xml", "Mets.xml"))), None)


def read_mets(file: Path) -> OcrdMets:
    """In OCR-D's form, whichever dialect the file has."""
    with _reading(file):
        return as_mets(standardised(_parsed(file.read_bytes()), file.parent))


def remote_mets(content: bytes, address: str) -> OcrdMets:
    """Like `read_mets`, for what was fetched from `address`. It lists only files on servers, never local ones."""
    with _reading(address):
        return as_mets(standardised(_parsed(content), address))


def as_mets(root: Element) -> OcrdMets:
    return OcrdMets(content=etree.tostring(root), cache_flag=True)


def tree_of(mets: OcrdMets) -> Element:
    """The METS's own elements, for what core has no method for."""
    return mets._tree.getroot()


def _parsed(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities="internal", remove_blank_text=True))


@contextmanager
def _reading(name: Path | str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"{name}: cannot read the METS: {error}") from None


def page_divs(mets: OcrdMets) -> dict[str, Element]:
    return {div.get("ID"): div for div in mets.get_physical_pages(return_divs=True)}


def files_by_page(mets: OcrdMets, folder: Path) -> dict[str, list[Listed]]:
    """In the order of the pages. Core would search all pages for each file."""
    files = {file.ID: Listed.of(file, folder) for file in mets.find_files()}
    return {
        page: [files[name] for pointer in div.iterfind("{*}fptr") if (name := pointer.get("FILEID")) in files]
        for page, div in page_divs(mets).items()
    }


def scans_among(files: Iterable[Listed], previews: bool = True) -> list[Listed]:
    """The images, those of the usual groups for scans first and previews last."""
    ranks = {group: rank for rank, group in enumerate((*SCAN_GROUPS, "", *_PREVIEW_GROUPS))}
    images = (file for file in files if file.is_image and (previews or file.group.upper() not in _PREVIEW_GROUPS))
    return sorted(images, key=lambda file: ranks.get(file.group.upper(), ranks[""]))


def label_of(page: Element) -> str:
    """Empty where a library only says that the page has no number."""
    labels = (page.get(name, "").strip() for name in ("ORDERLABEL", "LABEL"))
    return next((label for label in labels if any(map(str.isalnum, label)) and label != "uncounted"), "")


def page_path(group: str, page_id: str) -> Path:
    """Where our commands keep a page of a group. Its stem is the file's id."""
    return Path(group, make_xml_id(f"{group}_{page_id}") + ".xml")


def list_file(mets: OcrdMets, group: str, name: str, page_id: str | None, media_type: str, path: Path) -> None:
    """Add the file, or point its entry at `path`."""
    if known := next(mets.find_files(ID=name), None):
        known.local_filename, known.mimetype = str(path), media_type
    else:
        mets.add_file(group, ID=name, pageId=page_id, mimetype=media_type, local_filename=str(path))


def list_downloads(mets: OcrdMets, folder: Path) -> None:
    """Workers download, but only their parent changes the METS."""
    for file in mets.find_files():
        if not file.local_filename and (own := Listed.of(file, folder)).url and own.path.exists():
            file.local_filename = str(own.path.relative_to(folder))
