"""Reads a METS file, and says which files each page has."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from lxml import etree
from ocrd import Resolver
from ocrd_models import OcrdFileType, OcrdMets
from ocrd_utils import MIME_TO_EXT, MIMETYPE_PAGE, make_xml_id

from ..page.xml import Element
from ..runtime.errors import InputError
from ..runtime.files import PARTIAL, is_url
from .dialects import standardised

SCAN_GROUPS = "OCR-D-IMG", "IMG", "ORIGINAL", "MASTER", "MAX", "DEFAULT"  # best first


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
        download = Path(make_xml_id(file.fileGrp), make_xml_id(file.ID) + MIME_TO_EXT.get(file.mimetype, ""))
        return cls(file.ID, file.fileGrp, file.mimetype or "", folder / (local or download), url)

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image")

    @property
    def is_page(self) -> bool:
        return self.media_type == MIMETYPE_PAGE

    def fetch(self) -> Path:
        """Its path, after a download if need be."""
        if self.url and not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(PARTIAL, ".", self.path.parent) as draft:
                try:
                    Resolver().download_to_directory(draft, self.url, basename="file")
                except OSError as error:
                    raise InputError(f"{self.url}: cannot download it: {error}") from None
                Path(draft, "file").replace(self.path)
        return self.path


def mets_in(path: Path) -> Path | None:
    """`path` itself if it is a file, or else the METS in that folder."""
    if not path.is_dir():
        return path
    return next(filter(Path.is_file, (path / name for name in ("mets.xml", "METS.xml", "Mets.xml"))), None)


def read_mets(file: Path) -> OcrdMets:
    """In OCR-D's form, whichever dialect the file has."""
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities="internal", remove_blank_text=True))
        return OcrdMets(content=etree.tostring(standardised(root, file.parent)), cache_flag=True)
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"{file}: cannot read the METS: {error}") from None


def page_divs(mets: OcrdMets) -> dict[str, Element]:
    return {div.get("ID"): div for div in mets.get_physical_pages(return_divs=True)}


def files_by_page(mets: OcrdMets, folder: Path) -> dict[str, list[Listed]]:
    """In the order of the pages. Core would search all pages for each file."""
    files = {file.ID: Listed.of(file, folder) for file in mets.find_files()}
    return {
        page: [files[name] for pointer in div.iterfind("{*}fptr") if (name := pointer.get("FILEID")) in files]
        for page, div in page_divs(mets).items()
    }


def scans_among(files: Iterable[Listed]) -> list[Listed]:
    """The images, those of the usual groups for scans first."""
    ranks = {group: rank for rank, group in enumerate(SCAN_GROUPS)}
    return sorted((file for file in files if file.is_image), key=lambda file: ranks.get(file.group.upper(), len(ranks)))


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
